#include "lib/slurm/time_limit.h"

#include "lib/slurm/command.h"

enum { SCONTROL_LIMIT_MS = 2000, DAYS_LIMIT = 10000 };

static char *show(const char *slurm_bin, const char *kind, const char *name)
{
    return slurm_command_run(slurm_bin, (const char *[]){"scontrol", "show", kind, name, NULL},
                             SCONTROL_LIMIT_MS);
}

int time_limit_parse(const char *text)
{
    static const int units[] = {1, 60, 3600, 86400};
    AUTO_STRINGS struct strings parts = strings_split(text, "-:");
    int seconds = 0;
    for (size_t i = 0; i < parts.count && i < COUNT_OF(units); i++)
        seconds +=
            units[i] * smaller(text_to_count(parts.items[parts.count - 1 - i], 0), DAYS_LIMIT);
    return seconds;
}

int time_limit_of_step(const char *slurm_bin, uint32_t job, uint32_t step)
{
    AUTO_FREE char *name = text_format("%u.%u", job, step);
    AUTO_FREE char *step_record = show(slurm_bin, "step", name);
    AUTO_FREE char *limit = scontrol_value(step_record, "TimeLimit");
    return time_limit_parse(limit);
}

/* 0 unless the job's reason is that one, if one is given. */
static time_t end_of_job(const char *slurm_bin, uint32_t job, const char *wanted_reason)
{
    AUTO_FREE char *name = text_format("%u", job);
    AUTO_FREE char *job_record = show(slurm_bin, "job", name);
    AUTO_FREE char *reason = scontrol_value(job_record, "Reason");
    AUTO_FREE char *end = scontrol_value(job_record, "EndTime");
    return !wanted_reason || text_equal(reason, wanted_reason) ? slurm_time_parse(end) : 0;
}

time_t time_limit_end_of_job(const char *slurm_bin, uint32_t job)
{
    return end_of_job(slurm_bin, job, NULL);
}

time_t time_limit_ended_job(const char *slurm_bin, uint32_t job)
{
    return end_of_job(slurm_bin, job, "TimeLimit");
}

time_t slurm_time_parse(const char *text)
{
    struct tm local = {.tm_isdst = -1};
    return text && strptime(text, "%Y-%m-%dT%H:%M:%S", &local) ? mktime(&local) : 0;
}
