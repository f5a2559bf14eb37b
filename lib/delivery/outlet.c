#include "lib/delivery/outlet.h"

#include "lib/delivery/report_file.h"
#include "lib/delivery/to_history.h"

#include <pthread.h>

enum { LATER_WAIT_MS = 1000 };

/* The agent delivers from two threads. */
static pthread_mutex_t report_lock = PTHREAD_MUTEX_INITIALIZER;

static void print(const struct outlet *outlet, const char *text)
{
    if (outlet->report.policy->quiet)
        return;
    if (outlet->print)
        outlet->print(text);
    else
        fputs(text, stderr);
}

bool outlet_deliver(struct outlet *outlet, struct findings *findings)
{
    struct later_findings message = {(char *)outlet->node, *findings};
    if (outlet->node)
        history_tell_findings(&outlet->report, findings);
    if (findings->count && outlet->srun.port &&
        srun_send(&outlet->srun, later_findings_write(&message), LATER_WAIT_MS)) {
        findings_clear(findings);
        return true;
    }
    pthread_mutex_lock(&report_lock);
    findings_take(&outlet->report.unshown, findings);
    AUTO_FREE char *text = step_report_show(&outlet->report, outlet->width);
    print(outlet, text);
    if (outlet->report_file) {
        AUTO_JSON json_object *content = step_report_json(&outlet->report);
        AUTO_FREE char *problem =
            report_file_write(outlet->report_file, outlet->report.job, outlet->report.step,
                              object_pretty(content), outlet->report_file_ms);
        print(outlet, problem ? problem : "");
    }
    pthread_mutex_unlock(&report_lock);
    return false;
}

static bool has_nothing_to_print(const struct outlet *outlet, const struct node_report *report)
{
    EACH_FINDING (finding, &report->findings)
        if (finding->severity != SEVERITY_INFO)
            return false;
    return !report->refused && !outlet->report.policy->verbose;
}

bool outlet_deliver_report(struct outlet *outlet, struct node_report *report)
{
    history_tell_launch(&outlet->report, report);
    if (outlet->srun.port && has_nothing_to_print(outlet, report))
        return srun_post(&outlet->srun, node_report_write(report));
    if (srun_send(&outlet->srun, node_report_write(report), SRUN_WAIT_MS))
        return true;
    pthread_mutex_lock(&report_lock);
    step_report_add(&outlet->report, report);
    step_report_compare(&outlet->report);
    pthread_mutex_unlock(&report_lock);
    return outlet_deliver(outlet, &(struct findings){0});
}

void outlet_clear(struct outlet *outlet)
{
    step_report_clear(&outlet->report);
}
