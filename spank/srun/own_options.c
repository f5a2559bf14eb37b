#include "spank/srun/own_options.h"

#include "lib/util/process.h"

#include <signal.h>
#include <slurm/slurm.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool srun_was_given(const char *option, const char *shortest)
{
    AUTO_STRINGS struct strings arguments = process_strings(getpid(), "cmdline");
    EACH_STRING (argument, &arguments)
        if (text_starts(*argument, shortest) &&
            strncmp(*argument, option, strcspn(*argument, "=")) == 0)
            return true;
    return false;
}

char *srun_option_changing_program(void)
{
    static const char *const names[][2] = {{"--task-p", "--task-prolog"},
                                           {"--multi", "--multi-prog"},
                                           {"--container", "--container"},
                                           {"--container-id", "--container-id"},
                                           {"--container-im", "--container-image"},
                                           {"--container-n", "--container-name"},
                                           {"--uenv", "--uenv"}};
    static const char *const variables[] = {"SLURM_TASK_PROLOG", "SLURM_CONTAINER",
                                            "SLURM_CONTAINER_ID"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (srun_was_given(names[i][1], names[i][0]))
            return text_copy(names[i][1]);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (!text_empty(getenv(variables[i])))
            return text_copy(variables[i]);
    return NULL;
}

bool srun_is_detached(void)
{
    return SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(26, 5, 0) &&
           srun_was_given("--async", "--asy");
}

/* SIGPIPE is the one signal that ends the step and that --ignore-signals cannot name. */
void srun_end_step(void)
{
    kill(getpid(), srun_was_given("--ignore-signals", "--ignore-s") ? SIGPIPE : SIGTERM);
}
