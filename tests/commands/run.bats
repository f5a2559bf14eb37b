# The table of healthy jobs, for `mpi-diag run` on one host: the command behaves as it does alone.
# shellcheck disable=SC2016
load helpers

SIGNALLED=(python3 "$SOURCE/tests/programs/signalled.py")

# usage: as_alone SCRIPT    In which $RUN is nothing, and then `mpi-diag run`.
as_alone() {
    RUN='' bash -c "$1" >"$WORK/alone" 2>&1 3>&-
    RUN='mpi-diag run' bash -c "$1" 2>&1 3>&- | diff "$WORK/alone" -
}

comes_true() {
    local tries
    for ((tries = 0; tries < 200; tries++)); do
        "$@" && return
        sleep 0.05
    done
    "$@"
}

has_ended() {
    ! ps -o stat= -p "$1" | grep -qv Z
}

@test "run: the exit status, or the signal, is the command's" {
    as_alone 'for status in 0 1 78 139 255; do $RUN sh -c "exit $status"; echo $?; done'
    as_alone 'for name in SEGV KILL TERM INT; do
        python3 -c "import subprocess, sys; print(subprocess.call(sys.argv[1:]))" $RUN sh -c "kill -$name \$\$"; done'
    run -127 mpi-diag run no-such-program
    has "cannot run no-such-program"
    run -126 mpi-diag run /etc/passwd
}

@test "run: the command inherits descriptors, signal settings and limits, and no more" {
    as_alone 'echo in | $RUN sh -c "cat; ls /proc/\$\$/fd; echo out >&2; echo nine >&9" 9>&1'
    as_alone '$RUN sh -c "ls /proc/\$\$/fd >&2" <&- >&-'
    as_alone 'env --ignore-signal=CHLD,HUP --block-signal=USR2 $RUN grep -E "^(Sig[BI]|Umask|Cpus_allowed:)" /proc/self/status /proc/self/limits'
    as_alone '$RUN printf "[%s]" "a b" "" --help --mpi-diag=x'
}

@test "run: a reader sees the end of the output as soon as the command closes it" {
    mkfifo "$WORK/go"
    run -0 timeout 10 bash -c "mpi-diag run sh -c 'exec >&-; read -r line <$WORK/go' | { cat; echo >$WORK/go; }"
}

@test "run: each signal arrives once, whether sent to mpi-diag or to its process group" {
    setsid mpi-diag run "${SIGNALLED[@]}" >"$WORK/out" 3>&- &
    comes_true grep -q ready "$WORK/out"
    sleep 0.2
    kill -RTMIN $!
    comes_true file_has_lines 1 RTMIN "$WORK/out"
    kill -RTMIN -- -$!
    kill -USR1 $!
    comes_true file_has_lines 1 USR1 "$WORK/out"
    sleep 0.3
    kill -TERM $!
    wait $! || status=$?
    ((status == 3))
    file_has_lines 2 RTMIN "$WORK/out"
}

@test "run: on a terminal, Ctrl-C arrives once, and Ctrl-Z stops the job" {
    run -0 "${SIGNALLED[@]}" mpi-diag run "${SIGNALLED[@]}"
    has "ready True True True"
    has_lines 1 'got SIGINT'
    lacks "mpi-diag:"
}

@test "run: SIGKILL ends the command and all of mpi-diag's processes" {
    local children child
    mpi-diag run "${SIGNALLED[@]}" >"$WORK/out" 3>&- &
    comes_true grep -q ready "$WORK/out"
    children=$(pgrep -P $!)
    [[ $(wc -l <<<"$children") == 3 ]]
    kill -KILL $!
    for child in $children; do comes_true has_ended "$child"; done
}

@test "run: bad options are refused before the command starts" {
    run -125 mpi-diag run --mpi-diag=hnag=5 touch "$WORK/started"
    has "unknown keyword 'hnag=5'"
    MPI_DIAG=kill-on-hang run -125 mpi-diag run touch "$WORK/started"
    has "MPI_DIAG: kill-on-hang needs"
    run -125 mpi-diag run --mpi-diag-report=%q touch "$WORK/started"
    run -125 mpi-diag run
    [[ ! -e $WORK/started ]]
    run -0 mpi-diag run --mpi-diag=off sh -c 'echo "[$LD_PRELOAD]"'
    [[ $output == "[]" ]]
}

@test "run: a run inside a run gives one verdict" {
    run ! mpi-diag run mpi-diag run mpirun.mpich -n 2 failing.mpich abort
    has_lines 1 'mpi-diag: '
    has "rank 1 called MPI_Abort"
}

@test "run: a command that cannot be started is told of once, with the likely slip" {
    run -127 sh -c "mpi-diag run OMP_NUM_THREADS=1 true >$WORK/log 2>&1"
    run cat "$WORK/log"
    has_lines 1 .
    has "Set a variable in front of mpi-diag"
    run -127 mpi-diag run --mpi-diag hang=5 true
    has "Keywords follow an equals sign"
}

@test "run: a hang-up that nohup ignores does not silence the verdict" {
    run -3 sh -c "nohup mpi-diag run sh -c 'kill -HUP \$PPID; sleep 0.3; echo \"ERROR: no mesh\"; exit 3' >$WORK/log 2>&1"
    file_has_lines 1 '^mpi-diag: error' "$WORK/log"
}

@test "run: the first failed launch is not given the words of a later one" {
    echo 'from mpi4py import MPI; import sys; sys.exit("the mesh is too coarse")' >"$WORK/first.py"
    echo 'from mpi4py import MPI; open("later.dat")' >"$WORK/later.py"
    run ! sh -c "mpi-diag run sh -c 'for name in first later; do
        mpirun.openmpi --allow-run-as-root -n 1 /usr/bin/python3 $WORK/\$name.py; done' >$WORK/log 2>&1"
    run sed -n '/^mpi-diag: /,$p' "$WORK/log"
    has "rank 0 exited with status 1"
    lacks later
}

@test "run: outside a job, no remedy names Slurm" {
    run ! mpi-diag run mpirun.mpich -n 2 hello.openmpi
    has "Use the mpirun that came with that MPI"
    lacks srun
    OMP_NUM_THREADS=2 run -0 mpi-diag run mpirun.openmpi --allow-run-as-root --bind-to hwthread -n 1 hybrid.openmpi
    has "Lower OMP_NUM_THREADS"
    lacks Slurm
}
