/* The launch checks of the node's limits and kernel. */
#include "tests/unit/launch_case.h"

#include <errno.h>

#define ANY_MPI MPICH("ch4:ofi")
#define MEMLOCK(soft, hard) .machine.memlock = {soft, hard}, .files = INFINIBAND
#define KIB_64 65536
#define GIB (1 << 30)

LAUNCH_CHECK_TEST("memlock-limit", locked_memory_is_raised_on_a_node_with_a_fabric)
{
    static const struct launch_case cases[] = {
        {"fixed: only 64 KiB", .changes = "MEMLOCK=unlimited", ANY_MPI,
         MEMLOCK(KIB_64, RLIM_INFINITY)},
        {"fixed: only 8 KiB", .changes = "MEMLOCK=1073741824", ANY_MPI, MEMLOCK(GIB, GIB),
         .environment = "SLURM_RLIMIT_MEMLOCK=8192"},
        {"warning: LimitMEMLOCK=infinity", ANY_MPI, MEMLOCK(KIB_64, KIB_64)},
        {"warning: only 128 KiB", .changes = "MEMLOCK=131072", ANY_MPI, MEMLOCK(KIB_64, 131072)},
        {"warning: Leave MEMLOCK out of --propagate", ANY_MPI, MEMLOCK(GIB, GIB),
         .environment = "SLURM_RLIMIT_MEMLOCK=U8192"},
        {.changes = "MEMLOCK=1073741824", MEMLOCK(KIB_64, GIB), .scope = CHECKS_WITHOUT_FILES},
        {.changes = "MEMLOCK=1073741824", ANY_MPI, MEMLOCK(KIB_64, GIB), .facts.nodes = 1},
        {NULL, OPEN_MPI("4.1.4"), .components = "btl_tcp", MEMLOCK(KIB_64, KIB_64)},
        {NULL, ANY_MPI, MEMLOCK(GIB, RLIM_INFINITY)},
        {NULL, ANY_MPI, MEMLOCK(KIB_64, GIB), .facts.ports_down = true},
        {NULL, ANY_MPI, .machine.memlock = {KIB_64, GIB}},
    };
    assert_launch_cases("memlock-limit", cases, COUNT_OF(cases));
}

#define OPEN_FILES(soft, hard) .machine.open_files = {soft, hard}, .facts.tasks = 1000

LAUNCH_CHECK_TEST("open-file-limit", open_files_are_raised_no_higher_than_needed)
{
    static const struct launch_case cases[] = {
        {"fixed: ulimit -n 2096", .changes = "NOFILE=2096", ANY_MPI, OPEN_FILES(1047, 500000)},
        {"fixed: ulimit -n 1048", .changes = "NOFILE=1048", ANY_MPI, OPEN_FILES(1024, 1048)},
        {"warning: raise LimitNOFILE", ANY_MPI, OPEN_FILES(1024, 1024)},
        {"warning: may open 1040 files, and among 1000 ranks it can need 1048",
         .changes = "NOFILE=1040", ANY_MPI, OPEN_FILES(1024, 1040)},
        {"warning: Leave NOFILE out of --propagate", ANY_MPI, OPEN_FILES(4096, 4096),
         .environment = "SLURM_RLIMIT_NOFILE=U256"},
        {.changes = "NOFILE=2096", .command = "script", OPEN_FILES(1024, 4096)},
        {NULL, ANY_MPI, OPEN_FILES(1048, 4096)},
        {NULL, ANY_MPI, OPEN_FILES(1024, 4096), .files = INFINIBAND},
        {NULL, ANY_MPI, .machine.open_files = {16, 4096}, .facts = {.nodes = 1, .local_tasks = 1}},
    };
    assert_launch_cases("open-file-limit", cases, COUNT_OF(cases));
}

#define SHM(free_mib, free_files)                                                                  \
    .machine.shm = {.f_frsize = 1 << 20,                                                           \
                    .f_blocks = 64,                                                                \
                    .f_bavail = free_mib,                                                          \
                    .f_files = 100,                                                                \
                    .f_favail = free_files}

LAUNCH_CHECK_TEST("shm-full", shared_memory_needs_room_for_each_rank)
{
    static const struct launch_case cases[] = {
        {"warning: is full or too small", ANY_MPI, SHM(5, 100)},
        {"warning: 64 MiB and 100 files are free", ANY_MPI, SHM(64, 100), .facts.local_tasks = 61},
        {"warning: can hold no more files", ANY_MPI, SHM(64, 1)},
        {"warning: cannot be written to", ANY_MPI, .machine.shm_is_read_only = true},
        {NULL, ANY_MPI, SHM(6, 2)},
        {NULL, ANY_MPI, SHM(0, 0), .facts.local_tasks = 1},
        {NULL, SHM(0, 0)},
        /* A tmpfs without limits gives zero for every figure. */
        {NULL, ANY_MPI},
    };
    assert_launch_cases("shm-full", cases, COUNT_OF(cases));
}

#define YAMA(scope) "proc/sys/kernel/yama/ptrace_scope:" #scope ";"
#define SECCOMP .machine.cma_error = EPERM
#define MECHANISM "btl_vader_single_copy_mechanism"
#define COPIES_TWICE .changes = "OMPI_MCA_" MECHANISM "=none"
#define XPMEM                                                                                      \
    .program.needs = "libmpi.so.40 libxpmem.so.0", .libraries = {{.name = "libxpmem.so.0"}}

