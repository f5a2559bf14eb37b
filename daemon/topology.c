#include "daemon/topology.h"

#include "daemon/log.h"
#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "lib/util/files.h"
#include "lib/util/paths.h"

#include <hwloc.h>
#include <unistd.h>

enum { DISCOVERY_LIMIT_MS = 30000 };

/* MPIs bring their own hwloc. Every version from 2 on reads this format, and 2 reads no later one.
 */
#if HWLOC_API_VERSION >= 0x00030000
#define XML_FORMAT HWLOC_TOPOLOGY_EXPORT_XML_FLAG_V2
#else
#define XML_FORMAT 0
#endif

static void describe(hwloc_topology_t topology, json_object *description)
{
    static const struct {
        const char *name;
        hwloc_obj_type_t type;
    } counted[] = {
        {"packages", HWLOC_OBJ_PACKAGE},
        {"numa_nodes", HWLOC_OBJ_NUMANODE},
        {"cores", HWLOC_OBJ_CORE},
        {"threads", HWLOC_OBJ_PU},
        {"pci_devices", HWLOC_OBJ_PCI_DEVICE},
    };
    for (size_t i = 0; i < COUNT_OF(counted); i++)
        put_number(description, counted[i].name,
                   hwloc_get_nbobjs_by_type(topology, counted[i].type));
}

/* In a child, as hwloc's plugins load GPU libraries that are large and may hang. */
static int discover(void *unused)
{
    hwloc_topology_t topology;
    char *xml = NULL;
    int length = 0;
    /* The whole node is exported, whatever confines the daemon; each reader applies its own limits.
     */
    if (hwloc_topology_init(&topology) < 0 ||
        hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) < 0 ||
        hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL) < 0 ||
        hwloc_topology_load(topology) < 0 ||
        hwloc_topology_allow(topology, NULL, NULL, HWLOC_ALLOW_FLAG_ALL) < 0 ||
        hwloc_topology_export_xmlbuffer(topology, &xml, &length, XML_FORMAT) < 0 ||
        !file_replace(TOPOLOGY_FILE, xml, 0644)) {
        dprintf(STDOUT_FILENO, "%m");
        return 1;
    }
    AUTO_JSON json_object *description = json_object_new_object();
    describe(topology, description);
    dprintf(STDOUT_FILENO, "%s", object_line(description));
    return 0;
}

json_object *topology_publish(void)
{
    AUTO_FREE char *output = NULL;
    enum child_end end = child_run(&(struct child_work){.function = discover},
                                   deadline_in(DISCOVERY_LIMIT_MS), &output);
    json_object *description = object_parse(output);
    if (!description) {
        log_line(LOG_WARNING, "cannot publish the topology: %s",
                 end == CHILD_TIMED_OUT ? "discovery took too long" : output);
        description = json_object_new_object();
    }
    if (access(TOPOLOGY_FILE, R_OK) == 0)
        put_text(description, "file", TOPOLOGY_FILE);
    return description;
}
