#include "lib/messages/launch_settings.h"

#include <string.h>

enum { ENCODED_LIMIT = 16384 };

char *launch_encode(const struct launch *launch)
{
    AUTO_JSON json_object *object = json_object_new_object();
    put_text(object, "words", launch->words);
    put_text(object, "memory_kinds", launch->memory_kinds);
    put_text(object, "report_file", launch->report_file);
    put_text(object, "may_change", launch->may_change);
    put_number(object, "port", launch->port);
    put_text(object, "secret", launch->secret);
    put_flag(object, "from_outside", launch->from_outside);
    return text_copy(object_line(object));
}

void launch_decode(struct launch *launch, const char *text)
{
    AUTO_JSON json_object *object =
        text && strlen(text) < ENCODED_LIMIT ? object_parse(text) : NULL;
    *launch = (struct launch){
        .words = text_copy(field_text(object, "words")),
        .memory_kinds = text_copy(field_text(object, "memory_kinds")),
        .report_file = text_copy(field_text(object, "report_file")),
        .may_change = text_copy(field_text(object, "may_change")),
        .port = field_count(object, "port") <= UINT16_MAX ? field_count(object, "port") : 0,
        .secret = text_copy(field_text(object, "secret")),
        .from_outside = field_flag(object, "from_outside"),
    };
}

char *launch_policy(const struct launch *launch, const struct config *config, struct policy *policy)
{
    char *problem = NULL;
    if (launch->words)
        problem = policy_parse(policy, launch->words);
    else
        policy_from_site(policy, config->remedies);
    policy->off |= problem || (!launch->words && !config->everyone);
    policy->always_hostid |= config->always_hostid;
    return problem;
}
