/* mpi-diag stacks: where every rank of a running job is. */
#include "cli/command.h"
#include "cli/stacks/dot.h"
#include "lib/hangs/hang.h"
#include "lib/hangs/reason.h"
#include "lib/report/ids.h"
#include "lib/slurm/job.h"
#include "lib/stacks/job_snapshots.h"
#include "lib/stacks/table.h"

#include <string.h>
#include <unistd.h>

enum { EXIT_NO_RANKS = 1, LINES_SHOWN = 20, CALLERS_SHOWN = 3, LONGEST_WAIT = 3600 };

static void note_sealed(const struct snapshots *snapshots, struct findings *findings)
{
    EACH_IN (snapshot, snapshots) {
        if (!snapshot->sealed)
            continue;
        finding_add(findings, ID_STACKS_UNREAD, SEVERITY_WARNING,
                    "some of the job's processes cannot be looked into, as their program is "
                    "execute-only or privileged, or has erased its environment");
        findings_place(findings, snapshot->node);
    }
    findings_fold(findings);
}

static void show(const struct stack_groups *groups, const char *job, bool all)
{
    for (size_t first = 0, next = 0; first < groups->count; first = next) {
        const char *world = groups->items[first].place.world;
        uint64_t ranks = 0;
        uint64_t exited = 0;
        do {
            const struct stack_group *group = &groups->items[next];
            ranks += group->place.thread ? 0 : ranges_size(&group->ranks);
            exited += group->place.exited ? ranges_size(&group->ranks) : 0;
        } while (++next < groups->count && text_equal(groups->items[next].place.world, world));
        AUTO_FREE char *gone = text_format(", %llu of them gone", (unsigned long long)exited);
        say(text_equal(world, WORLD_OF_MPIRUN) ? "job %s, under %s: %llu rank%s%s"
                                               : "step %s.%s: %llu rank%s%s",
            job, world, (unsigned long long)ranks, plural((long long)ranks), exited ? gone : "");
        AUTO_STRINGS struct strings table = groups_table(
            &(struct stack_groups){.items = &groups->items[first], .count = next - first},
            all ? SIZE_MAX : LINES_SHOWN, all ? COUNT_LIMIT : CALLERS_SHOWN);
        EACH_STRING (line, &table)
            say("    %s", *line);
    }
}

static void note_gaps(const struct stack_groups *groups, struct strings *silent,
                      const struct stacks_request *request, struct findings *findings)
{
    if (silent->count) {
        struct finding *finding = finding_add(
            findings, ID_NO_REPORT, SEVERITY_WARNING,
            "no answer within %d s, so the ranks there are not shown", request->limit_ms / 1000);
        finding_remedy(finding,
                       "The node may be down or overloaded, or lack mpi-diag; try a longer "
                       "--timeout");
        finding_add_nodes(finding, silent);
    } else if (!groups->count && !findings->count) {
        finding_add(findings, ID_STACKS_UNREAD, SEVERITY_WARNING, "no rank is running in %s %s%s%s",
                    request->step ? "step" : "job", request->job, request->step ? "." : "",
                    request->step ? request->step : "");
    }
}

int command_stacks(char **argv)
{
    const char *json = NULL;
    const char *dot = NULL;
    const char *threads = NULL;
    const char *all = NULL;
    const char *timeout = NULL;
    const struct command_option options[] = {
        {"threads", NULL, "show the other threads too", &threads},
        {"all", NULL, "show every group and frame, not what fits a screen", &all},
        {"timeout", "SECONDS", "wait so long for the nodes (default 15)", &timeout},
        {"dot", NULL, "write the call tree, for: dot -Tsvg", &dot},
        {"json", NULL, "report as JSON", &json},
        {0}};
    char *step =
        *command_parse(argv, (struct command_syntax){"JOB[.STEP]",
                                                     "Shows where every rank of a running "
                                                     "job of yours is, merged.\nExits with "
                                                     "1 if it finds no rank.",
                                                     1, 1, options, EXIT_USAGE});
    const char *job = strsep(&step, ".");
    if (!*job || job[strspn(job, "0123456789_+")] ||
        (step && text_to_count(step, -1) < 0 && !text_equal(step, "batch")))
        command_fail("expected a job's number, as squeue shows it, and perhaps .STEP");
    CLEANUP(config_clear) struct config config;
    command_load_config(&config, NULL);
    AUTO_FREE char *owner = getuid() == 0 ? job_owner(config.slurm_bin, job) : NULL;
    if (owner)
        command_become(owner);
    struct stacks_request request = {
        config.slurm_bin, job,   step,
        threads != NULL,  false, command_number("timeout", timeout, 1, LONGEST_WAIT, 15) * 1000};
    CLEANUP(job_snapshots_clear) struct job_snapshots taken = job_snapshots_take(&request);
    if (taken.problem)
        command_fail("%s", taken.problem);
    AUTO_GROUPS struct stack_groups groups = snapshots_merge(&taken.nodes, !taken.silent.count);
    AUTO_FINDINGS struct findings findings = {0};
    note_sealed(&taken.nodes, &findings);
    note_gaps(&groups, &taken.silent, &request, &findings);
    CLEANUP(diagnosis_clear)
    struct diagnosis diagnosis = reason_in_snapshots(&taken.nodes, &groups);
    hang_suspect(&groups, &diagnosis, &findings);
    if (json) {
        AUTO_JSON json_object *report = report_new(&findings);
        put_number(report, "job", taken.job);
        if (diagnosis.reason)
            put_text(report, "reason", diagnosis.reason);
        put(report, "groups", STACK_GROUPS_TYPE.write(&STACK_GROUPS_TYPE, &groups));
        puts(object_pretty(report));
    } else {
        if (dot)
            dot_print(&groups, &diagnosis);
        else
            show(&groups, job, all != NULL);
        if (!dot && diagnosis.sentence && !diagnosis.stuck.count)
            say("if they stay there: %s", diagnosis.sentence);
        findings_print(dot ? stderr : stdout, &findings, (struct render_style){0});
    }
    return groups.count ? 0 : EXIT_NO_RANKS;
}
