load helpers
load running
load large_program

@test "a real out-of-memory kill is named with its node, rank, limit and peak" {
    needs_cgroups
    run ! user srun -K1 --mem=200 -p confined --mpi=pmix -n2 deadlock.openmpi grow
    local plain=$status
    run "-$plain" user srun -K1 --mpi-diag --mem=200 -p confined --mpi=pmix -n2 deadlock.openmpi grow
    has_lines 1 'mpi-diag: '
    [[ ${lines[-1]} == *"[out-of-memory] c1: rank 1 was killed"*"limit is 200 MiB"*"peak was "[12][09]?" MiB"*"--mem=400M"* ]]
}

@test "so is one behind a shell that goes on and succeeds" {
    needs_cgroups
    run user srun --mpi-diag --mem=100 -p confined --mpi=pmix sh -c 'deadlock.openmpi grow; true'
    has "[out-of-memory] c1: a process was killed"
}

@test "and one under mpirun, on the first node or on another" {
    needs_cgroups
    run ! batch "mpirun.openmpi --bind-to none deadlock.openmpi grow" --mpi-diag --mem=200 -p confined -n2
    has_lines 1 '\[out-of-memory\] c1: '
    run ! batch "mpirun.openmpi -H n1,c1 --bind-to none deadlock.openmpi grow" --mpi-diag --mem=200 -p mixed -N2 --batch=first -C "[first*1]"
    has_lines 1 '\[out-of-memory\] c1: '
}

@test "the first rank to die is named, not those killed in consequence, and the status is kept" {
    run ! user srun -K1 --mpi=pmi2 "${TWO_BY_TWO[@]}" deadlock.mpich crash
    run ! user srun -K1 --mpi-diag --mpi=pmi2 "${TWO_BY_TWO[@]}" deadlock.mpich crash
    has_lines 1 'mpi-diag: '
    [[ ${lines[-1]} == *"[app-segfault] n2: rank 3 was the first to die, of SIGSEGV"* ]]
    run -139 user srun --mpi-diag --mpi=pmix deadlock.openmpi crash
}

@test "a rank that alone is killed is named" {
    # shellcheck disable=SC2016
    run -137 user srun --mpi-diag -N1 -n2 sh -c '[ $SLURM_PROCID = 0 ] || kill -9 $$; sleep 0.3'
    has "[rank-killed] n"
    has "rank 1 was the first to die, of SIGKILL"
}

@test "also where a peer notices and has Slurm kill the rest, as MPI_Abort does" {
    mkfifo -m 666 "$WORK/link"
    # shellcheck disable=SC2016
    local script='[ $SLURM_PROCID = 0 ] || { exec 3>$0; kill -9 $$; }
        cat $0; sleep 0.1; scancel $SLURM_JOB_ID.$SLURM_STEP_ID; exec sleep 60'
    run -137 user srun --mpi-diag -N1 -n2 sh -c "$script" "$WORK/link"
    has_lines 1 'mpi-diag: '
    has "rank 1 was the first to die, of SIGKILL"
}

@test "also where it is the only rank on its node" {
    # shellcheck disable=SC2016
    local script='echo rank $SLURM_PROCID ready; [ $SLURM_PROCID = 0 ] || kill -9 $$; sleep $0'
    run -137 user srun --mpi-diag -w n1,n2 sh -c "$script" 2
    has_lines 1 'error \[rank-killed\] n2: rank 1 .* SIGKILL'
    start 2 srun --mpi-diag -w n1,n2 sh -c "$script" 60
    eventually grep -q 'warning \[rank-killed\] n2: rank 1 .*still runs' "$OUTPUT"
    finish
    has_lines 1 'error \[rank-killed\] n2: rank 1'
}

@test "a signal that is neither a crash nor a cancellation is named too" {
    local name
    for name in PIPE ALRM USR1 HUP; do
        run ! user srun --mpi-diag -N1 -n2 env --default-signal sh -c "[ \$SLURM_PROCID = 0 ] || kill -$name \$\$"
        has "rank 1 was the first to die, of SIG$name"
    done
}

@test "a plain failure gets one line, and a cancelled step none" {
    local target
    run -3 user srun --mpi-diag -N2 sh -c 'exit 3'
    has_lines 1 'mpi-diag: '
    has 'exited with status 3'
    # Plain srun, too, outlives its reader.
    LIMIT=5 run user sh -c 'srun --mpi-diag -N2 yes | head -n 1'
    [[ ${lines[0]} == y ]]
    lacks "mpi-diag:"
    for target in "" .0; do
        start 4 srun --mpi-diag --mpi=pmix "${TWO_BY_TWO[@]}" deadlock.openmpi compute
        scancel "$job$target"
        wait "$running" || true
        finish
        lacks "mpi-diag:"
    done
    start 2 srun --mpi-diag -w n1,n2 sh -c 'echo rank 0 ready; exec sleep 60'
    scancel "$job.0"
    wait "$running" || true
    finish
    lacks "mpi-diag:"
}

