/* Which MPI a library is, and what it can do. */
#pragma once

#include "lib/program/linkage.h"
#include "lib/program/mca.h"

enum mpi_family { FAMILY_OPEN_MPI, FAMILY_MPICH, FAMILY_UNKNOWN };

struct mpi {
    enum mpi_family family; /* MPICH's includes its derivatives */
    const char *vendor;
    char *version, *title; /* "4.1.4" or "", and "Open MPI 4.1.4" */
    int major;
    bool tested;  /* builds like this one have been run with every --mpi type */
    size_t place; /* in the linkage */
    const struct elf_file *file;
    bool speaks_pmix, speaks_pmi2, needs_no_pmi;
    bool asks_for_keys; /* MPICH's own, of its launcher: the topology and the memory kinds */
    char *pmix_library;
    char *pmi_choice;          /* the variables that decide which of those it speaks, or NULL */
    char *device;              /* MPICH's, such as ch4:ofi */
    char *parameter_directory; /* Open MPI's */
    char *component_directory;
    struct strings components; /* Open MPI's, such as osc_pt2pt */
};

struct mpis {
    struct mpi *items;
    size_t count;
};

struct mpis mpis_identify(const struct linkage *linkage, const struct text_map *environment);
void mpis_clear(struct mpis *mpis);

/* Fill in what is particular to a family, and return false for an MPI that is not of it. */
bool open_mpi_describe(struct mpi *mpi, const struct linkage *linkage,
                       const struct text_map *environment);
bool mpich_describe(struct mpi *mpi, const struct linkage *linkage,
                    const struct text_map *environment);

#define INTEL_MPI "Intel MPI"
bool mpi_is_intels(const struct mpi *mpi);
/* Intel MPI links no PMI library, and loads the one that its variables name. */
void intel_mpi_find_pmi(struct mpi *mpi, const struct text_map *environment);

bool open_mpi_has(const struct mpi *mpi, const char *framework, const char *component);
/* Whether the component is built, and the settings in force allow it. */
bool open_mpi_can_use(const struct mpi *mpi, const struct text_map *environment,
                      const char *framework, const char *component);

/* Whether it may send through "ucx", "ofi" (libfabric) or "psm2", under the settings in force. */
bool mpi_uses(const struct mpi *mpi, const struct text_map *environment, const char *transport);
/* The value for srun's --mpi, or NULL if that is unknown. */
const char *mpi_launch_type(const struct mpi *mpi);
