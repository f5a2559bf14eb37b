#include "lib/program/libfabric.h"

#include "lib/util/files.h"

#include <ctype.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#define LIBFABRIC "libfabric.so.1"

static void add_variable(struct text_map *filters, const struct text_map *environment,
                         const char *name)
{
    const char *list = text_map_get(environment, name);
    AUTO_FREE char *place = text_empty(list) ? NULL : text_format("%s=%s", name, list);
    if (place)
        text_map_set(filters, place, list);
}

/* Open MPI has two names for each list. Returns whether either is set. */
static bool add_parameter(struct text_map *filters, const struct mpi *mpi,
                          const struct text_map *environment, bool excludes, bool with_sites)
{
    static const char *const owners[] = {"mtl_ofi", "opal_common_ofi"};
    bool is_set = false;
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        AUTO_FREE char *name =
            text_format("%s_provider_%s", owners[i], excludes ? "exclude" : "include");
        AUTO_MCA struct mca_setting list = mca_lookup(mpi->parameter_directory, environment, name);
        if (text_empty(list.value))
            continue;
        is_set = true;
        AUTO_FREE char *filter = text_format("%s%s", excludes ? "^" : "", list.value);
        if (with_sites || list.source == MCA_USER)
            text_map_set(filters, list.place, filter);
    }
    return is_set;
}

struct text_map libfabric_filters(const struct mpi *mpi, const struct text_map *environment,
                                  bool with_sites)
{
    struct text_map filters = {0};
    add_variable(&filters, environment, "FI_PROVIDER");
    if (mpi && mpi_is_intels(mpi)) {
        add_variable(&filters, environment, "I_MPI_OFI_PROVIDER");
    } else if (mpi && mpi->family == FAMILY_OPEN_MPI) {
        if (!add_parameter(&filters, mpi, environment, false, with_sites))
            add_parameter(&filters, mpi, environment, true, with_sites);
    }
    return filters;
}

/* Case does not matter. A stack, such as verbs;ofi_rxm, allows its parts, but excludes neither. */
static bool filter_allows(const char *list, const char *provider)
{
    AUTO_FREE char *plain = text_copy(list);
    for (char *at = plain; *at; at++)
        *at = (char)(*at == ';' && *list != '^' ? ',' : tolower((unsigned char)*at));
    return mca_list_allows(plain, provider);
}

bool libfabric_allows(const struct mpi *mpi, const struct text_map *environment,
                      const char *provider)
{
    AUTO_TEXT_MAP struct text_map filters = libfabric_filters(mpi, environment, true);
    EACH_IN (filter, &filters)
        if (!filter_allows(filter->value, provider))
            return false;
    return true;
}

/* A provider that is not built in is a library of its own. NULL if there is none. */
static struct elf_file *open_provider(const struct elf_file *libfabric, const char *name,
                                      const struct text_map *environment)
{
    const char *path = text_map_get(environment, "FI_PROVIDER_PATH");
    AUTO_FREE char *real = realpath(libfabric->path, NULL);
    AUTO_STRINGS struct strings folders = strings_split(path, ":@");
    if (!folders.count && real)
        strings_take(&folders, text_format("%s/libfabric", dirname(real)));
    struct elf_file *file = text_empty(path) ? linkage_search(name, libfabric, environment) : NULL;
    for (size_t i = 0; i < folders.count && !file; i++) {
        AUTO_FREE char *candidate = folders.items[i][0] == '+' && text_ends(folders.items[i], name)
                                        ? text_copy(folders.items[i] + 1)
                                        : text_format("%s/%s", folders.items[i], name);
        file = linkage_search(candidate, NULL, environment);
    }
    return file;
}

static bool provider_says(const struct elf_file *libfabric, const char *name, const char *text,
                          const struct text_map *environment)
{
    struct elf_file *own = open_provider(libfabric, name, environment);
    bool says = elf_file_constant(own ? own : libfabric, text, NULL) != NULL;
    elf_file_close(own);
    return says;
}

static enum opa_provider choose(const struct mpi *mpi, const struct elf_file *libfabric,
                                const struct text_map *environment)
{
    /* libfabric prefers psm2. One that was not found is taken to have it. */
    if (libfabric_allows(mpi, environment, "psm2") &&
        (!libfabric || provider_says(libfabric, "libpsmx2-fi.so", "psmx2_", environment)))
        return OPA_PSM2;
    if (!libfabric_allows(mpi, environment, "opx"))
        return OPA_NONE;
    if (libfabric &&
        provider_says(libfabric, "libopx-fi.so", "endpoints_per_hfi_context", environment))
        return OPA_OPX;
    if (libfabric && provider_says(libfabric, "libopx-fi.so", "FI_OPX_", environment))
        return OPA_OLD_OPX;
    return libfabric_allows(mpi, environment, "any other") ? OPA_NONE : OPA_UNSEEN_OPX;
}

enum opa_provider libfabric_opa_provider(const struct mpi *mpi, const struct linkage *linkage,
                                         const struct text_map *environment)
{
    const struct elf_file *linked = linkage_find(linkage, LIBFABRIC);
    const char *name =
        mpi && mpi_is_intels(mpi) ? text_map_get(environment, "I_MPI_OFI_LIBRARY") : NULL;
    struct elf_file *opened = linked || !mpi ? NULL
                                             : linkage_search(text_empty(name) ? LIBFABRIC : name,
                                                              mpi->file, environment);
    enum opa_provider provider = choose(mpi, linked ? linked : opened, environment);
    elf_file_close(opened);
    return provider;
}
