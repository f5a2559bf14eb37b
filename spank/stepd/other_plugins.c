#include "spank/stepd/other_plugins.h"

#include "lib/slurm/plugins.h"
#include "lib/util/text.h"

#include <link.h>
#include <string.h>

struct symbol_names {
    const char *first;
    size_t size;
};

/* NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as numbers */
static struct symbol_names symbol_names_of(const struct dl_phdr_info *library)
{
    struct symbol_names names = {0};
    const ElfW(Dyn) *entry = NULL;
    for (int i = 0; i < library->dlpi_phnum; i++)
        if (library->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entry = (const ElfW(Dyn) *)(library->dlpi_addr + library->dlpi_phdr[i].p_vaddr);
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        /* The loader has relocated this address, unless the section is read-only. */
        ElfW(Addr) shift = entry->d_un.d_ptr < library->dlpi_addr ? library->dlpi_addr : 0;
        if (entry->d_tag == DT_STRTAB)
            names.first = (const char *)(entry->d_un.d_ptr + shift);
        if (entry->d_tag == DT_STRSZ)
            names.size = entry->d_un.d_val;
    }
    return names;
}
/* NOLINTEND(performance-no-int-to-ptr) */

static bool mentions(struct symbol_names names, const char *symbol)
{
    return names.first && memmem(names.first, names.size, symbol, strlen(symbol));
}

static int examine(struct dl_phdr_info *library, size_t size, void *argument)
{
    struct other_plugins *found = argument;
    const char *file = path_base(library->dlpi_name);
    struct symbol_names names = symbol_names_of(library);
    bool acts_on_tasks = *file && !strstr(file, "mpi_diag") && !text_starts(file, "libslurm") &&
                         mentions(names, "slurm_spank_task_init");
    if (plugin_may_wrap_tasks(file, acts_on_tasks && mentions(names, PLUGIN_WRAPPING_CALL)))
        text_replace(&found->may_wrap, text_format("the plugin %s", file));
    if (acts_on_tasks && !plugin_is_pyxis(file) && mentions(names, "spank_setenv"))
        text_replace(&found->may_set_variables, text_format("the plugin %s", file));
    return 0;
}

struct other_plugins other_plugins_find(void)
{
    struct other_plugins found = {0};
    dl_iterate_phdr(examine, &found);
    return found;
}
