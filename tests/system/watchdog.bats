load helpers
load running

# usage: reports ID    Waits for the running step to print that finding.
reports() {
    eventually grep -q "\[$1\]" "$OUTPUT"
}

@test "a deadlock is reported once, with its lines, while the step still runs" {
    local mpi layout
    for mpi in "${!PMI[@]}"; do
        for layout in "-N1 -n4" "${TWO_BY_TWO[*]}"; do
            # shellcheck disable=SC2086
            start 4 srun --mpi-diag=hang=2 --mpi="${PMI[$mpi]}" $layout "deadlock.$mpi"
            reports hang
            sleep 1
            kill -0 "$running"
            finish
            has_lines 1 'mpi-diag: '
            has_lines 1 'error \[hang\] .*no progress for 2 s'
            has_lines 1 "rank +0 \(n.\) +MPI_Recv +main $RECEIVE \(from 1, tag [0-9]+\)"
            has_lines 1 "ranks 1-3 +MPI_Barrier +main $BARRIER"
        done
    done
}

@test "kill-on-hang ends a Fortran deadlock with a failure, and gives the allocation back" {
    local mpi
    for mpi in "${!PMI[@]}"; do
        run ! user srun --mpi-diag=hang=1,kill-on-hang --mpi-diag-report="$REPORT" \
            --mpi="${PMI[$mpi]}" "${TWO_BY_TWO[@]}" "deadlock_fortran.$mpi"
        has "exchange::gather_halo deadlock.f90:8"
        holds '[.findings[].id] == ["hang"] and .findings[0].reason == "cycle"' "$REPORT"
        eventually no_jobs
    done
    eventually none_runs agent
}

# bats test_tags=slow
@test "busy, computing and straggling ranks are no hang, on one node or on two" {
    local mpi layout mode
    for mpi in "${!PMI[@]}"; do
        for layout in "-N1 -n2" "-N2 -n2"; do
            for mode in busy compute straggler; do
                # shellcheck disable=SC2086
                start 2 srun --mpi-diag=hang=1,kill-on-hang --mpi="${PMI[$mpi]}" $layout "deadlock.$mpi" $mode
                sleep 2.5
                finish
                [[ $mode == straggler ]] || lacks "mpi-diag: "
                lacks "mpi-diag: error"
            done
        done
    done
}

@test "another job's traffic on the nodes does not hide a hang" {
    WHO=bob user srun --mpi=pmix -w n1,n2 deadlock.openmpi busy >/dev/null 2>&1 3>&- &
    run ! user srun --mpi-diag=hang=2,kill-on-hang --mpi=pmix -w n1,n2 deadlock.openmpi
    has "[hang]"
}

@test "where traffic cannot be seen, only a deadlock that the records prove is certain" {
    fake-hfi n1 8
    start 2 "${HFI_SETTINGS[@]}" srun --export="$ON_HFI" --mpi-diag=hang=1,kill-on-hang --mpi=pmix \
        -w n1 -n2 env -u MPI_DIAG_RECORD deadlock.openmpi
    reports possible-hang
    sleep 1
    kill -0 "$running"
    finish
    has "RDMA traffic cannot be counted"
    run ! user "${HFI_SETTINGS[@]}" srun --export="$ON_HFI" --mpi-diag=hang=1,kill-on-hang --mpi=pmix \
        -w n1 -n2 deadlock.openmpi
    has "error [hang]"
}

@test "a suspended job is not hung" {
    start 2 srun --mpi-diag=hang=1,kill-on-hang --mpi=pmix -N2 deadlock.openmpi busy
    scontrol suspend "$job"
    sleep 5
    scontrol resume "$job"
    sleep 1
    finish
    lacks "mpi-diag: "
}

@test "a wait in PMIx_Get is pmi-key-hang" {
    run ! user srun --mpi-diag=hang=1,kill-on-hang,no-pmi-key-hang --mpi=pmix -N2 pmix-lookup
    has_lines 1 'error \[pmi-key-hang\]'
    has "PMIx_Get"
}

@test "a node that never enters MPI_Init is named" {
    start 0 srun --mpi-diag=hang=2 --mpi=pmix -N3 sh -c \
        "[ \$SLURMD_NODENAME != n2 ] || exec sleep 100; exec hello.openmpi"
    reports pmix-fence-timeout
    finish
    has "[pmix-fence-timeout] n2: "
}

