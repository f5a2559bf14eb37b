# shellcheck shell=bash disable=SC2034,SC2154
# For the table of healthy jobs.

MODES=(off on check "hang=1,kill-on-hang" everyone run)
BATCH=(sbatch --wait --quiet)

# usage: run_in MODE COMMAND...    Leaves its output in $WORK/MODE.out, and its status at the end.
run_in() {
    local status=0 words=${1#everyone} out=$WORK/$1.out run=(mpi-diag run "--mpi-diag=hang=1,kill-on-hang")
    install -o alice /dev/null "$out"
    [[ $2 != sbatch ]] || set -- "$1" sbatch -o "$out" --open-mode=append "${@:3}"
    if [[ $1 == run ]]; then
        words=
        # With the plugin off, `mpi-diag run` sees the job as on a cluster that has none.
        case $2 in
        sbatch) set -- "$1" SCRIPT="${!#}" sbatch --mpi-diag=off "${@:3:$#-3}" "${run[*]} sh -c \"\$SCRIPT\"" ;;
        srun) set -- "$1" "${run[@]}" srun --mpi-diag=off "${@:3}" ;;
        *) set -- "$1" "${run[@]}" "${@:2}" ;;
        esac
    fi
    LIMIT=240 user ${words:+MPI_DIAG="$words"} "${@:2}" >>"$out" 2>&1 || status=$?
    echo "status $status" >>"$out"
}

# The job's own lines, in an order that does not depend on timing.
own_lines() {
    awk '/^srun: job [0-9]+ (queued|has been)/ || /plm:[rs]sh: Warning: setpgid/ { next }
        /mpi-diag: / { ours = 1; next } ours && /^(slurmstepd[^ ]* )?    / { next } { ours = 0; print }' "$1" | sort
}

# usage: [WARNS=PATTERN] [IN_TURN=1] unharmed COMMAND...
# WARNS matches the only messages that would be true of this job. IN_TURN runs one mode at a time.
# A straggler may be warned of in any job.
unharmed() {
    local mode jobs=()
    ! cannot_launch "$@" || needs_pmix
    configure "[launch]" "everyone = yes" "probe = yes" "remedies = pmi-key-hang, duplicate-hostid, hfi-contexts-exhausted"
    for mode in "${MODES[@]}"; do
        run_in "$mode" "$@" 3>&- &
        jobs+=($!)
        [[ -z ${IN_TURN:-} ]] || wait $!
    done
    wait "${jobs[@]}"
    tail -v -n 30 "$WORK"/*.out
    grep -qx "status 0" "$WORK/off.out"
    for mode in "${MODES[@]}"; do
        diff <(own_lines "$WORK/off.out") <(own_lines "$WORK/$mode.out")
        run -1 grep -vE "mpi-diag: (warning|fixed) ${WARNS:-never}|warning \[possible-hang\] .*outside MPI" <(grep 'mpi-diag: ' "$WORK/$mode.out")
    done
}
