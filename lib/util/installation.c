#include "lib/util/installation.h"

#include "lib/util/text.h"

#include <stdlib.h>
#include <string.h>

static char *prefix;

static const char *below_prefix(const char *path)
{
    return text_starts(path, INSTALL_PREFIX "/") ? path + strlen(INSTALL_PREFIX) : NULL;
}

void installation_locate(const char *own_file)
{
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    const char *tail = below_prefix(own_file);
    if (tail && text_ends(program, tail))
        prefix = text_format("%.*s", (int)(strlen(program) - strlen(tail)), program);
}

char *installed(const char *configured)
{
    const char *tail = below_prefix(configured);
    return prefix && tail ? text_format("%s%s", prefix, tail) : text_copy(configured);
}
