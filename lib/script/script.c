#include "lib/script/script.h"

#include "lib/delivery/to_history.h"
#include "lib/hangs/last_look.h"
#include "lib/report/ids.h"
#include "lib/slurm/step_id.h"
#include "lib/util/deadline.h"
#include "lib/util/process.h"
#include "lib/verdict/deaths.h"
#include "lib/verdict/verdict.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { DYING_MS = 10000 };

void script_start(struct script *script, struct outlet *outlet, const char *node)
{
    *script = (struct script){outlet, node, .started = time(NULL)};
    outputs_add_own(&script->outputs);
}

void script_watch_time_limit(struct script *script, const char *slurm_bin)
{
    script->slurm_bin = slurm_bin;
    if (slurm_bin)
        last_look_start((struct last_look_request){slurm_bin, script->outlet->report.job,
                                                   STEP_BATCH, .by_job_limit = true});
}

static void skip_output_so_far(struct script *script)
{
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        AUTO_FREE char *path = output_of(getpid(), descriptor);
        EACH_IN (output, &script->outputs)
            if (text_equal(output->path, path))
                output->start = output_size(descriptor);
    }
}

/* Scripts run commands without MPI to find something out, and go on whatever the answer. */
static void forget_failure_without_mpi(struct script *script)
{
    if (script->step.step && !script->step.has_mpi) {
        script_news_clear(&script->step);
        script->step = (struct script_news){0};
        script->other_failed_steps = 0;
    }
    if (script->failure.is_launcher) {
        rank_failure_clear(&script->failure);
        script->failure = (struct rank_failure){0};
        script->has_failed_launch = false;
    }
}

void script_take_launch(struct script *script, pid_t launcher)
{
    script->dying_until = 0;
    if (!launcher || launcher == script->launcher)
        return;
    script->launcher = launcher;
    if (!script->failure.node || script->failure.is_launcher)
        skip_output_so_far(script);
}

void script_take_kill(struct script *script)
{
    script->dying_until = deadline_in(DYING_MS);
}

static void judge_waiting(struct script *script, const struct rank_failure *failure)
{
    AUTO_FINDINGS struct findings findings = {0};
    AUTO_RANGES struct ranges ranks = {0};
    ranges_parse(&ranks, failure->waiting);
    outputs_add_all(&script->outputs, &failure->outputs);
    waiting_judge(&script->waiting, &script->outputs, &ranks, failure->node, &findings);
    if (findings.count)
        outlet_deliver(script->outlet, &findings);
}

static bool job_is_ending(struct script *script)
{
    if (script->slurm_bin && !script->job_end.has_come)
        script->job_end = allocation_end_ask(script->slurm_bin, script->outlet->report.job);
    return script->job_end.has_come;
}

void script_take_failure(struct script *script, const struct rank_failure *failure)
{
    if (failure->waiting) {
        judge_waiting(script, failure);
        return;
    }
    if (!failure->is_launcher && !deadline_passed(script->dying_until))
        return;
    if (!failure->is_launcher)
        forget_failure_without_mpi(script);
    script->has_later_failure |= script->has_failed_launch && !script->failure.is_launcher;
    if (script->step.step || script->has_failed_launch)
        return;
    /* Open MPI 6's mpirun answers Slurm's SIGTERM with a status, and some programs abort. */
    bool may_be_answer = failure->is_launcher || time(NULL) >= script->started + SHORT_RUN;
    if (may_be_answer && !script->failure.node && job_is_ending(script))
        return;
    /* An exit may be meant, until mpirun fails too. So a graver failure takes its place. */
    if (!script->failure.node || (script->failure.has_exited && !failure->has_exited) ||
        (script->failure.has_exited && !script->failure.code && failure->code &&
         !failure->is_launcher)) {
        rank_failure_clear(&script->failure);
        record_copy(&rank_failure_type, &script->failure, failure);
    }
    outputs_add_all(&script->outputs, &failure->outputs);
    script->has_failed_launch = failure->is_launcher;
    if (script->has_failed_launch && !script->failure.is_launcher)
        script->first_words = outputs_read(&script->outputs, true);
}

void script_take_step(struct script *script, const struct script_news *news)
{
    if (!verdict_in(&news->verdict))
        return;
    if (news->has_mpi)
        forget_failure_without_mpi(script);
    if (script->step.step || script->has_failed_launch)
        script->other_failed_steps++;
    else
        record_copy(&script_news_type, &script->step, news);
    if (script->has_failed_launch)
        return;
    /* What follows the latest step's verdict is the script's own. */
    skip_output_so_far(script);
    if (!script->other_failed_steps)
        script->size_at_step = output_size(STDERR_FILENO);
}

