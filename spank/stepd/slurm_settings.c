#include "spank/stepd/slurm_settings.h"

#include "spank/slurm_conf.h"

const char *slurm_controller_address(void)
{
    return &slurm_conf && slurm_conf.control_cnt && slurm_conf.control_addr
               ? slurm_conf.control_addr[0]
               : NULL;
}

const char *slurm_task_prolog(void)
{
    return &slurm_conf ? slurm_conf.task_prolog : NULL;
}
