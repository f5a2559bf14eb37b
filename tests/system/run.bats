# `mpi-diag run`: what it finds and cures, with no plugin. run_unharmed.bats has what it must not change.
# shellcheck disable=SC2016,SC2086
load helpers
load running
load large_program
load no_plugin

ABORT=$(source_line failing.c 'MPI_Abort(')

@test "run: a healthy job prints nothing, on one host, over ssh and under srun" {
    local mpi
    without_plugin
    with_ssh
    for mpi in openmpi mpich; do
        run -0 user mpi-diag run --mpi-diag-report="$REPORT" mpirun.$mpi -n 2 hello.$mpi
        has_lines 2 .
        holds '.step == "run" and .nodes == "login" and .exit_status == 0 and .mpi != null' "$REPORT"
        run -0 user mpi-diag run --mpi-diag-report="$REPORT" ${PAIR_OVER_SSH[$mpi]} "$PROGRAMS/hello.$mpi"
        has_lines 2 '^rank'
        lacks mpi-diag:
        holds '.nodes == "n[1-2]"' "$REPORT"
        [[ ${PMI[$mpi]:-} ]] || continue
        run -0 user mpi-diag run --mpi-diag-report="$REPORT" srun --mpi="${PMI[$mpi]}" -w n1,n3 hello.$mpi
        has_lines 2 .
        holds '.nodes == "n[1,3]"' "$REPORT"
    done
    eventually nothing_is_left
}

@test "run: a wrong launcher is refused once, also under srun" {
    without_plugin
    with_ssh
    run -0 user ${OVER_SSH[mpich]} "$PROGRAMS/hello.openmpi"
    has_lines 4 'rank 0 of 1'
    run ! user mpi-diag run ${OVER_SSH[mpich]} "$PROGRAMS/hello.openmpi"
    has_lines 1 'mpi-diag: '
    has "error [pmi-mismatch] n[1-2]: "
    run -78 user mpi-diag run srun --mpi=pmix "${TWO_BY_TWO[@]}" hello.mpich
    has_lines 1 'mpi-diag: '
    has "error [pmi-mismatch] n[1-2]: "
    run -0 user MPI_DIAG=check mpi-diag run srun --mpi=pmix "${TWO_BY_TWO[@]}" hello.mpich
    has_lines 1 'pmi-mismatch'
    run -0 user mpi-diag run srun --mpi=none "${TWO_BY_TWO[@]}" sh -c 'hello.mpich; true'
    has_lines 1 'warning \[pmi-mismatch\]'
}

@test "run: a step that only one node refuses is ended" {
    without_plugin
    run ! user mpi-diag run srun --mpi=pmix -w n1,n2 sh -c \
        'if [ $SLURM_PROCID = 0 ]; then hello.mpich; else hello.openmpi; fi; exec sleep 100'
    ((status != 124))
    has "error [pmi-mismatch] n1: "
}

@test "run: the verdict names the rank that failed on another host, and quotes a file" {
    local mpi
    without_plugin
    with_ssh
    for mpi in openmpi mpich; do
        run ! user mpi-diag run ${OVER_SSH[$mpi]} "$PROGRAMS/failing.$mpi" abort
        has_lines 1 'mpi-diag: '
        [[ ${lines[-1]} == *"[app-abort] n2: rank 3 called MPI_Abort(139) in fail, $ABORT"* ]]
        [[ ${PMI[$mpi]:-} ]] || continue
        run ! user mpi-diag run srun -K1 --mpi="${PMI[$mpi]}" "${TWO_BY_TWO[@]}" failing.$mpi pointer
        has_lines 1 '\[app-segfault\] n2: rank 3 died of SIGSEGV .* in update_cell, failing.c'
    done
    echo 'from mpi4py import MPI; MPI.COMM_WORLD.rank == 1 and open("mesh.dat")' >"$WORK/app.py"
    run -1 user sh -c "mpi-diag run mpirun.openmpi -n 2 python3 -m mpi4py $WORK/app.py >$WORK/log 2>&1"
    run tail -n 4 "$WORK/log"
    has_lines 1 'mpi-diag: error .*rank 1 '
    has_lines 1 "^    .*log:[0-9]+: FileNotFoundError: .*mesh.dat"
}

@test "run: ranks that lose the probe fail with no empty verdict" {
    run ! user sh -c "mpi-diag run mpirun.mpich -genvnone -n 2 $PROGRAMS/failing.mpich abort >$WORK/log 2>&1"
    run cat "$WORK/log"
    has "called MPI_Abort"
    lacks "mpirun exited with status"
}

