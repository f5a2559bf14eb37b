#include "spank/task/environment.h"

#include "lib/policy/plan.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static char **entries(spank_t spank)
{
    char **list = NULL;
    spank_get_item(spank, S_JOB_ENV, &list);
    return list;
}

const char *task_variable(spank_t spank, const char *name)
{
    for (char **entry = entries(spank); entry && *entry; entry++)
        if (text_starts(*entry, name) && (*entry)[strlen(name)] == '=')
            return *entry + strlen(name) + 1;
    return NULL;
}

json_object *task_environment(spank_t spank)
{
    return environment_from(entries(spank));
}

void task_environment_restore(spank_t spank)
{
    AUTO_JSON json_object *record = object_parse(task_variable(spank, CHANGES_VARIABLE));
    if (!record)
        return;
    json_object_object_foreach (record, name, change) {
        if (!text_equal(task_variable(spank, name), field_text(change, "value")))
            continue;
        if (field_text(change, "previous"))
            spank_setenv(spank, name, field_text(change, "previous"), 1);
        else
            spank_unsetenv(spank, name);
    }
    spank_unsetenv(spank, CHANGES_VARIABLE);
}

/* Some Slurm releases set the limits before this point, and others after it, from the variable. */
static void raise_limit(spank_t spank, const char *name, const char *value)
{
    int resource = text_equal(name, "MEMLOCK")  ? RLIMIT_MEMLOCK
                   : text_equal(name, "NOFILE") ? RLIMIT_NOFILE
                                                : -1;
    if (resource < 0)
        return;
    struct rlimit limit = {0};
    getrlimit(resource, &limit);
    limit.rlim_cur = text_equal(value, UNLIMITED) ? RLIM_INFINITY : strtoull(value, NULL, 10);
    setrlimit(resource, &limit);
    AUTO_FREE char *variable = text_format("SLURM_RLIMIT_%s", name);
    AUTO_FREE char *number = text_format("%llu", (unsigned long long)limit.rlim_cur);
    if (task_variable(spank, variable))
        spank_setenv(spank, variable, number, 1);
}

void task_environment_apply(spank_t spank, json_object *changes)
{
    int local_rank = 0;
    spank_get_item(spank, S_TASK_ID, &local_rank);
    AUTO_FREE char *rank_text = text_format("%d", local_rank);
    AUTO_JSON json_object *record = json_object_new_object();
    EACH_JSON (change, changes) {
        const char *name = field_text(change, "name");
        const char *value = field_text(change, "value");
        if (text_equal(field_text(change, "kind"), CHANGE_LIMIT))
            raise_limit(spank, name, value);
        if (!text_equal(field_text(change, "kind"), CHANGE_ENVIRONMENT))
            continue;
        if (text_equal(value, LOCAL_RANK_VALUE))
            value = rank_text;
        if (!field(record, name))
            put_text(put_object(record, name), "previous", task_variable(spank, name));
        put_text(field(record, name), "value", value);
        spank_setenv(spank, name, value, 1);
    }
    if (json_object_object_length(record) > 0)
        spank_setenv(spank, CHANGES_VARIABLE, object_line(record), 1);
}