@test "nor does one with so many tasks that the first are reaped before the last are signalled" {
    start 64 srun --mpi-diag -w n1,n2 --overcommit -n64 sh -c '(echo rank 0 ready; exec sleep 60); exit'
    scancel "$job.0"
    wait "$running" || true
    finish
    has "Killed"
    lacks "mpi-diag:"
}

@test "nor does a cancelled step whose tasks are reaped far apart" {
    printf '#!/bin/sh\nsleep 0.4\n' | install /dev/stdin "$WORK/epilog"
    start 2 srun --mpi-diag --task-epilog="$WORK/epilog" -N1 -n2 sh -c 'echo rank 0 ready; exec sleep 60'
    scancel "$job.0"
    wait "$running" || true
    finish
    has "Killed"
    lacks "mpi-diag:"
}

# usage: has_zombies COUNT PARENT
has_zombies() {
    (($(pgrep --count --runstates Z --parent "$2") == $1))
}

@test "tasks that had ended do not outlive a killed one by being reaped after it" {
    # shellcheck disable=SC2016
    local stepd script='echo rank 0 ready; [ $SLURM_PROCID != 0 ] || exec sleep 60
        until [ -e $0 ]; do sleep 0.05; done'
    start 3 srun --mpi-diag -N1 -n3 sh -c "$script" "$WORK/go"
    # A slurmstepd that is slow to reap, and the kill that it would send for scancel.
    stepd=$(pgrep --full "^slurmstepd: \[$job\.0\]")
    kill -STOP "$stepd"
    touch "$WORK/go"
    eventually has_zombies 2 "$stepd"
    pkill -KILL --parent "$stepd"
    eventually has_zombies 3 "$stepd"
    kill -CONT "$stepd"
    wait "$running" || true
    finish
    has "task 0: Killed"
    lacks "mpi-diag:"
}

@test "a failed step is told that its simulated link flapped while it ran" {
    fake-hfi n1 8
    daemon start n1
    eventually status_holds n1 '.health.verdict == "healthy"'
    local flap="echo \$0 >/run/fabric/class/infiniband/hfi1_0/ports/1/counters/link_downed; exit \$1"
    run -1 user srun --mpi-diag -w n1 sh -c "$flap" 1 1
    has "warning [link-flapping] n1: while the step ran, port hfi1_0:1 flapped"
    run -0 user srun --mpi-diag -w n1 sh -c "$flap" 2 0
    lacks "while the step ran"
}

@test "a crash that leaves the other ranks waiting is told while they wait" {
    start 2 srun --mpi-diag --mpi=pmi2 -w n1 -n2 deadlock.mpich crash
    eventually grep -q 'warning \[app-segfault\] n1: rank 1 .*still runs.*srun -K' "$OUTPUT"
    finish
    has_lines 1 'error \[app-segfault\]'
}

@test "kill-on-hang names the crash that the ranks waited for, and not its own kills" {
    run ! user srun --mpi-diag=hang=1,kill-on-hang --mpi=pmi2 -w n1 -n2 deadlock.mpich crash
    has "error [hang]"
    has_lines 1 'error \[app-segfault\] n1: rank 1'
    lacks "rank-killed"
}

# usage: aborts COUNT LINES KEYWORD
# Rank 3 is alone on its node, so nothing there shows that Slurm killed it.
aborts() {
    local round
    for round in $(seq "$1"); do
        # Also without mpi-diag, Open MPI 4 crashes in 1 run of 100, for want of a peer's shared-memory file.
        run ! user OMPI_MCA_btl=self,tcp srun --mpi-diag="$3" --mpi=pmix -N2 -n4 -m plane=3 deadlock.openmpi abort
        has "Job step aborted"
        echo "round $round"
        # Where Slurm has killed rank 0 before it could exit, only the probe can tell this from scancel.
        if [[ $3 == no-probe && $output != *"task 0: Exited"* ]]; then
            lacks 'mpi-diag: '
            continue
        fi
        has_lines 1 'mpi-diag: '
        has 'error [app-abort]'
        has_lines "$2" 'mpi-diag: .*rank 0 called MPI_Abort\(7\)'
    done
}

@test "a rank that Slurm killed after MPI_Abort is not blamed" {
    # The aborting rank's own exit reaches srun last, which is otherwise a matter of chance.
    # shellcheck disable=SC2016
    run ! user srun --mpi-diag -w n1,n2 sh -c '[ $SLURM_PROCID = 0 ] || kill -9 $$; sleep 0.2; exit 7'
    has_lines 1 'mpi-diag: '
    has 'n1: rank 0 exited with status 7'
    aborts 3 0 no-probe
    aborts 2 1 on
}

# bats test_tags=release
@test "nor in any of 200 runs" {
    aborts 200 0 no-probe
}

@test "a program's own status 78 does not hide a later crash on its node" {
    # shellcheck disable=SC2016
    run ! user srun --mpi-diag -N1 -n2 sh -c '[ $SLURM_PROCID = 1 ] || exit 78; sleep 0.3; kill -SEGV $$'
    has_lines 1 'error \[app-segfault\] .*rank 1'
}
