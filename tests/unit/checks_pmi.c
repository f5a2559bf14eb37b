/* The launch checks of how the MPI and Slurm find each other. */
#include "tests/unit/launch_case.h"

#define OPEN_MPI_4 OPEN_MPI("4.1.4"), .components = "pmix_ext3x"
#define MPICH_WITH_BOTH .mpi = {MPICH_LIBRARY("4.2.3", "ch4:ofi"), .needs = "libpmix.so.2"}
#define UNDER(type) .facts.mpi_type = type

LAUNCH_CHECK_TEST("pmi-mismatch", only_a_sure_mismatch_of_protocols_is_an_error)
{
    static const struct launch_case cases[] = {
        {"error: does not support PMI-2; it would abort in MPI_Init", OPEN_MPI_4, UNDER("pmi2")},
        {"error: Use: srun --mpi=pmix", OPEN_MPI("5.0.3"), UNDER("none")},
        {"error: does not support PMIx; it would abort, or run as 4 separate", MPICH("ch4:ofi")},
        {"error: Use: srun --mpi=pmi2", MPICH("ch4:ofi"), UNDER("none"),
         .program.imports = "mpi_init_thread_"},
        {"error: uses Open MPI 6.0.0rc2, which does not support PMI-2", OPEN_MPI_6, UNDER("pmi2")},
        {"error: Use: srun --mpi=pmix", MPICH_WITH_PMIX("4.2.0"), UNDER("pmi2")},
        {"error: Use: srun --mpi=pmix", MPICH_WITH_PMIX("4.2.3"), UNDER("none")},
        {"warning: (untested)", MPICH_WITH_PMIX("4.3.0"), UNDER("pmi2")},
        {"warning: does not support PMIx", MPICH("ch4:ofi"),
         .program = {.needs = "libsolver.so", .imports = "solve"},
         .libraries = {{"libsolver.so", .needs = "libmpich.so.12", .imports = "MPI_Init"}}},
        {NULL, OPEN_MPI_4, UNDER("pmix_v4")},
        {NULL, OPEN_MPI_6},
        {NULL, MPICH_WITH_PMIX("4.2.0")},
        {NULL, MPICH_WITH_BOTH, UNDER("pmi2")},
        {NULL, MPICH("ch4:ofi"), UNDER("pmi2")},
        {NULL, MPICH("ch4:ofi"), UNDER("cray_shasta")},
        {NULL, OPEN_MPI("4.1.4"), .components = "pmix_ext3x pmix_s1", UNDER("none")},
        {NULL, MPICH("ch4:ofi"), .facts = {.nodes = 1, .local_tasks = 1}},
        {NULL, MPICH("ch4:ofi"), .program.imports = "MPI_Initialized"},
        {NULL, CRAY_MPICH},
        {NULL, MPICH("ch4:ofi"), .command = "script"},
    };
    assert_launch_cases("pmi-mismatch", cases, COUNT_OF(cases));
}

#define AT_INIT .facts.rank.is_known = true, .facts.has_probe = true
#define RANK AT_INIT, .facts.rank.descends_from_step = true
#define DIRECT .facts.rank.is_direct = true
#define STARTED_BY(name) .facts.rank.launcher = LAUNCHER_##name, UNDER("mpirun")

LAUNCH_CHECK_TEST("pmi-mismatch", copies_are_refused_only_if_started_directly_or_meant_as_one_world)
{
    static const struct launch_case cases[] = {
        {"error: does not support PMIx", MPICH("ch4:ofi"), RANK, DIRECT},
        {"error: does not support PMIx", MPICH("ch4:ofi"), RANK, .facts.asks_for_one_world = true},
        {"error: does not support PMIx", MPICH("ch4:ofi"), RANK, DIRECT,
         .program.imports = "solve"},
        {"warning: does not support PMIx", MPICH("ch4:ofi"), RANK},
        {"warning: does not support PMIx", MPICH("ch4:ofi"), AT_INIT, DIRECT},
        {"warning: (untested)", MPICH_WITH_PMIX("4.3.0"), RANK, DIRECT, UNDER("pmi2")},
        {NULL, MPICH("ch4:ofi"), RANK, DIRECT, UNDER("pmi2")},
        {NULL, MPICH("ch4:ofi"), RANK, DIRECT, .facts.tasks = 1},
        /* It may be a task farm, which the probe will show. */
        {NULL, MPICH("ch4:ofi"), .facts.has_probe = true},
    };
    assert_launch_cases("pmi-mismatch", cases, COUNT_OF(cases));
}