@test "ranks that wait for one that has exited are recognised" {
    local layout
    for layout in -N1 -N2; do
        run ! user srun --mpi-diag=hang=1,kill-on-hang --mpi=pmi2 $layout -n2 deadlock.mpich exit
        has_lines 1 'rank +0 \(n.\) +has exited .*<- the others wait'
    done
}

@test "mpirun inside sbatch is watched from the batch step" {
    local mpi
    for mpi in openmpi mpich; do
        run ! batch "mpirun.$mpi deadlock.$mpi" --mpi-diag=hang=2,kill-on-hang "${TWO_BY_TWO[@]}"
        has_lines 1 'error \[hang\] n\[1-2\]'
        has_lines 1 "ranks 1-3 +MPI_Barrier"
    done
}

# Stacks are read once the records have stood for a third of the period.
# bats test_tags=slow
@test "at its time limit, a watched step says where it was" {
    LIMIT=200 start 2 srun -t 5 --mpi-diag=hang=24 --mpi=pmix -N2 deadlock.openmpi straggler
    sleep 14
    scontrol update job "$job" EndTime=now+2
    PATIENCE=90 reports time-limit
    finish
    # A warning of the straggler may come first.
    output=${output#*time-limit}
    has_lines 1 "rank +0 .* not in MPI +compute"
}

# bats test_tags=slow
@test "also if the program answers SIGTERM by ending well" {
    LIMIT=200 start 2 srun -t 5 --mpi-diag=hang=24 --mpi=pmix -N2 deadlock.openmpi graceful
    sleep 14
    scontrol update job "$job" EndTime=now+2
    PATIENCE=90 reports time-limit
    finish
    has_lines 1 "ranks +0-1 .* not in MPI +compute"
}

@test "computing in a library that is only named like an MPI is no hang" {
    cc -g -shared -xc - -o "$WORK/libmpisolver.so" <<<'void mpi_solve(void) { for (;;); }'
    mpicc.openmpi -xc - -xnone "$WORK/libmpisolver.so" -o "$WORK/solver" <<'END'
#include <mpi.h>
#include <stdio.h>
void mpi_solve(void);
int main(void) { MPI_Init(0, 0); fputs("rank 0 ready\n", stderr); mpi_solve(); }
END
    start 2 srun --mpi-diag=hang=1,kill-on-hang --mpi=pmix -w n1 -n2 "$WORK/solver"
    sleep 4
    run -0 user mpi-diag stacks "$job"
    has_lines 1 'not in MPI +mpi_solve'
    finish
    lacks "hang]"
}

@test "a deadlock is certain while OpenMP's other threads wait at a barrier" {
    mpicc.openmpi -fopenmp -xc - -o "$WORK/hybrid" <<'END'
#include <mpi.h>
int main(void) {
    int value;
    MPI_Init_thread(0, 0, MPI_THREAD_FUNNELED, &value);
#pragma omp parallel num_threads(2)
    {
#pragma omp master
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#pragma omp barrier
        value = 1;
    }
}
END
    LIMIT=20 run ! user srun --mpi-diag=hang=2,kill-on-hang --mpi=pmix -w n1 -n2 "$WORK/hybrid"
    has "error [hang]"
}

@test "each hung mpirun of a script is reported and ended" {
    run ! batch "mpirun.openmpi deadlock.openmpi; mpirun.openmpi deadlock.openmpi" \
        --mpi-diag=hang=2,kill-on-hang -w n1 -n2
    has_lines 2 'error \[hang\]'
}

@test "mpirun under salloc is watched" {
    start 4 salloc --mpi-diag=hang=2,kill-on-hang "${TWO_BY_TWO[@]}" mpirun.openmpi deadlock.openmpi
    eventually no_jobs
    finish
    has_lines 1 'error \[hang\] n\[1-2\]'
    has_lines 1 "ranks 1-3 +MPI_Barrier"
}

@test "a deadlock is found where the kernel will not sample, and in Python" {
    alter n1 "restart-slurmd n1 $PROGRAMS/without-perf" "restart-slurmd n1"
    run ! user srun --mpi-diag=hang=2,kill-on-hang --mpi=pmix -w n1,n2 deadlock.openmpi
    has_lines 1 "rank +0 \(n1\) +MPI_Recv +main $RECEIVE"
    has "error [hang]"
    run ! user srun --mpi-diag=hang=2,kill-on-hang --mpi=pmix -w n2 -n2 \
        python3 -c 'from mpi4py import MPI; MPI.COMM_WORLD.recv()'
    has "error [hang]"
}

@test "parents that wait for spawned workers are not hung" {
    run -124 batch "timeout 12 mpirun.openmpi --bind-to none -n 2 deadlock.openmpi spawn" \
        --mpi-diag=hang=2,kill-on-hang -w n1 -n4
    has_lines 2 'rank 0 ready'
    lacks "[hang]"
}

@test "a rank that cannot be looked into is not taken for one that exited" {
    install -m 711 "$PROGRAMS/deadlock.openmpi" "$WORK/sealed"
    printf '0 deadlock.openmpi\n1 %s compute\n' "$WORK/sealed" >"$WORK/multi"
    start 2 srun --mpi-diag=hang=2,kill-on-hang --mpi=pmix -w n1 -n2 --multi-prog "$WORK/multi"
    sleep 6
    run -0 user mpi-diag stacks "$job"
    has_lines 1 'n1: .*execute-only'
    finish
    lacks "[hang]"
}

@test "nor is one that has erased its environment" {
    start 2 srun --mpi-diag=hang=1,kill-on-hang --mpi=pmi2 -w n1 -n2 deadlock.mpich retitled
    sleep 4
    finish
    lacks "[hang]"
}

@test "nor one that has set its title, and is yet to load its MPI" {
    printf '0 deadlock.openmpi\n1 perl %s\n' "$WORK/late.pl" >"$WORK/multi"
    cat >"$WORK/late.pl" <<'END'
$0 = "x" x 100000; print STDERR "rank 1 ready\n"; sleep 60
END
    start 1 srun --mpi-diag=hang=1,kill-on-hang --mpi=pmix -w n1 -n2 --multi-prog "$WORK/multi"
    sleep 5
    finish
    lacks "mpi-diag: error"
}

# bats test_tags=slow
@test "at its time limit, a batch script says where mpirun's ranks were" {
    local job
    job=$(user sbatch --parsable -t 5 -o "$OUTPUT" --mpi-diag=hang=6 --mpi-diag-report="$REPORT" -w n1 -n2 \
        --wrap "until [ -e $WORK/go ]; do sleep 0.1; done; mpirun.openmpi deadlock.openmpi straggler")
    eventually test -e "$OUTPUT"
    scontrol update job "$job" EndTime=now+8
    touch "$WORK/go"
    PATIENCE=90 eventually has_ended "$job"
    reports time-limit
    run cat "$OUTPUT"
    has_lines 1 'error \[time-limit\]'
    has_lines 1 "rank +0 .* not in MPI +compute"
    holds '.step == "batch" and .nodes == "n1" and [.findings[].id] == ["time-limit"]' "$REPORT"
}

@test "the library that is preloaded for Yama lets a program with AddressSanitizer start" {
    cc -fsanitize=address "$SOURCE/tests/programs/plain.c" -o "$WORK/plain"
    run -1 user LD_PRELOAD=libm.so.6 ASAN_OPTIONS=detect_leaks=0 "$WORK/plain"
    has "does not come first"
    run -0 user LD_PRELOAD="$PREFIX/libexec/mpi-diag/allow-ptrace.so" ASAN_OPTIONS=detect_leaks=0 "$WORK/plain"
    # With defaults of its own it needs the variable, which tests/vm sees a step get.
    cc -fsanitize=address "$SOURCE/tests/programs/plain.c" -o "$WORK/plain" -xc - \
        <<<'const char *__asan_default_options(void) { return "detect_leaks=0"; }'
    run -1 user LD_PRELOAD="$PREFIX/libexec/mpi-diag/allow-ptrace.so" ASAN_OPTIONS= "$WORK/plain"
    run -0 user LD_PRELOAD="$PREFIX/libexec/mpi-diag/allow-ptrace.so" ASAN_OPTIONS=verify_asan_link_order=0 "$WORK/plain"
}
