#include "daemon/log.h"

#include "lib/util/text.h"

#include <stdio.h>
#include <stdlib.h>

void log_line(int priority, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = text_vformat(format, arguments);
    va_end(arguments);
    AUTO_FREE char *line = text_printable(text);
    if (getenv("JOURNAL_STREAM"))
        fprintf(stderr, "<%d>%s\n", priority, line);
    else
        fprintf(stderr, "mpi-diagd: %s\n", line);
}
