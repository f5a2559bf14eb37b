/* Table tests of launch checks. A case is a step on a made-up node, and what must come of it. */
#pragma once

#include "lib/checks/inspection.h"
#include "tests/unit/fake_machine.h"
#include "tests/unit/made_elf.h"
#include "tests/unit/unit.h"

/* In every text, ~ stands for the node's root folder. */
struct launch_case {
    /* "SEVERITY: PART", where PART is in the summary, evidence or remedy; NULL for no finding. */
    const char *finds;
    const char *under_check; /* the same under `check`, where that differs; "" for none */
    const char *changes;     /* NAME=VALUE ... */
    const char *tells;       /* what goes to srun, to root and to the count of contexts */

    struct made_elf mpi;     /* in ~/lib; without one, the program is serial */
    const char *components;  /* Open MPI's, such as pml_ucx */
    struct made_elf program; /* ~/bin/app; by default it needs the MPI, and calls MPI_Init */
    struct made_elf libraries[2];
    const char *command;     /* by default app; ~/bin/script is a shell script */
    const char *environment; /* beyond PATH, LD_LIBRARY_PATH and HOME */
    const char *files;       /* PATH or PATH:CONTENT, with ; between them */
    struct step_facts facts; /* by default 2 tasks on each of 2 nodes, under --mpi=pmix */
    enum check_scope scope;
    struct fake_machine machine;
};

/* clang-format off */
#define OPEN_MPI(version) \
    .mpi = {"libmpi.so.40", .exports = "PMPI_Init ompi_mpi_comm_world ompi_version_string", \
            .constants = version}
#define MPICH_LIBRARY(version, device) \
    "libmpich.so.12", .exports = "PMPI_Init MPII_Version_string", \
    .constants = version "|MPICH Version:|PMI_FD|" device
#define MPICH(device) .mpi = {MPICH_LIBRARY("4.1.2", device)}
#define MPICH_WITH_PMIX(version) \
    .mpi = {"libmpich.so.12", .needs = "libpmix.so.2", .exports = "PMPI_Init MPII_Version_string", \
            .constants = version "|MPICH Version:|ch4:ofi"}
#define OPEN_MPI_6 \
    .mpi = {"libmpi.so.40", .needs = "libopen_mpi.so.40", .exports = "PMPI_Init"}, \
    .libraries = {{"libopen_mpi.so.40", .constants = "6.0.0rc2", \
                   .exports = "ompi_mpi_comm_world ompi_version_string mca_btl_tcp_component"}}
#define INTELS_MPI \
    .mpi = {"libmpi.so.12", .exports = "PMPI_Init MPII_Version_string", \
            .constants = "3.4a2|Intel(R) MPI Library, Version %s|libpmix.so|" \
                         "Intel(R) MPI Library %s for Linux* OS|2021.17"}
#define CRAY_MPICH \
    .mpi = {"libmpi_cray.so.12", .exports = "PMPI_Init", .constants = "CRAY MPICH version 8.1.28"}
/* clang-format on */

#define INFINIBAND "sys/class/infiniband/mlx5_0;"
#define OMNI_PATH "sys/class/infiniband/hfi1_0;"
#define SLINGSHOT "sys/class/cxi/cxi0;"
#define SITE_MCA "etc/openmpi-mca-params.conf:"
#define OVERRIDE_MCA "etc/openmpi-mca-params-override.conf:"
#define USER_MCA "home/.openmpi/mca-params.conf:"

/* A TEST that counts as the table of the launch check with that id. Each must have one. */
#define LAUNCH_CHECK_TEST(id, name)                                                                \
    __attribute__((constructor)) static void claim_##name(void)                                    \
    {                                                                                              \
        launch_check_has_test(id);                                                                 \
    }                                                                                              \
    TEST(name)
void launch_check_has_test(const char *id);

/*
 * Runs one check of lib/checks on each case. It does so again under `check`, where nothing may
 * change, and under `no-ID`, where nothing may be found either.
 */
void assert_launch_cases(const char *id, const struct launch_case *cases, size_t count);
