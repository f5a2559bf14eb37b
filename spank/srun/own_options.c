#include "spank/srun/own_options.h"

#include "lib/slurm/plugins.h"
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

bool srun_was_given_letter(char letter)
{
    AUTO_STRINGS struct strings arguments = process_strings(getpid(), "cmdline");
    EACH_STRING (argument, &arguments)
        if ((*argument)[0] == '-' && (*argument)[1] == letter)
            return true;
    return false;
}

char *srun_option_changing_program(void)
{
    /* Those for containers first, as the node knows them by their names. */
    static const char *const names[][2] = {{"--container", "--container"},
                                           {"--container-id", "--container-id"},
                                           {"--container-im", "--container-image"},
                                           {"--container-n", "--container-name"},
                                           {"--uenv", "--uenv"},
                                           {"--task-p", "--task-prolog"},
                                           {"--multi", "--multi-prog"}};
    for (char **entry = environ; *entry; entry++)
        if (variable_asks_for_container(*entry))
            return text_before(*entry, "=");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (srun_was_given(names[i][1], names[i][0]))
            return text_copy(names[i][1]);
    return text_empty(getenv("SLURM_TASK_PROLOG")) ? NULL : text_copy("SLURM_TASK_PROLOG");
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
