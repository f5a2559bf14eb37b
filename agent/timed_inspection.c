#include "agent/timed_inspection.h"

#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "lib/util/files.h"

#include <string.h>
#include <unistd.h>

enum { INSPECTION_LIMIT_MS = 2000 };

struct subject {
    struct plan plan;
    const struct step_facts *facts;
    const struct strings *argv;
};

static int inspect_and_answer(void *argument)
{
    struct subject *subject = argument;
    const struct step_facts *facts = subject->facts;
    AUTO_PROGRAM struct program program =
        program_inspect(subject->argv, &subject->plan.environment,
                        facts->is_batch ? "the shell" : facts->may_change);
    CLEANUP(inspection_clear)
    struct inspection found = inspection_run(&subject->plan, facts, &program, ALL_CHECKS);
    AUTO_JSON json_object *answer = inspection_write(&found);
    const char *line = object_line(answer);
    return !descriptor_write(STDOUT_FILENO, line, strlen(line));
}

static struct inspection inspect_without_files(struct subject *subject, enum child_end end)
{
    const char *reason =
        end == CHILD_TIMED_OUT ? "its files were too slow to read" : "reading its files failed";
    struct finding *finding =
        finding_add(&subject->plan.findings, ID_NOT_INSPECTED, SEVERITY_WARNING,
                    "the program was not inspected, as %s; the step goes on, with only the fixes "
                    "that need no file",
                    reason);
    finding_evidence(finding, "there was no result within %d ms", INSPECTION_LIMIT_MS);
    AUTO_PROGRAM struct program program = program_unread(subject->argv, reason);
    return inspection_run(&subject->plan, subject->facts, &program, CHECKS_WITHOUT_FILES);
}

bool timed_inspection(struct inspection *found, const struct plan *plan,
                      const struct step_facts *facts, const struct strings *argv)
{
    struct subject subject = {{.policy = plan->policy}, facts, argv};
    record_copy(&TEXT_MAP_TYPE, &subject.plan.environment, &plan->environment);
    AUTO_FREE char *output = NULL;
    enum child_end end =
        child_run(&(struct child_work){.function = inspect_and_answer, .argument = &subject},
                  deadline_in(INSPECTION_LIMIT_MS), &output);
    AUTO_JSON json_object *answer = object_parse(output);
    *found = answer ? inspection_read(answer) : inspect_without_files(&subject, end);
    plan_clear(&subject.plan);
    return answer != NULL;
}
