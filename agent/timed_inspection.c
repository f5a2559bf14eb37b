#include "agent/timed_inspection.h"

#include "lib/program/running.h"
#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "lib/util/files.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { INSPECTION_LIMIT_MS = 2000 };

struct work {
    struct plan plan;
    const struct step_facts *facts;
    const struct subject *subject;
};

static struct program unread(const struct subject *subject, const char *reason)
{
    return program_unread(subject->rank ? &(struct strings){(char **)&subject->rank->name, 1}
                                        : subject->argv,
                          reason);
}

static void check_containers_hostid(struct work *work)
{
    uint32_t id = 0;
    AUTO_CLOSE int file = open("/etc/hostid", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    AUTO_FREE char *seen = read(file, &id, sizeof id) == sizeof id ? text_format("%08x", id) : NULL;
    if (work->facts->new_hostid && !text_equal(seen, work->facts->new_hostid))
        finding_remedy(finding_add(&work->plan.findings, ID_REMEDY_FAILED, SEVERITY_WARNING,
                                   "the new host id does not reach the container"),
                       "If the program depends on it, mount /etc/hostid there");
}

static struct program read_program(struct work *work)
{
    const struct rank_record *rank = work->subject->rank;
    if (!rank)
        return program_inspect(work->subject->argv, &work->plan.environment,
                               work->facts->is_batch ? "the shell" : work->facts->may_change);
    enum view view = running_enter_view(rank->pid);
    if (view == VIEW_DENIED)
        return unread(work->subject, "its files cannot be seen from outside its container");
    if (view == VIEW_CONTAINER)
        check_containers_hostid(work);
    return running_program(rank->name, rank->path, work->subject->files, &work->plan.environment);
}

static int inspect_and_answer(void *argument)
{
    struct work *work = argument;
    AUTO_PROGRAM struct program program = read_program(work);
    CLEANUP(inspection_clear)
    struct inspection found = inspection_run(&work->plan, work->facts, &program, ALL_CHECKS);
    AUTO_JSON json_object *answer = inspection_write(&found);
    const char *line = object_line(answer);
    return !descriptor_write(STDOUT_FILENO, line, strlen(line));
}

static struct inspection inspect_without_files(struct work *work, enum child_end end)
{
    const char *reason =
        end == CHILD_TIMED_OUT ? "its files were too slow to read" : "reading its files failed";
    struct finding *finding =
        finding_add(&work->plan.findings, ID_NOT_INSPECTED, SEVERITY_WARNING,
                    "the program was not inspected, as %s; the step goes on, with only the fixes "
                    "that need no file",
                    reason);
    finding_evidence(finding, "there was no result within %d ms", INSPECTION_LIMIT_MS);
    AUTO_PROGRAM struct program program = unread(work->subject, reason);
    return inspection_run(&work->plan, work->facts, &program, CHECKS_WITHOUT_FILES);
}

bool timed_inspection(struct inspection *found, const struct plan *plan,
                      const struct step_facts *facts, const struct subject *subject)
{
    struct work work = {{.policy = plan->policy}, facts, subject};
    record_copy(&TEXT_MAP_TYPE, &work.plan.environment, &plan->environment);
    AUTO_FREE char *output = NULL;
    enum child_end end =
        child_run(&(struct child_work){.function = inspect_and_answer, .argument = &work},
                  deadline_in(INSPECTION_LIMIT_MS), &output);
    AUTO_JSON json_object *answer = object_parse(output);
    *found = answer ? inspection_read(answer) : inspect_without_files(&work, end);
    plan_clear(&work.plan);
    return answer != NULL;
}
