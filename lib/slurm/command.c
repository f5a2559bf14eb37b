#include "lib/slurm/command.h"

#include "lib/util/deadline.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

void slurm_command_prepare(struct slurm_command *command, const char *bin_directory,
                           const char *slurm_conf, const char *const *argv)
{
    *command = (struct slurm_command){.program = text_format("%s/%s", bin_directory, argv[0])};
    command->argv[0] = command->program;
    for (size_t i = 1; argv[i] && i < SLURM_ARGUMENTS_LIMIT; i++)
        command->argv[i] = argv[i];
    if (!text_empty(slurm_conf))
        command->conf_setting = text_format("SLURM_CONF=%s", slurm_conf);
    if (getenv("SLURM_CONF_SERVER"))
        command->server_setting = text_format("SLURM_CONF_SERVER=%s", getenv("SLURM_CONF_SERVER"));
    /* Times are printed in the zone in which they will be read. */
    if (getenv("TZ"))
        command->zone_setting = text_format("TZ=%s", getenv("TZ"));
    const char **setting = command->environment;
    *setting++ = "MPI_DIAG=off";
    if (command->conf_setting)
        *setting++ = command->conf_setting;
    if (command->zone_setting)
        *setting++ = command->zone_setting;
    *setting = command->server_setting;
    command->work = (struct child_work){.argv = command->argv, .environment = command->environment};
}

void slurm_command_clear(struct slurm_command *command)
{
    free(command->program);
    free(command->conf_setting);
    free(command->server_setting);
    free(command->zone_setting);
}

char *slurm_command_run(const char *bin_directory, const char *const *argv, int limit_ms)
{
    CLEANUP(slurm_command_clear) struct slurm_command command;
    slurm_command_prepare(&command, bin_directory, getenv("SLURM_CONF"), argv);
    command.work.outlasts_sigterm = true;
    char *output = NULL;
    if (child_run(&command.work, deadline_in(limit_ms), &output) != CHILD_SUCCEEDED)
        text_replace(&output, NULL);
    return output;
}

char *slurm_command_ask(const char *bin_directory, const char *const *argv, int limit_ms,
                        char **complaint)
{
    CLEANUP(slurm_command_clear) struct slurm_command command;
    slurm_command_prepare(&command, bin_directory, getenv("SLURM_CONF"), argv);
    command.work.with_errors = true;
    char *output = NULL;
    enum child_end end = child_run(&command.work, deadline_in(limit_ms), &output);
    if (end == CHILD_SUCCEEDED)
        return output;
    AUTO_STRINGS struct strings lines = strings_split(output, "\n");
    free(output);
    *complaint = text_copy(end == CHILD_TIMED_OUT ? "it gave no answer in time"
                           : lines.count          ? lines.items[lines.count - 1]
                                                  : "it cannot be run");
    return NULL;
}

void slurm_cancel(const char *bin_directory, const char *step)
{
    enum { LIMIT_MS = 2000 };
    if (bin_directory)
        free(slurm_command_run(bin_directory, (const char *[]){"scancel", step, NULL}, LIMIT_MS));
}

int slurm_turn_ms(int nodes)
{
    enum { GROWTH = 8, FEW = 4, TURN_MS = 600 };
    uint32_t lot = 0;
    if (getrandom(&lot, sizeof lot, GRND_NONBLOCK) < 0)
        lot = (uint32_t)now_ms();
    int wait_ms = 0;
    for (uint32_t callers = (uint32_t)nodes; callers > FEW; callers /= GROWTH)
        wait_ms += lot % (uint32_t)nodes >= callers / GROWTH ? TURN_MS : 0;
    return wait_ms;
}

char *scontrol_value(const char *output, const char *key)
{
    size_t length = strlen(key);
    for (const char *at = output; at && (at = strstr(at, key)); at += length)
        if ((at == output || isspace((unsigned char)at[-1])) && at[length] == '=')
            return text_before(at + length + 1, " \n");
    return NULL;
}