LAUNCH_CHECK_TEST("pmi-mismatch", a_rank_is_judged_by_the_launcher_that_really_started_it)
{
    static const struct launch_case cases[] = {
        {"error: started by MPICH's mpirun (Hydra); it would abort, or run as 4 separate",
         OPEN_MPI_4, RANK, STARTED_BY(HYDRA)},
        {"error: started by Open MPI's mpirun", MPICH("ch4:ofi"), RANK, STARTED_BY(OPEN_MPI)},
        {"error: Use the mpirun that came with that MPI, or: srun --mpi=pmi2", MPICH("ch4:ofi"),
         RANK, STARTED_BY(OPEN_MPI)},
        {"warning: started by Open MPI's mpirun", MPICH("ch4:ofi"), AT_INIT, STARTED_BY(OPEN_MPI)},
        {"warning: srun starts mpirun in each", OPEN_MPI_4, RANK, STARTED_BY(OPEN_MPI),
         .facts.rank.mpirun_in_each_task = true},
        {"warning: Its own mpirun offers no PMIx. Use Open MPI's, or: srun --mpi=pmix",
         MPICH_WITH_PMIX("4.2.0"), RANK, STARTED_BY(HYDRA)},
        {NULL, MPICH_WITH_BOTH, RANK, STARTED_BY(HYDRA)},
        {NULL, OPEN_MPI_4, RANK, STARTED_BY(OPEN_MPI)},
        {NULL, MPICH("ch4:ofi"), RANK, STARTED_BY(HYDRA)},
        {NULL, MPICH_WITH_PMIX("4.2.0"), RANK, STARTED_BY(OPEN_MPI)},
        {NULL, MPICH("ch4:ofi"), RANK, STARTED_BY(OTHER)},
        {NULL, MPICH("ch4:ofi"), RANK, STARTED_BY(NONE)},
        {NULL, OPEN_MPI_4, RANK, STARTED_BY(HYDRA), .facts.tasks = 1},
    };
    assert_launch_cases("pmi-mismatch", cases, COUNT_OF(cases));
}

#define PMI_LIBRARIES                                                                              \
    .libraries = {{"libpmix.so", .exports = "PMIx_Init"}, {"libpmi2.so", .exports = "PMI2_Init"}}
#define NAMED(library) .environment = "I_MPI_PMI_LIBRARY=~/lib/" library

LAUNCH_CHECK_TEST("pmi-mismatch", intel_mpi_speaks_what_the_library_that_it_loads_speaks)
{
    static const struct launch_case cases[] = {
        {"warning: Intel MPI 2021.17 (untested), which needs PMI", INTELS_MPI, UNDER("none")},
        {"warning: does not support PMIx; it", INTELS_MPI},
        {"warning: does not support PMIx with I_MPI_PMI_LIBRARY=~/lib/libpmi2.so", INTELS_MPI,
         PMI_LIBRARIES, NAMED("libpmi2.so")},
        {"warning: Use: srun --mpi=pmix", INTELS_MPI, PMI_LIBRARIES, NAMED("libpmix.so"),
         UNDER("pmi2")},
        {"warning: Use: srun --mpi=pmi2", INTELS_MPI, PMI_LIBRARIES, NAMED("absent.so")},
        {"warning: I_MPI_PMI=pmi2 leaves Intel MPI 2021.17 no start-up protocol", INTELS_MPI,
         PMI_LIBRARIES, NAMED("libpmix.so I_MPI_PMI=pmi2")},
        {NULL, INTELS_MPI, PMI_LIBRARIES},
        {NULL, INTELS_MPI, PMI_LIBRARIES, UNDER("pmi2")},
        {NULL, INTELS_MPI, PMI_LIBRARIES, .environment = "I_MPI_PMI=pmi2"},
        {NULL, INTELS_MPI, PMI_LIBRARIES, NAMED("libpmix.so I_MPI_PMI=pmix")},
        {NULL, INTELS_MPI, PMI_LIBRARIES, NAMED("absent.so"), UNDER("pmi2")},
        {NULL, INTELS_MPI, .libraries = {{"libpmi.so", .exports = "PMI_Init"}}, NAMED("libpmi.so"),
         UNDER("none")},
        {NULL, INTELS_MPI, NAMED("libpmi2.so I_MPI_PMI=pmi2"),
         .libraries = {{"libpmi2.so", .exports = "PMI2_Init PMIx_Init"}}},
        {NULL, INTELS_MPI, NAMED("libpmi2.so"),
         .libraries = {{"libpmi2.so", .needs = "libpmix.so.2", .exports = "PMI2_Init"}}},
        {NULL, INTELS_MPI, PMI_LIBRARIES, NAMED("libpmix.so"), RANK, STARTED_BY(HYDRA)},
        {NULL, INTELS_MPI, PMI_LIBRARIES, NAMED("libpmix.so I_MPI_PMI=pmi2"), RANK,
         STARTED_BY(HYDRA)},
    };
    assert_launch_cases("pmi-mismatch", cases, COUNT_OF(cases));
}

