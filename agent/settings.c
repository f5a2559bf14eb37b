#include "agent/settings.h"

#include "lib/messages/changes_variable.h"

#include <sys/resource.h>

static const struct {
    const char *name;
    int resource;
} limits[] = {{"MEMLOCK", RLIMIT_MEMLOCK}, {"NOFILE", RLIMIT_NOFILE}};

/* Some Slurm releases set the limits before the plugin runs, and others after, from the variable.
 */
static void add_limit(struct decision *decision, const struct plan *plan,
                      const struct change *change)
{
    AUTO_FREE char *value = text_equal(change->value, UNLIMITED)
                                ? text_format("%llu", (unsigned long long)RLIM_INFINITY)
                                : text_copy(change->value);
    AUTO_FREE char *variable = text_format("SLURM_RLIMIT_%s", change->name);
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        if (!text_equal(change->name, limits[i].name))
            continue;
        AUTO_FREE char *resource = text_format("%d", limits[i].resource);
        decision_add(decision, (struct setting){SETTING_LIMIT, resource, value});
        if (plan_get(plan, variable))
            decision_add(decision, (struct setting){SETTING_VARIABLE, variable, value});
    }
}

void settings_write(struct decision *decision, const struct plan *plan,
                    const struct changes *inherited)
{
    EACH_IN (change, &plan->changes) {
        enum setting_kind kind =
            text_equal(change->value, LOCAL_RANK_VALUE) ? SETTING_LOCAL_RANK : SETTING_VARIABLE;
        if (text_equal(change->kind, CHANGE_LIMIT))
            add_limit(decision, plan, change);
        if (text_equal(change->kind, CHANGE_ENVIRONMENT))
            decision_add(decision, (struct setting){kind, change->name, change->value});
    }
    AUTO_CHANGES struct changes all = {0};
    record_copy(&CHANGES_TYPE, &all, inherited);
    EACH_IN (change, &plan->changes)
        record_copy(&CHANGE_TYPE, APPEND(&all), change);
    AUTO_FREE char *list = plan->changes.count ? changes_variable_write(&all) : NULL;
    if (list)
        decision_add(decision, (struct setting){SETTING_VARIABLE, CHANGES_VARIABLE, list});
}

void settings_undo(struct decision *decision, const struct changes *changes)
{
    EACH_IN (change, changes)
        decision_add(decision,
                     (struct setting){change->previous ? SETTING_VARIABLE : SETTING_UNSET,
                                      change->name, change->previous ? change->previous : ""});
}

void settings_for_rank(struct decision *own, const struct decision *shared, int local_rank)
{
    AUTO_FREE char *number = text_format("%d", local_rank);
    struct setting setting;
    own->header = shared->header;
    for (size_t offset = 0; decision_next(shared, &offset, &setting);)
        decision_add(own, setting.kind == SETTING_LOCAL_RANK
                              ? (struct setting){SETTING_VARIABLE, setting.name, number}
                              : setting);
}
