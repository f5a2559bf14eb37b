/* MPICH and its derivatives, told apart by the text of MPI_Get_library_version. */
#include "lib/program/mpi.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { NEIGHBOURHOOD = 4096 };

/* Their builds and releases differ too much for any to count as tested. */
static const struct derivative {
    const char *banner, *vendor, *device;
    bool speaks_pmi2;
} derivatives[] = {
    {"Intel(R) MPI Library", INTEL_MPI, "ch4:ofi", true},
    {"CRAY MPICH version", "Cray MPICH", "ch4:ofi", false},
    {"MVAPICH2 Version", "MVAPICH", NULL, true},
    {"MVAPICH Version", "MVAPICH", NULL, true},
};

static char *leading_version(const char *text)
{
    text += strspn(text, " :\t");
    size_t length = strspn(text, "0123456789.abcpr");
    return isdigit((unsigned char)*text) && memchr(text, '.', length)
               ? text_format("%.*s", (int)length, text)
               : NULL;
}

static const char *find_device(const struct elf_file *file)
{
    const char *text = elf_file_text_of(file, "MPII_Version_device");
    for (const char *at = NULL; !text && (at = elf_file_constant(file, "ch4:", at));)
        text = text_starts(at, "ch4:") ? at : NULL;
    for (const char *at = NULL; !text && (at = elf_file_constant(file, "ch3:", at));)
        text = text_starts(at, "ch3:") ? at : NULL;
    return text;
}

/* A version that no symbol names still lies beside the constants that are printed with it. */
static char *version_near(const struct elf_file *file, const char *neighbour)
{
    const char *first = file->constants ? file->constants->d_buf : NULL;
    if (!first || neighbour < first || neighbour >= first + file->constants->d_size)
        return NULL;
    const char *from = neighbour - first > NEIGHBOURHOOD ? neighbour - NEIGHBOURHOOD : first;
    char *version = NULL;
    ptrdiff_t nearest = NEIGHBOURHOOD;
    for (const char *at = from;
         (at = elf_file_constant(file, ".", at)) && at - neighbour < nearest;) {
        AUTO_FREE char *candidate = leading_version(at);
        if (text_equal(candidate, at) && labs(at - neighbour) < nearest) {
            text_replace(&version, text_copy(at));
            nearest = labs(at - neighbour);
        }
    }
    return version;
}

static const struct derivative *find_derivative(struct mpi *mpi)
{
    for (const struct derivative *at = derivatives; at < derivatives + COUNT_OF(derivatives);
         at++) {
        const char *text = elf_file_constant(mpi->file, at->banner, NULL);
        if (text) {
            mpi->version = leading_version(strstr(text, at->banner) + strlen(at->banner));
            return at;
        }
    }
    return NULL;
}

/* Intel's MPII_Version_string is that of the MPICH which it was forked from. */
static char *find_version(const struct mpi *mpi, const char *device)
{
    const char *version = elf_file_text_of(mpi->file, "MPII_Version_string");
    if (mpi_is_intels(mpi))
        return version_near(mpi->file, elf_file_constant(mpi->file, "MPI Library %s for", NULL));
    return version ? leading_version(version) : version_near(mpi->file, device);
}

bool mpich_describe(struct mpi *mpi, const struct linkage *linkage,
                    const struct text_map *environment)
{
    const struct derivative *derivative = find_derivative(mpi);
    if (!derivative && !elf_file_constant(mpi->file, "MPICH Version:", NULL))
        return false;
    const char *device = find_device(mpi->file);
    mpi->family = FAMILY_MPICH;
    mpi->vendor = derivative ? derivative->vendor : "MPICH";
    mpi->device = text_copy(derivative && !device ? derivative->device : device);
    if (!mpi->version)
        mpi->version = find_version(mpi, device);
    mpi->major = mpi->version ? (int)strtol(mpi->version, NULL, 10) : 0;

    /* Its own dependencies decide: the strings of a build without PMIx name PMIx all the same. */
    bool own_client = true;
    EACH_STRING (name, &mpi->file->needed) {
        mpi->speaks_pmix |= text_starts(*name, "libpmix.");
        mpi->speaks_pmi2 |= text_starts(*name, "libpmi2.");
        mpi->needs_no_pmi |= text_starts(*name, "libpmi.");
        own_client &= !text_starts(*name, "libpmi");
    }
    const struct elf_file *pmix = mpi->speaks_pmix ? linkage_find(linkage, "libpmix.") : NULL;
    mpi->pmix_library = pmix ? text_copy(pmix->path) : NULL;
    /* --with-pmilib=mpich keeps its own client beside PMIx. From 5, any build names PMI_FD. */
    bool has_both = !derivative && mpi->major == 4 && mpi->speaks_pmix && !mpi->speaks_pmi2;
    if (own_client || has_both)
        mpi->speaks_pmi2 = derivative ? derivative->speaks_pmi2
                                      : elf_file_constant(mpi->file, "PMI_FD", NULL) != NULL;
    if (mpi_is_intels(mpi))
        intel_mpi_find_pmi(mpi, environment);
    /* From 4.3, it asks only through a client of its own. Derivatives have their own numbers. */
    mpi->asks_for_keys = (!derivative && text_starts(mpi->version, "4.2")) ||
                         ((own_client || derivative || !mpi->version) &&
                          elf_file_constant(mpi->file, "PMI_mpi_memory_alloc_kinds", NULL));
    bool only_pmix = mpi->speaks_pmix && !mpi->speaks_pmi2 && !mpi->needs_no_pmi;
    mpi->tested = !derivative && (own_client ? mpi->speaks_pmi2 && mpi->major >= 4
                                             : only_pmix && text_starts(mpi->version, "4.2."));
    return true;
}