@test "run: a step that outlives a crashed rank is warned of" {
    without_plugin
    start 0 mpi-diag run srun -K0 --mpi=pmi2 "${TWO_BY_TWO[@]}" sh -c 'failing.mpich pointer; exec sleep 100'
    eventually grep -q 'died of SIGSEGV.*the step still runs' "$OUTPUT"
    finish
}

@test "run: a hang gets its reason and is ended, over ssh and under srun" {
    local mpi run=(mpi-diag run "--mpi-diag=hang=1,kill-on-hang" --mpi-diag-report="$REPORT")
    without_plugin
    with_ssh
    for mpi in openmpi mpich; do
        run ! user "${run[@]}" ${OVER_SSH[$mpi]} "$PROGRAMS/tangle.$mpi" 3 tag-mismatch
        ((status != 124))
        holds '[.findings[] | select(.severity != "info") | [.id, .reason]] == [["hang", "tag-mismatch"]]' "$REPORT"
        [[ ${PMI[$mpi]:-} ]] || continue
        run ! user "${run[@]}" srun --mpi="${PMI[$mpi]}" -N2 -n3 tangle.$mpi 4 cycle
        ((status != 124))
        holds '[.findings[] | select(.severity != "info") | [.id, .reason]] == [["hang", "cycle"]]' "$REPORT"
    done
    run -0 user "${run[@]}" sh -c 'for i in 1 2; do mpirun.mpich -n 3 tangle.mpich $i cycle; done; true'
    has_lines 2 'error \[hang\]'
    eventually nothing_is_left
}

@test "run: ranks on a host that cannot see the installation are unseen, and nothing is killed" {
    local mpi
    with_ssh
    hide_installation n2
    for mpi in openmpi mpich; do
        run -0 user mpi-diag run --mpi-diag-report="$REPORT" ${PAIR_OVER_SSH[$mpi]} "$PROGRAMS/hello.$mpi"
        has_lines 2 '^rank'
        has_lines 0 'mpi-diag|ld\.so'
        holds '.nodes == "n1"' "$REPORT"
        LIMIT=8 run -124 user mpi-diag run --mpi-diag=hang=1,kill-on-hang ${OVER_SSH[$mpi]} "$PROGRAMS/deadlock.$mpi"
        has_lines 1 'warning \[possible-hang\]'
        has_lines 1 'ranks 2-3 .*not seen'
        lacks "mpi-diag: error"
    done
}

@test "run: a rank that fails because the command was interrupted is not blamed" {
    local mode
    for mode in abort invalid-rank; do
        run ! user mpi-diag run failing.openmpi $mode
        has_lines 1 'mpi-diag: error'
        LIMIT=5 run -124 user mpi-diag run failing.openmpi $mode when-ended
        has "rank 0 ready"
        lacks "mpi-diag: error"
    done
}

@test "run: a host that cannot reach the run prints its own findings" {
    with_ssh
    run ! user mpi-diag run sh -c "OMPI_MPI_DIAG_RUN=\$(echo \"\$OMPI_MPI_DIAG_RUN\" | sed 's/\"port\":[0-9]*/\"port\":9/') \
        mpirun.mpich -hosts n1 -n 2 $PROGRAMS/hello.openmpi"
    has_lines 1 'error \[pmi-mismatch\] n1: '
}

@test "run: NWChem on two hosts gets its one-sided transport" {
    needs_open_mpi_4 "has a one-sided transport over TCP"
    with_ssh
    run ! user mpirun.openmpi -H n1,n2 nwchem.openmpi "$PROGRAMS/water.nw"
    run -0 user mpi-diag run mpirun.openmpi --bind-to none -H n1,n2 nwchem.openmpi "$PROGRAMS/water.nw"
    has "Total SCF energy =    -76.0105386"
    has_lines 1 'fixed \[rma-window-failed\] n\[1-2\]'
}

