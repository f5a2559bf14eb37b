/* SPANK's entry points. On a node they always return 0, as a failure there can drain it. */
#include "spank/srun/submit.h"
#include "spank/stepd/step.h"

SPANK_PLUGIN(mpi_diag, 1)

static bool is_submitting(void)
{
    return spank_context() == S_CTX_LOCAL || spank_context() == S_CTX_ALLOCATOR;
}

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
    if (is_submitting() || spank_context() == S_CTX_REMOTE)
        submit_register_options(spank);
    return 0;
}

int slurm_spank_init_post_opt(spank_t spank, int count, char **arguments)
{
    if (is_submitting())
        submit_prepare(config_path(count, arguments));
    else if (spank_context() == S_CTX_REMOTE)
        step_begin(spank, config_path(count, arguments));
    return 0;
}

int slurm_spank_local_user_init(spank_t spank, int count, char **arguments)
{
    submit_launching(spank);
    return 0;
}

int slurm_spank_user_init(spank_t spank, int count, char **arguments)
{
    step_before_tasks(spank);
    return 0;
}

int slurm_spank_task_init_privileged(spank_t spank, int count, char **arguments)
{
    step_task_privileged();
    return 0;
}

int slurm_spank_task_init(spank_t spank, int count, char **arguments)
{
    step_task_starting(spank);
    return 0;
}

int slurm_spank_task_exit(spank_t spank, int count, char **arguments)
{
    step_task_exited(spank);
    return 0;
}

int slurm_spank_exit(spank_t spank, int count, char **arguments)
{
    if (spank_context() == S_CTX_LOCAL)
        submit_finish();
    else if (spank_context() == S_CTX_REMOTE)
        step_end();
    return 0;
}
