# The table of healthy jobs, for what is particular to `mpi-diag run` across hosts.
# tests/commands/run.bats has the rows that need only one.
# shellcheck disable=SC2016,SC2086
load helpers
load running
load no_plugin

# usage: start_over_ssh MPI    Leaves two ranks waiting for $WORK/go. Sets $waiter and $running.
start_over_ssh() {
    install -o alice /dev/null "$OUTPUT"
    user mpi-diag run --mpi-diag=hang=600 ${PAIR_OVER_SSH[$1]} "$PROGRAMS/hello.$1" "$WORK/go" >"$OUTPUT" 2>&1 3>&- &
    running=$!
    eventually file_has_lines 2 'rank . of 2' "$OUTPUT"
    waiter=$(pgrep -u alice -ox mpi-diag)
}

@test "healthy: after SIGKILL to mpi-diag run, nothing is left on any host" {
    local mpi
    with_ssh
    for mpi in openmpi mpich; do
        start_over_ssh $mpi
        [[ $(pgrep -cx agent) == 2 ]]
        kill -KILL "$waiter"
        wait "$running" || true
        eventually nothing_is_left
    done
}

@test "healthy: the job outlives the death of mpi-diag run's reporter and agents" {
    with_ssh
    start_over_ssh openmpi
    # shellcheck disable=SC2046
    kill -KILL $(pgrep -x agent) $(pgrep -P "$waiter" -x mpi-diag)
    touch "$WORK/go"
    wait "$running"
    # Open MPI's mpirun warns when it loses a race with its own child.
    run grep -v 'plm:[rs]sh: Warning: setpgid' "$OUTPUT"
    has_lines 2 .
}

@test "healthy: the secret is in no command line, and a report without it is refused" {
    local mpi orders secret
    with_ssh
    for mpi in openmpi mpich; do
        start_over_ssh $mpi
        orders=$(tr '\0' '\n' <"/proc/$(pgrep -nx hello.$mpi)/environ" | sed -n 's/^OMPI_MPI_DIAG_RUN=[^ ]* //p')
        secret=$(jq -r .secret <<<"$orders")
        [[ ${#secret} == 32 ]]
        run ps -eww -o args
        has "$PROGRAMS/hello.$mpi"
        lacks "$secret"
        for secret in "${secret//?/0}" "$secret"; do
            on n3 bash -c 'exec 9<>"/dev/tcp/login/$0" && echo "$1" >&9 && cat <&9' "$(jq .port <<<"$orders")" \
                '{"v":1,"type":"hang","secret":"'"$secret"'","findings":[{"id":"hang","severity":"warning","summary":"from '"$secret"'"}]}'
        done
        touch "$WORK/go"
        wait "$running"
        rm "$WORK/go"
        run cat "$OUTPUT"
        has_lines 1 'mpi-diag: '
        has "from $secret"
    done
}

@test "healthy: standard input reaches rank 0 over ssh, and other uses of ssh are as they were" {
    with_ssh
    run -0 as-user alice mpi-diag run mpirun.openmpi -H n1 sh -c 'read -r line; echo "got $line"' <<<mesh 3>&-
    [[ $output == "got mesh" ]]
    run -0 user mpi-diag run ssh n1 echo orted '$LD_PRELOAD' end
    [[ $output == "orted end" ]]
}

@test "healthy: mpi-diag run behind the launcher says so once, and changes nothing" {
    run -0 user srun --mpi=pmix "${TWO_BY_TWO[@]}" mpi-diag run hello.openmpi
    has_lines 4 'rank . of 4'
    has_lines 1 'belongs in front of mpirun or srun'
}

@test "healthy: a task farm of mpiruns, one of which is slow, is not killed" {
    with_ssh
    run -0 user mpi-diag run --mpi-diag=hang=1,kill-on-hang sh -c "
        mpirun.openmpi --bind-to none -H n1:2,n2 $PROGRAMS/tangle.openmpi 1 straggler &
        mpirun.openmpi --bind-to none -H n2,n3:2 $PROGRAMS/tangle.openmpi 2 well && wait \$!"
    has_lines 6 finished
    lacks "mpi-diag: error"
}

@test "healthy: a --launch-agent that needs a shell still starts the daemon" {
    local agent
    needs_open_mpi_4 "has no orted"
    with_ssh
    for agent in "cd /tmp && orted:1" "exec orted:1" "A='b; c' orted:1" "false || orted:0"; do
        run -0 user mpi-diag run --mpi-diag-report="$REPORT" mpirun.openmpi --launch-agent "${agent%:*}" \
            -H n1 "$PROGRAMS/hello.openmpi"
        has "rank 0 of 1"
        holds "(.nodes == \"n1\") == (${agent#*:} == 1)" "$REPORT"
    done
}

@test "healthy: a step whose tasks are not told its --mpi" {
    local mpi
    without_plugin
    for mpi in "${!PMI[@]}"; do
        run -0 user mpi-diag run srun --mpi="${PMI[$mpi]}" -N2 env -u SLURM_MPI_TYPE "hello.$mpi"
        has_lines 2 .
    done
}

@test "healthy: mpi-diag run in front of sbatch says so, and gives the job nothing" {
    run -0 user mpi-diag run sbatch --wait -o "$WORK/out" --wrap env
    has_lines 1 'belongs inside the batch script'
    run -1 grep -E 'MPI_DIAG_RUN|mpi-diag-probe' "$WORK/out"
}

@test "healthy: spawned ranks that wait for a parent on another host are not killed" {
    needs_open_mpi_4 "cannot reach such ranks over TCP"
    without_plugin
    cat >"$WORK/app.py" <<'END'
import sys, time
from mpi4py import MPI
parent = MPI.Comm.Get_parent()
if parent:
    parent.Recv(bytearray(1), 0)
else:
    children = MPI.COMM_SELF.Spawn(sys.executable, [__file__], 2)
    time.sleep(5)
    for child in 0, 1:
        children.Send(b"x", child)
END
    run -0 user OMPI_MCA_rmaps_base_oversubscribe=1 salloc -w n1 -n2 \
        mpi-diag run --mpi-diag=hang=1,kill-on-hang python3 "$WORK/app.py"
    has_lines 1 'warning \[possible-hang\] n1: .*spawned'
}
