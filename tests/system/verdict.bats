# The verdict that ends a failed job's output, and `explain --job` afterwards.
# shellcheck disable=SC2016
load helpers
load running

STATE=/run/cluster/home/alice/.local/state/mpi-diag/jobs
FAILS='sh -c "[ \$SLURM_PROCID != 1 ] || { echo ERROR: the mesh is twisted; exit 3; }"'

# usage: job_of SCRIPT_TEXT SBATCH_OPTION...    Sets $job, and $output to what it printed.
job_of() {
    ! cannot_launch "$1" || needs_pmix
    printf '#!/bin/bash\n%s\n' "$1" >"$WORK/script"
    job=$(user sbatch --parsable --mpi-diag -D "$WORK" -o "$WORK/job.out" "${@:2}" "$WORK/script")
    PATIENCE=100 eventually has_ended "$job"
    output=$(<"$WORK/job.out")
}

ends_with() {
    [[ $(tail -n 3 <<<"$output") == *"$1"* ]] || { echo "it does not end with '$1': $output" && false; }
}

@test "a step's verdict is given once, is recalled briefly after later output, and keeps the status" {
    job_of "srun $FAILS" -N2
    has_lines 1 'error \[app-abort\] n2: rank 1 exited with status 3'
    lacks "as told above"
    ends_with "job.out:1: ERROR: the mesh is twisted"
    [[ $(scontrol show job "$job") == *ExitCode=3:0* ]]
    job_of "srun $FAILS; seq 50; srun false; echo done" -N2
    has_lines 1 '^mpi-diag: as told above, step 0 \(and later 1 more\) failed: \[app-abort\] n2: rank 1'
    ends_with "the mesh is twisted"
    [[ $(scontrol show job "$job") == *JobState=COMPLETED* ]]
}

@test "a job in which nothing failed gets none, whatever it printed" {
    job_of 'echo "FATAL ERROR: no"; /usr/bin/python3 -c "1/0"; ls /nowhere; srun echo Segmentation fault; mpirun.openmpi hello.openmpi' -N2
    has ZeroDivisionError
    lacks mpi-diag:
    [[ ! -e $STATE ]] || ! grep -rq "\"job\":$job," $STATE
}

@test "a step's verdict does not quote an earlier step, nor the script's that of a step" {
    job_of "srun $FAILS; srun -N1 -n1 sh -c 'exit 4'; echo 'ERROR: the plot is empty'; exit 5" -N2
    has_lines 1 'rank 0 exited with status 4\. The reason should be'
    ends_with "ERROR: the plot is empty"
    has "the batch script ended with status 5"
}

@test "it reads separate error files, -o patterns, per-task files and redirections" {
    job_of "srun $FAILS" -N2 -e "$WORK/job.err"
    grep -q 'job.out:1: ERROR: the mesh' "$WORK/job.err"
    job_of "srun -o step.out $FAILS" -N2
    ends_with "step.out:1: ERROR: the mesh"
    job_of "srun -o 'task-%j-%t.out' $FAILS" -N2
    ends_with "task-$job-1.out:1: ERROR: the mesh"
    job_of "srun $FAILS &>all.txt; echo done" -N2
    # srun tells of the exit in the same file, before or after that line.
    ends_with "all.txt:$(grep -n -m1 "^ERROR" "$WORK/all.txt" | cut -d: -f1): ERROR: the mesh"
    has_lines 1 'error \[app-abort\]'
}

@test "each task of an array has its own, and so has a heterogeneous job" {
    job=$(user sbatch --parsable --mpi-diag --array=1-2 -o "$WORK/%a.out" \
        --wrap '[ $SLURM_ARRAY_TASK_ID = 1 ] || { echo "ERROR: no second input"; exit 1; }')
    eventually has_ended "$job"
    [[ ! -s $WORK/1.out ]]
    grep -q '2.out:1: ERROR: no second input' "$WORK/2.out"
    job_of $'#SBATCH -w n1\n#SBATCH hetjob\n#SBATCH -w n2\n'"srun true : $FAILS; echo done"
    ends_with "ERROR: the mesh is twisted"
}

