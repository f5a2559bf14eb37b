/* Epilog=: releases the job's share of HFI contexts, and names whoever still holds one. */
#include "prolog/holders.h"
#include "prolog/hook.h"

#include <stdlib.h>

int main(void)
{
    CLEANUP(job_end_clear) struct job_end request = {0};
    if (!hook_job(&request.job))
        return 0;
    AUTO_JSON json_object *json =
        hook_call(job_end_write(&request), "it will find out by itself that the job has ended");
    READ_MESSAGE(job_reply, reply, json);
    bool in_use = false;
    for (int unit = 0; unit < UNITS_LIMIT; unit++)
        in_use |= reply.units.unit[unit].free < reply.units.unit[unit].total;
    if (in_use)
        holders_report(getenv("SLURM_JOB_ID"));
    return 0;
}
