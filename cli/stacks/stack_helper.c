/* stack-helper: reads the stacks of the user's own ranks, for `mpi-diag stacks` and the watchdog.
 */
#include "agent/watchdog.h"
#include "lib/policy/config.h"
#include "lib/slurm/fan_out.h"
#include "lib/slurm/nodes.h"
#include "lib/stacks/traffic.h"
#include "lib/util/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void print_snapshot(const char *jobs, const char *step, bool threads, bool traffic)
{
    AUTO_FREE char *node = node_own_name();
    AUTO_RANKS struct ranks ranks = ranks_find(jobs, step, node);
    AUTO_JSON json_object *snapshot =
        snapshot_take(&ranks, threads ? ALL_THREADS : MAIN_THREADS, NULL, &(struct ranges){0});

    if (traffic && field_flag(snapshot, "waiting")) {
        CLEANUP(config_clear) struct config config;
        free(config_load(&config, NULL));
        snapshot_add_other_threads(snapshot, &ranks);
        put_traffic(snapshot, ranks.items, ranks.count, config.sysfs);
    }
    fan_out_answer(snapshot);
}

int main(int argc, char **argv)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    /* libdw would fetch debug information over the network. */
    unsetenv("DEBUGINFOD_URLS");
    if (argc == 6 && text_equal(argv[1], "snapshot")) {
        print_snapshot(argv[2], argv[3], text_equal(argv[4], "threads"),
                       text_equal(argv[5], "traffic"));
        return 0;
    }
    AUTO_FREE char *input = argc == 2 ? descriptor_read(STDIN_FILENO, SMALL_FILE_LIMIT) : NULL;
    AUTO_JSON json_object *orders = object_parse(input);
    if (!orders) {
        fputs("stack-helper is for mpi-diag to run; try mpi-diag stacks\n", stderr);
        return 2;
    }
    watch_run(orders);
    return 0;
}
