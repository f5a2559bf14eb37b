#include "lib/policy/launch_checks.h"

#include <stdlib.h>
#include <string.h>

#define ID_OF_CHECK(name, id, needs, holds) id,
#define ID_ALONE(id) id,
static const char *const ids[] = {LAUNCH_CHECKS(ID_OF_CHECK, ID_ALONE)};

bool id_is_launch_check(const char *id)
{
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        if (text_equal(ids[i], id))
            return true;
    return false;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

char *launch_check_ids(void)
{
    const char *sorted[COUNT_OF(ids)];
    memcpy(sorted, ids, sizeof ids);
    qsort(sorted, COUNT_OF(ids), sizeof *sorted, by_name);
    return strings_join(&(struct strings){(char **)sorted, COUNT_OF(ids)}, ", ");
}
