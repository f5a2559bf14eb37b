# Launches in which only the probe can see the program.
# shellcheck disable=SC2016
load helpers
load running

TWO_NODES=(-w "n1,n2" --ntasks-per-node=1)
# Under --mpi=pmix, Debian's MPICH runs as separate copies.
WRONG=(srun --mpi=pmix "${TWO_NODES[@]}")
DIAGNOSED=(srun --mpi-diag --mpi=pmix "${TWO_NODES[@]}")

# usage: script NAME TEXT
script() {
    printf '#!/bin/sh\n%s\n' "$2" >"$WORK/$1"
    chmod 755 "$WORK/$1"
}

# usage: is_caught COMMAND...    It runs as copies without mpi-diag, and is refused with it.
is_caught() {
    run -0 user "${WRONG[@]}" "$@"
    has_lines 2 'rank 0 of 1'
    run -78 user "${DIAGNOSED[@]}" "$@"
    has_lines 1 'error \[pmi-mismatch\] .*MPICH.* Use: srun --mpi=pmi2'
    lacks "rank 0 of"
}

@test "a wrong --mpi is refused behind a script, even one that swallows the status" {
    is_caught sh -c 'hello.mpich; echo went on'
    lacks "went on"
}

@test "and behind Python's subprocess" {
    is_caught python3 -c 'import subprocess; subprocess.run("hello.mpich")'
}

@test "and in Fortran" {
    is_caught sh -c hello_fortran.mpich
}

@test "and behind a script that loads its modules" {
    mpicc.mpich -o "$WORK/app" "$SOURCE/tests/programs/solver.c" -L"$PROGRAMS" -lsolver_mpich
    run -78 user "${DIAGNOSED[@]}" sh -c "export LD_LIBRARY_PATH=$PROGRAMS; $WORK/app"
    has "[pmi-mismatch]"
}

@test "and with a TaskProlog, or a preload whose path has \$LIB" {
    script prolog "echo export SITE=1"
    is_caught --task-prolog="$WORK/prolog" hello.mpich
    mkdir -p "$WORK/lib/x86_64-linux-gnu"
    cc -shared -o "$WORK/lib/x86_64-linux-gnu/site.so" -xc - <<<'int site;'
    is_caught --export="ALL,LD_PRELOAD=$WORK/\$LIB/site.so" hello.mpich
}

@test "and in a program with a loader of its own" {
    cp /lib64/ld-linux-x86-64.so.2 "$WORK/ld.so"
    mpicc.mpich -o "$WORK/app" "$SOURCE/tests/programs/hello.c" -Wl,--dynamic-linker="$WORK/ld.so"
    is_caught "$WORK/app"
    run -0 user "${DIAGNOSED[@]}" "$WORK/ld.so" "$PROGRAMS/hello.mpich"
    has "warning [pmi-mismatch]"
}

@test "and at MPI_Session_init" {
    run -0 user "${WRONG[@]}" session.mpich
    has_lines 2 'one of 1'
    run -78 user "${DIAGNOSED[@]}" session.mpich
    has "[pmi-mismatch]"
}

@test "mpi4py is checked, and inspect names its MPI" {
    run -0 user "${DIAGNOSED[@]}" python3 "$PROGRAMS/hello.py"
    has_lines 2 'rank . of 2'
    lacks "mpi-diag:"
    # Open MPI 4 aborts, and 5 runs separate copies.
    run user srun --mpi-diag --mpi=pmi2 "${TWO_NODES[@]}" python3 "$PROGRAMS/hello.py"
    has_lines 1 '\[pmi-mismatch\] .*Open MPI.* Use: srun --mpi=pmix'
    run -0 user mpi-diag inspect --json python3 "$PROGRAMS/hello.py"
    holds '.mpi.module | test("mpi4py/MPI")'
    run -0 user mpi-diag inspect python3 "$PROGRAMS/hello.py"
    has "Open MPI"
    has "--mpi=pmix"
    run user mpi-diag inspect /usr/lib/python3/dist-packages/mpi4py/MPI.*.so
    has "Open MPI"
    lacks "statically"
}

@test "conda-forge's mpi4py is checked too, and copies of it are only warned of" {
    local mpi
    other_mpi mpi4py
    run -0 user srun --mpi-diag --mpi=none "${TWO_NODES[@]}" "$mpi/bin/python3" "$PROGRAMS/hello.py"
    has_lines 2 'rank 0 of 1'
    has_lines 1 'warning \[pmi-mismatch\]'
}

@test "copies behind a script are only warned of where the user named no --mpi" {
    run -0 user srun --mpi-diag "${TWO_NODES[@]}" sh -c hello.mpich
    has_lines 2 'rank 0 of 1'
    has_lines 1 'warning \[pmi-mismatch\]'
}

