#include "lib/health/sample.h"

#include "lib/health/counters.h"
#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "lib/util/files.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VALUE_LIMIT = 100, PORTS_LIMIT = 256, RESTART_SLOTS = 10 };

struct port {
    char *name, *folder;
    const char *sysfs_class;
    pthread_t reader;
    bool has_reader;
};

struct ports {
    struct port *items;
    size_t count;
};

/* Where each value lies below a port's folder. */
static const struct {
    const char *sysfs_class, *key, *path;
} values[] = {
    {"infiniband", "link_layer", "link_layer"},
    {"infiniband", "state", "state"},
    {"infiniband", "phys_state", "phys_state"},
    {"infiniband", "lid", "lid"},
    {"infiniband", "sm_lid", "sm_lid"},
    {"infiniband", "rate", "rate"},
    {"infiniband", "pcie_speed", "../../device/current_link_speed"},
    {"infiniband", "pcie_max_speed", "../../device/max_link_speed"},
    {"infiniband", "pcie_width", "../../device/current_link_width"},
    {"infiniband", "pcie_max_width", "../../device/max_link_width"},
    {"cxi", "state", "properties/link"},
    {"cxi", "speed", "properties/speed"},
    {"cxi", "pcie_speed", "current_link_speed"},
    {"cxi", "pcie_max_speed", "max_link_speed"},
    {"cxi", "pcie_width", "current_link_width"},
    {"cxi", "pcie_max_width", "max_link_width"},
    {"net", "state", "operstate"},
    {"net", "carrier", "carrier"},
    {"net", "speed", "speed"},
    {"net", "pcie_speed", "device/current_link_speed"},
    {"net", "pcie_max_speed", "device/max_link_speed"},
    {"net", "pcie_width", "device/current_link_width"},
    {"net", "pcie_max_width", "device/max_link_width"},
};

static char *read_value(const struct port *port, const char *name)
{
    char text[VALUE_LIMIT + 1] = "";
    AUTO_FREE char *path = text_format("%s/%s", port->folder, name);
    AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || read(file, text, VALUE_LIMIT) <= 0)
        return NULL;
    return text_printable(text_trim(text));
}

/* One write a line, so that the threads' lines do not mix. */
static void emit(const struct port *port, const char *key, const char *value)
{
    AUTO_JSON json_object *line = json_object_new_object();
    put_text(line, "port", port->name);
    put_text(line, "key", key);
    put_text(line, "value", value);
    if (value)
        dprintf(STDOUT_FILENO, "%s\n", object_line(line));
}

static char *newest_restart(const struct port *port)
{
    long long newest = -1;
    for (int slot = 0; slot < RESTART_SLOTS; slot++) {
        AUTO_FREE char *name = text_format(NEWEST_RESTART "/time_%d", slot);
        AUTO_FREE char *text = read_value(port, name);
        text_to_number(text, newest, INT64_MAX, &newest);
    }
    return newest < 0 ? NULL : text_format("%lld", newest);
}

static void *read_port(void *argument)
{
    const struct port *port = argument;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        bool applies = text_equal(values[i].sysfs_class, port->sysfs_class);
        AUTO_FREE char *value = applies ? read_value(port, values[i].path) : NULL;
        emit(port, values[i].key, value);
    }
    for (const struct counter *counter = counters; counter->path; counter++) {
        if (!text_equal(counter->sysfs_class, port->sysfs_class))
            continue;
        AUTO_FREE char *value = text_equal(counter->path, NEWEST_RESTART)
                                    ? newest_restart(port)
                                    : read_value(port, counter->path);
        emit(port, counter->path, value);
    }
    emit(port, "complete", "yes");
    return NULL;
}

static void add_port(struct ports *ports, const char *sysfs_class, const char *name,
                     const char *folder)
{
    if (ports->count < PORTS_LIMIT && access(folder, F_OK) == 0)
        *APPEND(ports) = (struct port){text_printable(name), text_copy(folder), sysfs_class, 0, 0};
}

static struct ports list_ports(const struct config *config)
{
    struct ports ports = {0};
    AUTO_STRINGS struct strings devices = files_matching(config->sysfs, "class/infiniband/*");
    EACH_STRING (device, &devices) {
        AUTO_STRINGS struct strings folders = files_matching(*device, "ports/*");
        EACH_STRING (folder, &folders) {
            AUTO_FREE char *name = text_format("%s:%s", path_base(*device), path_base(*folder));
            add_port(&ports, "infiniband", name, *folder);
        }
    }
    AUTO_STRINGS struct strings slingshots = files_matching(config->sysfs, "class/cxi/cxi*");
    EACH_STRING (device, &slingshots) {
        AUTO_FREE char *folder = text_format("%s/device", *device);
        add_port(&ports, "cxi", path_base(*device), folder);
    }
    AUTO_STRINGS struct strings interfaces = strings_split(config->interfaces, ", ");
    EACH_STRING (name, &interfaces) {
        AUTO_FREE char *folder = text_format("%s/class/net/%s", config->sysfs, *name);
        add_port(&ports, "net", *name, folder);
    }
    return ports;
}

int sample_write(void *config)
{
    static struct ports ports;
    ports = list_ports(config);
    EACH_IN (port, &ports)
        emit(port, "class", port->sysfs_class);
    dprintf(STDOUT_FILENO, "{\"listed\": true}\n");
    EACH_IN (port, &ports)
        port->has_reader = pthread_create(&port->reader, NULL, read_port, port) == 0;
    EACH_IN (port, &ports)
        if (port->has_reader)
            pthread_join(port->reader, NULL);
    return 0;
}

/* Omni-Path and some iWARP drivers call their link layer InfiniBand too. */
static const char *kind_of(const char *name, json_object *port)
{
    const char *layer = field_text(port, "link_layer");
    if (!text_equal(field_text(port, "class"), "infiniband"))
        return text_equal(field_text(port, "class"), "cxi") ? "Slingshot" : "Ethernet";
    if (text_starts(name, "hfi") || text_starts(name, "opa"))
        return "Omni-Path";
    if (text_starts(name, "efa") || text_equal(layer, "Unknown"))
        return "EFA";
    if (text_equal(layer, "Ethernet") || text_starts(name, "i40iw") || text_starts(name, "irdma"))
        return "RoCE";
    return "InfiniBand";
}

json_object *sample_parse(const char *output)
{
    AUTO_JSON json_object *ports = json_object_new_object();
    AUTO_STRINGS struct strings lines = strings_split(output, "\n");
    bool listed = false;
    EACH_STRING (text, &lines) {
        AUTO_JSON json_object *line = object_parse(*text);
        const char *name = field_text(line, "port");
        listed |= field_flag(line, "listed");
        if (name && field_text(line, "key"))
            put_text(field(ports, name) ? field(ports, name) : put_object(ports, name),
                     field_text(line, "key"), field_text(line, "value"));
    }
    json_object_object_foreach (ports, name, port)
        put_text(port, "kind", kind_of(name, port));
    return listed ? json_object_get(ports) : NULL;
}

json_object *sample_take(const struct config *config, int limit_ms)
{
    AUTO_FREE char *output = NULL;
    child_run(&(struct child_work){.function = sample_write, .argument = (void *)config},
              deadline_in(limit_ms), &output);
    return sample_parse(output);
}

bool kind_is_dedicated(const char *kind)
{
    return list_has("InfiniBand,Omni-Path,Slingshot", kind);
}
