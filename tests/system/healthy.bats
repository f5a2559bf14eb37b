# The table of unusual jobs that work. Each must give the same status and output in every mode.
load helpers
load large_program
load unharmed

@test "healthy: system calls that a pause would cut short" {
    unharmed srun --mpi=pmix -O -N1 -n6 blocking_calls.openmpi
}

@test "healthy: the same, where the kernel will not sample" {
    alter n1 "restart-slurmd n1 $PROGRAMS/without-perf" "restart-slurmd n1"
    unharmed srun --mpi=pmix -O -w n1 -n6 blocking_calls.openmpi
}

@test "healthy: large reads in a program without MPI" {
    unharmed srun dd if=/dev/urandom of=/dev/null bs=64M count=3 status=noxfer
}

# bats test_tags=slow
@test "healthy: a large program close to its memory limit" {
    needs_cgroups
    build_large_program
    IN_TURN=1 unharmed srun --mem=300M -p confined --mpi=pmix "$WORK/eat" 200
}

@test "healthy: a second thread that sleeps before it sends" {
    WARNS='\[possible-hang\].*another thread' unharmed srun --mpi=pmix -N1 -n2 slow_patterns.openmpi thread-sleeps
}

@test "healthy: a second thread that waits for a child" {
    WARNS='\[possible-hang\].*another thread' unharmed srun --mpi=pmix -N2 slow_patterns.openmpi thread-waits
}

@test "healthy: the same in Python" {
    WARNS='\[possible-hang\].*another thread' unharmed srun --mpi=pmix -N1 -n2 python3 "$PROGRAMS/thread_worker.py"
}

@test "healthy: a slow user-defined reduction" {
    WARNS='\[possible-hang\].*inside its MPI call' unharmed srun --mpi=pmix -N1 -n2 slow_patterns.openmpi user-op
}

@test "healthy: a rank that polls with MPI_Request_get_status" {
    WARNS='\[possible-hang\].*not known to wait' unharmed srun --mpi=pmix -N1 -n2 slow_patterns.openmpi get-status
}

@test "healthy: a rank that sends large messages to itself" {
    WARNS='\[possible-hang\].*copying' unharmed srun --mpi=pmix -N1 -n2 slow_patterns.openmpi copies
}

@test "healthy: a rank whose main thread has ended" {
    WARNS='\[possible-hang\]' unharmed srun --mpi=pmix -N1 -n2 slow_patterns.openmpi main-exits
}

@test "healthy: ranks that mpirun starts outside Slurm" {
    on n2 as-user alice env -u SLURM_CONF remote-shell </dev/null 3>&- &
    alter n2 true "kill $!"
    eventually test -S "$WORK/shell-n2"
    WARNS='\[possible-hang\].*cannot be found' unharmed "${BATCH[@]}" -w n1,n2 --ntasks-per-node=2 --wrap \
        "PRTE_MCA_plm=ssh PRTE_MCA_plm_ssh_agent=remote-shell OMPI_MCA_plm_rsh_agent=remote-shell \
        mpirun.openmpi --mca plm ^slurm --bind-to none -n 3 slow_patterns.openmpi last-works"
}

@test "healthy: mpirun with more ranks than CPUs, on an idle adapter" {
    needs_open_mpi_4 "its mpirun gives PSM2 no job key"
    fake-hfi n1 16
    IN_TURN=1 unharmed "${BATCH[@]}" -w n1 -n1 --wrap "PSM2_DEVICES=self,shm,hfi mpirun.openmpi --oversubscribe \
        --bind-to none -n 10 -x LD_PRELOAD=$PROGRAMS/hfi-sim.so -x PSM2_RCVTHREAD=0 hello.openmpi"
}

@test "healthy: a script that chooses its own sharing of contexts" {
    needs_open_mpi_4 "its mpirun gives PSM2 no job key"
    fake-hfi n1 8
    IN_TURN=1 unharmed "${BATCH[@]}" -w n1 -n6 --wrap "PSM2_DEVICES=self,shm,hfi PSM2_RANKS_PER_CONTEXT=1 \
        mpirun.openmpi --bind-to none -x LD_PRELOAD=$PROGRAMS/hfi-sim.so -x PSM2_RCVTHREAD=0 hello.openmpi"
}

@test "healthy: a library that brings in a second MPI and never calls it" {
    mpicc.openmpi -shared -o "$WORK/libidle.so" -Wl,--no-as-needed -xc - <<<'int idle;'
    mpicc.mpich -o "$WORK/app" "$SOURCE/tests/programs/hello.c" -Wl,--no-as-needed -lmpich "$WORK/libidle.so"
    WARNS='\[mixed-mpi\]' unharmed srun --mpi=pmi2 -n2 "$WORK/app"
}

# usage: library FOLDER VERSION
library() {
    mkdir -p "$1"
    echo "$2 { global: f; };" >"$WORK/map"
    cc -shared -o "$1/libf.so" -Wl,-soname,libf.so,--version-script="$WORK/map" -xc - <<<'int f(void) { return 0; }'
}

# usage: program LIBRARY_FOLDER RUN_PATH
program() {
    cc -o "$WORK/app" -xc - -L"$1" -lf -Wl,-rpath,"$2" <<<'int f(void); int main(void) { return f(); }'
}

@test "healthy: a run path with a semicolon in it" {
    library "$WORK/a;b" V1
    program "$WORK/a;b" "$WORK/a;b"
    unharmed srun "$WORK/app"
}

@test "healthy: a newer library in glibc-hwcaps, beside an older one" {
    grep -qw sse4_2 /proc/cpuinfo || skip "this processor is no x86-64-v2"
    library "$WORK/lib/glibc-hwcaps/x86-64-v2" V2
    library "$WORK/lib" V1
    program "$WORK/lib/glibc-hwcaps/x86-64-v2" "$WORK/lib"
    unharmed srun "$WORK/app"
}

@test "healthy: writing below /etc, on nodes whose host id is replaced" {
    local node
    for node in n1 n2; do
        { echo "127.0.1.1 $node" && grep -vw $node /etc/hosts; } >"$NODES/$node/hosts"
        alter $node "install -d -o alice /etc/licences; install -o alice /dev/null /etc/usage" "rm -r /etc/licences /etc/usage"
    done
    WARNS='\[duplicate-hostid\]' unharmed srun -w n1,n2 sh -c 'mktemp -p /etc/licences >/dev/null && echo used >>/etc/usage'
    file_has_lines "${#MODES[@]}" used "$NODES/n1/etc/usage"
}

@test "healthy: a program on one node whose licence is tied to the host id" {
    echo 520a2d01 >"$NODES/n1/etc/hostid"
    unharmed srun -w n1 hostid
}
