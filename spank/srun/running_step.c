#include "spank/srun/running_step.h"

#include "lib/delivery/report_file.h"
#include "lib/script/enclosing.h"
#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "lib/verdict/verdict.h"
#include "spank/srun/output.h"
#include "spank/srun/own_options.h"
#include "spank/srun/step_verdict.h"

#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { HOSTID_LIMIT_MS = 100, REPORT_FILE_LIMIT_MS = 60000 };

void running_step_init(struct running_step *step, const struct policy *policy,
                       const char *slurm_bin)
{
    *step = (struct running_step){.outlet = {.print = srun_output,
                                             .width = terminal_width(stderr),
                                             .report_file_ms = REPORT_FILE_LIMIT_MS,
                                             .report.policy = policy},
                                  .slurm_bin = text_copy(slurm_bin),
                                  .inherited_files = output_files_open()};
}

void running_step_start(struct running_step *step, uint32_t job, uint32_t id, int nodes)
{
    srun_output_open();
    step->is_running = true;
    step->outlet.report.job = job;
    step->outlet.report.step = id;
    step->outlet.report.expected_nodes = nodes;
    step->outlet.report.started = time(NULL);
    step->outlet.report.user = text_copy(getenv("USER"));
    step_verdict_start(step);
}

static void end_step(struct running_step *step)
{
    if (step->is_running && !step->was_ended)
        srun_end_step();
    step->was_ended = true;
}

void running_step_deliver(struct running_step *step, struct findings *findings)
{
    const struct step_report *report = &step->outlet.report;
    outlet_deliver(&step->outlet, findings);
    /* Ranks on the nodes that did not refuse would wait in MPI_Init for ever. */
    if (report->refused && report->refusing_nodes < report->expected_nodes)
        end_step(step);
}

static int print_hostid(void *unused)
{
    return dprintf(STDOUT_FILENO, "%08x", (uint32_t)gethostid()) < 0;
}

/* mpirun starts its own node's ranks itself, so that node is not in the step of its daemons. */
static void add_mpiruns_node(struct step_report *report)
{
    const char *node = getenv("SLURMD_NODENAME");
    AUTO_FREE char *id = NULL;
    if (report->launches && !report->compared && report->traits.hostids.count && node &&
        !step_report_has(report, node) &&
        child_run(&(struct child_work){.function = print_hostid}, deadline_in(HOSTID_LIMIT_MS),
                  &id) == CHILD_SUCCEEDED)
        node_groups_add(&report->traits.hostids, id, node);
}

bool running_step_take_report(struct running_step *step, struct node_report *from_node)
{
    struct step_report *report = &step->outlet.report;
    step_report_add(report, from_node);
    if (!step_report_complete(report))
        return false;
    add_mpiruns_node(report);
    step_report_compare(report);
    /* Given a moment, the other nodes report from MPI_Init too, and refused ranks exit unaided. */
    if (report->init_reporters.count && (report->refused || !step_report_compare_at_init(report)))
        return false;
    running_step_deliver(step, &(struct findings){0});
    return true;
}

/* mpirun does not wait for its srun, and may have ranks on a node that is not in this step. */
static void take_failure_under_mpirun(struct running_step *step, const struct rank_failure *failure)
{
    AUTO_FINDINGS struct findings findings = {0};
    if (enclosing_tell(&(struct script_news){.failure = *failure}) || failure->has_exited ||
        failure->waiting || step->told_failure)
        return;
    step->told_failure = true;
    deaths_describe(failure, false, &findings);
    running_step_deliver(step, &findings);
}

static void note_failure_time(struct running_step *step)
{
    if (!step->first_failure)
        step->first_failure = time(NULL);
}

bool running_step_take_failure(struct running_step *step, const struct rank_failure *failure)
{
    if (step->was_ended)
        return false;
    if (!failure->is_task) {
        take_failure_under_mpirun(step, failure);
        return false;
    }
    if (failure->waiting) {
        ranges_parse(&step->waiting_ranks, failure->waiting);
        outputs_add_all(&step->outputs, &failure->outputs);
        text_replace(&step->waiting_node, text_copy(failure->node));
        return true;
    }
    note_failure_time(step);
    deaths_note_witnessed(&step->deaths, failure);
    step->leaves_others_waiting |= failure->has_exited && failure->left_others;
    return failure->has_exited && failure->left_others;
}