@test "a task farm whose program never starts MPI is left alone" {
    run -0 user "${DIAGNOSED[@]}" farm.mpich
    has_lines 2 'case done'
    lacks "mpi-diag:"
    run -78 user "${DIAGNOSED[@]}" farm.mpich --mpi
}

@test "one MPI's mpirun on the other's program is refused on every node, and the batch job goes on" {
    run batch "mpirun.openmpi --bind-to none hello.mpich" "${TWO_NODES[@]}"
    # MPICH 5 aborts, where MPICH 4 runs as separate copies.
    [[ $output == *"unsupported PMI version"* ]] || has_lines 2 'rank 0 of 1'
    run -0 batch 'mpirun.openmpi --bind-to none hello.mpich; echo "went on after $?"' --mpi-diag "${TWO_NODES[@]}"
    has "was started by Open MPI's mpirun"
    has "went on after 78"
    lacks "rank 0 of"
    run -0 batch 'mpirun.mpich window.openmpi; echo "went on after $?"' --mpi-diag "${TWO_NODES[@]}"
    lacks "mpi-diag: fixed"
    has "was started by MPICH's mpirun"
    has "went on after 78"
    lacks "window ok"
}

@test "the same under salloc" {
    run -78 user salloc --mpi-diag "${TWO_NODES[@]}" mpirun.mpich hello.openmpi
    has "was started by MPICH's mpirun"
    run -78 user salloc --mpi-diag "${TWO_NODES[@]}" mpirun.openmpi --bind-to none hello.mpich
    has "was started by Open MPI's mpirun"
}

@test "each mpirun with its own program is silent" {
    run -0 batch "mpirun.openmpi --bind-to none hello.openmpi && mpirun.mpich hello.mpich" --mpi-diag "${TWO_NODES[@]}"
    has_lines 4 'rank . of 2'
    lacks "mpi-diag:"
}

@test "srun mpirun is named" {
    LIMIT=8 run user srun --mpi-diag -N1 -n2 mpirun.openmpi --bind-to none -n 2 hello.openmpi
    has_lines 1 '\[pmi-mismatch\] .*srun starts mpirun in each of its tasks'
    LIMIT=8 run user srun --mpi-diag -N1 -n2 sh -c 'mpirun.openmpi --bind-to none -n 2 hello.openmpi'
    has_lines 1 '\[pmi-mismatch\] .*srun starts mpirun in each of its tasks'
}

@test "but not mpirun in the first task alone, or a farm of one-rank mpiruns" {
    run -0 user srun --mpi-diag=strict -N1 -n2 sh -c '[ $SLURM_PROCID != 0 ] || mpirun.mpich -launcher fork -n 2 hello.mpich'
    has_lines 2 'rank . of 2'
    lacks "mpi-diag:"
    run -0 user srun --mpi-diag=strict -N1 -n2 sh -c 'mpirun.mpich -launcher fork -n 1 hello.mpich'
    lacks "mpi-diag:"
}

@test "with no-probe nothing is preloaded, and a direct launch is still refused" {
    run -0 user srun --mpi-diag=no-probe sh -c 'echo "[$LD_PRELOAD]"'
    has "[]"
    run -78 user srun --mpi-diag=no-probe --mpi=pmix "${TWO_NODES[@]}" hello.mpich
}

@test "the probe is for those who ask, unless the site says otherwise" {
    configure "[launch]" "everyone = yes"
    run -0 user srun printenv
    lacks "mpi-diag-probe"
    configure "probe = yes"
    run -0 user srun printenv
    has "mpi-diag-probe"
}

@test "a step in which no program was seen says so under verbose, and in the report" {
    run -0 user srun --mpi-diag=verbose --mpi-diag-report="$REPORT" --mpi=pmi2 -n2 sh -c 'env -u LD_PRELOAD hello.mpich'
    has_lines 1 'info \[not-inspected\]'
    holds 'any(.findings[]; .id == "not-inspected")' "$REPORT"
    run -0 user srun --mpi-diag=verbose --mpi=pmi2 -n2 sh -c hello.mpich
    lacks "not-inspected"
}

@test "threads beyond a rank's CPUs are warned of, also under strict, and where mpirun bound it" {
    run -0 user OMP_NUM_THREADS=64 srun --mpi-diag=strict --mpi=pmix hybrid.openmpi
    has_lines 1 'warning \[cpu-oversubscribed\] .*OMP_NUM_THREADS=64'
    run -0 batch "OMP_NUM_THREADS=2 mpirun.openmpi -n 1 --bind-to core hybrid.openmpi" --mpi-diag -n1 -c2
    has_lines 1 'warning \[cpu-oversubscribed\] .*only 1 CPU.*--bind-to'
    run -0 batch "OMP_NUM_THREADS=2 mpirun.openmpi -n 1 --bind-to none hybrid.openmpi" --mpi-diag -n1 -c2
    lacks "mpi-diag:"
    run -0 user OMP_NUM_THREADS=64 srun --mpi-diag --mpi=pmix hello.openmpi
    lacks "mpi-diag:"
}

