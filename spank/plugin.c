/*
 * SPANK's entry points, and the only place that asks which of Slurm's processes this is. On a node
 * they always return 0, as a failure there can drain it.
 */
#include "spank/srun/submit.h"
#include "spank/stepd/step.h"
#include "spank/task/start.h"

#include <unistd.h>

SPANK_PLUGIN(mpi_diag, 1)

/* srun's own children run its exit handlers too. */
static pid_t srun;

static const char *config_path(int count, char **arguments)
{
    const char *path = NULL;
    for (int i = 0; i < count; i++)
        if (text_starts(arguments[i], "config="))
            path = arguments[i] + sizeof "config=" - 1;
        else
            slurm_error(
                "mpi-diag: plugstack.conf: unknown argument '%s'; only config=FILE is valid",
                arguments[i]);
    return path;
}

int slurm_spank_init(spank_t spank, int count, char **arguments)
{
    if (spank_context() == S_CTX_LOCAL || spank_context() == S_CTX_ALLOCATOR)
        submit_register_options(spank);
    else if (spank_context() == S_CTX_REMOTE)
        step_register_options(spank);
    return 0;
}

int slurm_spank_init_post_opt(spank_t spank, int count, char **arguments)
{
    if (spank_context() == S_CTX_LOCAL) {
        srun = getpid();
        submit_step(config_path(count, arguments));
    } else if (spank_context() == S_CTX_ALLOCATOR) {
        submit_job(config_path(count, arguments));
    } else if (spank_context() == S_CTX_REMOTE) {
        step_begin(spank, config_path(count, arguments));
    }
    return 0;
}

int slurm_spank_local_user_init(spank_t spank, int count, char **arguments)
{
    submit_launching(spank);
    return 0;
}

int slurm_spank_user_init(spank_t spank, int count, char **arguments)
{
    step_before_tasks();
    return 0;
}

int slurm_spank_task_init_privileged(spank_t spank, int count, char **arguments)
{
    step_in_task_as_root();
    return 0;
}

int slurm_spank_task_init(spank_t spank, int count, char **arguments)
{
    if (step_shared_page())
        task_start(spank, step_shared_page());
    return 0;
}

int slurm_spank_task_exit(spank_t spank, int count, char **arguments)
{
    step_task_exited(spank);
    return 0;
}

int slurm_spank_exit(spank_t spank, int count, char **arguments)
{
    if (spank_context() == S_CTX_LOCAL && getpid() == srun)
        submit_finish();
    else if (spank_context() == S_CTX_REMOTE)
        step_end();
    return 0;
}
