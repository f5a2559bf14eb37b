/* mpi-diag: picks the command. */
#include "cli/command.h"
#include "lib/util/installation.h"

static const struct {
    const char *name, *summary;
    int (*run)(char **argv);
} commands[] = {
    {"run", "Run a command, check its MPI launches, and say why it fails or hangs", command_run},
    {"explain", "The cause of a failure, from the job's output", command_explain},
    {"inspect", "Which MPI a program uses, and how to launch it", command_inspect},
    {"stacks", "Where every rank of a running job is", command_stacks},
    {"history", "What failed across jobs, by cause, user or node", command_history},
    {"health", "Check this node's fabric", command_health},
    {"ping", "Under srun: test the fabric between the step's nodes", command_ping},
    {"status", "This node's contexts, health and topology, from its daemon", command_status},
    {"doctor", "Whether mpi-diag itself is set up rightly", command_doctor},
};

static void show_help(FILE *stream)
{
    fputs("usage: mpi-diag COMMAND [--help] [--json] ...\n"
          "Finds out why MPI jobs fail. To check and fix a launch, use srun --mpi-diag,\n"
          "or where that is not installed: mpi-diag run COMMAND...\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-9s %s\n", commands[i].name, commands[i].summary);
}

static int run(char **argv)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (text_equal(argv[0], commands[i].name))
            return commands[i].run(argv);
    if (text_equal(argv[0], "--version"))
        printf("mpi-diag " MPI_DIAG_VERSION " (%s" SLURM_RELEASE ")\n",
               *SLURM_RELEASE ? "plugin built for Slurm " : "built without the plugin");
    else if (list_has("--help,-h,help", argv[0]))
        show_help(stdout);
    else
        command_fail("unknown command '%s'; see mpi-diag --help", argv[0]);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        show_help(stderr);
        return EXIT_USAGE;
    }
    no_memory_status = EXIT_USAGE;
    installation_locate(COMMAND_FILE);
    int status = run(argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        command_fail("cannot write the output");
    return status;
}
