#include "lib/slurm/file_pattern.h"

#include "lib/util/text.h"

#include <ctype.h>
#include <string.h>

enum { WIDEST = 10 };

void file_pattern_append(char **name, const char *value, long width)
{
    int zeros = (int)(width < WIDEST ? width : WIDEST) - (int)strlen(value);
    text_append(name, "%.*s%s", isdigit((unsigned char)*value) ? larger(zeros, 0) : 0, "0000000000",
                value);
}
