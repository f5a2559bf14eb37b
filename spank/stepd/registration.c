#include "spank/stepd/registration.h"

#include "lib/health/sample.h"
#include "lib/messages/wire.h"
#include "lib/report/ids.h"
#include "lib/util/child.h"
#include "lib/util/deadline.h"

#include <stdlib.h>

enum { PORTS_WAIT_MS = 200 };

/* From the job's credential, unlike the figures in its environment, which the user can alter. */
static int64_t job_cores(spank_t spank)
{
    char *list = NULL;
    AUTO_RANGES struct ranges cores = {0};
    spank_get_item(spank, S_JOB_ALLOC_CORES, &list);
    return ranges_parse(&cores, list) ? (int64_t)ranges_size(&cores) : 0;
}

static struct hfi_units units_without_daemon(struct config *config)
{
    struct hfi_units units = hfi_units_read(config->sysfs, NULL);
    if (!hfi_units_present(&units))
        return units;
    AUTO_FREE char *output = NULL;
    child_run(&(struct child_work){.function = sample_write, .argument = config},
              deadline_in(PORTS_WAIT_MS), &output);
    AUTO_JSON json_object *sample = sample_parse(output);
    return hfi_units_read(config->sysfs, sample);
}

void registration_begin(struct step *step, spank_t spank)
{
    AUTO_JSON json_object *request = message_new("step-begin");
    put_number(request, "job", step->job);
    put_number(request, "step", step->id);
    put_number(request, "uid", step->uid);
    put_number(request, "job_cores", job_cores(spank));
    put_number(request, "cpus", step->facts.local_cpus);
    put_number(request, "tasks", step->facts.local_tasks);
    put_text(request, "node", step->node);
    put_text(request, "slurm_conf", getenv("SLURM_CONF"));
    AUTO_JSON json_object *reply =
        daemon_call(request, &step->plan.findings, "the step goes on without it");
    step->units = reply ? field_hfi_units(reply) : units_without_daemon(&step->config);
    step->ticket = field_count(reply, "ticket");
    step->has_ports = field_flag(reply, "has_ports");
    step->facts.ports_down = field_flag(reply, "ports_down");
    if (policy_checks(&step->policy, ID_LINK_DOWN))
        findings_read(&step->plan.findings, reply);
}

static void notify(struct step *step, const char *type)
{
    if (!step->ticket || handoff_daemon_failed(step->handoff))
        return;
    AUTO_JSON json_object *request = message_new(type);
    put_number(request, "ticket", step->ticket);
    AUTO_JSON json_object *reply = daemon_call(request, NULL, NULL);
    if (!reply)
        step->ticket = 0;
}

void registration_ending(struct step *step)
{
    notify(step, "step-ending");
}

void registration_end(struct step *step)
{
    notify(step, "step-end");
    step->ticket = 0;
}
