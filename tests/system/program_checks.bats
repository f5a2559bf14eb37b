# The checks of the program and its libraries: each against its real failure, and a near miss.
load helpers
load site_plugin

# usage: place FILE NODE...    Copies the file to /tmp/app, which is each node's own.
place() {
    local node
    for node in "${@:2}"; do on "$node" install "$1" "/tmp/${NAME:-app}"; done
}

@test "pmi-mismatch: separate copies are refused, with the right --mpi" {
    run -0 user srun --mpi=none -N2 hello.mpich
    has_lines 2 'rank 0 of 1'
    local pairing
    for pairing in none:mpich:pmi2 pmix:mpich:pmi2 none:openmpi:pmix pmi2:openmpi:pmix; do
        IFS=: read -r type mpi right <<<"$pairing"
        run -78 user srun --mpi-diag --mpi="$type" -N2 -n4 "hello_fortran.$mpi"
        has_lines 1 "error \[pmi-mismatch\] n.*Use: srun --mpi=$right"
    done
}

@test "pmi-mismatch: one task, a tool that never starts MPI, and a skipped check all run" {
    run -0 user srun --mpi-diag=strict -n1 hello.mpich
    cc -o "$WORK/tool" "$SOURCE/tests/programs/plain.c" -Wl,--no-as-needed -lmpich
    run -0 user srun --mpi-diag=strict -n2 "$WORK/tool"
    run -0 user srun --mpi-diag=no-pmi-mismatch -n2 hello.mpich
    lacks "mpi-diag:"
}

@test "mixed-mpi: two families get a warning, naming who brings each" {
    run ! user srun --mpi=pmi2 -n2 mixed.mpich
    run -78 user srun --mpi-diag=strict --mpi=pmi2 -n2 mixed.mpich
    has_lines 1 'warning \[mixed-mpi\].*MPICH .* for mixed.mpich, and Open MPI .* for libsolver_openmpi.so'
    run -0 user srun --mpi-diag=strict --mpi=pmi2 -n2 solver.mpich
}

@test "mixed-mpi: two versions of one family only warn" {
    local mpi
    other_mpi mpich-4.2
    build_with "$mpi" solver "$PROGRAMS/libsolver_mpich.so" -Wl,-rpath,"$PROGRAMS",--allow-shlib-undefined
    run -0 user FI_PROVIDER=tcp srun --mpi-diag --mpi=pmi2 -n2 "$WORK/solver"
    has_lines 1 'warning \[mixed-mpi\]'
}

@test "missing-library: the library and the nodes that lack it are named" {
    place "$PROGRAMS/solver.mpich" n1 n2 n3
    NAME=libsolver_mpich.so place "$PROGRAMS/libsolver_mpich.so" n1
    run -127 user srun -w n2 /tmp/app
    run -78 user srun --mpi-diag --mpi=pmi2 -N3 /tmp/app
    has_lines 1 'error \[missing-library\] n\[2-3\]: /tmp/app needs libsolver_mpich.so'
    run -0 user LD_LIBRARY_PATH="$PROGRAMS" srun --mpi-diag=strict --mpi=pmi2 -N3 /tmp/app
}

@test "missing-library: so is a missing program" {
    place "$PROGRAMS/plain" n1 n3
    run -78 user srun --mpi-diag -N3 /tmp/app
    has_lines 1 'missing-library\] n2: the program /tmp/app'
    run -0 user srun --mpi-diag=strict -N3 --chdir="$PROGRAMS" --export=PATH=/bin plain
}

@test "missing-library: and a missing symbol version" {
    library() {
        echo "$1 { global: f; };" >"$WORK/map"
        cc -shared -o "$WORK/libf.so" -Wl,-soname,libf.so,--version-script="$WORK/map" -x c - <<<'int f(void) { return 0; }'
    }
    library NEW_2
    cc -o "$WORK/app" -x c - -L"$WORK" -lf -Wl,-rpath,"$WORK" <<<'int f(void); int main(void) { return f(); }'
    run -0 user srun --mpi-diag=strict "$WORK/app"
    library OLD_1
    run -1 user srun "$WORK/app"
    run -78 user srun --mpi-diag "$WORK/app"
    has "needs version NEW_2 of libf.so"
}

@test "a refusal says how to go on regardless, and that works" {
    run -78 user srun --mpi-diag --mpi=none -N2 hello.mpich
    has_lines 1 'to run it regardless: --mpi-diag=no-pmi-mismatch'
    run -0 user srun --mpi-diag=no-pmi-mismatch --mpi=none -N2 hello.mpich
}

@test "missing-library: nothing is refused that another plugin's variables can provide" {
    place "$PROGRAMS/solver.mpich" n1
    add_plugin "spank_setenv(spank, \"LD_LIBRARY_PATH\", \"$PROGRAMS\", 1)"
    run -0 user srun --mpi-diag -w n1 /tmp/app
    has_lines 1 'warning \[missing-library\].*unless the plugin site.so provides it'
}

@test "missing-library: nor a task that another plugin wraps" {
    place "$PROGRAMS/solver.mpich" n1
    add_plugin "if (spank_prepend_task_argv)
        spank_prepend_task_argv(spank, 2, (const char *[]){\"env\", \"LD_LIBRARY_PATH=$PROGRAMS\"})"
    # Before Slurm 23.11 the call does not exist, and the loader fails.
    run -0 user sh -c 'srun --mpi-diag=verbose -w n1 /tmp/app; [ $? != 78 ]'
    has "the plugin site.so can still change it"
}

@test "binary-differs: the minority is named" {
    place "$PROGRAMS/hello.mpich" n1 n2 n3
    run -0 user srun --mpi-diag=strict --mpi=pmi2 -N3 /tmp/app
    mpicc.mpich -O0 -o "$WORK/other" "$SOURCE/tests/programs/hello.c"
    place "$WORK/other" n1
    run -0 user srun --mpi-diag --mpi=pmi2 -N3 /tmp/app
    has_lines 1 'mpi-diag: '
    has "warning [binary-differs] n1: /tmp/app is another build here than on 2 other nodes"
}

@test "binary-differs: programs that differ on purpose are fine" {
    place "$PROGRAMS/plain" n1
    place /bin/true n2
    run -0 user srun --mpi-diag=strict -w n1 /tmp/app : -w n2 /tmp/app
    lacks "mpi-diag:"
    printf '0 plain\n1 true\n' >"$WORK/multi"
    run -0 user srun --mpi-diag=strict -N2 --multi-prog "$WORK/multi"
    lacks "mpi-diag:"
}

@test "illegal-instruction: a simulated older processor gets a warning" {
    grep -qw avx2 /proc/cpuinfo || skip "this processor cannot run the x86-64-v3 program"
    sed 's/ avx2 / /' /proc/cpuinfo >"$WORK/cpuinfo"
    alter n2 "mount --bind $WORK/cpuinfo /proc/cpuinfo" "umount /proc/cpuinfo"
    run -0 user srun --mpi-diag -w n1,n2 plain-v3
    has_lines 1 'warning \[illegal-instruction\] n2: .*x86-64-v3.*avx2'
    run -0 user srun --mpi-diag=strict -w n2 plain
}
