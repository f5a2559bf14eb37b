#include "lib/delivery/report_file.h"

#include "lib/slurm/step_id.h"
#include "lib/util/files.h"
#include "lib/util/quiet_thread.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { WIDEST = 10 };

char *report_file_name(const char *pattern, const char *job, const char *step)
{
    char *name = NULL;
    for (char *at = (char *)pattern; *at; at++) {
        if (*at != '%' || *++at == '%') {
            text_append(&name, "%c", *at);
            continue;
        }
        long width = isdigit((unsigned char)*at) ? strtol(at, &at, 10) : 0;
        const char *value = *at == 'j' ? job : step;
        if (*at != 'j' && *at != 's') {
            free(name);
            return NULL;
        }
        int zeros = (int)(width < WIDEST ? width : WIDEST) - (int)strlen(value);
        text_append(&name, "%.*s%s", isdigit((unsigned char)*value) ? larger(zeros, 0) : 0,
                    "0000000000", value);
    }
    return name;
}

bool report_file_is_by_step(const char *pattern)
{
    AUTO_FREE char *first = pattern ? report_file_name(pattern, "1", "0") : NULL;
    AUTO_FREE char *second = pattern ? report_file_name(pattern, "1", "1") : NULL;
    return !text_equal(first, second);
}

char *report_file_problem(const char *pattern)
{
    AUTO_FREE char *name = strlen(pattern) < PATH_MAX ? report_file_name(pattern, "1", "0") : NULL;
    return name ? NULL
                : text_copy("expected a file name, in which %j is the job, %s the step and %% a "
                            "percent sign");
}

struct writing {
    char *name, *content;
    int error;
};

static void *write_file(void *argument)
{
    struct writing *writing = argument;
    /* Not blocking, so that a FIFO with no reader fails at once. */
    AUTO_CLOSE int file =
        open(writing->name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NONBLOCK, 0666);
    bool written = file >= 0 && fcntl(file, F_SETFL, 0) == 0 &&
                   descriptor_write(file, writing->content, strlen(writing->content));
    writing->error = written ? 0 : errno;
    return NULL;
}

char *report_file_write(const char *pattern, uint32_t job, uint32_t step, const char *content,
                        int limit_ms)
{
    AUTO_FREE char *job_text = text_format("%u", job);
    AUTO_FREE char *step_text = step_id_text(step);
    char *name = report_file_name(pattern, job_text, step_text);
    if (!name)
        return NULL;
    AUTO_FREE char *shown = text_printable(name);
    struct writing *writing = allocate(sizeof *writing);
    *writing = (struct writing){name, text_format("%s\n", content), 0};
    int error = ETIMEDOUT;
    /* A thread that is late still needs what it writes. */
    if (quiet_thread_run(write_file, writing, limit_ms)) {
        error = writing->error;
        free(writing->name);
        free(writing->content);
        free(writing);
    }
    return error ? text_format("mpi-diag: cannot write the report %s: %s\n", shown, strerror(error))
                 : NULL;
}
