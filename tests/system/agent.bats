# What becomes of a step when its agent, or the files that the agent reads, are slow or broken.
load helpers
load running

# usage: in_agent NODE DEFINITIONS    Has the node's agents load that C code.
in_agent() {
    cc -shared -fPIC -D_GNU_SOURCE -o "$WORK/$1.so" -xc - <<END
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#define IS_AGENT (!strcmp(program_invocation_short_name, "agent"))
$2
END
    alter "$1" "echo $WORK/$1.so >/etc/ld.so.preload" "rm /etc/ld.so.preload"
}

# As on a dead file system.
stall_files() {
    in_agent "$1" 'int access(const char *path, int mode) {
        if (IS_AGENT && strstr(path, "/programs/")) pause();
        return syscall(SYS_faccessat, -100, path, mode);
    }'
}

@test "slow files do not stall the step, and the fixes that need none still apply" {
    stall_files n1
    LIMIT=15 run -0 user srun --mpi-diag=strict --mpi=pmix -w n1,n2 pmix-lookup
    has_lines 1 'warning \[not-inspected\] n1: .*too slow'
    has_lines 2 'kinds=mpi,system'
}

@test "the report then says where the nodes differ" {
    needs_open_mpi_4 "needs no fix for windows"
    stall_files n2
    run -0 user srun --mpi-diag=no-probe --mpi=pmix -w n1,n2 plain
    has_lines 1 'warning \[not-inspected\] n2: OMPI_MCA_osc= was set on n1, but not here'
}

@test "tasks that start without a decision say so once, whether the agent hangs or crashes" {
    in_agent n1 '__attribute__((constructor)) static void hang(void) { if (IS_AGENT) pause(); }'
    in_agent n2 '__attribute__((constructor)) static void crash(void) { if (IS_AGENT) raise(SIGKILL); }'
    LIMIT=20 run -0 user srun --mpi-diag=strict --mpi=pmi2 "${TWO_BY_TWO[@]}" hello.mpich
    has_lines 4 'rank . of 4'
    has_lines 1 'warning \[not-inspected\] n1: .*agent failed'
    has_lines 1 'warning \[not-inspected\] n2: .*agent failed'
    eventually none_runs agent
}

@test "an agent stays only while it has work, and is no child of a task" {
    start 2 srun --mpi-diag=no-probe -w n1 -n2 sh -c 'echo rank 0 ready; exec sleep 60'
    eventually none_runs agent
    finish
    start 2 srun --mpi-diag -w n1 -n2 sh -c 'echo rank 0 ready; exec sleep 60'
    run -0 ps -o user= -C agent
    [[ $output == alice ]]
    run -1 pgrep --parent "$(pgrep -d, -u alice -x sleep)"
    finish
    eventually none_runs agent
}

@test "a step inside a task does not take mpi-diag's settings for the user's" {
    # shellcheck disable=SC2016
    run -0 user srun --mpi-diag --mpi=pmix -w n1 sh -c 'printenv PMIX_MCA_gds
        srun --overlap --mpi=none sh -c "echo inner=\$PMIX_MCA_gds"
        PMIX_MCA_gds=mine srun --overlap --mpi=none printenv PMIX_MCA_gds'
    [[ $output == hash$'\n'inner=$'\n'mine ]]
}
