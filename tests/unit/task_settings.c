/* From a plan's changes to the settings that a task applies. */
#include "agent/settings.h"
#include "tests/unit/unit.h"

#include <sys/resource.h>

static const char *name_of(struct setting setting)
{
    if (setting.kind != SETTING_LIMIT)
        return setting.name;
    int resource = text_to_count(setting.name, -1);
    return resource == RLIMIT_NOFILE ? "NOFILE" : resource == RLIMIT_MEMLOCK ? "MEMLOCK" : "?";
}

TEST(each_kind_of_change_becomes_the_settings_that_a_task_applies)
{
    static const struct {
        const char *environment, *kind, *name, *value, *expected;
    } cases[] = {
        {"", CHANGE_ENVIRONMENT, "A", "1",
         "v A=1;v " CHANGES_VARIABLE "={\"A\":{\"value\":\"1\"}};"},
        {"A=0", CHANGE_ENVIRONMENT, "A", "",
         "v A=;v " CHANGES_VARIABLE "={\"A\":{\"previous\":\"0\",\"value\":\"\"}};"},
        {"", CHANGE_ENVIRONMENT, "A", LOCAL_RANK_VALUE,
         "r A=<local rank>;v " CHANGES_VARIABLE "={\"A\":{\"value\":\"<local rank>\"}};"},
        {"", CHANGE_LIMIT, "NOFILE", "2096", "l NOFILE=2096;"},
        {"SLURM_RLIMIT_NOFILE=1024", CHANGE_LIMIT, "NOFILE", "2096",
         "l NOFILE=2096;v SLURM_RLIMIT_NOFILE=2096;"},
        {"", CHANGE_LIMIT, "MEMLOCK", UNLIMITED, "l MEMLOCK=18446744073709551615;"},
        {"", CHANGE_LIMIT, "STACK", "1", NULL},
        {"", CHANGE_HOSTID, "hostid", "4d0a0100", NULL},
        {"", CHANGE_ATTRIBUTE, "key", "1", NULL},
    };
    EACH_CASE (row, cases) {
        AUTO_PLAN struct plan plan = plan_create(NULL, settings_of(row->environment));
        AUTO_FREE struct decision *decision = allocate(sizeof *decision);
        plan_record(&plan, "id", row->kind, row->name, row->value, plan_get(&plan, row->name));
        settings_write(decision, &plan, &(struct changes){0});
        char *applied = NULL;
        struct setting setting;
        for (size_t at = 0; decision_next(decision, &at, &setting);)
            text_append(&applied, "%c %s=%s;", setting.kind, name_of(setting), setting.value);
        assert_text(applied, row->expected);
    }
}
