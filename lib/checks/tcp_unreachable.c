/* A setting leaves no interface that reaches other nodes; and srun gets addresses to compare. */
#include "lib/checks/check.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <string.h>

#define INCLUDED "btl_tcp_if_include"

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

static bool names_only_loopback(const char *list)
{
    AUTO_STRINGS struct strings names = strings_split(list, ",");
    EACH_STRING (name, &names)
        if (!text_equal(*name, "lo") && !text_starts(*name, "127."))
            return false;
    return names.count > 0;
}

static char *loopback_cause(const char *place)
{
    return text_format("%s keeps TCP to the loopback interface, which reaches no other node",
                       place);
}

static void warn_of_loopback(struct situation *here, const char *place, bool is_the_users)
{
    AUTO_FREE char *cause = loopback_cause(place);
    finding_remedy(warn(here, "%s", cause), "%s the cluster's interface there, or drop the setting",
                   is_the_users ? "Name" : "An administrator must name");
}

/* An empty variable hides the line of the site's file, and brings back Open MPI's own choice. */
static void lift_loopback(struct situation *here, const struct mca_setting *included)
{
    AUTO_FREE char *cause = loopback_cause(included->place);
    plan_set(here->plan, here->id, "OMPI_MCA_" INCLUDED, "");
    finding_evidence(plan_report_fix(here->plan, here->id, cause, "OMPI_MCA_" INCLUDED "=''"),
                     INCLUDED " = %s", included->value);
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

/* UCX and libfabric choose their own interfaces. */
static bool sends_through_btl(const struct situation *here)
{
    if (!open_mpi_can_use(here->mpi, here->environment, "btl", "tcp"))
        return false;
    AUTO_MCA struct mca_setting pml =
        mca_lookup(here->mpi->parameter_directory, here->environment, "pml");
    return mca_list_allows(pml.value, "ob1");
}

void check_tcp_unreachable(struct situation *here)
{
    const struct mpi *mpi = here->mpi;
    const char *interface = variable(here, "FI_TCP_IFACE");
    if (here->facts->nodes < 2)
        return;
    if (interface && mpi_uses(mpi, here->environment, "ofi")) {
        AUTO_FREE char *place = text_format("FI_TCP_IFACE=%s", interface);
        if (names_only_loopback(interface) && !node_has_fabric(here))
            warn_of_loopback(here, place, true);
        else
            check_names(here, place, interface);
    }
    if (!sends_through_btl(here) || may_use_fabric(here))
        return;
    AUTO_MCA struct mca_setting included =
        mca_lookup(mpi->parameter_directory, here->environment, INCLUDED);
    AUTO_MCA struct mca_setting excluded =
        mca_lookup(mpi->parameter_directory, here->environment, "btl_tcp_if_exclude");
    /* Open MPI drops TCP if both lists are set, even to nothing. */
    if (names_only_loopback(included.value) && included.source == MCA_SITE && !excluded.value)
        lift_loopback(here, &included);
    else if (names_only_loopback(included.value))
        warn_of_loopback(here, included.place, included.source == MCA_USER);
    else if (!text_empty(included.value))
        check_names(here, included.place, included.value);
    else
        list_addresses(here, excluded.value);
}
