#include "agent/batch.h"

#include "lib/verdict/kept.h"
#include "lib/verdict/verdict.h"

#include <signal.h>
#include <stdlib.h>

static char *state_folder, *name_in_array;

void batch_start(struct agent *agent, const struct plan *plan)
{
    const struct agent_orders *orders = &agent->orders;
    agent->script_listener = script_listen(orders->job);
    state_folder = kept_folder(plan_get(plan, "XDG_STATE_HOME"), plan_get(plan, "HOME"));
    name_in_array =
        kept_name(plan_get(plan, "SLURM_ARRAY_JOB_ID"), plan_get(plan, "SLURM_ARRAY_TASK_ID"));
    /* For the user's own rules. */
    static const char *const passed_on[] = {"HOME", "XDG_CONFIG_HOME"};
    for (size_t i = 0; i < COUNT_OF(passed_on); i++)
        if (plan_get(plan, passed_on[i]))
            setenv(passed_on[i], plan_get(plan, passed_on[i]), 1);
    script_start(&agent->script, &agent->outlet, orders->node);
    script_watch_time_limit(&agent->script, orders->slurm_bin);
}

void batch_conclude(struct agent *agent, const struct task_ends *ends)
{
    struct step_report *report = &agent->outlet.report;
    if (report->ended || !agent->script.outlet)
        return;
    AUTO_FINDINGS struct findings findings = {0};
    script_judge(&agent->script, ends ? ends : &(struct task_ends){0}, &findings);
    step_report_end(report, ends ? ends->first : (struct death){true, .signal = SIGTERM});
    outlet_deliver(&agent->outlet, &findings);
    AUTO_STRINGS struct strings paths = script_outputs(&agent->script);
    const struct finding *verdict = verdict_in(&report->shown);
    if (verdict && !agent->orders.policy.quiet)
        kept_write(state_folder, (struct kept_verdict){.job = agent->orders.job,
                                                       .name = name_in_array,
                                                       .outputs = paths,
                                                       .findings = {(struct finding *)verdict, 1}});
}