@test "through a pipe it gives what the records show" {
    run -3 user sh -c "srun --mpi-diag -N2 $(printf '%q ' sh -c 'exit $((SLURM_PROCID * 3))')"
    has "error [app-abort] n2: rank 1 exited with status 3"
}

@test "a huge output is read within 3 s, and its end still counts" {
    job=$(user sbatch --parsable --mpi-diag --open-mode=append -D "$WORK" -o job.out \
        --wrap 'truncate -s 40G job.out; echo; echo "ERROR: at the very end"; exit 1')
    PATIENCE=6 eventually has_ended "$job"
    tail -c 300 "$WORK/job.out" | grep -aq 'job.out (last MB):2: ERROR: at the very end'
}

@test "ranks that wait for one that has exited or raised are told within seconds" {
    start 2 srun --mpi-diag --mpi=pmi2 -N2 deadlock.mpich fail
    PATIENCE=10 eventually grep -q 'warning \[app-abort\] n1: rank 0 exited .*still runs' "$OUTPUT"
    finish
    printf '%s\n' 'from mpi4py import MPI' 'world = MPI.COMM_WORLD' 'print(f"rank {world.rank} ready", flush=True)' \
        'if world.rank == 1: {}["key"]' 'world.Barrier()' >"$WORK/raises.py"
    job=$(user sbatch --parsable --mpi-diag -N2 -o "$OUTPUT" --wrap "mpirun.openmpi /usr/bin/python3 $WORK/raises.py")
    PATIENCE=15 eventually grep -qs 'raises.py:4; rank 1 now waits in MPI_Finalize.*python -m mpi4py' "$OUTPUT"
}

@test "a Python rank that merely finishes early is not" {
    # Slurm keeps the order of lines only within one stream.
    printf '%s\n' 'import sys, time, traceback' 'from mpi4py import MPI' 'if MPI.COMM_WORLD.rank == 0:' \
        '    try: 1 / 0' '    except ZeroDivisionError: traceback.print_exc(file=sys.stdout)' \
        '    for step in range(30): print("step", step, flush=True)' '    time.sleep(5)' >"$WORK/early.py"
    job_of "srun --mpi=pmix /usr/bin/python3 early.py" -N2
    has "step 29"
    lacks mpi-diag:
}

# bats test_tags=slow
@test "at the time limit it shows where the ranks were, without hang=" {
    job=$(user sbatch --parsable --mpi-diag -t 5 -N2 -o "$OUTPUT" --wrap 'srun --mpi=pmix deadlock.openmpi straggler')
    eventually test -e "$OUTPUT"
    scontrol update job "$job" EndTime=now+17
    PATIENCE=90 eventually has_ended "$job"
    run cat "$OUTPUT"
    has_lines 1 'error \[time-limit\]'
    has_lines 1 'rank +0 \(n1\) +not in MPI +compute'
    has_lines 1 'rank +1 \(n2\) +MPI_'
}

@test "a batch job's report holds its verdict, and who ran what" {
    job_of 'mpirun.openmpi deadlock.openmpi crash; echo done' -N2 --mpi-diag-report="$REPORT"
    holds '[.findings[] | select(.severity == "error") | [.id, .blame]] == [["app-segfault", "program"]]' "$REPORT"
    holds '.user == "alice" and .exit_status == 0 and .ended >= .started and (.mpi | startswith("Open MPI"))' "$REPORT"
    holds '.program | endswith("deadlock.openmpi")' "$REPORT"
}

@test "under check, the report says what would have been changed or refused" {
    run user srun --mpi-diag=check --mpi-diag-report="$REPORT" --mpi=pmix -n2 hello.mpich
    holds '.would_refuse and (.refused | not)' "$REPORT"
    needs_open_mpi_4 "it lacks no one-sided transport"
    run user srun --mpi-diag=check --mpi-diag-report="$REPORT" --mpi=pmix -N2 window.openmpi
    holds '.changes == [] and any(.would_change[]; .name == "OMPI_MCA_osc")' "$REPORT"
}

