load helpers
load running
load large_program

# usage: shows TEXT    Leaves the stacks of the one running job in $output.
shows() {
    run user mpi-diag stacks "$(squeue -h -o %A)"
    [[ $output == *"$1"* ]]
}

@test "the stacks of a plain job are merged across nodes, the odd rank first" {
    local mpi
    for mpi in "${!PMI[@]}"; do
        start 4 srun --mpi="${PMI[$mpi]}" "${TWO_BY_TWO[@]}" "deadlock.$mpi"
        run -0 user mpi-diag stacks "$job"
        [[ ${lines[0]} == "step $job.0: 4 ranks" ]]
        [[ ${lines[1]} =~ rank\ +0\ \(n1\)\ +MPI_Recv\ +main\ $RECEIVE\ +\<-\ the\ others\ wait ]]
        [[ ${lines[2]} =~ ranks\ 1-3\ +MPI_Barrier\ +main\ $BARRIER$ ]]
        finish
    done
}

@test "Fortran names are demangled, and JSON, a picture and other threads can be had" {
    start 4 srun --mpi=pmix "${TWO_BY_TWO[@]}" deadlock_fortran.openmpi
    run -0 user mpi-diag stacks --json "$job.0"
    holds '.schema == 1 and .groups[1].ranks == "1-3" and .groups[1].nodes == "n[1-2]" and
        .groups[0].place.call == "MPI_Recv" and
        .groups[0].place.frames[0] == {function: "exchange::gather_halo", source: "deadlock.f90:8"}'
    run -0 user mpi-diag stacks --dot "$job"
    has 'fillcolor=salmon, label="MPI_Recv"'
    has 'label=" 1-3"'
    run -0 user mpi-diag stacks --threads "$job"
    has " thread "
    run -1 user mpi-diag stacks "$job.7"
}

@test "ranks are found under mpirun, and behind a wrapper script" {
    local mpi
    printf '#!/bin/bash\n"$@"\nexec sleep 100\n' | install /dev/stdin "$WORK/wrapper"
    for mpi in openmpi mpich; do
        start 4 sbatch -W -o "$OUTPUT" --open-mode=append "${TWO_BY_TWO[@]}" \
            --wrap "mpirun.$mpi $WORK/wrapper deadlock.$mpi straggler"
        run -0 user mpi-diag stacks "$job"
        has "under mpirun: 4 ranks"
        has_lines 1 'rank +0 \(n1\) +not in MPI +compute deadlock.c .*<- the others wait'
        has_lines 1 'ranks 1-3 +MPI_Barrier'
        finish
    done
}

@test "a rank that cannot be read and a node that does not answer are listed, with the rest" {
    start 3 srun --mpi=pmix -N3 deadlock.openmpi
    alter n2 "restart-slurmd n2 $PROGRAMS/without-perf" "restart-slurmd n2"
    # Only one tracer can hold a process. This one stands for a debugger.
    as-user alice python3 -c "import ctypes, time
ctypes.CDLL(None).ptrace(0x4206, $(pgrep -n deadlock --nslist net --ns "$(<"$NODES/n2/holder")"), 0, 0)
print('attached', flush=True); time.sleep(20)" >"$WORK/debugger" 3>&- &
    local debugger=$!
    eventually file_has_lines 1 attached "$WORK/debugger"
    alter n3 "mount --bind $(printf '#!/bin/sh\nexec sleep 60\n' | install /dev/stdin "$WORK/mute" && echo "$WORK/mute") \
        $PREFIX/libexec/mpi-diag/stack-helper" "umount -l $PREFIX/libexec/mpi-diag/stack-helper"
    run -0 user mpi-diag stacks --timeout 3 "$job"
    has_lines 1 'rank +0 \(n1\) +MPI_Recv'
    has_lines 1 'rank +1 \(n2\) +unread +ptrace is denied'
    has "[no-report] n3"
    kill $debugger
}

two_ranks_run() {
    run -0 ps -L -o state= -C deadlock.openmpi
    has_lines 0 '[tT]' && has_lines 2 R
}

@test "ranks resume when the helper is killed in the middle" {
    start 2 srun --mpi=pmix -N1 -n2 deadlock.openmpi compute
    local round
    for round in $(seq 25 45); do
        as-user alice timeout -s KILL "$((round * 2 + 50))e-3" without-perf "$PREFIX/libexec/mpi-diag/stack-helper" \
            snapshot "$job" all threads places >/dev/null || true
    done
    eventually two_ranks_run
}

@test "another's job, and one that does not exist, get a clear answer" {
    start 1 srun --mpi=pmix deadlock.openmpi compute
    WHO=bob run -2 user mpi-diag stacks "$job"
    has "belongs to another user"
    run -2 user mpi-diag stacks 999999
    run -2 user mpi-diag stacks '1;true'
}

@test "a heterogeneous job is shown whole, by any of its names" {
    local name
    start 4 srun --mpi=pmix -n1 -w n1 deadlock.openmpi : -n3 -w n2 deadlock.openmpi
    for name in $job $(squeue -h -o %i); do
        run -0 user mpi-diag stacks "$name"
        has_lines 1 'rank +0 .*MPI_Recv'
        has_lines 1 'ranks +1-3 .*MPI_Barrier'
    done
}

@test "a task of an array goes by the name that squeue shows" {
    install -o alice /dev/null "$OUTPUT"
    job=$(user sbatch --parsable --array=7 -n2 -o "$OUTPUT" --wrap "srun --mpi=pmix deadlock.openmpi")
    eventually file_has_lines 2 ready "$OUTPUT"
    run -0 user mpi-diag stacks --json "${job}_7.0"
    holds ".job == $job and (.groups | length) == 2"
}

@test "a wait for a PMIx key is named" {
    start 0 srun --mpi=pmix -N2 pmix-lookup
    eventually shows "PMIx_Get"
    has_lines 1 'warning \[pmi-key-hang\] n'
}

@test "a rank that has died is shown as gone" {
    # shellcheck disable=SC2016
    start 0 srun --mpi=pmi2 "${TWO_BY_TWO[@]}" sh -c '[ $SLURM_PROCID = 0 ] || exec hello.mpich'
    eventually shows "ranks 1-3  MPI_Init"
    has "4 ranks, 1 of them gone"
    has_lines 1 'rank +0 +has exited .*<- the others wait'
}

@test "looking at ranks changes the result of none of their calls" {
    local way
    for way in env "$PROGRAMS/without-perf"; do
        alter n1 "restart-slurmd n1 $way" "restart-slurmd n1"
        start 6 srun --mpi=pmix -w n1 -n6 blocking_calls.openmpi
        run -0 user mpi-diag stacks "$job"
        has_lines 1 'not in MPI +epoll_wait'
        wait "$running"
        finish
        has_lines 6 ': as it should'
    done
}

@test "nor does it take memory that the job needs, but gives source lines where there is room" {
    needs_cgroups
    build_large_program
    start 1 srun --mem=300M -p confined --mpi=pmix "$WORK/eat" 200 "$WORK/go"
    run -0 user mpi-diag stacks --all "$job"
    has_lines 1 'main$'
    touch "$WORK/go"
    wait "$running"
    start 1 srun --mem=2000M -p confined --mpi=pmix "$WORK/eat" 200 "$WORK/never"
    run -0 user mpi-diag stacks "$job"
    has_lines 1 'main eat.c:'
}
