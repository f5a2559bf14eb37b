/* Run by the plugin as the user, once for each node and step. JSON in, JSON out. */
#include "lib/checks/check.h"
#include "lib/util/files.h"

#include <stdio.h>
#include <unistd.h>

enum { REQUEST_LIMIT = 64 << 20 };

static json_object *inspect_step(json_object *request)
{
    CLEANUP(policy_clear) struct policy policy = {0};
    policy_from_json(&policy, field(request, "policy"));
    CLEANUP(step_facts_clear) struct step_facts facts = field_step_facts(request);
    AUTO_PLAN struct plan plan =
        plan_create(&policy, json_object_get(field(request, "environment")));
    AUTO_PROGRAM struct program program = program_inspect(
        &facts.argv, plan.environment, facts.is_batch ? "the shell" : facts.may_change);
    json_object *answer = json_object_new_object();
    put_flag(answer, "sees_mpi", program.mpi != NULL);
    put_flag(answer, "is_launcher", program.is_launcher);
    put(answer, "assignments", json_object_get(program.line.assignments));
    put_object(answer, "traits");
    checks_run(&(struct situation){&plan, &facts, &program, program.mpi, plan.environment, answer});
    put_plan(answer, &plan);
    return answer;
}

int main(void)
{
    AUTO_FREE char *input = descriptor_read(STDIN_FILENO, REQUEST_LIMIT);
    AUTO_JSON json_object *request = object_parse(input);
    if (!json_object_is_type(field(request, "environment"), json_type_object)) {
        fputs("step-helper is for mpi-diag's plugin to run; try mpi-diag inspect\n", stderr);
        return 2;
    }
    AUTO_JSON json_object *answer = inspect_step(request);
    puts(object_line(answer));
    return 0;
}