#define MUNGE_ONLY .environment = "PMIX_SECURITY_MODE=munge"

LAUNCH_CHECK_TEST("pmix-incompatible", pmix_needs_a_shared_method_store_and_folder)
{
    static const struct launch_case cases[] = {
        {"warning: Unset PMIX_MCA_psec", OPEN_MPI_4,
         .environment = "PMIX_SECURITY_MODE=native PMIX_MCA_psec=munge"},
        {"warning: Unset PMIX_MCA_gds", OPEN_MPI_4, .environment = "PMIX_MCA_gds=^hash"},
        {"warning: accepts only munge, which ~/lib/libpmix.so.2", OPEN_MPI_4, MUNGE_ONLY,
         .libraries = {{.name = "libpmix.so.2"}}},
        {"warning: cannot enter the folder", OPEN_MPI_4,
         .environment = "PMIX_SERVER_TMPDIR=~/spool"},
        {NULL, OPEN_MPI_4, .environment = "PMIX_SECURITY_MODE=munge,native PMIX_MCA_psec=^munge"},
        {NULL, OPEN_MPI_4, .environment = "PMIX_MCA_psec=munge PMIX_MCA_gds=ds21,hash"},
        {NULL, OPEN_MPI_4, MUNGE_ONLY, .libraries = {{"libpmix.so.2", .needs = "libmunge.so.2"}}},
        {NULL, OPEN_MPI_4, MUNGE_ONLY, .libraries = {{.name = "libpmix.so.2"}},
         .files = "lib/pmix/pmix_mca_psec_munge.so"},
        {NULL, OPEN_MPI_4, .environment = "PMIX_SERVER_TMPDIR=~/spool", .files = "spool/socket"},
        {NULL, OPEN_MPI_4, .environment = "PMIX_MCA_gds=^hash", UNDER("pmi2")},
        {NULL, MPICH("ch4:ofi"), .environment = "PMIX_MCA_gds=^hash"},
    };
    assert_launch_cases("pmix-incompatible", cases, COUNT_OF(cases));
}

#define WITH_KEYS .facts.has_pmix_keys = true
#define HASH "PMIX_MCA_gds=hash "
#define OWN_CGROUP "HWLOC_THISSYSTEM_ALLOWED_RESOURCES=1"
#define OTHER_STORE .files = "home/.pmix/mca-params.conf:gds = ds21"

