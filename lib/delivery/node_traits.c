#include "lib/delivery/node_traits.h"

#include "lib/report/ids.h"

#include <stdlib.h>
#include <string.h>

void traits_add(struct node_traits *traits, const struct node_report *report, const char *node)
{
    if (report->hostid)
        node_groups_add(&traits->hostids, report->hostid, node);
    EACH_STRING (address, &report->traits.addresses)
        if (strchr(*address, ' '))
            node_groups_add(&traits->addresses, *address, node);
    EACH_IN (build, &report->traits.builds) {
        AUTO_FREE char *name = text_printable(build->name);
        AUTO_FREE char *key = text_format("%s\n%s", name, build->value);
        node_groups_add(&traits->builds, key, node);
    }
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
        finding_add_nodes(finding, &group->nodes);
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
        finding_add_nodes(finding, &group->nodes);
    }
}

static char *file_of(const struct node_group *build)
{
    return text_before(build->key, "\n");
}

/* The commonest build of a file is taken as the right one; of equals, the first node's. */
static bool is_commoner(const struct node_group *one, const struct node_group *other)
{
    return one->nodes.count > other->nodes.count ||
           (one->nodes.count == other->nodes.count &&
            strverscmp(*one->nodes.items, *other->nodes.items) < 0);
}

static void report_build(struct findings *findings, const struct node_group *odd,
                         const struct node_group *usual)
{
    AUTO_FREE char *file = file_of(odd);
    struct finding *finding =
        finding_add(findings, ID_BINARY_DIFFERS, SEVERITY_WARNING,
                    "%s is another build here than on %zu other node%s", file, usual->nodes.count,
                    plural((long long)usual->nodes.count));
    finding_evidence(finding, "%s here; %s on %s", strchr(odd->key, '\n') + 1,
                     strchr(usual->key, '\n') + 1, *usual->nodes.items);
    finding_remedy(finding,
                   "Put one copy on a file system that all nodes share, or use srun --bcast");
    finding_add_nodes(finding, &odd->nodes);
}

static void compare_builds(struct findings *findings, const struct node_groups *builds)
{
    /* Each file's commonest build is kept at the place of its first. */
    CLEANUP(name_index_clear) struct name_index files = {0};
    AUTO_FREE size_t *usual = allocate(builds->count * sizeof *usual);
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < builds->count; i++) {
            AUTO_FREE char *file = file_of(&builds->items[i]);
            size_t first = name_index_place(&files, file, i);
            if (pass == 0 &&
                (first == i || is_commoner(&builds->items[i], &builds->items[usual[first]])))
                usual[first] = i;
            if (pass == 1 && usual[first] != i)
                report_build(findings, &builds->items[i], &builds->items[usual[first]]);
        }
}

void traits_compare(const struct node_traits *traits, struct findings *findings)
{
    compare_builds(findings, &traits->builds);
    compare_hostids(findings, &traits->hostids);
    compare_addresses(findings, &traits->addresses);
}

void traits_clear(struct node_traits *traits)
{
    node_groups_clear(&traits->hostids);
    node_groups_clear(&traits->addresses);
    node_groups_clear(&traits->builds);
}
