/* The measurements that need the product's own functions. Each prints one number. */
#include "lib/messages/daemon_link.h"
#include "lib/messages/to_srun.h"
#include "lib/stacks/table.h"
#include "lib/util/deadline.h"
#include "lib/util/paths.h"
#include "lib/waits/diagnosis.h"
#include "tests/bench/ring.h"

#include <hwloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { GRANTS = 2000 };

static double load_topology(int served)
{
    hwloc_topology_t topology;
    hwloc_topology_init(&topology);
    double start = now_seconds();
    if (served && (hwloc_topology_set_xml(topology, TOPOLOGY_FILE) < 0 ||
                   hwloc_topology_set_flags(
                       topology, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM |
                                     HWLOC_TOPOLOGY_FLAG_THISSYSTEM_ALLOWED_RESOURCES) < 0))
        abort();
    hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL);
    if (hwloc_topology_load(topology) < 0)
        abort();
    return now_seconds() - start;
}

static int call(const char *fields, const char *wanted)
{
    AUTO_FREE char *text = text_format("{\"v\":1,\"ticket\":%d,%s}", getpid(), fields);
    AUTO_JSON json_object *reply = daemon_call(object_parse(text), NULL, NULL);
    return field_count(reply, wanted);
}

static _Noreturn void *keep_calling(void *unused)
{
    for (;;)
        call("\"type\":\"status\"", "v");
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double time_grants(int percentile)
{
    static double seconds[GRANTS];
    for (int i = 0; i < GRANTS; i++) {
        call("\"type\":\"step-begin\",\"job\":1,\"uid\":0,\"cpus\":4,\"tasks\":4", "ticket");
        double start = now_seconds();
        if (call("\"type\":\"grant\",\"kind\":\"firm\",\"unit_mask\":1,\"need\":1,\"want\":4",
                 "contexts") != 4)
            abort();
        seconds[i] = now_seconds() - start;
    }
    call("\"type\":\"step-end\"", "v");
    qsort(seconds, GRANTS, sizeof *seconds, by_value);
    return seconds[GRANTS * percentile / 100];
}

static double be_clients(int count)
{
    for (pthread_t thread; count > 0; count--)
        pthread_create(&thread, NULL, keep_calling, NULL);
    pause();
    return 0;
}

static double merge_stacks(int nodes)
{
    AUTO_GROUPS struct stack_groups groups = {0};
    double start = now_seconds();
    for (int i = 0; i < nodes; i++) {
        /* Nodes answer in any order, and each has ranks in two places. */
        int node = (int)(i * 7919LL % nodes);
        int first = node * RANKS_PER_NODE;
        AUTO_FREE char *line =
            text_format("{\"node\":\"n%d\",\"groups\":[{\"ranks\":\"%d\",\"place\":{\"world\":"
                        "\"0\",\"call\":\"MPI_Recv\","
                        "\"frames\":[{\"function\":\"halo\",\"source\":\"a.c:%d\"},{\"function\":"
                        "\"main\"}]}},{\"ranks\":"
                        "\"%d-%d\",\"place\":{\"world\":\"0\",\"call\":\"MPI_Barrier\",\"frames\":["
                        "{\"function\":\"main\"}]}}]}",
                        node, first, node % 10, first + 1, first + RANKS_PER_NODE - 1);
        AUTO_JSON json_object *snapshot = object_parse(line);
        READ_MESSAGE(watch_report, report, snapshot);
        groups_merge(&groups, &report.groups, report.node);
    }
    groups_finish(&groups);
    AUTO_STRINGS struct strings table = groups_table(&groups, 20, 3);
    return table.count ? now_seconds() - start : -1;
}

static double judge_ring(int nodes)
{
    double start = now_seconds();
    AUTO_WAITS struct waits all = {0};
    for (int node = 0; node < nodes; node++) {
        AUTO_FREE char *text = ring_waits(node, nodes);
        waits_add(&all, text);
    }
    CLEANUP(diagnosis_clear) struct diagnosis diagnosis = diagnose(&all, &(struct ranges){0});
    return text_equal(diagnosis.reason, REASON_CYCLE) ? now_seconds() - start : -1;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        double (*measure)(int);
    } measures[] = {{"topology", load_topology},
                    {"grants", time_grants},
                    {"clients", be_clients},
                    {"merge", merge_stacks},
                    {"ring", judge_ring}};
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        if (argc == 3 && text_equal(argv[1], measures[i].name))
            return printf("%.9f\n", measures[i].measure(text_to_count(argv[2], 0))) < 0;
    return 2;
}
