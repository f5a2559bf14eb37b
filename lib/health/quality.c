#include "lib/health/quality.h"

#include "lib/health/counters.h"
#include "lib/health/port.h"
#include "lib/health/port_history.h"
#include "lib/health/sample.h"
#include "lib/report/ids.h"

#include <stdlib.h>
#include <string.h>

enum { OMNI_PATH_RATE = 100, PHYSICAL_LINK_UP = 5 };
static const char LOOK_AT_CABLE[] = "Reseat or replace the cable, and check the switch port";

/* From HDR on, two lanes are a product of their own. */
static const char *inherent_flaw(json_object *port)
{
    const char *rate = field_text(port, "rate");
    if (!rate || !kind_is_dedicated(field_text(port, "kind")))
        return NULL;
    if (strstr(rate, "(1X") || (strstr(rate, "(2X") && !strstr(rate, "HDR") &&
                                !strstr(rate, "NDR") && !strstr(rate, "XDR")))
        return "4 lanes";
    return strstr(rate, "SDR") ? "more than SDR, the speed at which a link starts" : NULL;
}

/* A RoCE device may be a mere management card, to which the site's figures do not apply. */
static bool is_fabric(const struct config *config, const char *name, json_object *port)
{
    return !text_equal(field_text(port, "kind"), "RoCE") || port_is_listed(config->ports, name);
}

static char *expected_rate(const struct judgement *judgement, const char *name, json_object *port,
                           double best)
{
    const struct config *config = judgement->config;
    const char *kind = field_text(port, "kind");
    int stated = text_equal(kind, "Ethernet") ? config->interface_rate : config->rate;
    double rate = port_rate(port);
    if (stated && is_fabric(config, name, port))
        return rate < stated ? text_format("%d Gb/s, as configured", stated) : NULL;
    if (rate < best)
        return text_format("%g Gb/s, as earlier", best);
    if (text_equal(kind, "Omni-Path") && rate < OMNI_PATH_RATE)
        return text_format("%d Gb/s", OMNI_PATH_RATE);
    return text_copy(inherent_flaw(port));
}

static void judge_rate(const struct judgement *judgement, const char *name, json_object *port)
{
    json_object *past = port_history_of(judgement->history, name);
    double best = field_real(past, "best_rate", 0);
    AUTO_FREE char *expected =
        port_rate(port) > 0 ? expected_rate(judgement, name, port, best) : NULL;
    AUTO_FREE char *shown = field_text(port, "rate") ? text_copy(field_text(port, "rate"))
                                                     : text_format("%g Gb/s", port_rate(port));
    if (port_rate(port) > best)
        put_real(past, "best_rate", port_rate(port));
    if (expected)
        finding_remedy(finding_add(judgement->findings, ID_LINK_DEGRADED, SEVERITY_WARNING,
                                   "port %s runs at %s; expected %s", name, shown, expected),
                       LOOK_AT_CABLE);
    if (port_figure(port, "phys_state") > 0 &&
        (int)port_figure(port, "phys_state") != PHYSICAL_LINK_UP)
        finding_remedy(finding_add(judgement->findings, ID_LINK_DEGRADED, SEVERITY_WARNING,
                                   "port %s has the physical state %s; expected LinkUp", name,
                                   field_text(port, "phys_state")),
                       LOOK_AT_CABLE);
}

static double due_figure(int stated, double own_best, bool may_exceed)
{
    return stated && (may_exceed || stated < own_best) ? stated : own_best;
}

static void judge_pcie(const struct judgement *judgement, const char *name, json_object *port)
{
    const struct config *config = judgement->config;
    double speed = port_figure(port, "pcie_speed");
    double width = port_figure(port, "pcie_width");
    bool binds = is_fabric(config, name, port);
    double due_speed = due_figure(config->pcie_speed, port_figure(port, "pcie_max_speed"), binds);
    double due_width = due_figure(config->pcie_width, port_figure(port, "pcie_max_width"), binds);
    /* A virtual function shows neither. */
    if ((speed > 0 && speed < due_speed) || (width > 0 && width < due_width))
        finding_remedy(
            finding_add(judgement->findings, ID_PCIE_DEGRADED, SEVERITY_WARNING,
                        "adapter %.*s has a PCIe link of %g GT/s x%g; expected %g GT/s x%g",
                        (int)strcspn(name, ":"), name, speed, width, due_speed, due_width),
            "Reseat it or move it to another slot; if the slot is meant to be slower, "
            "set pcie_speed and pcie_width in mpi-diag.conf");
}

/* Returns the rise within the window. A fall means that someone cleared the counter. */
static int64_t track(const struct judgement *judgement, json_object *past, int64_t value,
                     const struct counter *counter, bool *rose)
{
    int64_t before = field_number(past, "value", value);
    int64_t risen = field_count(past, "risen");
    int64_t step = before >= 0 && value > before ? value - before : 0;
    step = text_equal(counter->path, NEWEST_RESTART) ? step > 0 : step;
    /* An alarming rise is remembered from its end, and a slow trickle forgotten from its start. */
    if (field_number(past, "since", 0) < judgement->now - RISE_WINDOW_SECONDS)
        risen = 0;
    if (step && (!risen || risen >= counter->alarming - step))
        put_number(past, "since", judgement->now);
    risen = step < COUNT_LIMIT - risen ? risen + step : COUNT_LIMIT;
    *rose = step > 0;
    put_number(past, "value", value);
    put_number(past, "risen", risen);
    return risen;
}

static void judge_counter(const struct judgement *judgement, const char *name, json_object *port,
                          const struct counter *counter)
{
    json_object *all = field(port_history_of(judgement->history, name), "counters");
    json_object *past = field(all, counter->path);
    int64_t value = port_counter(port, counter->path);
    if (value < 0 || (counter->ceiling && value == counter->ceiling))
        return;
    if (!json_object_is_type(past, json_type_object))
        past = put_object(all, counter->path);
    bool rose = false;
    bool known = field_count(past, "risen") >= counter->alarming;
    int64_t risen = track(judgement, past, value, counter, &rose);
    if (risen < counter->alarming)
        return;
    const char *id = counter->counts_flaps ? ID_LINK_FLAPPING : ID_LINK_ERRORS;
    const char *what = counter->counts_flaps ? "lost its link" : "is counting errors";
    finding_remedy(finding_add(judgement->findings, id, SEVERITY_WARNING,
                               "port %s %s: %s rose by %lld lately; expected less than %d", name,
                               what, path_base(counter->path), (long long)risen, counter->alarming),
                   LOOK_AT_CABLE);
    if (rose && (counter->counts_flaps || !known))
        port_history_add_event(judgement->history, judgement->now, id, "%s %s (%s)", name,
                               counter->counts_flaps ? "flapped" : "began to count errors",
                               path_base(counter->path));
}

void judge_quality(const struct judgement *judgement, const char *name, json_object *port, bool up)
{
    if (up) {
        judge_rate(judgement, name, port);
        judge_pcie(judgement, name, port);
    }
    if (!field_flag(port_history_of(judgement->history, name), "was_up"))
        return;
    for (const struct counter *counter = counters; counter->path; counter++)
        if (text_equal(counter->sysfs_class, field_text(port, "class")))
            judge_counter(judgement, name, port, counter);
}
