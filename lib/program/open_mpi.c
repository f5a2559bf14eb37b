/* An Open MPI installation: its version, its components and its parameter files. */
#include "lib/program/mpi.h"

#include "lib/util/files.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

static char *real_directory(const char *path)
{
    AUTO_FREE char *real = realpath(path, NULL);
    return text_copy(real ? dirname(real) : "/");
}

/* Packages that are moved after building, such as conda's, keep their files beside the library. */
static char *parameter_directory(const char *library_directory, const struct elf_file *pal,
                                 const struct text_map *environment)
{
    const char *prefix = text_map_get(environment, "OPAL_PREFIX");
    if (!text_empty(text_map_get(environment, "OPAL_SYSCONFDIR")))
        return text_copy(text_map_get(environment, "OPAL_SYSCONFDIR"));
    AUTO_FREE char *beside = text_empty(prefix) ? text_format("%s/../etc", library_directory)
                                                : text_format("%s/etc", prefix);
    if (files_exist(beside, "openmpi-mca-params*.conf"))
        return realpath(beside, NULL);
    for (const char *text = NULL; pal && (text = elf_file_constant(pal, "/etc", text));)
        if (*text == '/' && files_exist(text, "openmpi-mca-params*.conf"))
            return text_copy(text);
    return NULL;
}

static void list_component_files(struct mpi *mpi, const char *library_directory)
{
    static const char *const places[] = {"openmpi/lib/openmpi3", "openmpi/lib/openmpi40",
                                         "openmpi/lib/openmpi", "openmpi"};
    for (size_t i = 0; i < COUNT_OF(places) && !mpi->component_directory; i++) {
        AUTO_FREE char *directory = text_format("%s/%s", library_directory, places[i]);
        AUTO_STRINGS struct strings files = files_matching(directory, "mca_*.so");
        EACH_STRING (path, &files) {
            const char *name = path_base(*path) + strlen("mca_");
            strings_take(&mpi->components, text_format("%.*s", (int)strlen(name) - 3, name));
        }
        if (files.count)
            mpi->component_directory = text_copy(directory);
    }
}

static void list_built_in_components(struct mpi *mpi, const struct elf_file *file)
{
    AUTO_STRINGS struct strings names = elf_file_exports_after(file, "mca_");
    EACH_STRING (name, &names)
        if (text_ends(*name, "_component") && !strstr(*name, "base_"))
            strings_take(&mpi->components,
                         text_format("%.*s", (int)(strlen(*name) - strlen("_component")), *name));
}

/* Before version 5, PMIx is reached through a component, which may bring a copy of its own. */
static void find_pmix_component(struct mpi *mpi, const struct text_map *environment)
{
    EACH_STRING (name, &mpi->components) {
        mpi->speaks_pmix |= text_starts(*name, "pmix_ext") || text_starts(*name, "pmix_pmix");
        if (!text_starts(*name, "pmix_ext") || mpi->pmix_library)
            continue;
        struct elf_file *pmix = linkage_search("libpmix.so.2", NULL, environment);
        mpi->pmix_library = pmix ? text_copy(pmix->path) : NULL;
        elf_file_close(pmix);
    }
}

/* From version 6, libmpi has only the MPI functions, and all else is in libopen_mpi. */
static const struct elf_file *find_core(const struct mpi *mpi, const struct linkage *linkage)
{
    EACH_STRING (name, &mpi->file->needed)
        if (text_starts(*name, "libopen_mpi"))
            return linkage_find(linkage, *name);
    return mpi->file;
}

bool open_mpi_describe(struct mpi *mpi, const struct linkage *linkage,
                       const struct text_map *environment)
{
    const struct elf_file *core = find_core(mpi, linkage);
    if (!core || !elf_file_exports(core, "ompi_mpi_comm_world"))
        return false;
    const struct elf_file *pal = linkage_find(linkage, "libopen-pal");
    const struct elf_file *pmix = linkage_find(linkage, "libpmix.");
    const char *version = elf_file_text_of(core, "ompi_version_string");
    AUTO_FREE char *directory = real_directory(core->path);
    mpi->family = FAMILY_OPEN_MPI;
    mpi->vendor = "Open MPI";
    /* The text is a banner in some releases: Open MPI v4.1.4, package: ... */
    version = version ? strpbrk(version, "0123456789") : NULL;
    mpi->version = version ? text_format("%.*s", (int)strcspn(version, ", "), version) : NULL;
    mpi->major = version ? (int)strtol(version, NULL, 10) : 0;
    mpi->parameter_directory = parameter_directory(directory, pal, environment);
    list_component_files(mpi, directory);
    list_built_in_components(mpi, core);
    if (pal)
        list_built_in_components(mpi, pal);

    mpi->pmix_library = pmix ? text_copy(pmix->path) : NULL;
    mpi->speaks_pmix = mpi->major >= 5;
    find_pmix_component(mpi, environment);
    mpi->speaks_pmi2 = open_mpi_has(mpi, "pmix", "s2");
    mpi->needs_no_pmi = open_mpi_has(mpi, "pmix", "s1");
    mpi->tested = mpi->major >= 4 && mpi->major <= 6 && mpi->speaks_pmix && !mpi->speaks_pmi2 &&
                  !mpi->needs_no_pmi && !open_mpi_has(mpi, "pmix", "cray");
    return true;
}

bool open_mpi_has(const struct mpi *mpi, const char *framework, const char *component)
{
    AUTO_FREE char *name = text_format("%s_%s", framework, component);
    return strings_contain(&mpi->components, name);
}

bool open_mpi_can_use(const struct mpi *mpi, const struct text_map *environment,
                      const char *framework, const char *component)
{
    if (!open_mpi_has(mpi, framework, component))
        return false;
    AUTO_MCA struct mca_setting list = mca_lookup(mpi->parameter_directory, environment, framework);
    return mca_list_allows(list.value, component);
}