@test "run: a flawed host id is cured in processes that load MPI, and only between hosts" {
    local mpi
    without_plugin
    with_ssh
    echo 520a2d01 | tee "$NODES"/n{1,2}/etc/hostid
    for mpi in openmpi mpich; do
        run ! user ${OVER_SSH[$mpi]} "$PROGRAMS/hostid_sem.$mpi"
        has "sem_open"
        run -0 user mpi-diag run ${PAIR_OVER_SSH[$mpi]} sh -c "hostid; $PROGRAMS/hostid_sem.$mpi"
        has_lines 2 '^61303235$'
        has_lines 2 ' ok, host id 4d0a0[12]00'
        lacks "mpi-diag:"
    done
    run -0 user mpi-diag run srun --mpi=pmix "${TWO_BY_TWO[@]}" hostid_sem.openmpi
    run -0 on n1 as-user alice mpi-diag run mpirun.openmpi -H n1,n2 "$PROGRAMS/hostid_sem.openmpi" 3>&- </dev/null
    run -0 user mpi-diag run mpirun.openmpi -H n1:2 "$PROGRAMS/hostid_sem.openmpi"
    has_lines 2 'host id 61303235'
    run ! user mpi-diag run --mpi-diag=check ${OVER_SSH[openmpi]} "$PROGRAMS/hostid_sem.openmpi"
    has_lines 1 'warning \[duplicate-hostid\] n\[1-2\]'
}

@test "run: where the plugin is active too, nothing is said twice" {
    local launch
    run -78 user mpi-diag run srun --mpi=pmix "${TWO_BY_TWO[@]}" hello.mpich
    has_lines 1 'mpi-diag: '
    run ! user MPI_DIAG=on mpi-diag run --mpi-diag-report="$REPORT" srun --mpi=pmix "${TWO_BY_TWO[@]}" failing.openmpi abort
    has_lines 1 'mpi-diag: '
    holds '.step == "0" and .findings[0].id == "app-abort"' "$REPORT"
    for launch in "srun --mpi=pmix" "mpirun.openmpi --bind-to none"; do
        run ! batch "mpi-diag run $launch failing.openmpi abort" --mpi-diag "${TWO_BY_TWO[@]}"
        has_lines 1 'mpi-diag: '
        has "n2: rank 3 called MPI_Abort"
        run ! batch "mpi-diag run $launch tangle.openmpi 1 cycle" --mpi-diag=hang=1,kill-on-hang "${TWO_BY_TWO[@]}"
        has_lines 1 'mpi-diag: (error|warning)'
        has "error [hang]"
    done
    run ! batch "mpi-diag run --mpi-diag=hang=1,kill-on-hang mpirun.mpich tangle.mpich 1 cycle" --mpi-diag "${TWO_BY_TWO[@]}"
    has_lines 1 'mpi-diag: (error|warning)'
}

@test "run: conda-forge's MPIs are seen over ssh too" {
    local version mpi hosts
    with_ssh
    for version in openmpi-5 mpich-4.3; do
        other_mpi $version
        build_with "$mpi" failing
        [[ $version == mpich* ]] && hosts=(-hosts "n1,n2,n3" -n 3) || hosts=(-H "n1,n2,n3")
        run ! user mpi-diag run "$mpi/bin/mpirun" "${hosts[@]}" "$WORK/failing" abort
        has_lines 1 "mpi-diag: error \[app-abort\] host3: rank 2 called MPI_Abort"
    done
}

@test "run: daemons that start each other through ssh pass the probe on" {
    with_ssh
    run -0 user mpi-diag run --mpi-diag-report="$REPORT" mpirun.openmpi --mca routed_radix 1 -H n1,n2,n3 \
        "$PROGRAMS/hello.openmpi"
    holds '.nodes == "host3,n[1-2]"' "$REPORT"
}

@test "run: of two steps on the same nodes, only the one that hangs is ended" {
    without_plugin
    local step="srun --overlap --mpi=pmix -N2 -n3"
    run -0 user salloc "${TWO_BY_TWO[@]}" mpi-diag run --mpi-diag=hang=1,kill-on-hang sh -c \
        "{ $step tangle.openmpi 1 cycle; touch $WORK/go; } & $step hello.openmpi $WORK/go && wait"
    has_lines 1 'mpi-diag: (error|warning)'
    has "error [hang] n[1-2]: no progress for 1 s: ranks wait for each other in a circle"
    has_lines 3 'rank . of 3'
}

@test "run: in a job with the plugin, a lack of memory is told once" {
    needs_cgroups
    run ! batch "mpi-diag run mpirun.openmpi -n 1 python3 -c 'b\"x\" * (600 << 20)'" --mpi-diag --mem=200M -p confined
    has_lines 1 'mpi-diag: '
    has "the limit is 200 MiB"
}
