#include "lib/policy/plan.h"

#include <string.h>

struct plan plan_create(const struct policy *policy, json_object *environment)
{
    return (struct plan){
        .policy = policy, .environment = environment, .changes = must(json_object_new_array())};
}

void plan_clear(struct plan *plan)
{
    release_json(&plan->environment);
    release_json(&plan->changes);
    findings_clear(&plan->findings);
}

json_object *environment_from(char *const *entries)
{
    json_object *environment = must(json_object_new_object());
    for (; entries && *entries; entries++) {
        const char *equals = strchr(*entries, '=');
        if (!equals)
            continue;
        AUTO_FREE char *name = must(strndup(*entries, (size_t)(equals - *entries)));
        if (!field(environment, name))
            put_text(environment, name, equals + 1);
    }
    return environment;
}

const char *plan_get(const struct plan *plan, const char *name)
{
    return field_text(plan->environment, name);
}

void plan_record(struct plan *plan, const char *id, const char *kind, const char *name,
                 const char *value, const char *previous)
{
    json_object *change = push_object(plan->changes);
    put_text(change, "id", id);
    put_text(change, "kind", kind);
    put_text(change, "name", name);
    put_text(change, "value", value);
    put_text(change, "previous", previous);
    if (text_equal(kind, CHANGE_ENVIRONMENT))
        put_text(plan->environment, name, field_text(change, "value"));
}

void plan_set(struct plan *plan, const char *id, const char *name, const char *value)
{
    if (policy_fixes(plan->policy, id) && !text_equal(plan_get(plan, name), value))
        plan_record(plan, id, CHANGE_ENVIRONMENT, name, value, plan_get(plan, name));
}

struct finding *plan_report_fix(struct plan *plan, const char *id, const char *cause,
                                const char *settings)
{
    bool fixed = policy_fixes(plan->policy, id);
    struct finding *finding =
        finding_add(&plan->findings, id, fixed ? SEVERITY_FIXED : SEVERITY_WARNING, "%s", cause);
    if (fixed)
        finding_remedy(finding, "set %s (turn off: --mpi-diag=no-%s)", settings, id);
    else
        finding_remedy(finding, "Run with --mpi-diag, which sets %s", settings);
    return finding;
}

void put_plan(json_object *object, const struct plan *plan)
{
    put_findings(object, &plan->findings);
    put(object, "changes", json_object_get(plan->changes));
}

void plan_read(struct plan *plan, json_object *object)
{
    findings_read(&plan->findings, object);
    EACH_JSON (change, field(object, "changes"))
        if (field_text(change, "name") && field_text(change, "value"))
            plan_record(plan, field_text(change, "id"), field_text(change, "kind"),
                        field_text(change, "name"), field_text(change, "value"),
                        field_text(change, "previous"));
}
