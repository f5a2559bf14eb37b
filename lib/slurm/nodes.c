#include "lib/slurm/nodes.h"

#include "lib/util/ranges.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DIGITS_LIMIT = 9, BRIEF_LENGTH = 100, NAME_LIMIT = 255 };

/* A name split at its final number. `digits` is 0 where it has none. */
struct numbered {
    const char *name;
    int stem, digits;
    long number;
};

static struct numbered split_name(const char *name)
{
    int length = (int)strlen(name);
    int stem = length;
    while (stem > 0 && length - stem < DIGITS_LIMIT && isdigit((unsigned char)name[stem - 1]))
        stem--;
    return (struct numbered){name, stem, length - stem, strtol(name + stem, NULL, 10)};
}

static int compare_stems(const struct numbered *a, const struct numbered *b)
{
    int order = strncmp(a->name, b->name, (size_t)smaller(a->stem, b->stem));
    if (order || a->stem != b->stem)
        return order ? order : a->stem - b->stem;
    return (a->digits > 0) - (b->digits > 0);
}

static int compare_names(const void *left, const void *right)
{
    const struct numbered *a = left;
    const struct numbered *b = right;
    int order = compare_stems(a, b);
    if (order || a->digits != b->digits)
        return order ? order : a->digits - b->digits;
    return (a->number > b->number) - (a->number < b->number);
}

/* n9 is followed by n10, and n09 too, but neither by n010. */
static bool follows(const struct numbered *before, const struct numbered *after)
{
    return after->number == before->number + 1 &&
           (after->digits == before->digits || after->name[after->stem] != '0');
}

static char *fold_one_stem(const struct numbered *names, size_t count)
{
    if (count == 1)
        return text_copy(names->name);
    AUTO_STRINGS struct strings runs = {0};
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && follows(&names[last], &names[last + 1]))
            last++;
        char *run = text_copy(names[first].name + names->stem);
        if (last > first)
            text_append(&run, "-%s", names[last].name + names->stem);
        strings_take(&runs, run);
    }
    AUTO_FREE char *joined = strings_join(&runs, ",");
    return text_format("%.*s[%s]", names->stem, names->name, joined);
}

static char *fold(const struct strings *names, size_t *distinct)
{
    AUTO_FREE struct numbered *sorted = allocate(names->count * sizeof *sorted);
    for (size_t i = 0; i < names->count; i++)
        sorted[i] = split_name(names->items[i]);
    qsort(sorted, names->count, sizeof *sorted, compare_names);
    size_t count = 0;
    for (size_t i = 0; i < names->count; i++)
        if (count == 0 || compare_names(&sorted[count - 1], &sorted[i]) != 0)
            sorted[count++] = sorted[i];

    AUTO_STRINGS struct strings groups = {0};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_stems(&sorted[first], &sorted[end]) == 0)
            end++;
        strings_take(&groups, fold_one_stem(&sorted[first], end - first));
    }
    *distinct = count;
    return strings_join(&groups, ",");
}

char *nodes_fold(const struct strings *names)
{
    size_t distinct = 0;
    return fold(names, &distinct);
}

char *nodes_fold_briefly(const struct strings *names)
{
    size_t distinct = 0;
    char *folded = fold(names, &distinct);
    const char *cut = strlen(folded) > BRIEF_LENGTH ? memrchr(folded, ',', BRIEF_LENGTH) : NULL;
    if (!cut)
        return folded;
    folded[cut - folded] = '\0';
    const char *bracket = strrchr(folded, '[');
    text_append(&folded, ",...%s (%zu nodes)", bracket && !strchr(bracket, ']') ? "]" : "",
                distinct);
    return folded;
}

/* Expands the first pair of brackets, then those that remain, as in rack[1-2]n[01-16]. */
static bool expand_name(struct strings *names, const char *pattern)
{
    const char *open = strchr(pattern, '[');
    const char *close = strchr(pattern, ']');
    if (!open && !close && names->count < NODES_LIMIT && strlen(pattern) <= NAME_LIMIT) {
        strings_add(names, pattern);
        return true;
    }
    if (!open || close < open || open - pattern > NAME_LIMIT)
        return false;
    AUTO_FREE char *inside = text_format("%.*s", (int)(close - open - 1), open + 1);
    AUTO_STRINGS struct strings runs = strings_split(inside, ",");
    EACH_STRING (run, &runs) {
        struct range range;
        if (!range_parse(&range, *run, INT_MAX))
            return false;
        for (long long number = range.first; number <= range.last; number++) {
            AUTO_FREE char *name = text_format("%.*s%0*lld%s", (int)(open - pattern), pattern,
                                               (int)strlen(*run), number, close + 1);
            if (!expand_name(names, name))
                return false;
        }
    }
    return runs.count > 0;
}

bool nodes_expand(struct strings *names, const char *folded)
{
    while (!text_empty(folded)) {
        size_t length = 0;
        for (bool inside = false; folded[length] && (inside || folded[length] != ','); length++)
            inside = folded[length] == '[' || (inside && folded[length] != ']');
        AUTO_FREE char *pattern = text_format("%.*s", (int)length, folded);
        if (length > 0 && !expand_name(names, pattern))
            return false;
        folded += length + (folded[length] == ',');
    }
    return true;
}

char *node_own_name(void)
{
    const char *known = getenv("SLURMD_NODENAME");
    if (!text_empty(known))
        return text_copy(known);
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    return text_before(host, ".");
}
