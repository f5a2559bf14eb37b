# What ranks report of their own crash or abort.
load helpers
load running

FAULT=$(source_line failing.c 'nowhere = 1')
ABORT=$(source_line failing.c 'MPI_Abort(')

@test "a crash is named with its rank and source line, and its status and backtrace stay" {
    local option
    for option in --mpi-diag=off --mpi-diag; do
        run -139 user srun $option --mpi=pmix failing.openmpi pointer
        # The handler is Open MPI's, or that of the UCX beneath it.
        has_lines 1 'Signal code: Address not mapped|Caught signal 11 .*address not mapped'
    done
    run ! user srun -K1 --mpi-diag --mpi=pmi2 "${TWO_BY_TWO[@]}" sh -c 'failing.mpich pointer'
    has_lines 1 'mpi-diag: '
    has_lines 1 "\[app-segfault\] n2: rank 3 .*SIGSEGV.* in update_cell, $FAULT"
}

@test "also under both mpiruns, on the first node and on another" {
    local mpirun
    for mpirun in "mpirun.openmpi --bind-to none failing.openmpi" "mpirun.mpich failing.mpich"; do
        run ! batch "$mpirun pointer" --mpi-diag -w n1 -n2
        has_lines 1 "\[app-segfault\] n1: rank 1 .* $FAULT"
        run ! batch "$mpirun pointer" --mpi-diag "${TWO_BY_TWO[@]}"
        has_lines 1 'mpi-diag: '
        has_lines 1 "\[app-segfault\] n2: rank 3 .* $FAULT"
    done
}

@test "so are a stack overflow and a failed assertion" {
    run -139 user srun --mpi-diag --mpi=pmi2 sh -c 'ulimit -s 8192; exec failing.mpich recursion'
    has_lines 1 '\[app-segfault\] .* in descend, failing.c'
    run -134 user srun --mpi-diag --mpi=pmix failing.openmpi assertion
    has_lines 1 'SIGABRT.* in fail, failing.c'
}

@test "so is a crash of several threads at once" {
    run -139 user srun --mpi-diag --mpi=pmix failing.openmpi threads
    has_lines 1 "\[app-segfault\] .* in update_cell, $FAULT"
}

@test "a handler that is put back or called by the program's own leaves the outcome as it is" {
    local mpi
    for mpi in "${!PMI[@]}"; do
        run -134 user srun --mpi="${PMI[$mpi]}" "failing.$mpi" restored
        run -134 user srun --mpi-diag --mpi="${PMI[$mpi]}" "failing.$mpi" restored
    done
    run -42 user srun --mpi=pmi2 failing.mpich chained
    run -42 user srun --mpi-diag --mpi=pmi2 failing.mpich chained
    has "rank 0 exited with status 42"
    lacks SIGSEGV
}

@test "a crash that a script survives is not called the step's first death" {
    run -0 user srun --mpi-diag sh -c 'failing.mpich pointer; true'
    has_lines 1 'rank 0 died of SIGSEGV'
    run -135 user srun --mpi-diag sh -c "failing.mpich pointer; kill -BUS \$\$"
    has_lines 1 'first to die, of SIGBUS'
}

@test "MPI_Abort is named with its code and caller, and is not taken for a signal" {
    local mpi
    for mpi in "${!PMI[@]}"; do
        run ! user srun -K1 --mpi-diag --mpi="${PMI[$mpi]}" "${TWO_BY_TWO[@]}" "failing.$mpi" abort
        has_lines 1 'mpi-diag: '
        has_lines 1 "\[app-abort\] n2: rank 3 called MPI_Abort\(139\) in fail, $ABORT"
    done
    run ! batch "mpirun.openmpi --bind-to none failing.openmpi abort" --mpi-diag "${TWO_BY_TWO[@]}"
    has_lines 1 "\[app-abort\] n2: rank 3 .* $ABORT"
}

@test "a fatal MPI error is named with its call and source line, and under hang= its arguments" {
    local mpi send root
    send=$(source_line failing.c 'MPI_Send(')
    root=$(source_line failing.c 'MPI_Bcast(')
    for mpi in "${!PMI[@]}"; do
        run ! user srun -K1 --mpi-diag --mpi="${PMI[$mpi]}" "${TWO_BY_TWO[@]}" "failing.$mpi" invalid-rank
        # MPICH 5 has left the call's frame by then.
        has_lines 1 "n2: .*rank 3 met a fatal error in (MPI_Send|an MPI call), in fail, $send"
        run ! user srun -K1 --mpi-diag=hang=60 --mpi="${PMI[$mpi]}" "failing.$mpi" invalid-root
        has_lines 1 "rank 0 met a fatal error in MPI_Bcast\(root 99\), in fail, $root"
        run ! batch "mpirun.$mpi --bind-to none failing.$mpi invalid-rank" --mpi-diag=hang=60 "${TWO_BY_TWO[@]}"
        has_lines 1 "n2: .*rank 3 met a fatal error in MPI_Send\(count 3, to 99, tag 7\), in fail, $send"
    done
}

@test "a Fortran crash keeps the run-time's backtrace" {
    cat >"$WORK/app.f90" <<'END'
program app
  use mpi
  integer :: e
  integer, pointer :: p => null()
  call MPI_Init(e)
  p = e
end program
END
    mpifort.mpich -g -o "$WORK/app" "$WORK/app.f90"
    run -139 user srun --mpi-diag --mpi=pmi2 "$WORK/app"
    has "Backtrace for this error"
    has_lines 1 '\[app-segfault\] .*app.f90:6'
}

@test "a crash still leaves its core file" {
    [[ $(</proc/sys/kernel/core_pattern) == core* ]] || skip "this machine does not write cores to the working folder"
    (($(ulimit -Hc | sed s/unlimited/1/) > 0)) || skip "this machine allows no core files"
    run -139 user srun --mpi-diag --mpi=pmi2 -D "$WORK" sh -c 'ulimit -c unlimited; exec failing.mpich pointer'
    run -0 eu-stack --core "$WORK"/core* -e "$PROGRAMS/failing.mpich"
    has "update_cell"
}

@test "a crash is not held up for long by a stopped agent" {
    start 1 srun --mpi-diag --mpi=pmi2 deadlock.mpich compute
    kill -STOP "$(pgrep -nx agent)"
    kill -SEGV "$(pgrep -u alice -nx deadlock.mpich)"
    eventually no_jobs
    finish
    has "[app-segfault]"
}
