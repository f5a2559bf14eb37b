#include "spank/srun/submit.h"

#include "lib/delivery/report_file.h"
#include "lib/delivery/to_history.h"
#include "lib/messages/flat.h"
#include "lib/messages/inherited.h"
#include "lib/policy/memory_kinds.h"
#include "lib/report/ids.h"
#include "lib/script/enclosing.h"
#include "lib/slurm/launchers.h"
#include "spank/srun/collector.h"
#include "spank/srun/cpu_binding.h"
#include "spank/srun/own_options.h"
#include "spank/srun/step_verdict.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum option_id { WORDS, MEMORY_KINDS, REPORT };

static struct launch_settings settings;
static struct config config;
static struct policy policy;
static struct running_step step;
static struct collector *collector;

static char *words_problem(const char *words)
{
    CLEANUP(policy_clear) struct policy trial = {0};
    return policy_parse(&trial, words);
}

static int take_option(int id, const char *value, int remote);

static struct spank_option options[] = {
    {OPTION_WORDS, "KEYWORD,...",
     "Check the launch, fix what is safe to fix and explain the rest. Keywords: off, check, "
     "strict, "
     "verbose, hostid, hang=SECONDS, kill-on-hang, no-probe, no-ID",
     VALUE_OPTIONAL, WORDS, take_option},
    {OPTION_MEMORY_KINDS, "LIST", "The MPI memory kinds to request, such as mpi,system,cuda",
     VALUE_NEEDED, MEMORY_KINDS, take_option},
    {OPTION_REPORT, "FILE", "Write the step's report as JSON; %j is the job and %s the step",
     VALUE_NEEDED, REPORT, take_option},
};

static int take_option(int id, const char *value, int remote)
{
    char **const places[] = {&settings.words, &settings.memory_kinds, &settings.report_file};
    char *(*const problems[])(const char *) = {words_problem, memory_kinds_problem,
                                               report_file_problem};
    /* A bare option arrives in any of three forms, depending on its route. */
    if (!value || text_equal(value, "(null)"))
        value = "";
    AUTO_FREE char *problem = problems[id](value);
    if (problem) {
        slurm_error("--%s: %s", options[id].name, problem);
        return -1;
    }
    text_replace(places[id], text_copy(value));
    return 0;
}

void submit_register_options(spank_t spank)
{
    for (size_t i = 0; i < COUNT_OF(options); i++)
        spank_option_register(spank, &options[i]);
}

static void settle_words(void)
{
    const char *variable = getenv("MPI_DIAG");
    if (!settings.words && !text_empty(variable)) {
        AUTO_FREE char *problem = words_problem(variable);
        if (problem) {
            /* An optional plugin's return code is discarded, so it cannot reject by one. */
            slurm_error("MPI_DIAG: %s", problem);
            exit(1);
        }
        settings.words = text_copy(variable);
    }
    if (!settings.words && (settings.memory_kinds || settings.report_file))
        settings.words = text_copy("");
}

/* Slurm rejects such a step before any hook runs on the nodes, so it is judged here. */
static void check_binding(void)
{
    AUTO_FINDINGS struct findings findings = {0};
    if (policy_checks(&policy, ID_CPU_BIND_CONFLICT) && !srun_was_given("--cpu-bind", "--cpu-b") &&
        !srun_was_given("--cpu_bind", "--cpu_b"))
        cpu_binding_check(&findings);
    step.outlet.report.refused = policy_refuses(&policy, &findings);
    running_step_deliver(&step, &findings);
    if (step.outlet.report.refused)
        _exit(EXIT_REFUSED);
}

/* Under `mpi-diag run`, srun's own tasks are the plugin's, and mpirun's ranks stay that run's. */
static void take_over_from(const struct run_orders *run)
{
    if (is_launcher_process(getppid())) {
        text_replace(&settings.words, text_copy("off"));
        return;
    }
    if (!srun_was_given("--" OPTION_WORDS, "--" OPTION_WORDS))
        text_replace(&settings.words, text_copy(run->words));
    if (!settings.report_file)
        settings.report_file = text_copy(run->report_file);
}

static void settle_policy(const char *config_path, bool is_step)
{
    CLEANUP(run_orders_clear) struct run_orders run = run_orders_inherited();
    config_clear(&config);
    inherited_changes_undo();
    settle_words();
    if (is_step)
        enclosing_note_run(&run);
    if (enclosing_is_run() && run.socket)
        take_over_from(&run);
    /* The nodes report a bad file, where it takes effect. */
    free(config_load(&config, config_path));
    free(launch_policy(&settings, &config, &policy));
    if (!policy.off)
        inherited_run_leave(&run);
}

static void pass_on_settings(void)
{
    AUTO_FREE char *encoded = launch_settings_write(&settings);
    if (settings.words || !policy.off)
        setenv(LAUNCH_VARIABLE, encoded, 1);
    else
        unsetenv(LAUNCH_VARIABLE);
}

void submit_job(const char *config_path)
{
    settle_policy(config_path, false);
    text_replace(&settings.may_change, srun_option_changing_program());
    pass_on_settings();
}

/* An srun that makes its own job knows these only once it launches. */
static bool is_covered(void)
{
    return launch_is_covered(&settings, &config, getenv(PARTITION_VARIABLE),
                             getenv(ACCOUNT_VARIABLE));
}

void submit_step(const char *config_path)
{
    inherited_agents_tell();
    settle_policy(config_path, true);
    if (!policy.off && !collector) {
        settings.may_change = srun_option_changing_program();
        /* SLURM_MPI_TYPE does not count, as a module or an outer step may have set it. */
        settings.chose_mpi = srun_was_given("--mpi", "--mpi");
        settings.hears_ranks = true;
        settings.from_outside = !getenv("SLURMD_NODENAME");
        running_step_init(&step, &policy, config.slurm_bin);
        collector = collector_listen(&settings, &step);
        if (is_covered())
            check_binding();
        if (!settings.port && (policy.hang_seconds || settings.report_file))
            slurm_error("mpi-diag: the nodes cannot report to this srun, so hang= and "
                        "--mpi-diag-report have no effect");
    }
    pass_on_settings();
}

void submit_launching(spank_t spank)
{
    uint32_t job = 0;
    uint32_t id = 0;
    uint32_t nodes = 0;
    spank_get_item(spank, S_JOB_ID, &job);
    spank_get_item(spank, S_JOB_STEPID, &id);
    spank_get_item(spank, S_JOB_NNODES, &nodes);
    if (collector && !step.is_running && !is_covered()) {
        collector_finish(collector);
        collector = NULL;
        running_step_clear(&step);
    }
    if (!collector)
        return;
    if ((config.quiet && settings.words) || enclosing_is_run())
        enclosing_tell(&(struct script_news){.step = "", .has_asked = true});
    running_step_start(&step, job, id, (int)nodes);
    collector_start(collector);
}

void submit_finish(void)
{
    if (!collector)
        return;
    collector_finish(collector);
    collector = NULL;
    running_step_conclude(&step, settings.report_file, settings.words != NULL);
    if (step.outlet.report.ended)
        history_tell_verdict(&step.outlet.report, step_verdict_shown(&step), config.history_syslog);
    bool refused = step.outlet.report.refused;
    running_step_clear(&step);
    if (refused) {
        /* Slurm would report the signal that ended the other nodes' tasks. */
        fflush(NULL);
        _exit(EXIT_REFUSED);
    }
}
