#include "lib/health/judge.h"

#include "lib/health/port.h"
#include "lib/health/port_history.h"
#include "lib/health/quality.h"
#include "lib/health/sample.h"
#include "lib/report/ids.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { STATE_INIT = 2, STATE_ARMED = 3, STATE_ACTIVE = 4, STATE_ACTIVE_DEFER = 5 };
enum { PHYSICAL_POLLING = 2, PHYSICAL_DISABLED = 3 };

static long leading_number(json_object *port, const char *key)
{
    const char *text = field_text(port, key);
    return text && isdigit((unsigned char)*text) ? strtol(text, NULL, 0) : -1;
}

static const char *lacking_lid(json_object *port)
{
    if (!list_has("InfiniBand,Omni-Path", field_text(port, "kind")))
        return NULL;
    if (leading_number(port, "lid") == 0)
        return "lid";
    return leading_number(port, "sm_lid") == 0 ? "sm_lid" : NULL;
}

static const char *link_of(json_object *port)
{
    const char *text = field_text(port, "state");
    long state = leading_number(port, "state");
    long physical = leading_number(port, "phys_state");
    /* Virtual interfaces, the loopback among them, leave their state at "unknown". */
    if (text_equal(field_text(port, "class"), "net") && text_equal(text, "unknown"))
        return leading_number(port, "carrier") == 1 ? "up" : "unknown";
    if (text_equal(field_text(port, "class"), "net") && !text_empty(text))
        return text_equal(text, "up") ? "up" : "down";
    if (state < 0)
        return "unknown";
    if (text_equal(field_text(port, "class"), "cxi"))
        return state == 1 ? "up" : "down";
    bool active = state == STATE_ACTIVE || state == STATE_ACTIVE_DEFER;
    return active && physical != PHYSICAL_POLLING && physical != PHYSICAL_DISABLED &&
                   !lacking_lid(port)
               ? "up"
               : "down";
}

static const char *where_to_look(json_object *port)
{
    long state = leading_number(port, "state");
    long physical = leading_number(port, "phys_state");
    if (!text_equal(field_text(port, "class"), "infiniband"))
        return "Check the cable, the switch port and the interface's configuration";
    if (!kind_is_dedicated(field_text(port, "kind")))
        return "Check the cable, and that the port's network interface is up";
    if (physical == PHYSICAL_DISABLED)
        return "The port was disabled: enable it, or check the cable";
    if (physical != PHYSICAL_POLLING &&
        (state == STATE_INIT || state == STATE_ARMED || state == STATE_ACTIVE))
        return "The link is up, so check the subnet manager";
    return "Check the cable and the switch port";
}

static void report_down(const struct judgement *judgement, const char *name, json_object *port,
                        const char *why_needed)
{
    const char *physical = field_text(port, "phys_state");
    bool is_rdma = text_equal(field_text(port, "class"), "infiniband");
    bool only_lid = leading_number(port, "state") == STATE_ACTIVE && lacking_lid(port);
    AUTO_FREE char *value =
        only_lid ? text_format("%s 0x0, expected one from the subnet manager", lacking_lid(port))
                 : text_format("state %s%s%s, expected %s", field_text(port, "state"),
                               physical ? " and " : "", physical ? physical : "",
                               is_rdma ? "ACTIVE and LinkUp" : "up");
    struct finding *finding =
        finding_add(judgement->findings, ID_LINK_DOWN, SEVERITY_ERROR, "%s port %s is down (%s)",
                    field_text(port, "kind"), name, value);
    finding_evidence(finding, "%s", why_needed);
    finding_remedy(finding, "%s", where_to_look(port));
}

static const char *why_needed(const struct judgement *judgement, const char *name,
                              json_object *port, bool may_have_fabric)
{
    const struct config *config = judgement->config;
    if (port_is_listed(config->ports, name) || list_has(config->interfaces, name))
        return "the configuration expects it to be up";
    if (field_flag(port_history_of(judgement->history, name), "was_up"))
        return "it was up earlier";
    if (!may_have_fabric && kind_is_dedicated(field_text(port, "kind")))
        return "no other fabric port of this node is up";
    return NULL;
}

