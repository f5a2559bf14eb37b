/* The launch checks of the program's own files. */
#include "tests/unit/launch_case.h"

#define SOLVER .program.needs = "libsolver.so.1"
#define NEW_SOLVER SOLVER, .program.needs_version = "SOLVER_2"

LAUNCH_CHECK_TEST("missing-library", what_the_loader_cannot_find_refuses_the_step)
{
    static const struct launch_case cases[] = {
        {"error: app needs libsolver.so.1, which cannot be found", SOLVER},
        {"error: libblas.so.3 is needed by libsolver.so.1", SOLVER,
         .libraries = {{"libsolver.so.1", .needs = "libblas.so.3"}}},
        {"error: needs version SOLVER_2 of libsolver.so.1", NEW_SOLVER,
         .libraries = {{"libsolver.so.1", .has_version = "SOLVER_1"}}},
        {"error: needs the loader /lib/ld-other.so", .program.loader = "/lib/ld-other.so"},
        {"error: the program ap cannot be found", .command = "ap"},
        {"error: --mpi-diag=strict", .command = "strict"},
        {"warning: unless the plugin x.so provides it", SOLVER,
         .facts.may_set_variables = "the plugin x.so"},
        {"error: libsolver.so.1", SOLVER, .scope = CHECKS_FOR_ANY_NODE},
        {NULL, SOLVER, .libraries = {{.name = "libsolver.so.1"}}},
        {NULL, NEW_SOLVER, .libraries = {{"libsolver.so.1", .has_version = "SOLVER_2"}}},
        {NULL, NEW_SOLVER, .libraries = {{.name = "libsolver.so.1"}}},
        {NULL, SOLVER, .files = "loader:all is there"},
        {NULL, SOLVER, .facts.may_change = "--container"},
        {NULL, SOLVER, .facts.is_batch = true},
        {NULL, SOLVER, .scope = CHECKS_WITHOUT_FILES},
        {NULL, .environment = "LD_PRELOAD=libabsent.so"},
        {NULL, .command = "script"},
    };
    assert_launch_cases("missing-library", cases, COUNT_OF(cases));
}

#define V2_CPU "proc/cpuinfo:processor : 0\nflags : cx16 popcnt sse4_1 sse4_2 ssse3"
#define V3_CPU V2_CPU " avx avx2 bmi1 bmi2 f16c fma movbe"

LAUNCH_CHECK_TEST(ID_ILLEGAL_INSTRUCTION, a_file_for_a_newer_processor_is_named)
{
    static const struct launch_case cases[] = {
        {"warning: app was built for x86-64-v3, and the processor lacks avx",
         .program.isa_level = 3, .files = V2_CPU},
        {"warning: lacks avx2", .program.isa_level = 3, .files = V2_CPU " avx avx2x\nbugs : avx2"},
        {"warning: libsolver.so.1 was built for x86-64-v4, and the processor lacks avx512f", SOLVER,
         .program.isa_level = 2, .libraries = {{"libsolver.so.1", .isa_level = 4}},
         .files = V3_CPU},
        {NULL, .program.isa_level = 3, .files = V3_CPU},
        {NULL, .program.isa_level = 2, .files = V2_CPU},
        {NULL, .program.isa_level = 1, .files = "proc/cpuinfo:processor : 0\nflags : fpu"},
        {NULL, .files = V2_CPU},
        {NULL, .program.isa_level = 4},
    };
#ifndef __x86_64__
    skip();
#endif
    assert_launch_cases(ID_ILLEGAL_INSTRUCTION, cases, COUNT_OF(cases));
}

#define SECOND_MPI                                                                                 \
    {                                                                                              \
        MPICH_LIBRARY("4.1.2", "ch4:ofi")                                                          \
    }

