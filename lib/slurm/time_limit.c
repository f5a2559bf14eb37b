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

struct allocation_end allocation_end_ask(const char *slurm_bin, uint32_t job)
{
    AUTO_FREE char *name = text_format("%u", job);
    AUTO_FREE char *job_record = show(slurm_bin, "job", name);
    AUTO_FREE char *state = scontrol_value(job_record, "JobState");
    AUTO_FREE char *reason = scontrol_value(job_record, "Reason");
    AUTO_FREE char *end = scontrol_value(job_record, "EndTime");
    bool by_time_limit = text_equal(reason, "TimeLimit");
    return (struct allocation_end){.when = slurm_time_parse(end),
                                   .has_come = by_time_limit || text_equal(state, "COMPLETING"),
                                   .by_time_limit = by_time_limit};
}

time_t slurm_time_parse(const char *text)
{
    struct tm local = {.tm_isdst = -1};
    return text && strptime(text, "%Y-%m-%dT%H:%M:%S", &local) ? mktime(&local) : 0;
}
