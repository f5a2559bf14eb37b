/* mpi-diag run: gives a command the probe and its orders, and starts it beside a reporter. */
#include "cli/command.h"
#include "cli/run/reporter.h"
#include "cli/run/waiter.h"
#include "lib/delivery/report_file.h"
#include "lib/messages/agent_socket.h"
#include "lib/messages/inherited.h"
#include "lib/messages/launch_settings.h"
#include "lib/messages/probe_variables.h"
#include "lib/program/command_line.h"
#include "lib/script/enclosing.h"
#include "lib/slurm/launchers.h"
#include "lib/util/installation.h"
#include "lib/util/process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* As for env and timeout, so that it is not taken for the command's own status. */
enum { EXIT_OWN_FAILURE = 125 };

/* How sbatch and salloc pass --mpi-diag on. */
#define WORDS_OF_JOB "SLURM_SPANK__SLURM_SPANK_OPTION_mpi_diag_mpi_diag"
/* What LD_PRELOAD, a list of mounts or a remote shell would not take as part of a name. */
#define MARKS " \t\n:,;$`'\"\\!&|<>()*?[]{}#"

static char *words_for(const char *option, const struct run_orders *outer)
{
    const char *sources[] = {option, outer->words, getenv(WORDS_OF_JOB), getenv("MPI_DIAG")};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (sources[i])
            return text_copy(text_equal(sources[i], "(null)") ? "" : sources[i]);
    return text_copy("");
}

static bool is_one_of_several_tasks(void)
{
    return is_launcher_process(getppid()) ||
           (process_is_named(getppid(), "slurmstepd") &&
            text_to_count(getenv("SLURM_STEP_NUM_TASKS"), 1) > 1 && !getenv("SLURM_PTY_PORT"));
}

static bool is_first_task(void)
{
    static const char *const numbers[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (getenv(numbers[i]))
            return text_equal(getenv(numbers[i]), "0");
    return true;
}

static _Noreturn void run_unwatched(char **command, const char *reason)
{
    if (is_first_task())
        command_warn("%s. The command runs unchecked", reason);
    waiter_exec(command);
}

/* The first word that names a program. A wrong one only turns a refusal into a warning. */
static void note_sruns_program(struct run_orders *orders, char **command,
                               const struct text_map *environment)
{
    for (char **word = command + 1; text_equal(path_base(*command), "srun") && *word; word++) {
        orders->chose_mpi |= text_equal(*word, "--mpi") || text_starts(*word, "--mpi=");
        AUTO_FREE char *path = **word == '-'        ? NULL
                               : strchr(*word, '/') ? text_copy(*word)
                                                    : command_on_path(*word, environment);
        if (path && access(path, X_OK) == 0) {
            orders->program = realpath(path, NULL);
            return;
        }
    }
}

static void describe_surroundings(struct run_orders *orders, char **command,
                                  const struct text_map *environment)
{
    orders->slurm_bin = command_slurm_bin();
    orders->own_step = run_step_name(environment);
    note_sruns_program(orders, command, environment);
    run_orders_note_host(orders);
}

/* Returns NULL, or why it cannot be. */
static char *preload_probe(struct run_orders *orders, struct plan *plan)
{
    AUTO_FREE char *folder = installed(LIBEXEC_DIRECTORY);
    AUTO_FREE char *probe = installed(PROBE_FILE);
    if (access(probe, R_OK) < 0)
        return text_format("%s: %m; the probe is built for x86-64 only", probe);
    if (strpbrk(folder, MARKS))
        return text_format("no library can be preloaded from %s, as its path has a '%c'; move "
                           "mpi-diag to a folder with a plain name",
                           folder, *strpbrk(folder, MARKS));
    probe_variables_set(plan, (struct probe_use){.has_agent = true});
    probe_variable_set(plan, FOLDER_VARIABLE, folder);
    orders->changes = plan->changes;
    EACH_IN (change, &plan->changes)
        setenv(change->name, change->value, 1);
    return NULL;
}

static char **parse(char **argv, const struct run_orders *outer, struct run_orders *orders,
                    struct policy *policy)
{
    const char *words = NULL;
    const char *report_file = NULL;
    const struct command_option options[] = {
        {OPTION_WORDS, "[=KEYWORD,...]",
         "off, check, strict, verbose, hostid, hang=SECONDS, kill-on-hang, no-probe, no-ID",
         &words},
        {OPTION_REPORT, "FILE", "Write the report as JSON", &report_file},
        {0}};
    char **command = command_parse(
        argv,
        (struct command_syntax){
            "COMMAND...",
            "Runs the command, such as mpirun, srun or a script, and ends as it does.\n"
            "Checks each MPI launch, fixes what is safe to fix, and says why it failed or hangs.",
            1, -1, options, EXIT_OWN_FAILURE});
    orders->words = words_for(words, outer);
    orders->report_file = text_copy(report_file);
    AUTO_FREE char *problem = policy_parse(policy, orders->words);
    if (problem)
        command_fail("%s: %s", words ? "--" OPTION_WORDS : "MPI_DIAG", problem);
    if (report_file && (problem = report_file_problem(report_file)))
        command_fail("--" OPTION_REPORT ": %s", problem);
    return command;
}

int command_run(char **argv)
{
    static struct run_orders orders;
    static struct policy policy;
    static struct collecting collecting;
    CLEANUP(run_orders_clear) struct run_orders outer = run_orders_inherited();
    char **command = parse(argv, &outer, &orders, &policy);
    waiter_prepare();
    if (policy.off)
        waiter_exec(command);
    if (is_one_of_several_tasks())
        run_unwatched(command, "it belongs in front of mpirun or srun, not behind");
    if (text_equal(path_base(*command), "sbatch"))
        run_unwatched(command, "it belongs inside the batch script, in front of mpirun or srun");
    collecting_listen(&collecting, NULL);
    if (!collecting.link.port || !(orders.socket = agent_socket_new_name()))
        run_unwatched(command, "no port can be opened for the ranks' reports");
    orders.port = collecting.link.port;
    orders.secret = collecting.link.secret;

    /* The ranks are now this run's, and no longer those of a job or a run around it. */
    enclosing_note_run(&outer);
    inherited_agents_tell();
    inherited_run_leave(&outer);
    inherited_changes_undo();
    AUTO_PLAN struct plan plan = plan_create(&policy, environment_from(environ));
    describe_surroundings(&orders, command, &plan.environment);
    AUTO_FREE char *problem = policy.no_probe ? NULL : preload_probe(&orders, &plan);
    if (problem)
        command_warn("%s. Only the command's output is read", problem);

    int link = -1;
    pid_t reporter = reporter_start(&orders, &policy, &collecting, &link);
    if (reporter < 0)
        run_unwatched(command, "no process can be started");
    AUTO_FREE char *variable = run_orders_write(&orders);
    setenv(RUN_VARIABLE, variable, 1);
    /* main has passed over the program's own name. */
    waiter_run(argv - 1, command, reporter, link);
}
