#include "spank/srun/submit.h"

#include "lib/delivery/report_file.h"
#include "lib/messages/launch_settings.h"
#include "lib/policy/memory_kinds.h"
#include "lib/report/ids.h"
#include "lib/report/render.h"
#include "spank/srun/collector.h"
#include "spank/srun/cpu_binding.h"
#include "spank/srun/own_options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum option_id { OPTION_WORDS, OPTION_MEMORY_KINDS, OPTION_REPORT };
enum { OPTIONAL_VALUE = 2 };

static struct launch launch;
static struct policy policy;
static struct gather *gather;

static char *words_problem(const char *words)
{
    CLEANUP(policy_clear) struct policy trial = {0};
    return policy_parse(&trial, words);
}

static int take_option(int id, const char *value, int remote);

static struct spank_option options[] = {
    {"mpi-diag", "WORD,...",
     "Check the launch, mend what is safe to mend and explain the rest. Words: off, check, strict, "
     "verbose, hostid, hang=SECONDS, kill-on-hang, no-ID",
     OPTIONAL_VALUE, OPTION_WORDS, take_option},
    {"mpi-diag-memory-kinds", "LIST", "The MPI memory kinds to request, such as mpi,system,cuda", 1,
     OPTION_MEMORY_KINDS, take_option},
    {"mpi-diag-report", "FILE", "Write the step's report as JSON; %j is the job and %s the step", 1,
     OPTION_REPORT, take_option},
};

static int take_option(int id, const char *value, int remote)
{
    char **const places[] = {&launch.words, &launch.memory_kinds, &launch.report_file};
    char *(*const problems[])(const char *) = {words_problem, memory_kinds_problem,
                                               report_file_problem};
    if (remote)
        return 0;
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
    if (!launch.words && !text_empty(variable)) {
        AUTO_FREE char *problem = words_problem(variable);
        if (problem) {
            /* An optional plugin's return code is discarded, so it cannot reject by one. */
            slurm_error("MPI_DIAG: %s", problem);
            exit(1);
        }
        launch.words = text_copy(variable);
    }
    if (!launch.words && (launch.memory_kinds || launch.report_file))
        launch.words = text_copy("");
}

/* Slurm rejects such a step before any hook runs on the nodes, so it is judged here. */
static void check_binding(void)
{
    AUTO_FINDINGS struct findings findings = {0};
    if (policy_checks(&policy, ID_CPU_BIND_CONFLICT) && !srun_was_given("--cpu-bind", "--cpu-b") &&
        !srun_was_given("--cpu_bind", "--cpu_b"))
        cpu_binding_check(&findings);
    findings_print(stderr, &findings, (struct render_style){.evidence = policy.verbose});
    AUTO_FREE char *way_past = policy_way_past(&policy, &findings);
    fputs(way_past, stderr);
    if (policy_refuses(&policy, &findings))
        _exit(EXIT_REFUSED);
    gather_record(gather, &findings);
}

void submit_prepare(const char *config_path)
{
    settle_words();
    CLEANUP(config_clear) struct config config;
    /* The nodes report a bad file, where it takes effect. */
    free(config_load(&config, config_path));
    free(launch_policy(&launch, &config, &policy));
    if (!launch.words && policy.off) {
        unsetenv(LAUNCH_VARIABLE);
        return;
    }
    if (spank_context() == S_CTX_LOCAL && !policy.off && !gather) {
        launch.may_change = srun_option_changing_program();
        launch.from_outside = !getenv("SLURMD_NODENAME");
        gather = gather_listen(&launch, &policy, config.slurm_bin);
        check_binding();
        if (!launch.port && (policy.hang_seconds || launch.report_file))
            slurm_error("mpi-diag: the nodes cannot report to this srun, so hang= and "
                        "--mpi-diag-report have no effect");
    }
    AUTO_FREE char *encoded = launch_encode(&launch);
    setenv(LAUNCH_VARIABLE, encoded, 1);
}

void submit_launching(spank_t spank)
{
    uint32_t job = 0;
    uint32_t step = 0;
    uint32_t nodes = 0;
    spank_get_item(spank, S_JOB_ID, &job);
    spank_get_item(spank, S_JOB_STEPID, &step);
    spank_get_item(spank, S_JOB_NNODES, &nodes);
    if (gather)
        gather_start(gather, job, step, (int)nodes);
}

void submit_finish(void)
{
    struct gather *finishing = gather;
    gather = NULL;
    if (finishing && gather_finish(finishing)) {
        /* Slurm would report the signal that ended the other nodes' tasks. */
        fflush(NULL);
        _exit(EXIT_REFUSED);
    }
}
