/*
 * The node cannot resolve its own name. Its peers' are not tried: a step lists Slurm's names for
 * them, which need not be host names, and each peer checks its own.
 */
#include "lib/checks/check.h"

#include "lib/util/child.h"
#include "lib/util/deadline.h"

#include <limits.h>
#include <netdb.h>
#include <stdio.h>
#include <unistd.h>

enum { LOOKUP_LIMIT_MS = 700 };

static int look_up(void *name)
{
    struct addrinfo *found = NULL;
    char address[NI_MAXHOST];
    if (getaddrinfo(name, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0)
        return 0;
    for (const struct addrinfo *at = found; at; at = at->ai_next)
        if (getnameinfo(at->ai_addr, at->ai_addrlen, address, sizeof address, NULL, 0,
                        NI_NUMERICHOST) == 0)
            dprintf(STDOUT_FILENO, "%s ", address);
    return 0;
}

void check_hostname_unresolved(struct situation *here)
{
    char name[HOST_NAME_MAX + 1] = "";
    AUTO_FREE char *output = NULL;
    if (here->facts->nodes < 2 || gethostname(name, sizeof name - 1) < 0)
        return;
    enum child_end end = child_run(&(struct child_work){.function = look_up, .argument = name},
                                   deadline_in(LOOKUP_LIMIT_MS), &output);
    AUTO_STRINGS struct strings addresses = strings_split(output, " ");
    EACH_STRING (address, &addresses)
        if (!text_starts(*address, "127.") && !text_equal(*address, "::1"))
            return;

    const char *fault =
        addresses.count ? "resolves only to a loopback address" : "does not resolve";
    /* Open MPI and UCX go by the interfaces, and do not mind a loopback address. */
    bool harmless = addresses.count && (here->mpi->family == FAMILY_OPEN_MPI ||
                                        mpi_uses(here->mpi, here->environment, "ucx"));
    if (end != CHILD_SUCCEEDED)
        fault = "could not be looked up in time";
    struct finding *finding =
        finding_add(&here->plan->findings, here->id,
                    harmless || end != CHILD_SUCCEEDED ? SEVERITY_INFO : SEVERITY_WARNING,
                    "the node's own host name %s", fault);
    finding_evidence(finding, "getaddrinfo(%s): %s", name, *output ? output : "no address");
    finding_remedy(finding, "An administrator must correct /etc/hosts or DNS");
}
