#include "probe/srun_exports.h"

#include "probe/system.h"

static const char *export_list(char **words)
{
    const char *list = variable_value("SRUN_EXPORT_ENV");
    list = list ? list : variable_value("SBATCH_EXPORT");
    for (; *words; words++) {
        if (after(*words, "--export="))
            list = after(*words, "--export=");
        else if (is_same(*words, "--export") && words[1])
            list = words[1];
    }
    return list;
}

static bool is_one_item(const char *value)
{
    while (*value && *value != ':' && *value != ' ')
        value++;
    return !*value;
}

static void keep(const char *list, const char *name)
{
    char **slot = slot_of(environ, name);
    const char *item = NULL;
    for (const char *at = list; *at && !item; at++)
        if ((at == list || at[-1] == ',') && after(at, name) && *after(at, name) == '=')
            item = at;
    char *entry = item && slot && is_one_item(*slot)
                      ? pages_take(length_of(item) + length_of(*slot) + 1)
                      : NULL;
    if (!entry)
        return;
    char *end = entry;
    while (*item && *item != ',')
        *end++ = *item++;
    copy_text(copy_text(end, ":"), variable_value(name));
    *slot = entry;
}

void srun_exports_keep(char **arguments)
{
    if (!process_name_is("srun") && !process_name_is("sbatch"))
        return;
    const char *list = export_list(arguments);
    if (!list)
        return;
    keep(list, "LD_PRELOAD");
    keep(list, "ASAN_OPTIONS");
}
