# shellcheck shell=bash disable=SC2034,SC2154
# For tests of steps that are left running.

TWO_BY_TWO=(-w "n1,n2" --ntasks-per-node=2)
OUTPUT=$WORK/output
# The MPIs that srun can start here.
declare -gA PMI=([mpich]=pmi2)
! slurm_has_pmix || PMI[openmpi]=pmix

# usage: start RANKS COMMAND...    Returns once that many ranks are ready. Sets $job and $running.
start() {
    install -o alice /dev/null "$OUTPUT"
    LIMIT=${LIMIT:-100} user "${@:2}" >"$OUTPUT" 2>&1 3>&- &
    running=$!
    eventually file_has_lines "$1" 'rank [0-9]+ ready' "$OUTPUT"
    job=$(squeue -h -t running -o %A)
}

# Cancels it, and leaves all that it printed in $output.
finish() {
    scancel --quiet --user alice
    wait "$running" || true
    eventually no_jobs
    output=$(<"$OUTPUT")
}

# usage: source_line FILE PATTERN    Prints FILE:LINE of the last line of the program that matches.
source_line() {
    echo "$1:$(grep -n "$2" "$SOURCE/tests/programs/$1" | tail -n 1 | cut -d: -f1)"
}

RECEIVE=$(source_line deadlock.c 'MPI_Recv(')
BARRIER=$(source_line deadlock.c 'MPI_Barrier(')
