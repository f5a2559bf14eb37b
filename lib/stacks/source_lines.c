#include "lib/stacks/source_lines.h"

#include "lib/stacks/memory_budget.h"
#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "lib/util/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SEARCH_LIMIT_MS = 4000, REST_PER_WORK = 200 };

static int64_t next_search;

struct search {
    const struct line_questions *questions;
    int64_t budget;
};

/* A line for each question in turn, so that the answers before a failure are kept. */
static int answer_all(void *argument)
{
    const struct search *search = argument;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    memory_budget_impose(search->budget);
    EACH_IN (question, search->questions) {
        int line = 0;
        Dwfl_Line *row = dwfl_module_getsrc(question->module, question->address);
        const char *file = row ? dwfl_lineinfo(row, NULL, &line, NULL, NULL, NULL) : NULL;
        AUTO_FREE char *name = text_printable(file ? path_base(file) : NULL);
        dprintf(STDOUT_FILENO, file ? "%s:%d\n" : "\n", name, line);
    }
    return 0;
}

bool source_lines_are_due(void)
{
    return deadline_passed(next_search);
}

void source_lines_find(struct line_questions *questions, int64_t budget)
{
    int64_t began = now_ms();
    AUTO_FREE char *output = NULL;
    fflush(NULL);
    child_run(&(struct child_work){.function = answer_all,
                                   .argument = &(struct search){questions, budget}},
              deadline_in(SEARCH_LIMIT_MS), &output);
    char *rest = output;
    EACH_IN (question, questions) {
        const char *source = strchr(rest, '\n') ? strsep(&rest, "\n") : "";
        question->source = *source ? text_copy(source) : NULL;
    }
    next_search = now_ms() + REST_PER_WORK * (now_ms() - began);
}
