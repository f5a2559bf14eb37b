# mpi-diag inspect, on the test programs.
load helpers

@test "inspect knows Debian's MPIs, in C and in Fortran" {
    local language
    for language in hello hello_fortran; do
        run -0 mpi-diag inspect --json $language.openmpi
        holds '.mpi.name == "Open MPI" and .mpi.tested and .mpi.pmi == ["pmix"] and
            .mpi.parameter_files == ["/etc/openmpi/openmpi-mca-params.conf"]'
        run -0 mpi-diag inspect $language.mpich
        has "srun --mpi-diag --mpi=pmi2 $language.mpich"
    done
}

@test "inspect exits with 1 for a program that could not start, and with 2 for none" {
    cp "$PROGRAMS/solver.mpich" "$WORK"
    run -1 mpi-diag inspect --json "$WORK/solver.mpich"
    holds '.findings[0].id == "missing-library" and (.findings[0].summary | contains("libsolver_mpich.so"))'
    LD_LIBRARY_PATH=$PROGRAMS run -0 mpi-diag inspect "$WORK/solver.mpich"
    run -2 mpi-diag inspect "$WORK/absent"
}

@test "inspect says that it cannot read a truncated or a static program" {
    head -c 3000 "$PROGRAMS/hello.mpich" | install /dev/stdin "$WORK/truncated"
    local program
    for program in "$WORK/truncated" plain-static; do
        run -0 mpi-diag inspect --json "$program"
        holds '(.inspected | not) and [.findings[].id] == ["not-inspected"]'
    done
}
