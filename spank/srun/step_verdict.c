#include "spank/srun/step_verdict.h"

#include "lib/hangs/last_look.h"
#include "lib/report/ids.h"
#include "lib/script/enclosing.h"
#include "lib/slurm/time_limit.h"
#include "lib/util/deadline.h"
#include "lib/verdict/verdict.h"
#include "spank/srun/own_options.h"

#include <signal.h>
#include <stdlib.h>

enum { WENT_ON_MS = 1000 };
/* The controller's clock may be a little ahead. */
enum { CLOCK_SKEW_SECONDS = 2 };

void step_verdict_start(struct running_step *step)
{
    const struct step_report *report = &step->outlet.report;
    outputs_add_own(&step->outputs);
    /* Asked now, as at a time limit that agent may be the first to end. */
    step->has_script_agent = enclosing_listens();
    bool has_own_limit = srun_was_given("--time", "--time") || srun_was_given_letter('t') ||
                         getenv("SLURM_TIMELIMIT");
    last_look_start((struct last_look_request){step->slurm_bin, report->job, report->step,
                                               .by_job_limit = !enclosing_batch_job(),
                                               .by_step_limit = has_own_limit});
}

/* Those of --output and --error are srun's own to write, unless they are named by task or node. */
static void gather_outputs(struct running_step *step)
{
    const struct deaths *deaths = &step->deaths;
    outputs_add_all(&step->outputs, &deaths->witnessed.outputs);
    if (deaths->count)
        outputs_add_all(&step->outputs, &deaths->items->outputs);
    AUTO_STRINGS struct strings open = output_files_open();
    EACH_STRING (path, &open)
        if (!strings_contain(&step->inherited_files, *path))
            outputs_add(&step->outputs, *path, 0);
}

static void judge_deaths(struct running_step *step, struct findings *findings)
{
    if (step->latest_death && deadline_passed(step->latest_death + WENT_ON_MS) &&
        (step->tasks_remain || step->outlet.report.expected_nodes > 1))
        deaths_note_step_went_on(&step->deaths);
    deaths_judge(&step->deaths, findings);
}

static void join_output(struct running_step *step, struct findings *findings)
{
    gather_outputs(step);
    CLEANUP(output_reading_clear)
    struct output_reading reading = outputs_read(&step->outputs, true);
    /* The job's limit is not the step's own. */
    if (verdict_in(findings) || !reading.cause.count ||
        !text_equal(reading.cause.items->id, ID_TIME_LIMIT))
        verdict_join(findings, &reading);
}

/* Unless the site or the user said otherwise, Slurm lets the other ranks wait for a dead one. */
void step_verdict_meanwhile(struct running_step *step, struct findings *findings)
{
    AUTO_FINDINGS struct findings causes = {0};
    if (step->was_ended || step->waiting.is_told || step->outlet.report.refused)
        return;
    if (step->leaves_others_waiting) {
        judge_deaths(step, &causes);
        join_output(step, &causes);
    }
    struct finding *verdict = verdict_in(&causes);
    if (verdict) {
        verdict_still_runs(verdict);
        findings_copy(findings, &(struct findings){verdict, 1});
    } else if (step->waiting_ranks.count) {
        gather_outputs(step);
        waiting_judge(&step->waiting, &step->outputs, &step->waiting_ranks, step->waiting_node,
                      findings);
    }
    step->waiting.is_told = findings->count > 0;
}

static bool ran_out_of_time(const struct running_step *step)
{
    const struct deaths *deaths = &step->deaths;
    /* Slurm enforces a step's own limit late, so that a step can pass it and end well. */
    if (deaths->count && last_look_is_past_limit())
        return true;
    bool may_be = step->outlet.report.policy->hang_seconds || last_look_is_past_limit() ||
                  (deaths->count && deaths->items->first.signal == SIGTERM);
    /* The job's limit is for its script's agent to tell of. */
    return may_be && !step->has_script_agent &&
           allocation_end_ask(step->slurm_bin, step->outlet.report.job).by_time_limit;
}

/* Some programs answer Slurm's SIGTERM with MPI_Abort or a status. Empty for any other verdict. */
static struct allocation_end end_answered_by(const struct finding *verdict,
                                             const struct running_step *step)
{
    const struct step_report *report = &step->outlet.report;
    struct allocation_end end = {0};
    if (verdict && text_equal(verdict->id, ID_APP_ABORT) &&
        step->first_failure >= report->started + SHORT_RUN)
        end = allocation_end_ask(step->slurm_bin, report->job);
    /* Outside a batch script, this srun may have just ended the job itself. */
    bool is_from_outside = end.by_time_limit || (end.has_come && enclosing_batch_job());
    bool came_first = end.when && end.when <= step->first_failure + CLOCK_SKEW_SECONDS;
    return is_from_outside && came_first ? end : (struct allocation_end){0};
}

void step_verdict_final(struct running_step *step, struct findings *findings)
{
    /* mpirun's daemons are no ranks, and a step that mpi-diag ended has been explained. */
    bool is_explained = step->outlet.report.refused || step->was_ended;
    if (step->outlet.report.refused)
        return;
    judge_deaths(step, findings);
    struct allocation_end answered = end_answered_by(verdict_in(findings), step);
    bool has_failed = !answered.has_come && (step->deaths.count || verdict_in(findings));
    if (answered.has_come)
        verdict_in(findings)->severity = SEVERITY_INFO;
    if (!verdict_in(findings) && !(step->outlet.report.launches && enclosing_batch_job()) &&
        (answered.has_come ? answered.by_time_limit && !step->has_script_agent
                           : ran_out_of_time(step))) {
        AUTO_GROUPS struct stack_groups groups = progress_last_seen(&step->progress);
        time_limit_report(
            "step", groups.count || !last_look_groups() ? &groups : last_look_groups(), findings);
        has_failed = true;
    }
    if (has_failed && !is_explained && !step->outlet.report.launches)
        join_output(step, findings);
}

const struct finding *step_verdict_shown(const struct running_step *step)
{
    const struct step_report *report = &step->outlet.report;
    const struct finding *verdict = NULL;
    EACH_FINDING (finding, &report->shown)
        if (finding->severity == SEVERITY_ERROR &&
            (!verdict || text_equal(finding->id, step->verdict_id)))
            verdict = finding;
    return report->exit_status || step->verdict_id || step->was_ended ? verdict : NULL;
}

void step_verdict_pass_on(struct running_step *step)
{
    const struct step_report *report = &step->outlet.report;
    const struct finding *verdict = step_verdict_shown(step);
    AUTO_STRINGS struct strings paths = outputs_paths(&step->outputs);
    if (verdict && !report->launches)
        enclosing_tell_verdict(report, verdict, &paths);
}
