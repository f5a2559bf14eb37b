/* stack-helper: run on each of a job's nodes, to take a snapshot of the user's own ranks there. */
#include "lib/policy/config.h"
#include "lib/slurm/fan_out.h"
#include "lib/slurm/nodes.h"
#include "lib/stacks/look.h"
#include "lib/stacks/traffic.h"
#include "lib/util/process.h"

#include <stdio.h>
#include <stdlib.h>

enum argument { VERB = 1, JOBS, STEP, THREADS, TRAFFIC, ARGUMENTS };

int main(int argc, char **argv)
{
    if (argc != ARGUMENTS || !text_equal(argv[VERB], "snapshot")) {
        fputs("stack-helper is for mpi-diag to run; try mpi-diag stacks\n", stderr);
        return 2;
    }
    descriptors_allow_all();
    /* libdw would fetch debug information over the network. */
    unsetenv("DEBUGINFOD_URLS");
    AUTO_FREE char *node = node_own_name();
    AUTO_RANKS struct ranks ranks = ranks_find(argv[JOBS], argv[STEP], node);
    CLEANUP(snapshot_clear)
    struct snapshot snapshot =
        look_at_ranks(&ranks, text_equal(argv[THREADS], "threads") ? ALL_THREADS : MAIN_THREADS);
    if (text_equal(argv[TRAFFIC], "traffic") && snapshot.waiting) {
        CLEANUP(config_clear) struct config config;
        free(config_load(&config, NULL));
        look_for_own_work(&snapshot, &ranks);
        traffic_read(&snapshot, ranks.items, ranks.count, config.sysfs);
    }
    AUTO_JSON json_object *answer = record_write(&SNAPSHOT_TYPE, &snapshot);
    fan_out_answer(answer);
    return 0;
}
