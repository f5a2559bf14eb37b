# --mpi-diag-memory-kinds, by what a real program reads back. Every MPI adds mpi and system itself.
load helpers

ASK=--mpi-diag-memory-kinds=mpi:alloc_mem
GRANTED='^kinds=.*mpi:alloc_mem'

@test "MPICH from 4.2 on is told through Slurm's PMI server, also behind a script" {
    local mpi version
    for version in 4.2 4.3 5; do
        other_mpi mpich-$version
        build_with "$mpi" memory_kinds
        run -0 user FI_PROVIDER=tcp srun --mpi-diag --mpi=pmi2 -N2 "$WORK/memory_kinds"
        has_lines 2 '^kinds=mpi,system '
        run -0 user FI_PROVIDER=tcp srun $ASK --mpi=pmi2 -N2 sh -c "$WORK/memory_kinds"
        has_lines 2 "$GRANTED"
        lacks mpi-diag:
    done
}

@test "Open MPI 6 is told by its variable, unless the user has set that" {
    pkg-config --atleast-version 6 ompi-c || skip "this Open MPI is older than 6"
    local mpirun="mpirun.openmpi --bind-to none memory_kinds.openmpi"
    run -0 batch "$mpirun" --mpi-diag -N2
    has_lines 2 '^kinds=none '
    run -0 batch "$mpirun" $ASK -N2
    has_lines 2 "$GRANTED"
    lacks mpi-diag:
    run -0 batch "OMPI_MCA_mpi_memory_alloc_kinds=mpi:win_allocate $mpirun" $ASK -N2
    has_lines 2 '^kinds=.*mpi:win_allocate '
}

@test "whoever asks is warned of an MPI that cannot be told" {
    needs_open_mpi_4 "may be told"
    run -0 user srun $ASK --mpi=pmix -N2 memory_kinds.openmpi
    has_lines 2 '^kinds=none '
    has_lines 1 'warning \[memory-kinds-ignored\] .*Open MPI 4'
    intel_mpi memory_kinds
    run -0 user "${INTEL[@]}" srun $ASK --mpi=pmi2 -N2 "$WORK/memory_kinds"
    has_lines 2 '^kinds=mpi,system '
    has_lines 1 'warning \[memory-kinds-ignored\] .*Intel MPI'
}

@test "and of Hydra, whose own option does it" {
    local mpi
    other_mpi mpich-4.3
    build_with "$mpi" memory_kinds
    run -0 batch "FI_PROVIDER=tcp $mpi/bin/mpiexec $WORK/memory_kinds" $ASK -n2
    has_lines 2 '^kinds=mpi,system '
    has_lines 1 'warning \[memory-kinds-ignored\] .*-memory-alloc-kinds'
    run -0 batch "FI_PROVIDER=tcp $mpi/bin/mpiexec -memory-alloc-kinds mpi:alloc_mem $WORK/memory_kinds" --mpi-diag -n2
    has_lines 2 "$GRANTED"
}

@test "a step that has no PMI server is not harmed" {
    srun --help | grep -q external-launcher || skip "this Slurm has no such steps"
    run -0 batch "srun --external-launcher --mpi=pmi2 true" $ASK
    lacks mpi-diag:
}