void running_step_take_look(struct running_step *step, const struct watch_report *look)
{
    const struct step_report *report = &step->outlet.report;
    int seconds = report->policy->hang_seconds;
    /* Ranks that are being killed look like anything. */
    if (!seconds || step->was_ended)
        return;
    AUTO_FINDINGS struct findings findings = {0};
    progress_note(&step->progress, look, seconds, now_ms());
    progress_judge(&step->progress, report->expected_nodes, seconds, now_ms(), &findings);
    if (!findings.count)
        return;
    bool kills = findings.items->severity == SEVERITY_ERROR && policy_kills(report->policy);
    running_step_deliver(step, &findings);
    if (kills)
        end_step(step);
}

/* mpirun does not wait for its srun, which the job's end may therefore cut short. */
static void judge_at_once(struct running_step *step, const struct task_ends *ends)
{
    CLEANUP(deaths_clear) struct deaths alone = {0};
    AUTO_FINDINGS struct findings findings = {0};
    deaths_note(&alone, ends);
    deaths_judge(&alone, &findings);
    running_step_deliver(step, &findings);
}

bool running_step_take_ends(struct running_step *step, const struct task_ends *ends)
{
    bool is_death = false;
    if (ends->memory.present && ends->launches) {
        judge_at_once(step, ends);
    } else if (!step->was_ended && deaths_note(&step->deaths, ends)) {
        note_failure_time(step);
        step->latest_death = now_ms();
        step->tasks_remain = ends->tasks_remain;
        /* The probe sees exit(), and then knows better. It does not see _exit(). */
        bool left_unseen = ends->exit.present && step->outlet.report.init_reporters.count &&
                           !step->deaths.witnessed.node && !ends->launches;
        is_death = ends->crash.present || ends->memory.present || ends->first.signal || left_unseen;
    }
    step->leaves_others_waiting |= is_death;
    if (ends->watch.done)
        running_step_take_look(step, &ends->watch);
    return is_death;
}

void running_step_outlived_death(struct running_step *step)
{
    AUTO_FINDINGS struct findings findings = {0};
    step_verdict_meanwhile(step, &findings);
    running_step_deliver(step, &findings);
}

/* A node reports before its tasks start, so once they have ended there is nothing to wait for. */
void running_step_conclude(struct running_step *step, const char *report_file, bool was_asked)
{
    struct step_report *report = &step->outlet.report;
    AUTO_FINDINGS struct findings findings = {0};
    if (!step->is_running)
        return;
    step->is_running = false;
    step_report_compare(report);
    step_report_note_silence(report,
                             was_asked && !report->refused ? SEVERITY_WARNING : SEVERITY_INFO);
    step_report_note_unseen(report);
    /* The verdict comes last, on its own. */
    running_step_deliver(step, &findings);
    step_verdict_final(step, &findings);
    /* As for grep, a status may be a command's answer, and srun has shown it. */
    if (!was_asked && !report->mpi && verdict_is_bare_status(verdict_in(&findings)))
        verdict_in(&findings)->severity = SEVERITY_INFO;
    step->verdict_id = verdict_in(&findings) ? text_copy(verdict_in(&findings)->id) : NULL;
    /* The ends of tasks that mpi-diag has killed are not noted. */
    step_report_end(report, step->was_ended && !step->deaths.count
                                ? (struct death){true, .signal = SIGKILL}
                                : deaths_first(&step->deaths));
    /* mpirun does not wait for its srun, which could replace the job's report after its end. */
    if (!report->launches || !step->has_script_agent || report_file_is_by_step(report_file))
        step->outlet.report_file = report_file;
    running_step_deliver(step, &findings);
    step_verdict_pass_on(step);
}

void running_step_clear(struct running_step *step)
{
    outlet_clear(&step->outlet);
    progress_clear(&step->progress);
    deaths_clear(&step->deaths);
    outputs_clear(&step->outputs);
    strings_clear(&step->inherited_files);
    ranges_clear(&step->waiting_ranks);
    free(step->waiting_node);
    free(step->verdict_id);
    free(step->slurm_bin);
}