# Slurm is out of reach for this command, as if it had forgotten everything.
without_slurm() {
    printf '#!/bin/sh\necho "Invalid job id specified" >&2; exit 1\n' | install /dev/stdin "$WORK/scontrol"
    printf '#!/bin/sh\necho "%s" >&2; exit 1\n' "${SACCT_SAYS:-Slurm accounting storage is disabled}" | install /dev/stdin "$WORK/sacct"
    printf '[paths]\nslurm_bin = %s\n' "$WORK" >"$WORK/conf"
    unshare -m sh -c 'mount --bind "$0" "$1"; shift; exec "$@"' "$WORK/conf" "$CONFIG" "$@"
}

@test "explain --job answers from the kept verdict, for several jobs, the latest, and to root" {
    local first
    job_of "srun $FAILS" -N2
    first=$job
    mv "$WORK/job.out" "$WORK/moved"
    sleep 2
    job_of 'mpirun.openmpi failing.openmpi pointer; echo done' -N2
    run -1 without_slurm as-user alice env -C / mpi-diag explain --job "$first" --job "$job"
    has "error [app-abort] n2: rank 1 exited with status 3"
    has "job.out:1: ERROR: the mesh is twisted"
    has "error [app-segfault] n2: rank 1 died of SIGSEGV"
    run -1 user mpi-diag explain --last
    has "Job $job: COMPLETED"
    has "[app-segfault]"
    run -1 without_slurm mpi-diag explain --job "$first" --user alice
    has "the mesh is twisted"
    WHO=bob run -2 without_slurm as-user bob mpi-diag explain --job "$first"
}

@test "root reads a job's output as its owner" {
    job_of 'exit 1' -J 'x UserId=root'
    echo 'ERROR: for root alone' | install -m 600 /dev/stdin "$WORK/secret"
    ln -sf secret "$WORK/job.out"
    run mpi-diag explain --job "$job"
    has "Permission denied"
    lacks "for root alone"
}

@test "explain --job does not quote a later job that wrote to the same file" {
    local first
    job_of "echo 'ERROR: the mesh is twisted'; exit 1"
    first=$job
    sleep 3
    job_of "echo 'ERROR: the plot is empty'; exit 1"
    run -1 user mpi-diag explain --job "$first"
    has "the mesh is twisted"
    lacks "the plot is empty"
}

