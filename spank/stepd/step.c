#include "spank/stepd/step.h"

#include "lib/messages/agent_socket.h"
#include "lib/report/ids.h"
#include "lib/report/render.h"
#include "lib/slurm/step_id.h"
#include "spank/stepd/exits.h"
#include "spank/stepd/facts.h"
#include "spank/stepd/history.h"
#include "spank/stepd/hostid_memo.h"
#include "spank/stepd/hostid_mount.h"
#include "spank/stepd/pmi_kinds.h"
#include "spank/stepd/pmix_attributes.h"
#include "spank/stepd/registration.h"
#include "spank/stepd/slurm_settings.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

static struct step step;

/* Their values arrive in the launch settings. Slurm only needs to know that they exist. */
void step_register_options(spank_t spank)
{
    static struct spank_option options[] = {{OPTION_WORDS, "", "", VALUE_OPTIONAL, 0, NULL},
                                            {OPTION_MEMORY_KINDS, "", "", VALUE_NEEDED, 0, NULL},
                                            {OPTION_REPORT, "", "", VALUE_NEEDED, 0, NULL}};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        spank_option_register(spank, &options[i]);
}

static struct shared_page *map_shared_page(void)
{
    struct shared_page *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return NULL;
    sem_t *semaphores[] = {&shared->mounted, &shared->keys_wanted, &shared->keys_stored,
                           &shared->decided};
    for (size_t i = 0; i < COUNT_OF(semaphores); i++)
        sem_init(semaphores[i], 1, 0);
    return shared;
}

/* A host id matters only between nodes. */
static void check_hostid(bool spans_nodes)
{
    const struct policy *policy = &step.orders.policy;
    if (!policy_checks(policy, ID_DUPLICATE_HOSTID) || (!spans_nodes && !policy->always_hostid))
        return;
    struct hostid_facts facts = hostid_facts_recall((struct hostid_reader){
        step.uid, step.gid, slurm_controller_address(), policy->always_hostid});
    struct hostid_choice choice = hostid_decide(&step.plan, &facts, spans_nodes);
    step.hostid = choice.id;
    step.shared->mounts_hostid = choice.replace;
    step.orders.hostid = choice.comparable ? text_format("%08x", choice.id) : NULL;
    step.orders.own_hostid = facts.known ? text_format("%08x", facts.id) : NULL;
}

static bool publishes_attributes(void)
{
    return step.shared && text_starts(step.orders.facts.mpi_type, "pmix") &&
           policy_fixes(&step.orders.policy, ID_PMI_KEY_HANG);
}

void step_begin(spank_t spank, const char *config_path)
{
    spank_get_item(spank, S_JOB_STEPID, &step.orders.step);
    if (step.orders.step == STEP_EXTERN)
        return;
    AUTO_FREE char *config_problem = config_load(&step.config, config_path);
    if (config_problem)
        slurm_info("mpi-diag: %s; the defaults apply", config_problem);
    step.settings = facts_take_settings(spank);
    free(launch_policy(&step.settings, &step.config, &step.orders.policy));
    step.orders.policy.off |=
        !launch_is_covered(&step.settings, &step.config, facts_variable(spank, PARTITION_VARIABLE),
                           facts_variable(spank, ACCOUNT_VARIABLE));
    if (step.orders.policy.off || !(step.shared = map_shared_page()))
        return;

    step.plan = plan_create(&step.orders.policy, (struct text_map){0});
    if (config_problem)
        finding_remedy(finding_add(&step.plan.findings, ID_BAD_CONFIGURATION, SEVERITY_WARNING,
                                   "%s", config_problem),
                       "The defaults apply until an administrator corrects it");
    facts_read(&step, spank);
    history_begin(&step, spank);
    registration_begin(&step, spank);
    check_hostid(facts_span_nodes(&step, spank));
    if (publishes_attributes())
        pmix_attributes_prepare(step.shared);
}

/* A task cannot format a finding, so its last resort is made ready here. */
static char *line_for_no_decision(void)
{
    AUTO_FINDINGS struct findings findings = {0};
    finding_remedy(finding_add(&findings, ID_NOT_INSPECTED, SEVERITY_WARNING,
                               "mpi-diag's agent failed or was too slow, so tasks start here "
                               "without its checks and fixes"),
                   "An administrator can run mpi-diag doctor there");
    findings_place(&findings, step.orders.node);
    return findings_render(&findings, (struct render_style){0});
}

void step_before_tasks(void)
{
    if (!step.shared)
        return;
    if (publishes_attributes())
        pmix_attributes_publish(&step.plan, &step.orders.facts, step.orders.node,
                                step.settings.memory_kinds ? step.settings.memory_kinds
                                                           : step.config.memory_kinds);
    pmi_kinds_publish(&step.plan, &step.orders.facts);
    step.orders.findings = step.plan.findings;
    step.orders.changes = step.plan.changes;
    AUTO_JSON json_object *orders = agent_orders_write(&step.orders);
    step.shared->agent_orders = text_copy(object_line(orders));
    step.shared->no_decision = step.orders.policy.quiet ? "" : line_for_no_decision();
    step.shared->tasks = step.orders.facts.local_tasks;
    step.shared->is_watched = step.orders.policy.hang_seconds > 0;
}

void step_in_task_as_root(void)
{
    if (!step.shared || !step.shared->mounts_hostid)
        return;
    int error = hostid_mount(step.hostid);
    if (error) {
        step.shared->mount_error = error;
        step.shared->failed_mounts++;
    }
    sem_post(&step.shared->mounted);
}

/* Slurm is about to kill the agent, whose report may still be waiting for TCP to try again. */
static void report_in_agents_place(void)
{
    const struct agent_orders *orders = &step.orders;
    const struct decision_header *decision = &step.shared->decision.header;
    struct node_report report = {.node = orders->node, .launches = decision->launches};
    if (decision->report_is_late && !decision->refused &&
        (time(NULL) - step.began) * 1000 <= AGENT_LIMIT_MS)
        srun_send(&orders->srun, node_report_write(&report), SRUN_WAIT_MS);
}

void step_task_exited(spank_t spank)
{
    if (!step.shared)
        return;
    /* All is done now, as srun may learn of the last exit before SPANK's `exit` is called. */
    bool is_last = ++step.tasks_exited >= step.orders.facts.local_tasks;
    step.daemon_failed |= step.shared->decision.header.daemon_failed != 0;
    if (is_last)
        report_in_agents_place();
    if (is_last && step.orders.socket && step.orders.step != STEP_BATCH)
        agent_socket_dismiss(step.orders.socket, step.uid);
    exits_note(&step, spank, is_last);
    if (is_last) {
        history_end(&step, exits_so_far());
        registration_end(&step);
    } else if (step.tasks_exited == 1) {
        registration_ending(&step);
    }
}

void step_end(void)
{
    pmix_attributes_finish();
    history_end(&step, exits_so_far());
    registration_end(&step);
}

struct shared_page *step_shared_page(void)
{
    return step.shared && step.shared->no_decision ? step.shared : NULL;
}
