load helpers

TWO_NODES=(-w "n1,n2" --ntasks-per-node=1)

setup_file() {
    local version
    version=$(mpi-diag inspect --json "$PROGRAMS/hello.openmpi" | jq -r .mpi.version)
    export SYSTEM_OPEN_MPI=${version%%.*}
}

needs_fault() {
    ((SYSTEM_OPEN_MPI == 4)) || skip "this Debian's Open MPI $SYSTEM_OPEN_MPI does not have the fault"
}

@test "windows fail on two nodes without mpi-diag, and work with it" {
    needs_fault
    local program
    for program in window window_threads armci; do
        run ! user srun -K1 --mpi=pmix "${TWO_NODES[@]}" $program.openmpi
        has "MPI_ERR_WIN"
        run -0 user srun --mpi-diag --mpi=pmix -w n1,n2 --ntasks-per-node=2 $program.openmpi
        has_lines 4 'window ok'
        has_lines 1 'fixed \[rma-window-failed\] n\[1-2\]: /etc/openmpi/openmpi-mca-params.conf:[0-9]+ '
    done
}

@test "behind a script, and under mpirun, the transport follows the thread level" {
    needs_fault
    local program
    local -A chosen=([window]=^ucx [armci]=^ucx [window_threads]=^pt2pt)
    run ! batch "mpirun.openmpi window.openmpi" "${TWO_NODES[@]}"
    for program in "${!chosen[@]}"; do
        run -0 user srun --mpi-diag --mpi=pmix "${TWO_NODES[@]}" sh -c "$program.openmpi"
        has_lines 2 'window ok'
        has "set OMPI_MCA_osc=${chosen[$program]} "
        run -0 batch "mpirun.openmpi --bind-to none $program.openmpi" --mpi-diag "${TWO_NODES[@]}"
        has_lines 2 'window ok'
        has "set OMPI_MCA_osc=${chosen[$program]} "
    done
}

@test "without the probe, the remedy is a silent precaution there" {
    needs_fault
    local program
    for program in window window_threads; do
        run -0 user srun --mpi-diag=no-probe --mpi=pmix "${TWO_NODES[@]}" sh -c "$program.openmpi"
        has_lines 2 'window ok'
        lacks "mpi-diag:"
    done
    run -0 batch "mpirun.openmpi --bind-to none window.openmpi" --mpi-diag=no-probe "${TWO_NODES[@]}"
    has_lines 2 'window ok'
}

@test "NWChem computes water on two nodes, under srun and under mpirun" {
    needs_fault
    run ! user srun -K1 --mpi=pmix "${TWO_NODES[@]}" nwchem.openmpi "$PROGRAMS/water.nw"
    run -0 user srun --mpi-diag --mpi=pmix "${TWO_NODES[@]}" nwchem.openmpi "$PROGRAMS/water.nw"
    has "Total SCF energy =    -76.0105386"
    run -0 batch "mpirun.openmpi --bind-to none nwchem.openmpi $PROGRAMS/water.nw" --mpi-diag "${TWO_NODES[@]}"
    has "Total SCF energy =    -76.0105386"
}

@test "one node, and a program without windows, are left alone" {
    run -0 user srun --mpi-diag=verbose --mpi=pmix -n2 -N1 window.openmpi
    lacks "rma-window-failed"
    run -0 user srun --mpi-diag=verbose --mpi=pmix -N2 hello.openmpi
    lacks "rma-window-failed"
}

@test "the line of an override file that blocks the remedy is named" {
    needs_fault
    printf '# site policy\nosc = ^ucx,pt2pt\n' | tee "$NODES"/n{1,2}/etc/openmpi/openmpi-mca-params-override.conf
    run ! user srun -K1 --mpi-diag --mpi=pmix "${TWO_NODES[@]}" window.openmpi
    has_lines 1 'warning \[rma-window-failed\] .*override.conf:2 '
}

@test "the user's own exclusion is not overridden" {
    needs_fault
    install -d -o alice ~alice/.openmpi
    echo 'osc = ^pt2pt,ucx' >~alice/.openmpi/mca-params.conf
    run -78 user srun --mpi-diag=strict --mpi=pmix "${TWO_NODES[@]}" window.openmpi
    has ".openmpi/mca-params.conf:1 leaves"
}

@test "Open MPI 5 is left alone, and passes when it is hidden" {
    local mpi
    other_mpi openmpi-5
    build_with "$mpi" window -DTHREADS
    run -0 user OMPI_MCA_osc=^ucx,pt2pt srun --mpi-diag=verbose --mpi=pmix "${TWO_NODES[@]}" "$WORK/window"
    lacks "rma-window-failed"
    run -0 user srun --mpi-diag --mpi=pmix "${TWO_NODES[@]}" sh -c "$WORK/window"
    has_lines 2 'window ok'
}

@test "the precaution leaves a hidden Open MPI 4 without UCX its only component" {
    needs_fault
    local mpi
    other_mpi openmpi-4
    build_with "$mpi" window
    run -0 user srun -K1 --mpi=pmix "${TWO_NODES[@]}" sh -c "$WORK/window"
    run -0 user srun -K1 --mpi-diag --mpi=pmix "${TWO_NODES[@]}" sh -c "$WORK/window"
    has_lines 2 'window ok'
}

@test "where the precaution lets ucx in, the report says so" {
    needs_fault
    run -0 batch "mpirun.openmpi --bind-to none window.openmpi" --mpi-diag=no-probe --mpi-diag-report="$REPORT" "${TWO_NODES[@]}"
    holds 'any(.findings[]; .id == "rma-window-failed" and (.summary | test("may choose ucx")))' "$REPORT"
}
