#include "spank/stepd/slurm_settings.h"

#include <slurm/slurm.h>

/*
 * Every release from 20.11 on exports this, and a plugin loads only in the release whose header
 * gave it the layout. Weak, so that the plugin would load even if it were gone.
 */
extern slurm_conf_t slurm_conf __attribute__((weak, visibility("default")));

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

bool slurm_srun_ports(int *first, int *last)
{
    if (!&slurm_conf || !slurm_conf.srun_port_range || !slurm_conf.srun_port_range[0])
        return false;
    *first = slurm_conf.srun_port_range[0];
    *last = slurm_conf.srun_port_range[1];
    return *last >= *first;
}
