# The table of healthy jobs, continued: unusual programs, into each of which the probe is loaded.
# shellcheck disable=SC2016
load helpers
load unharmed

HELLO=$SOURCE/tests/programs/hello.c
TWO_RANKS=(srun --mpi=pmi2 -N1 -n2)

@test "healthy: jemalloc" {
    unharmed "${TWO_RANKS[@]}" --export=ALL,LD_PRELOAD=libjemalloc.so.2 hello.mpich
}

@test "healthy: AddressSanitizer, also with default options of the program's own" {
    mpicc.mpich -fsanitize=address,undefined -o "$WORK/app" "$HELLO" -xc - \
        <<<'const char *__asan_default_options(void) { return "detect_leaks=0"; }'
    # Its MPI_Init can take longer than the period.
    WARNS='\[possible-hang\].*inside its MPI call' unharmed "${TWO_RANKS[@]}" "$WORK/app"
}

@test "healthy: ThreadSanitizer" {
    mpicc.mpich -fsanitize=thread -o "$WORK/app" "$HELLO"
    # Between two ranks, Debian 13's UCX crashes it now and then, with or without mpi-diag.
    unharmed srun --mpi=pmi2 -n1 env UCX_MEM_EVENTS=n TSAN_OPTIONS=report_bugs=0 setarch -R "$WORK/app"
}

# bats test_tags=slow
@test "healthy: valgrind" {
    WARNS='\[(possible-hang|stacks-unread)\]' unharmed srun --mpi=pmi2 sh -c \
        'valgrind -q --log-file=$0/valgrind.$SLURM_JOB_ID hello.mpich 2>/dev/null' "$WORK"
    run -1 grep -B8 mpi-diag-probe "$WORK"/valgrind.*
}

@test "healthy: gdb" {
    WARNS='\[(possible-hang|stacks-unread)\]' unharmed srun --mpi=pmi2 sh -c \
        'gdb -q -batch -ex "set breakpoint pending on" -ex "break PMPI_Init" -ex run -ex continue hello.mpich 2>&1 |
            grep -oE "Breakpoint 1,|^rank.*|exited normally"'
    file_has_lines 3 '^(Breakpoint|rank|exited)' "$WORK/on.out"
}

@test "healthy: a PMPI profiler, before the probe and after it" {
    mpicc.mpich -shared -fPIC -o "$WORK/profiler.so" -xc - <<'END'
#include <mpi.h>
#include <stdio.h>
int MPI_Init(int *count, char ***words) { puts("profiled"); return PMPI_Init(count, words); }
END
    unharmed "${TWO_RANKS[@]}" --export="ALL,LD_PRELOAD=$WORK/profiler.so" hello.mpich
    file_has_lines 2 profiled "$WORK/on.out"
    unharmed "${TWO_RANKS[@]}" sh -c 'LD_PRELOAD=${LD_PRELOAD:+$LD_PRELOAD:}$0 hello.mpich' "$WORK/profiler.so"
    file_has_lines 2 profiled "$WORK/on.out"
}

@test "healthy: 32-bit, static, setuid and musl programs" {
    musl-gcc -o "$WORK/musl" "$SOURCE/tests/programs/plain.c"
    install -o bob -m 4755 "$PROGRAMS/plain" "$WORK/setuid"
    # This C library is also a program, which its loader starts.
    unharmed srun sh -ec '/lib32/libc.so.6; plain-static; $0/setuid; $0/musl' "$WORK"
}

@test "healthy: glibc 2.17" {
    local mpi libraries
    other_mpi sysroot_linux-64-2.17
    libraries=$mpi/x86_64-conda-linux-gnu/sysroot/lib64
    cc --sysroot="$libraries/.." -B"$libraries/../usr/lib64" -o "$WORK/app" "$SOURCE/tests/programs/plain.c" \
        "-Wl,-rpath,$libraries,--dynamic-linker=$libraries/ld-2.17.so"
    unharmed srun "$WORK/app"
}

# bats test_tags=release
@test "healthy: Julia, whose threads meet for garbage collection through SIGSEGV" {
    local mpi
    other_mpi julia
    WARNS='\[(possible-hang|cpu-oversubscribed)\]' unharmed "${TWO_RANKS[@]}" "$mpi/bin/julia" -t 2 -e '
        const mpi = "/usr/lib/x86_64-linux-gnu/libmpich.so.12"
        ENV["UCX_ERROR_SIGNALS"] = ""
        ccall((:MPI_Init, mpi), Cint, (Ptr{Cvoid}, Ptr{Cvoid}), C_NULL, C_NULL)
        Threads.@threads for i in 1:2000
            sum(zeros(100_000))
        end
        println("finalised with ", ccall((:MPI_Finalize, mpi), Cint, ()))'
}

@test "healthy: a program that handles its own faults" {
    unharmed srun --mpi=pmix -N1 -n2 failing.openmpi recovers
}

@test "healthy: a task farm whose program could start MPI" {
    unharmed srun --mpi=pmix -N2 farm.mpich
}

# bats test_tags=slow
@test "healthy: 10,000 short commands" {
    unharmed srun sh -ec 'for i in $(seq 10000); do /bin/true; done'
}

# bats test_tags=slow
@test "healthy: 100 MPI programs in a row" {
    unharmed srun --mpi=none sh -ec 'for i in $(seq 100); do hello.mpich; done'
}

# bats test_tags=slow
@test "healthy: LAMMPS, under srun and under mpirun" {
    local run='lmp -log none -in $0 | grep -E "^ +(0|100) "'
    unharmed srun --mpi=pmix -N2 sh -c "$run; true" "$PROGRAMS/melt.lammps"
    file_has_lines 2 '^ +(0|100) ' "$WORK/on.out"
    unharmed "${BATCH[@]}" -N2 --wrap "mpirun.openmpi --bind-to none ${run/\$0/$PROGRAMS/melt.lammps}"
}

# bats test_tags=slow
@test "healthy: GROMACS" {
    cd "$WORK"
    gmx_mpi -quiet solvate -cs spc216 -box 2 -o water.gro &>/dev/null
    printf '#include "oplsaa.ff/%s.itp"\n' forcefield spc >water.top
    printf '[ system ]\nwater\n[ molecules ]\nSOL %d\n' "$(grep -c OW water.gro)" >>water.top
    printf 'nsteps = 20\nrcoulomb = 0.8\nrvdw = 0.8\n' >water.mdp
    gmx_mpi -quiet grompp -f water.mdp -c water.gro -p water.top -o water.tpr -maxwarn 2 &>/dev/null
    unharmed srun --mpi=pmix -N2 -D "$WORK" sh -c \
        'gmx_mpi mdrun -s water.tpr -ntomp 1 -pin off -deffnm $SLURM_JOB_ID 2>&1 | grep -E "MPI processes|^20 steps"; true'
    file_has_lines 2 'Using 2 MPI processes|^20 steps' "$WORK/on.out"
}

# bats test_tags=slow
@test "healthy: NWChem" {
    grep -v _dir "$PROGRAMS/water.nw" >"$WORK/water.nw"
    unharmed srun --mpi=pmix -N1 -n2 -D "$WORK" sh -c 'mkdir -p $SLURM_JOB_ID && cd $SLURM_JOB_ID &&
        nwchem.openmpi ../water.nw | grep -o "Total SCF energy = *-76.01053"; true'
    file_has_lines 1 'Total SCF energy' "$WORK/on.out"
}