LAUNCH_CHECK_TEST("mixed-mpi", two_mpis_in_one_process_are_named_with_who_brings_them)
{
    static const struct launch_case cases[] = {
        {"warning: Open MPI 4.1.4 for app, and MPICH 4.1.2 for libsolver.so.1", OPEN_MPI("4.1.4"),
         .program.needs = "libmpi.so.40 libsolver.so.1",
         .libraries = {{"libsolver.so.1", .needs = "libmpich.so.12"}, SECOND_MPI}},
        {"warning: MPICH 4.1.2 for app", OPEN_MPI("4.1.4"),
         .program.needs = "libmpi.so.40 libmpifort.so.12",
         .libraries = {{"libmpifort.so.12", .needs = "libmpich.so.12", .exports = "pmpi_init_"},
                       SECOND_MPI}},
        {"warning: MPICH 4.1.2 for LD_PRELOAD", OPEN_MPI("4.1.4"), .libraries = {SECOND_MPI},
         .environment = "LD_PRELOAD=libmpich.so.12"},
        {NULL, OPEN_MPI("4.1.4"), .libraries = {SECOND_MPI}},
        {NULL, OPEN_MPI("4.1.4"), .libraries = {{"libmpiP.so", .exports = "MPI_Init"}},
         .environment = "LD_PRELOAD=libmpiP.so"},
        {NULL, OPEN_MPI("4.1.4"), .program.needs = "libmpi.so.40 libmpistub.so",
         .libraries = {{"libmpistub.so", .exports = "PMPI_Init"}}},
    };
    assert_launch_cases("mixed-mpi", cases, COUNT_OF(cases));
}

LAUNCH_CHECK_TEST(ID_BINARY_DIFFERS, builds_are_told_to_srun_where_nodes_should_agree)
{
    static const struct launch_case cases[] = {
        {.tells = "app: build 61616161", .program.build_id = "aaaa"},
        {.tells = "app: build 61616161, its MPI library: build 62626262",
         .program.build_id = "aaaa",
         .mpi = {MPICH_LIBRARY("4.1.2", ""), .build_id = "bbbb"}},
        {NULL, .facts.nodes = 1},
        {NULL, .facts.heterogeneous = true},
        {NULL, .command = "script"},
    };
    assert_launch_cases(ID_BINARY_DIFFERS, cases, COUNT_OF(cases));
}

#define GPU_SWITCH .environment = "MPICH_GPU_SUPPORT_ENABLED=1"
#define LINKED_TO(library) .libraries = {{.name = library}}, .program.needs = library " "
#define UCX MPICH("ch4:ucx"), LINKED_TO("libuct.so.0") "libmpich.so.12"

LAUNCH_CHECK_TEST("gpu-aware-missing", a_setting_for_gpus_needs_its_library)
{
    static const struct launch_case cases[] = {
        {"warning: Load a craype-accel module", CRAY_MPICH, GPU_SWITCH},
        {"warning: Load a craype-accel module", CRAY_MPICH, GPU_SWITCH,
         LINKED_TO("libcuda.so.1") "libmpi_cray.so.12"},
        {"warning: Use an MPI that was built for GPUs", MPICH("ch4:ofi"), GPU_SWITCH},
        {"warning: asks for cuda", UCX, .environment = "UCX_TLS=rc,cuda_copy"},
        {"warning: asks for rocm", UCX, .environment = "UCX_TLS=rocm",
         .files = "lib/ucx/libuct_cuda.so.0"},
        {NULL, CRAY_MPICH, GPU_SWITCH, LINKED_TO("libmpi_gtl_cuda.so.0") "libmpi_cray.so.12"},
        {NULL, MPICH("ch4:ofi"), GPU_SWITCH, LINKED_TO("libcuda.so.1") "libmpich.so.12"},
        {NULL, CRAY_MPICH, .environment = "MPICH_GPU_SUPPORT_ENABLED=0"},
        {NULL, OPEN_MPI("4.1.4"), GPU_SWITCH},
        {NULL, UCX, .environment = "UCX_TLS=cuda", .files = "lib/ucx/libuct_cuda.so.0"},
        {NULL, UCX, .environment = "UCX_TLS=^cuda"},
    };
    assert_launch_cases("gpu-aware-missing", cases, COUNT_OF(cases));
}
