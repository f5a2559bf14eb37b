#include "agent/launch.h"

#include "agent/contexts.h"
#include "agent/ptrace_access.h"
#include "lib/delivery/outlet.h"
#include "lib/report/ids.h"
#include "lib/slurm/command.h"
#include "lib/slurm/step_id.h"
#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "lib/util/paths.h"
#include "spank/stepd/other_plugins.h"
#include "spank/stepd/pmix_attributes.h"
#include "spank/stepd/slurm_settings.h"
#include "spank/task/environment.h"

#include <string.h>

enum { HELPER_LIMIT_MS = 2000, SCANCEL_LIMIT_MS = 2000, NODE_LIST_LIMIT = 8192 };

static struct other_plugins other_plugins;

/* Before the fork, as another thread may hold the loader's lock at that moment. */
void preflight_prepare(void)
{
    other_plugins = other_plugins_find();
}

static char *what_may_change_program(const struct step *step)
{
    char *cause = text_copy(step->launch.may_change);
    if (!cause && !text_empty(slurm_task_prolog()))
        cause = text_copy("the site's TaskProlog");
    if (!cause && !text_empty(plan_get(&step->plan, "SLURM_CONTAINER")))
        cause = text_copy("--container");
    return cause ? cause : text_copy(other_plugins.may_wrap);
}

/* SPANK's counts are of one component of a heterogeneous step, and the environment's of all. */
static void complete_facts(struct step *step, spank_t spank)
{
    struct step_facts *facts = &step->facts;
    int count = 0;
    char **argv = NULL;
    spank_get_item(spank, S_JOB_ARGV, &count, &argv);
    for (int i = 0; i < count && argv[i]; i++)
        strings_add(&facts->argv, argv[i]);
    /* Slurm completes the name of a copy that --bcast made only after this point. */
    if (facts->argv.count && text_ends(*facts->argv.items, "/"))
        text_append(facts->argv.items, "slurm_bcast_%u.%u_%s", step->job, step->id, step->node);
    const char *nodes = facts->is_batch ? "SLURM_JOB_NUM_NODES" : "SLURM_STEP_NUM_NODES";
    const char *tasks = facts->is_batch ? "SLURM_NTASKS" : "SLURM_STEP_NUM_TASKS";
    facts->heterogeneous = text_to_count(plan_get(&step->plan, "SLURM_HET_SIZE"), 0) > 1 ||
                           text_to_count(plan_get(&step->plan, tasks), 0) > facts->tasks;
    facts->nodes = larger(facts->nodes, text_to_count(plan_get(&step->plan, nodes), 0));
    facts->tasks = larger(facts->tasks, text_to_count(plan_get(&step->plan, tasks), 0));
    facts->may_change = what_may_change_program(step);
    facts->may_set_variables = text_copy(other_plugins.may_set_variables);
    if (hfi_units_active(&step->units))
        facts->exclude_btl = text_copy(step->config.exclude_btl);
}

/* The helper reads the user's files, any of which may hang or be malformed. */
static json_object *ask_helper(struct step *step)
{
    AUTO_JSON json_object *request = json_object_new_object();
    put(request, "policy", policy_to_json(&step->policy));
    put(request, "environment", json_object_get(step->plan.environment));
    put_step_facts(request, &step->facts);
    struct child_work work = {.argv = (const char *[]){LIBEXEC_DIRECTORY "/step-helper", NULL},
                              .environment = (const char *[]){NULL},
                              .input = object_line(request)};
    AUTO_FREE char *output = NULL;
    enum child_end end = child_run(&work, deadline_in(HELPER_LIMIT_MS), &output);
    json_object *answer = object_parse(output);
    if (!answer) {
        struct finding *finding = finding_add(
            &step->plan.findings, ID_NOT_INSPECTED, SEVERITY_WARNING,
            "the program was not inspected, as %s; the step goes on",
            end == CHILD_TIMED_OUT ? "its files were too slow to read" : "the step helper failed");
        finding_evidence(finding, "%s gave no answer within %d ms", work.argv[0], HELPER_LIMIT_MS);
    }
    return answer;
}

/* In `srun env NAME=VALUE program`, these are the user's settings as much as exported ones. */
static void adopt_psm2_settings(struct plan *plan, json_object *assignments)
{
    if (!json_object_is_type(assignments, json_type_object))
        return;
    json_object_object_foreach (assignments, name, value)
        if (text_starts(name, "PSM2_") || text_starts(name, "HFI_"))
            put(plan->environment, name, json_object_get(value));
}

static json_object *node_report(const struct step *step, json_object *traits, bool refused)
{
    json_object *report = message_new("report");
    const char *node_list =
        step->facts.is_batch ? step->node : plan_get(&step->plan, "SLURM_STEP_NODELIST");
    put_number(report, "node_count", step->facts.is_batch ? 1 : step->facts.nodes);
    if (node_list && strlen(node_list) < NODE_LIST_LIMIT)
        put_text(report, "node_list", node_list);
    put_flag(report, "refused", refused);
    put_flag(report, "launches", handoff_launches(step->handoff));
    put(report, "traits", json_object_get(traits));
    put_plan(report, &step->plan);
    if (refused)
        put_array(report, "changes");
    if (step->hostid.comparable) {
        AUTO_FREE char *hostid = text_format("%08x", step->hostid.id);
        put_text(report, "hostid", hostid);
    }
    return report;
}

/* With srun out of reach, only the controller can stop the other nodes' ranks from waiting. */
static void cancel_step(const struct step *step)
{
    AUTO_FREE char *name = text_format("%u.%u", step->job, step->id);
    free(slurm_command_run(step->config.slurm_bin, (const char *[]){"scancel", name, NULL},
                           SCANCEL_LIMIT_MS));
}

json_object *preflight_run(struct step *step, spank_t spank)
{
    struct plan *plan = &step->plan;
    json_object_put(plan->environment);
    plan->environment = task_environment(spank);
    complete_facts(step, spank);

    AUTO_JSON json_object *answer = ask_helper(step);
    plan_read(plan, answer);
    adopt_psm2_settings(plan, field(answer, "assignments"));
    if (!field_flag(answer, "ignores_attributes"))
        pmix_attributes_make_visible(plan, field_text(answer, "chosen_store"));
    if (!policy_refuses(&step->policy, &plan->findings))
        hfi_grant_step(step, field_hfi_use(answer));

    bool refused = policy_refuses(&step->policy, &plan->findings);
    if (field_flag(answer, "is_launcher"))
        handoff_note_launches(step->handoff);
    if (!refused)
        watcher_start(step, answer);
    AUTO_JSON json_object *report = node_report(step, field(answer, "traits"), refused);
    if (!tell_user(step, report) && refused && !step->facts.is_batch && step->facts.nodes > 1)
        cancel_step(step);

    json_object *decision = json_object_new_object();
    put_flag(decision, "refused", refused);
    put(decision, "changes", json_object_get(plan->changes));
    return decision;
}