@test "so are threads that the program itself chooses, and then the variable does not count" {
    mpicc.openmpi -fopenmp -o "$WORK/app" "$SOURCE/tests/programs/hybrid.c" -include omp.h -xc - \
        <<<'__attribute__((constructor)) static void choose(void) { omp_set_num_threads(omp_get_max_threads() > 1 ? 1 : 4); }'
    run -0 user OMP_NUM_THREADS=1 srun --mpi-diag --mpi=pmix taskset -c 0 "$WORK/app" 4
    has_lines 1 'warning \[cpu-oversubscribed\] .*more busy threads'
    run -0 user OMP_NUM_THREADS=8 srun --mpi-diag --mpi=pmix taskset -c 0 "$WORK/app" 2
    lacks "mpi-diag:"
}

@test "a forgotten srun is warned of, but not a serial step beside a parallel one" {
    run -0 batch hello.openmpi --mpi-diag=strict -N1 -n4
    has_lines 1 'warning \[tasks-unused\] .*held 4 tasks.*hello.openmpi'
    run -0 batch "hello.openmpi; srun --mpi=pmix hello.openmpi" --mpi-diag -N1 -n4
    lacks "mpi-diag:"
    run -0 batch hello.openmpi --mpi-diag -n1
    lacks "mpi-diag:"
}

@test "a rank goes on if its agent was killed or stopped before MPI_Init, or after it" {
    local signal agent='$(pgrep -nx agent)'
    for signal in KILL STOP; do
        run -0 user srun --mpi-diag --mpi=pmix sh -c "kill -$signal $agent && hello.openmpi"
        has "rank 0 of 1"
        run -0 user srun --mpi-diag --mpi=pmix sh -c "hello.openmpi $WORK/$signal | { read -r line && kill -$signal $agent && touch $WORK/$signal && cat; }"
    done
    # One that stayed stopped would hold the output of a step whose srun had answered late.
    eventually sh -c '! pgrep -r T -x agent'
}

@test "MPICH's key hang is warned of behind a wrapper, where the user's store defeats the cure" {
    # A stand-in, as no packaged MPICH 4.2.1 is built with PMIx.
    cc -shared -fPIC -o "$WORK/libmpich.so.12" -Wl,-soname,libmpich.so.12,--no-as-needed -l:libpmix.so.2 -xc - <<'END'
const char MPII_Version_string[] = "4.2.1", banner[] = "MPICH Version:";
int PMPI_Init(void) { return 0; }
int MPI_Init(void) { return 0; }
END
    cc -o "$WORK/hello" -Wl,-rpath,"$WORK" -xc - -xnone "$WORK/libmpich.so.12" \
        <<<'int MPI_Init(void); int main(void) { return MPI_Init(); }'
    run -0 user "${DIAGNOSED[@]}" sh -c "$WORK/hello"
    lacks "mpi-diag:"
    run -0 user PMIX_MCA_gds=ds21,hash srun --mpi-diag --mpi=pmix "${TWO_NODES[@]}" sh -c "$WORK/hello"
    has_lines 1 'warning \[pmi-key-hang\].*PMIX_MCA_gds'
}

@test "an agent hears only its own user" {
    local call='import socket, sys
link = socket.socket(socket.AF_UNIX)
link.connect("\0" + sys.argv[1])
link.settimeout(0.5)
try: print("hung up" if link.recv(1) == b"" else "answered")
except TimeoutError: print("listens")'
    start 1 srun --mpi-diag -w n1 sh -c 'env | grep -o "^MPI_DIAG_AGENT_[0-9A-F]*"; echo rank 0 ready; exec sleep 60'
    run -0 on n1 as-user alice python3 -c "$call" "$(head -n 1 "$OUTPUT")"
    has listens
    run -0 on n1 as-user bob python3 -c "$call" "$(head -n 1 "$OUTPUT")"
    has "hung up"
    finish
}

@test "a site's TaskProlog hides no program" {
    local settings=/run/cluster/etc/slurm.conf
    script prolog 'echo export SITE=1'
    { cat $settings && echo "TaskProlog=$WORK/prolog"; } >"$WORK/slurm.conf"
    alter n1 "mount --bind $WORK/slurm.conf $settings; restart-slurmd n1" "umount -l $settings; restart-slurmd n1"
    run -0 user srun -w n1 printenv SITE
    run -78 user srun --mpi-diag --mpi=pmix -w n1 -n2 hello.mpich
}