LAUNCH_CHECK_TEST("cma-denied", open_mpi_4_is_told_to_copy_twice_where_the_kernel_denies_once)
{
    static const struct launch_case cases[] = {
        {"fixed: kernel.yama.ptrace_scope keeps", COPIES_TWICE, OPEN_MPI("4.1.4"),
         .files = YAMA(2)},
        {"fixed: a seccomp filter keeps", COPIES_TWICE, OPEN_MPI("4.1.4"), SECCOMP},
        {"fixed: seccomp", COPIES_TWICE, OPEN_MPI("4.1.4"), .machine.cma_error = ENOSYS,
         .files = SITE_MCA MECHANISM " = cma"},
        {"fixed: seccomp", COPIES_TWICE, OPEN_MPI("4.1.4"), SECCOMP, XPMEM},
        {"warning: Drop the setting OMPI_MCA_", OPEN_MPI("4.1.4"), SECCOMP,
         .environment = "OMPI_MCA_" MECHANISM "=cma"},
        {"warning: Drop the setting ~/home/.openmpi/mca-params.conf:1", OPEN_MPI("4.1.4"), SECCOMP,
         .files = USER_MCA MECHANISM " = cma"},
        {"warning: UCX_TLS=^cma", MPICH("ch4:ucx"), SECCOMP},
        {"warning: FI_SHM_DISABLE_CMA=1", MPICH("ch4:ofi"), SECCOMP},
        {NULL, OPEN_MPI("4.1.4"), .files = YAMA(1)},
        {NULL, OPEN_MPI("4.1.4"), .machine.cma_error = EFAULT},
        {NULL, OPEN_MPI("4.1.4"), SECCOMP, .facts.local_tasks = 1},
        {NULL, OPEN_MPI("4.1.4"), SECCOMP, .environment = "OMPI_MCA_" MECHANISM "=knem"},
        {NULL, OPEN_MPI("4.1.4"), SECCOMP, XPMEM, .files = "sys/class/misc/xpmem"},
        {NULL, OPEN_MPI("5.0.3"), SECCOMP},
        {NULL, MPICH("ch4:ucx"), SECCOMP, .environment = "UCX_TLS=^cma"},
        {NULL, MPICH("ch4:ofi"), SECCOMP, .environment = "FI_SHM_DISABLE_CMA=1"},
    };
    assert_launch_cases("cma-denied", cases, COUNT_OF(cases));
}

#define MONITOR(name) .environment = "FI_MR_CACHE_MONITOR=" name

LAUNCH_CHECK_TEST("mr-cache-fault", libfabrics_memory_monitor_must_be_available)
{
    static const struct launch_case cases[] = {
        {"warning: which the kernel denies", ANY_MPI, MONITOR("userfaultfd"),
         .machine.userfaultfd = USERFAULTFD_DENIED},
        {"warning: needs /dev/kdreg2", ANY_MPI, MONITOR("kdreg2")},
        {"warning: is no monitor", ANY_MPI, MONITOR("memhook")},
        {NULL, ANY_MPI, MONITOR("userfaultfd")},
        {NULL, ANY_MPI, MONITOR("uffd"), .machine.userfaultfd = USERFAULTFD_IN_USER_MODE},
        {NULL, ANY_MPI, MONITOR("kdreg2"), .files = "dev/kdreg2"},
        {NULL, ANY_MPI, MONITOR("memhooks"), .machine.userfaultfd = USERFAULTFD_DENIED},
        {NULL, ANY_MPI, MONITOR("")},
        {NULL, MPICH("ch4:ucx"), MONITOR("kdreg2")},
    };
    assert_launch_cases("mr-cache-fault", cases, COUNT_OF(cases));
}

#define OPENMP MPICH("ch4:ofi"), .program.imports = "MPI_Init GOMP_parallel"
#define CPUS(count) .facts.rank.is_known = true, .facts.rank.cpus = (count)
#define THREADS(text) .environment = "OMP_NUM_THREADS=" text

LAUNCH_CHECK_TEST("cpu-oversubscribed", an_openmp_rank_needs_a_cpu_for_each_thread)
{
    static const struct launch_case cases[] = {
        {"warning: OMP_NUM_THREADS=3, but a rank of app may use only 2 CPUs,", OPENMP, CPUS(2),
         THREADS("3")},
        {"warning: Give srun itself --cpus-per-task", OPENMP, CPUS(2), THREADS("4,1")},
        {"warning: only 1 CPU,", MPICH("ch4:ofi"), .program.imports = "MPI_Init __kmpc_fork_call",
         CPUS(1), THREADS("2")},
        {"warning: --bind-to none", OPENMP, CPUS(1), THREADS("2"),
         .facts.rank.launcher = LAUNCHER_OPEN_MPI},
        {"warning: Ask Slurm for as many", OPENMP, CPUS(1), THREADS("2"),
         .facts.rank.launcher = LAUNCHER_HYDRA},
        {NULL, OPENMP, CPUS(2), THREADS("2")},
        {NULL, OPENMP, CPUS(2), THREADS("many")},
        {NULL, OPENMP, CPUS(2)},
        {NULL, OPENMP, CPUS(0), THREADS("2")},
        {NULL, OPENMP, THREADS("64")},
        {NULL, MPICH("ch4:ofi"), CPUS(1), THREADS("64"), .program.needs = "libblas.so",
         .libraries = {{"libblas.so", .needs = "libmpich.so.12", .imports = "GOMP_parallel"}}},
    };
    assert_launch_cases("cpu-oversubscribed", cases, COUNT_OF(cases));
}