@test "what the script tried and got over is not taken for the cause" {
    local tried='/usr/bin/python3 -c "import cupy"' attempt
    for attempt in "$tried" "srun -N1 -n1 $tried" "mpirun.openmpi -n 1 false"; do
        job_of "$attempt || echo no GPU; mpirun.openmpi failing.openmpi pointer" -N2
        has_lines 1 'error \[app-segfault\] n2: rank 1'
        [[ ${output#*no GPU} != *cupy* ]]
        run -1 user mpi-diag explain --job "$job"
        [[ $(grep -m1 'error \[' <<<"$output") == *app-segfault* ]]
    done
    job_of 'srun -N1 -n1 test -e restart || echo fresh; echo ok'
    [[ ${output##*$'\n'} == ok ]]
    job_of 'mpirun.openmpi -n 1 false 2>/dev/null; echo ok'
    lacks mpi-diag:
}

@test "a missing file is shown with the earlier error of the command that was to make it" {
    local launcher
    for launcher in "srun --mpi=pmix" mpirun.openmpi; do
        job_of "echo 'Fatal error: the mesh is twisted' >&2; $launcher -n 1 /usr/bin/python3 -c 'from mpi4py import MPI; open(\"mesh\")'"
        has_lines 2 "FileNotFoundError"
        ends_with "earlier, and perhaps why: job.out:1: Fatal error: the mesh is twisted"
    done
}

@test "explain --job says when it cannot look" {
    SACCT_SAYS='sacct: error: Problem talking to the database: Connection refused' \
        run -2 without_slurm as-user alice mpi-diag explain --job 99999
    has "sacct failed: sacct: error: Problem talking to the database"
    lacks "knows no"
    job=$(user sbatch --parsable -o "$WORK/job.out" --wrap 'exit 1')
    eventually has_ended "$job"
    chmod 0 "$WORK/job.out"
    run -2 user mpi-diag explain --job "$job"
    has "job.out: Permission denied"
    lacks "0 lines"
}

@test "the state folder is bounded, and one that cannot be written to harms nothing" {
    install -d -o alice "${STATE%/*/*/*}" "${STATE%/*/*}" "${STATE%/*}" "$STATE"
    user sh -c "cd $STATE && seq -f '10000%05g-1.json' 600 | xargs touch"
    job_of 'exit 1'
    [[ $(find $STATE -type f | wc -l) == 500 ]]
    grep -rq "\"job\":$job," $STATE
    chmod 500 $STATE
    job_of 'exit 2'
    chmod 700 $STATE
    has_lines 1 .
    has "error [script-failed] n1: the batch script ended with status 2"
}

# bats test_tags=slow
@test "a program that answers the time limit with MPI_Abort is not blamed, but one that aborted before is" {
    local way ways=("--mpi-diag,srun" "--mpi-diag,env" "--nice,srun --mpi-diag" "--nice,mpi-diag run")
    local -A jobs
    for way in "${ways[@]}"; do
        jobs[$way]=$(user SLURM_MPI_TYPE=pmi2 sbatch --parsable -t 5 -n1 -o "$WORK/%j.out" "${way%,*}" \
            --wrap "${way#*,} failing.mpich abort when-ended")
    done
    early=$(user sbatch --parsable --mpi-diag -t 5 -n1 -o "$WORK/%j.out" --wrap 'failing.mpich abort; exec sleep 300')
    for job in "${jobs[@]}" "$early"; do
        eventually test -s "$WORK/$job.out"
        scontrol update job "$job" EndTime=now+15
    done
    for way in "${ways[@]}"; do
        echo "$way"
        PATIENCE=90 eventually has_ended "${jobs[$way]}"
        run cat "$WORK/${jobs[$way]}.out"
        has_lines 1 'mpi-diag: error'
        has 'error [time-limit]'
    done
    PATIENCE=90 eventually has_ended "$early"
    run cat "$WORK/$early.out"
    has 'called MPI_Abort(139)'
}

# bats test_tags=slow
@test "nor is one that answers scancel so" {
    local way ways=(srun env)
    local -A jobs
    for way in "${ways[@]}"; do
        jobs[$way]=$(user SLURM_MPI_TYPE=pmi2 sbatch --parsable --mpi-diag -n1 -o "$WORK/$way.out" \
            --wrap "trap : TERM; $way failing.mpich abort when-ended; true")
        eventually grep -qs ready "$WORK/$way.out"
    done
    # A shorter run does not ask the controller.
    sleep 10
    scancel "${jobs[@]}"
    eventually no_jobs
    run cat "$WORK"/{srun,env}.out
    has 'application called MPI_Abort'
    lacks 'mpi-diag: error'
}

# bats test_tags=slow
@test "an error that no rule knows is not blamed for a cancellation or a time limit, but a fatal one is" {
    local message fatal cancelled=() limited=()
    local submit=(user sbatch --parsable --mpi-diag -t 5 -n1 -o "$WORK/%j.out" --wrap)
    for message in 'ERROR: no restart file, starting afresh' 'Aborting this step, to restart it shorter'; do
        cancelled+=("$("${submit[@]}" "echo $message; exec sleep 300")")
        limited+=("$("${submit[@]}" "echo $message; exec sleep 300")")
    done
    fatal=$("${submit[@]}" "echo Fortran runtime error: End of file; exec sleep 300")
    for job in "${cancelled[@]}" "${limited[@]}" "$fatal"; do eventually test -s "$WORK/$job.out"; done
    scancel "${cancelled[@]}"
    for job in "${limited[@]}" "$fatal"; do scontrol update job "$job" EndTime=now+2; done
    PATIENCE=90 eventually no_jobs
    for job in "${cancelled[@]}"; do
        run cat "$WORK/$job.out"
        lacks 'mpi-diag: error'
    done
    for job in "${limited[@]}"; do
        run cat "$WORK/$job.out"
        has_lines 1 'error \[time-limit\].*Ask for a longer --time.*The error below may be unrelated'
        has_lines 1 "$job.out:1: .*restart"
    done
    run cat "$WORK/$fatal.out"
    has_lines 1 'error \[app-abort\].*the time limit ended the job'
}
