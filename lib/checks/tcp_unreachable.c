/* A setting names an interface that is not here; and srun is told the addresses to compare. */
#include "lib/checks/check.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <string.h>

/* Subnets cannot be judged by name, so a list that has one passes. */
static void check_names(struct situation *here, const char *place, const char *list)
{
    AUTO_STRINGS struct strings names = strings_split(list, ",");
    EACH_STRING (name, &names)
        if (strchr(*name, '/') || if_nametoindex(*name))
            return;
    if (names.count)
        finding_remedy(warn(here, "%s names no interface of this node", place),
                       "Name the cluster's interface, as `ip address` shows it on the nodes");
}

/* Open MPI tries every interface, even a local bridge that has the same address on every node. */
static void list_addresses(struct situation *here, const char *excluded)
{
    struct ifaddrs *all = NULL;
    if ((excluded && strchr(excluded, '/')) || getifaddrs(&all) < 0)
        return;
    for (const struct ifaddrs *at = all; at; at = at->ifa_next) {
        char text[INET_ADDRSTRLEN];
        if (at->ifa_addr && at->ifa_addr->sa_family == AF_INET && (at->ifa_flags & IFF_UP) &&
            !(at->ifa_flags & IFF_LOOPBACK) && !list_has(excluded, at->ifa_name) &&
            inet_ntop(AF_INET, &((struct sockaddr_in *)at->ifa_addr)->sin_addr, text, sizeof text))
            strings_take(&here->traits->addresses, text_format("%s %s", text, at->ifa_name));
    }
    freeifaddrs(all);
}

void check_tcp_unreachable(struct situation *here)
{
    const struct mpi *mpi = here->mpi;
    const char *interface = variable(here, "FI_TCP_IFACE");
    if (here->facts->nodes < 2)
        return;
    if (interface && mpi_uses(mpi, here->environment, "ofi")) {
        AUTO_FREE char *place = text_format("FI_TCP_IFACE=%s", interface);
        check_names(here, place, interface);
    }
    if (!open_mpi_can_use(mpi, here->environment, "btl", "tcp") || may_use_fabric(here))
        return;
    AUTO_MCA struct mca_setting included =
        mca_lookup(mpi->parameter_directory, here->environment, "btl_tcp_if_include");
    AUTO_MCA struct mca_setting excluded =
        mca_lookup(mpi->parameter_directory, here->environment, "btl_tcp_if_exclude");
    if (included.value)
        check_names(here, included.place, included.value);
    else
        list_addresses(here, excluded.value);
}
