/* MPICH and its derivatives, told apart by the text of MPI_Get_library_version. */
#include "lib/program/mpi.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { NEIGHBOURHOOD = 4096 };

/* From the vendors' documents. None of these has been run with mpi-diag. */
static const struct derivative {
    const char *banner, *vendor, *device;
    bool speaks_pmi2;
} derivatives[] = {
    {"Intel(R) MPI Library", "Intel MPI", "ch4:ofi", true},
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

/* Newer builds hide the symbol, but the constant still lies beside the device's. */
static char *version_near(const struct elf_file *file, const char *device)
{
    const char *first = file->constants ? file->constants->d_buf : NULL;
    if (!first || device < first || device >= first + file->constants->d_size)
        return NULL;
    const char *from = device - first > NEIGHBOURHOOD ? device - NEIGHBOURHOOD : first;
    char *version = NULL;
    ptrdiff_t nearest = NEIGHBOURHOOD;
    for (const char *at = from; (at = elf_file_constant(file, ".", at)) && at - device < nearest;) {
        AUTO_FREE char *candidate = leading_version(at);
        if (text_equal(candidate, at) && labs(at - device) < nearest) {
            text_replace(&version, text_copy(at));
            nearest = labs(at - device);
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

void mpich_describe(struct mpi *mpi, const struct linkage *linkage)
{
    const struct derivative *derivative = find_derivative(mpi);
    if (!derivative && !elf_file_constant(mpi->file, "MPICH Version:", NULL))
        return;
    const char *device = find_device(mpi->file);
    const char *version = elf_file_text_of(mpi->file, "MPII_Version_string");
    mpi->family = FAMILY_MPICH;
    mpi->vendor = derivative ? derivative->vendor : "MPICH";
    mpi->device = text_copy(derivative && !device ? derivative->device : device);
    if (!mpi->version)
        mpi->version = version ? leading_version(version) : version_near(mpi->file, device);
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
    if (own_client)
        mpi->speaks_pmi2 = derivative ? derivative->speaks_pmi2
                                      : elf_file_constant(mpi->file, "PMI_FD", NULL) != NULL;
    mpi->tested = !derivative && own_client && mpi->speaks_pmi2 && mpi->major >= 4;
}
