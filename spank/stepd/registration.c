#include "spank/stepd/registration.h"

#include "lib/health/adapters.h"
#include "lib/messages/daemon_link.h"
#include "lib/messages/to_daemon.h"
#include "lib/report/ids.h"

#include <stdlib.h>

/* From the job's credential, unlike the figures in its environment, which the user can alter. */
static int job_cores(spank_t spank)
{
    char *list = NULL;
    AUTO_RANGES struct ranges cores = {0};
    spank_get_item(spank, S_JOB_ALLOC_CORES, &list);
    return ranges_parse(&cores, list) ? (int)ranges_size(&cores) : 0;
}

void registration_begin(struct step *step, spank_t spank)
{
    struct agent_orders *orders = &step->orders;
    struct step_begin request = {.job = {orders->job, step->uid, orders->node, orders->slurm_conf},
                                 .step = orders->step,
                                 .job_cores = job_cores(spank),
                                 .cpus = orders->facts.local_cpus,
                                 .tasks = orders->facts.local_tasks,
                                 .record = step->entry};
    AUTO_JSON json_object *json = daemon_call(step_begin_write(&request), &step->plan.findings,
                                              "the step goes on without it");
    READ_MESSAGE(step_reply, reply, json);
    orders->units = json ? reply.units : adapters_read(&step->config);
    orders->ticket = reply.ticket;
    orders->facts.ports_down = reply.ports_down;
    if (hfi_units_active(&orders->units))
        orders->facts.exclude_btl = step->config.exclude_btl;
    step->has_ports = reply.has_ports;
    if (policy_checks(&orders->policy, ID_LINK_DOWN))
        findings_take(&step->plan.findings, &reply.findings);
}

static void notify(struct step *step, json_object *request)
{
    AUTO_JSON json_object *reply = daemon_call(request, NULL, NULL);
    step->daemon_failed = !reply;
}

void registration_ending(struct step *step)
{
    if (step->orders.ticket && !step->daemon_failed)
        notify(step, step_ending_write(&(struct step_ending){step->orders.ticket}));
}

void registration_end(struct step *step)
{
    if (step->orders.ticket && !step->daemon_failed)
        notify(step, step_end_write(&(struct step_end){step->orders.ticket}));
    step->orders.ticket = 0;
}