static bool ran_out_of_time(struct script *script, const struct task_ends *ends)
{
    int number = ends->first.signal ? ends->first.signal : ends->first.status - SHELL_SIGNAL_BASE;
    bool may_have = last_look_is_past_limit() || number == SIGTERM || number == SIGKILL;
    return (may_have ? job_is_ending(script) : script->job_end.has_come) &&
           script->job_end.by_time_limit;
}

static void report_time_limit(struct script *script, struct findings *findings)
{
    AUTO_GROUPS struct stack_groups watched = {0};
    groups_merge(&watched, &script->ranks, script->node);
    groups_finish(&watched);
    time_limit_report("job", last_look_groups() ? last_look_groups() : &watched, findings);
}

/* The likeliest cause first. False if nothing has failed but for steps, which have verdicts. */
static bool witness(struct script *script, const struct task_ends *ends, struct findings *findings)
{
    const struct rank_failure *failure = &script->failure;
    CLEANUP(deaths_clear) struct deaths deaths = {0};
    deaths_note(&deaths, ends);
    deaths_judge(&deaths, findings);
    bool counts = failure->node && !script->step.step &&
                  (!failure->has_exited || script->has_failed_launch ||
                   (ends->first.status && failure->code == ends->first.status));
    if (!verdict_in(findings) && counts)
        deaths_describe(failure, false, findings);
    if (!verdict_in(findings) && ran_out_of_time(script, ends))
        report_time_limit(script, findings);
    if (!verdict_in(findings) && ends->first.status && !script->job_end.has_come) {
        finding_remedy(
            finding_add(findings, ID_SCRIPT_FAILED, SEVERITY_ERROR, "the %s ended with status %d",
                        script->outlet->report.step == STEP_RUN ? "command" : "batch script",
                        ends->first.status),
            "That is the status of its last command, which printed no error here");
        findings_place(findings, script->node);
    }
    return verdict_in(findings) || ends->first.present;
}

static void remind(const struct script *script, const char *reminder)
{
    if (!script->outlet->report.policy->quiet)
        fputs(reminder, stderr);
}

/* In full only if the job's own output does not have it yet. */
static void recall_step(struct script *script, struct findings *findings)
{
    AUTO_FREE char *own = error_stream_name();
    if (!text_equal(script->step.shown_in, own)) {
        findings_copy(findings, &script->step.verdict);
        return;
    }
    findings_copy(&script->outlet->report.shown, &script->step.verdict);
    history_tell_findings(&script->outlet->report, &script->step.verdict);
    AUTO_FREE char *which =
        text_format(script->other_failed_steps ? "step %s (and later %d more)" : "step %s",
                    script->step.step, script->other_failed_steps);
    AUTO_FREE char *reminder = verdict_reminder(verdict_in(&script->step.verdict), which);
    if (output_size(STDERR_FILENO) > script->size_at_step)
        remind(script, reminder);
}

void script_judge(struct script *script, const struct task_ends *ends, struct findings *findings)
{
    CLEANUP(output_reading_clear) struct output_reading reading = {0};
    if (witness(script, ends, findings) && !script->has_later_failure)
        reading = outputs_read(&script->outputs, true);
    else if (script->has_later_failure)
        record_copy(&output_reading_type, &reading, &script->first_words);
    const struct finding *cause = reading.cause.count ? reading.cause.items : NULL;
    const struct finding *witnessed = verdict_in(findings);
    bool is_told = cause && reading.is_own && cause->severity == SEVERITY_ERROR;
    bool is_new = cause && cause->severity == SEVERITY_ERROR && !reading.is_own;
    /* A status that merely passes on what has been told needs no verdict of its own. */
    if ((is_told || (script->step.step && !is_new)) && witnessed &&
        !list_has(ID_OUT_OF_MEMORY "," ID_TIME_LIMIT, witnessed->id))
        findings_clear(findings);
    else
        verdict_join(findings, &reading);
    /* Nothing speaks of a fault, and the script has dealt with the status. */
    if (!ends->first.present && script->failure.is_launcher &&
        verdict_is_bare_status(verdict_in(findings)))
        findings_clear(findings);
    if (!ends->first.present && !script->step.has_mpi &&
        verdict_is_bare_status(verdict_in(&script->step.verdict)))
        return;
    if (script->step.step) {
        recall_step(script, findings);
    } else if (is_told && !reading.ends_output && !findings->count) {
        AUTO_FREE char *reminder = verdict_reminder(cause, "the job");
        remind(script, reminder);
    }
}

struct strings script_outputs(const struct script *script)
{
    struct strings paths = outputs_paths(&script->outputs);
    EACH_STRING (path, &script->step.outputs)
        strings_add_once(&paths, *path);
    return paths;
}
