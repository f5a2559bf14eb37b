#include "lib/delivery/node_traits.h"

#include "lib/report/ids.h"

#include <stdlib.h>
#include <string.h>

void traits_add(struct traits *traits, json_object *node_report, const char *node)
{
    json_object *builds = field(field(node_report, "traits"), "builds");
    AUTO_STRINGS struct strings addresses =
        field_strings(field(node_report, "traits"), "addresses");
    if (field_text(node_report, "hostid"))
        node_groups_add(&traits->hostids, field_text(node_report, "hostid"), node);
    EACH_STRING (address, &addresses)
        if (strchr(*address, ' '))
            node_groups_add(&traits->addresses, *address, node);
    if (!json_object_is_type(builds, json_type_object))
        return;
    json_object_object_foreach (builds, file, identity) {
        AUTO_FREE char *name = text_printable(file);
        AUTO_FREE char *key = text_format("%s\n%s", name, json_object_get_string(identity));
        node_groups_add(&traits->builds, key, node);
    }
}

static void place(struct finding *finding, const struct node_group *group)
{
    EACH_STRING (node, &group->nodes)
        strings_add(&finding->nodes, *node);
}

static void compare_hostids(struct findings *findings, const struct node_groups *hostids)
{
    EACH_IN (group, hostids) {
        if (group->nodes.count < 2)
            continue;
        struct finding *finding =
            finding_add(findings, ID_DUPLICATE_HOSTID, SEVERITY_WARNING,
                        "these nodes all have the host id %s, so Global Arrays would take them for "
                        "one node and fail in sem_open",
                        group->key);
        finding_evidence(finding, "gethostid() returns %s on each", group->key);
        finding_remedy(finding, "Use --mpi-diag=hostid to give each node an id of its own");
        place(finding, group);
    }
}

static void compare_addresses(struct findings *findings, const struct node_groups *addresses)
{
    EACH_IN (group, addresses) {
        if (group->nodes.count < 2)
            continue;
        const char *interface = strchr(group->key, ' ') + 1;
        struct finding *finding = finding_add(
            findings, ID_TCP_UNREACHABLE, SEVERITY_WARNING,
            "these nodes all have the address %.*s, on %s, and Open MPI may try to reach one from "
            "another through it",
            (int)(interface - group->key - 1), group->key, interface);
        finding_remedy(finding, "Set OMPI_MCA_btl_tcp_if_exclude=lo,%s", interface);
        place(finding, group);
    }
}

/* The commonest build of each file is taken as the right one; of equals, the first node's. */
static void compare_builds(struct findings *findings, const struct node_groups *builds)
{
    AUTO_JSON json_object *commonest = json_object_new_object();
    for (int pass = 0; pass < 2; pass++)
        EACH_IN (group, builds) {
            AUTO_FREE char *file = text_copy(group->key);
            char *identity = file;
            strsep(&identity, "\n");
            int64_t own_place = group - builds->items;
            const struct node_group *usual =
                &builds->items[field_number(commonest, file, own_place)];
            if (pass == 0 && (group->nodes.count > usual->nodes.count ||
                              (group->nodes.count == usual->nodes.count &&
                               strverscmp(*group->nodes.items, *usual->nodes.items) <= 0)))
                put_number(commonest, file, own_place);
            if (pass == 0 || usual == group)
                continue;
            struct finding *finding =
                finding_add(findings, ID_BINARY_DIFFERS, SEVERITY_WARNING,
                            "%s is another build here than on %zu other node%s", file,
                            usual->nodes.count, plural((long long)usual->nodes.count));
            finding_evidence(finding, "%s here; %s on %s", identity, strchr(usual->key, '\n') + 1,
                             *usual->nodes.items);
            finding_remedy(finding, "Put one copy on a file system that all nodes share, or use "
                                    "srun --bcast");
            place(finding, group);
        }
}

void traits_compare(const struct traits *traits, struct findings *findings)
{
    compare_builds(findings, &traits->builds);
    compare_hostids(findings, &traits->hostids);
    compare_addresses(findings, &traits->addresses);
}

void traits_clear(struct traits *traits)
{
    node_groups_clear(&traits->hostids);
    node_groups_clear(&traits->addresses);
    node_groups_clear(&traits->builds);
}
