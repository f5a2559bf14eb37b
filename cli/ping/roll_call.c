#include "cli/ping/roll_call.h"

#include "cli/command.h"
#include "lib/report/ids.h"
#include "lib/slurm/command.h"
#include "lib/slurm/nodes.h"
#include "lib/util/deadline.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <stdlib.h>

enum { SCONTROL_LIMIT_MS = 3000 };

static int knock(const char *description)
{
    struct addrinfo *found = NULL;
    AUTO_FREE char *address = scontrol_value(description, "NodeAddr");
    AUTO_FREE char *port = scontrol_value(description, "Port");
    if (!address || getaddrinfo(address, port ? port : "6818",
                                &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0)
        return -1;
    int door = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (door >= 0 && connect(door, found->ai_addr, found->ai_addrlen) < 0 && errno != EINPROGRESS)
        close_descriptor(&door);
    freeaddrinfo(found);
    return door;
}

static bool has_answered(int door)
{
    int error = 0;
    return poll(&(struct pollfd){door, POLLOUT, 0}, 1, 0) == 1 &&
           getsockopt(door, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error}) == 0 &&
           (error == 0 || error == ECONNREFUSED);
}

static struct strings silent_nodes(int wait_ms)
{
    CLEANUP(config_clear) struct config config;
    command_load_config(&config, NULL);
    AUTO_FREE char *output =
        slurm_command_run(config.slurm_bin,
                          (const char *[]){"scontrol", "--oneliner", "show", "nodes",
                                           getenv("SLURM_STEP_NODELIST"), NULL},
                          SCONTROL_LIMIT_MS);
    AUTO_STRINGS struct strings nodes = strings_split(output, "\n");
    AUTO_FREE int *doors = allocate((nodes.count + 1) * sizeof *doors);
    AUTO_FREE char *own = node_own_name();
    struct strings silent = {0};
    for (size_t i = 0; i < nodes.count; i++)
        doors[i] = knock(nodes.items[i]);
    sleep_ms(wait_ms);
    for (size_t i = 0; i < nodes.count; i++) {
        AUTO_FREE char *name = scontrol_value(nodes.items[i], "NodeName");
        if (doors[i] >= 0 && !has_answered(doors[i]) && name && !text_equal(name, own))
            strings_add(&silent, name);
        close_descriptor(&doors[i]);
    }
    if (silent.count > 1 && silent.count == nodes.count - 1) {
        strings_clear(&silent);
        strings_add(&silent, own);
    }
    return silent;
}

void roll_call(struct findings *findings, int wait_ms)
{
    struct strings silent = silent_nodes(wait_ms);
    struct finding *finding =
        silent.count ? finding_add(findings, ID_FABRIC_UNREACHABLE, SEVERITY_ERROR,
                                   "cut off from the other nodes, even on the network that Slurm "
                                   "uses, so nothing was measured")
                     : finding_add(findings, ID_FABRIC_UNKNOWN, SEVERITY_INFO,
                                   "the tasks did not all meet through PMIx in time");
    finding_remedy(finding, "Check the firewalls and routes between the nodes");
    finding->nodes = silent;
}
