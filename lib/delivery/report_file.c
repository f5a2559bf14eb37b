#include "lib/delivery/report_file.h"

#include "lib/util/files.h"

#include <ctype.h>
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

char *report_file_problem(const char *pattern)
{
    AUTO_FREE char *name = strlen(pattern) < PATH_MAX ? report_file_name(pattern, "1", "0") : NULL;
    return name ? NULL
                : text_copy("expected a file name, in which %j is the job, %s the step and %% a "
                            "percent sign");
}

char *report_file_write(const char *pattern, json_object *report)
{
    AUTO_FREE char *name = report_file_name(pattern, json_object_get_string(field(report, "job")),
                                            field_text(report, "step"));
    if (!name)
        return NULL;
    AUTO_FREE char *shown = text_printable(name);
    AUTO_FREE char *content = text_format("%s\n", object_pretty(report));
    /* Not blocking, so that a FIFO with no reader cannot hold up the step. */
    AUTO_CLOSE int file = open(name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NONBLOCK, 0666);
    if (file >= 0 && fcntl(file, F_SETFL, 0) == 0 &&
        descriptor_write(file, content, strlen(content)))
        return NULL;
    return text_format("mpi-diag: cannot write the report %s: %m", shown);
}