static void remember_link(const struct judgement *judgement, const char *name, const char *link)
{
    json_object *past = port_history_of(judgement->history, name);
    bool up = text_equal(link, "up");
    if (field_flag(past, "was_up") && field_flag(past, "up") != up)
        port_history_add_event(judgement->history, judgement->now, ID_LINK_DOWN, "%s %s", name,
                               up ? "came back up" : "went down");
    put_flag(past, "up", up);
    put_flag(past, "was_up", up || field_flag(past, "was_up"));
}

static void judge_port(const struct judgement *judgement, const char *name, json_object *port,
                       bool may_have_fabric)
{
    const char *link = field_text(port, "link");
    if (text_equal(link, "unknown")) {
        finding_remedy(
            finding_add(judgement->findings, ID_FABRIC_UNKNOWN, SEVERITY_INFO,
                        "the state of port %s %s", name,
                        field(port, "complete") ? "cannot be read" : "was not read in time"),
            "See the kernel's log for its driver's messages");
        return;
    }
    const char *reason = why_needed(judgement, name, port, may_have_fabric);
    remember_link(judgement, name, link);
    if (text_equal(link, "down") && reason)
        report_down(judgement, name, port, reason);
    judge_quality(judgement, name, port, text_equal(link, "up"));
}

static void judge_absence(const struct judgement *judgement, json_object *sample, const char *name,
                          const char *reason)
{
    json_object_object_foreach (sample, present, port)
        if (port && port_is_listed(name, present))
            return;
    if (port_is_listed(judgement->config->ignore, name))
        return;
    struct finding *finding =
        finding_add(judgement->findings, ID_LINK_DOWN, SEVERITY_ERROR, "port %s is missing", name);
    finding_evidence(finding, "%s", reason);
    finding_remedy(finding, "Check that the adapter sits in its slot and its driver is loaded");
}

static void judge_absences(const struct judgement *judgement, json_object *sample)
{
    const struct config *config = judgement->config;
    AUTO_FREE char *all = text_format("%s,%s", config->ports, config->interfaces);
    AUTO_STRINGS struct strings expected = strings_split(all, ", ");
    EACH_STRING (name, &expected)
        judge_absence(judgement, sample, *name, "the configuration expects it");
    /* An interface, whose name has no port number, is sampled only while the site names it. */
    json_object_object_foreach (field(judgement->history, "ports"), name, past)
        if (field_flag(past, "was_up") && !field(sample, name) &&
            (strchr(name, ':') || text_starts(name, "cxi"))) {
            remember_link(judgement, name, "down");
            judge_absence(judgement, sample, name, "it was up earlier");
        }
}

void health_judge(const struct judgement *judgement, json_object *sample)
{
    if (!sample) {
        finding_add(judgement->findings, ID_FABRIC_UNKNOWN, SEVERITY_INFO,
                    "the fabric devices could not be listed in time");
        return;
    }
    bool may_have_fabric = false;
    json_object_object_foreach (sample, key, value) {
        put_text(value, "link", link_of(value));
        may_have_fabric |= kind_is_dedicated(field_text(value, "kind")) &&
                           !text_equal(link_of(value), "down") &&
                           !port_is_listed(judgement->config->ignore, key);
    }
    json_object_object_foreach (sample, name, port)
        if (!port_is_listed(judgement->config->ignore, name))
            judge_port(judgement, name, port, may_have_fabric);
    judge_absences(judgement, sample);
    findings_fold(judgement->findings);
}

enum health_verdict health_verdict_of(const struct findings *findings)
{
    enum severity worst = SEVERITY_INFO;
    EACH_FINDING (finding, findings)
        worst = finding->severity < worst ? finding->severity : worst;
    if (worst <= SEVERITY_WARNING)
        return worst == SEVERITY_ERROR ? HEALTH_FAULT : HEALTH_WARNING;
    return findings_find(findings, ID_FABRIC_UNKNOWN) ? HEALTH_UNKNOWN : HEALTH_HEALTHY;
}

const char *health_verdict_name(enum health_verdict verdict)
{
    static const char *const names[] = {"healthy", "warning", "fault", "unknown"};
    return names[verdict];
}