LAUNCH_CHECK_TEST(ID_PMI_KEY_HANG, mpichs_keys_are_made_visible_unless_the_user_chose_a_store)
{
    static const struct launch_case cases[] = {
        {NULL, "warning: Run with --mpi-diag", HASH OWN_CGROUP, "rank keys",
         MPICH_WITH_PMIX("4.2.0"), WITH_KEYS},
        {.changes = HASH OWN_CGROUP, .tells = "rank keys", MPICH_WITH_PMIX("4.2.2"), WITH_KEYS},
        {.changes = HASH OWN_CGROUP, .tells = "rank keys", .command = "script", WITH_KEYS},
        {.changes = HASH OWN_CGROUP,
         .tells = "rank keys",
         MPICH_WITH_PMIX("4.2.0"),
         WITH_KEYS,
         .facts.nodes = 1},
        {.changes = HASH OWN_CGROUP,
         .tells = "rank keys",
         WITH_KEYS,
         OTHER_STORE,
         .scope = CHECKS_WITHOUT_FILES},
        {"warning: Set PMIX_MCA_gds=hash", "warning: Run with --mpi-diag", OWN_CGROUP,
         MPICH_WITH_PMIX("4.2.1"), WITH_KEYS, .environment = "PMIX_MCA_gds=ds21"},
        {"warning: MPICH 4.2.0 will wait for ever", .changes = OWN_CGROUP, MPICH_WITH_PMIX("4.2.0"),
         WITH_KEYS, OTHER_STORE},
        {.tells = "rank keys",
         WITH_KEYS,
         .environment = HASH "HWLOC_THISSYSTEM_ALLOWED_RESOURCES=0"},
        {.changes = OWN_CGROUP, MPICH_WITH_PMIX("4.2.3"), WITH_KEYS},
        {.changes = "HWLOC_HIDE_ERRORS=2",
         MPICH_WITH_PMIX("4.2.3"),
         WITH_KEYS,
         .facts.lacks_topology = true},
        {NULL, MPICH_WITH_PMIX("4.3.0"), WITH_KEYS},
        {NULL, MPICH_WITH_PMIX("4.1.2"), WITH_KEYS},
        {NULL, MPICH("ch4:ofi"), WITH_KEYS},
        {NULL, MPICH_WITH_PMIX("4.2.2")},
        {NULL, MPICH_WITH_PMIX("4.2.0"), WITH_KEYS, UNDER("pmi2")},
        {NULL, OPEN_MPI_4, WITH_KEYS},
    };
    assert_launch_cases(ID_PMI_KEY_HANG, cases, COUNT_OF(cases));
}

#define KINDS .facts.memory_kinds = "cuda"
#define TOLD "OMPI_MCA_mpi_memory_alloc_kinds="
#define MPICH_5 .mpi = {MPICH_LIBRARY("5.0.1", "ch4:ofi|PMI_mpi_memory_alloc_kinds")}
#define IN_PMI UNDER("pmi2"), .facts.has_pmi_kinds = true

LAUNCH_CHECK_TEST(ID_MEMORY_KINDS, a_request_for_memory_kinds_is_delivered_or_warned_of)
{
    static const struct launch_case cases[] = {
        {.changes = TOLD "cuda", OPEN_MPI_6, KINDS},
        {.changes = TOLD "cuda", .command = "script", KINDS},
        {"warning: Open MPI 5.0.3 cannot be told of them by a launcher", OPEN_MPI("5.0.3"), KINDS},
        {"warning: MPICH 4.3.0 cannot", MPICH_WITH_PMIX("4.3.0"), KINDS, WITH_KEYS},
        {"warning: MPICH 4.1.2 cannot", MPICH("ch4:ofi"), KINDS, IN_PMI},
        {"warning: in this launch", MPICH_5, KINDS, UNDER("pmi2")},
        {"warning: in this launch", MPICH_5, KINDS, IN_PMI,
         .environment = "MPIR_CVAR_PMI_VERSION=2"},
        {"warning: with -memory-alloc-kinds", MPICH_5, KINDS, RANK, STARTED_BY(HYDRA)},
        {NULL, MPICH_5, KINDS, IN_PMI},
        {NULL, MPICH_WITH_PMIX("4.2.3"), KINDS, WITH_KEYS},
        {NULL, OPEN_MPI_6, KINDS, .environment = TOLD "rocm"},
        {NULL, OPEN_MPI_6},
        {NULL, OPEN_MPI("5.0.3")},
        {NULL, OPEN_MPI("5.0.3"), KINDS, .program.imports = "solve"},
    };
    assert_launch_cases(ID_MEMORY_KINDS, cases, COUNT_OF(cases));
}
