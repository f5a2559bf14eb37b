#include "lib/hostid/choice.h"

#include "lib/report/ids.h"

#include <arpa/inet.h>

enum { LOOPBACK_NETWORK = 127 };

/* glibc makes an id from an address by swapping its halves, which is its own inverse. */
static uint32_t swap_halves(uint32_t value)
{
    return value << 16 | value >> 16;
}

const char *hostid_flaw(const struct hostid_facts *facts)
{
    if (facts->file_size > (int64_t)sizeof facts->id)
        return "/etc/hostid is longer than 4 bytes, so only the start of its text counts";
    if (facts->id == 0)
        return "the host id is zero";
    /* A file of random bytes resembles such an id by chance, unless it is 127.0.x.1 exactly. */
    uint32_t address = ntohl(swap_halves(facts->id));
    bool from_file = facts->file_size == sizeof facts->id;
    if (address >> 24 == LOOPBACK_NETWORK && (!from_file || (address & 0xff00ff) == 1))
        return "the host id comes from a loopback address";
    return NULL;
}

struct hostid_choice hostid_decide(struct plan *plan, const struct hostid_facts *facts,
                                   bool several_nodes)
{
    struct hostid_choice choice = {facts->id, .comparable = facts->known};
    const char *flaw = facts->known ? hostid_flaw(facts) : NULL;
    bool fixes = policy_fixes(plan->policy, ID_DUPLICATE_HOSTID);
    if (!facts->known && !plan->policy->always_hostid)
        finding_add(&plan->findings, ID_REMEDY_FAILED,
                    several_nodes ? SEVERITY_WARNING : SEVERITY_INFO,
                    "the host id was not checked, as the name service did not answer in time");
    if (!flaw && !(fixes && plan->policy->always_hostid))
        return choice;
    if (!fixes) {
        /* Whether it does harm shows when srun compares the nodes. */
        finding_add(&plan->findings, ID_DUPLICATE_HOSTID, SEVERITY_INFO, "%s", flaw);
        return choice;
    }
    if (!facts->address || facts->needs_etc) {
        finding_remedy(finding_add(&plan->findings, ID_REMEDY_FAILED,
                                   several_nodes ? SEVERITY_WARNING : SEVERITY_INFO,
                                   "no distinct host id can be given, as %s",
                                   facts->address
                                       ? "the tasks could then no longer write to /etc"
                                       : "no IPv4 address was found that faces the other nodes"),
                       "An administrator can write four distinct bytes to each /etc/hostid");
        return choice;
    }

    /* No two nodes share that address, and an id that glibc derives from it is this very one. */
    choice.id = swap_halves(facts->address);
    choice.comparable = true;
    choice.replace = !facts->known || choice.id != facts->id;
    AUTO_FREE char *given = text_format("%08x", choice.id);
    AUTO_FREE char *own = facts->known ? text_format("%08x", facts->id) : NULL;
    if (choice.replace)
        plan_record(plan, ID_DUPLICATE_HOSTID, CHANGE_HOSTID, "hostid", given, own);
    if (flaw)
        finding_evidence(finding_add(&plan->findings, ID_DUPLICATE_HOSTID, SEVERITY_INFO,
                                     "%s; the tasks get an id of their node's own", flaw),
                         "gethostid() returns %s", own);
    return choice;
}
