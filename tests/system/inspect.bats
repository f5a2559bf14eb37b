load helpers

@test "the line that inspect prints works for conda-forge's MPIs, and a wrong one is refused" {
    local pair mpi wrong
    for pair in openmpi-4:pmi2 openmpi-5:none mpich-4.2:pmix mpich-4.3:none; do
        other_mpi "${pair%:*}"
        wrong=${pair#*:}
        build_with "$mpi" hello
        run -0 user mpi-diag inspect --json "$WORK/hello"
        holds ".mpi.tested and (.mpi.version | startswith(\"$(cut -d- -f2 <<<"${pair%:*}")\"))"
        run -0 user FI_PROVIDER=tcp sh -c "$(jq -r '.launch | sub("diag"; "diag=strict -N2")' <<<"$output")"
        has_lines 2 'rank . of 2'
        lacks "mpi-diag:"
        run -78 user srun --mpi-diag --mpi="$wrong" -N2 "$WORK/hello"
    done
}

@test "Intel MPI is known by its own version, and by the PMI library that it loads" {
    intel_mpi hello
    run -0 user mpi-diag inspect --json "$WORK/hello"
    holds '.mpi.name == "Intel MPI" and (.mpi.version | test("^20[0-9]{2}[.]"))'
    local launch=(srun -K1 --mpi-diag -N2) library=I_MPI_PMI_LIBRARY=libpmi2.so.0
    run -0 user "${INTEL[@]}" "${launch[@]}" --mpi=none "$WORK/hello"
    has_lines 2 'rank 0 of 1'
    has_lines 1 'warning \[pmi-mismatch\] .*Use: srun --mpi=pmi2'
    cc -shared -o "$WORK/libshim.so" -x c /dev/null -Wl,--no-as-needed -l:libpmix.so.2
    local pairing
    for pairing in A=1:pmi2 A=1:pmix $library:pmi2 I_MPI_PMI_LIBRARY=libpmi.so.0:none \
        I_MPI_PMI_LIBRARY=libpmix.so.2:pmix "I_MPI_PMI_LIBRARY=$WORK/libshim.so:pmix"; do
        run -0 user "${INTEL[@]}" "${pairing%:*}" "${launch[@]}" --mpi="${pairing#*:}" "$WORK/hello"
        has_lines 2 'rank . of 2'
        lacks "mpi-diag:"
    done
    run ! user "${INTEL[@]}" $library "${launch[@]}" --mpi=pmix "$WORK/hello"
    has_lines 1 "warning \[pmi-mismatch\] .*does not support PMIx with $library"
    run ! user "${INTEL[@]}" $library I_MPI_PMI=pmix "${launch[@]}" --mpi=pmi2 "$WORK/hello"
    has_lines 1 'warning \[pmi-mismatch\] .*no start-up protocol'
}

@test "the system's Open MPI is known, with its transports, and refused as separate copies" {
    run -0 user mpi-diag inspect --json hello.openmpi
    holds ".mpi | .name == \"Open MPI\" and .tested and .pmi == [\"pmix\"] and any(.transports[]; . == \"tcp\") and
        (.version | startswith(\"$(pkg-config --modversion ompi-c)\")) and .parameter_files != []"
    run user srun --mpi=pmi2 -N2 hello.openmpi
    lacks "of 2"
    run -78 user srun --mpi-diag --mpi=pmi2 -N2 hello.openmpi
}

@test "vendors' MPIs are recognised by their banners, marked untested, and never refused" {
    local banner
    for banner in "Intel(R) MPI Library 2021.11 for Linux* OS=Intel MPI" \
        "MVAPICH2 Version      : 2.3.7=MVAPICH" "MPI VERSION    : CRAY MPICH version 8.1.28.15=Cray MPICH"; do
        # A stand-in that has the vendor's documented version text, and nothing else of theirs.
        cc -shared -fPIC -o "$WORK/libmpi.so.12" -x c - <<<"const char *v(void) { return \"${banner%=*}\"; }
            int PMPI_Init(void) { return 0; } int MPI_Init(void) { return 0; }"
        cc -o "$WORK/app" -x c - -x none "$WORK/libmpi.so.12" <<<"int MPI_Init(void); int main(void) { return MPI_Init(); }"
        run -0 user mpi-diag inspect --json "$WORK/app"
        holds ".mpi.name == \"${banner#*=}\" and .mpi.version != \"\" and (.mpi.tested | not)"
        run -0 user srun --mpi-diag -N2 "$WORK/app"
        lacks "error"
    done
}

@test "it sees through wrappers, and heeds what env assigns" {
    local wrapper
    for wrapper in "env A=1 B=2" "numactl -N 0 --localalloc" "taskset -c 0" "time -f %e" "nice -n 1 env A=1"; do
        # shellcheck disable=SC2086
        run -78 user srun --mpi-diag -n2 $wrapper hello.mpich
        has_lines 1 'pmi-mismatch'
    done
    cp "$PROGRAMS/solver.mpich" "$WORK"
    run -0 user srun --mpi-diag env LD_LIBRARY_PATH="$PROGRAMS" "$WORK/solver.mpich"
}

@test "files that cannot be inspected are reported so, and left to run" {
    head -c 3000 "$PROGRAMS/hello.mpich" | install /dev/stdin "$WORK/truncated"
    install -m 711 "$PROGRAMS/plain" "$WORK/unreadable"
    install "$PROGRAMS/plain" "$WORK/foreign"
    printf '\xb7' | dd of="$WORK/foreign" bs=1 seek=18 conv=notrunc status=none
    local program
    for program in "$WORK"/{truncated,unreadable,foreign} plain-static; do
        run user srun --mpi-diag=strict --mpi-diag-report="$REPORT" -n2 "$program"
        holds '(.refused | not) and any(.findings[]; .id == "not-inspected")' "$REPORT"
    done
    install -s "$PROGRAMS/hello.mpich" "$WORK/stripped"
    run -0 user srun --mpi-diag=strict --mpi=pmi2 -n2 "$WORK/stripped"
}

@test "a program that a task prolog can still change is not refused" {
    cp "$PROGRAMS/solver.mpich" "$WORK"
    printf '#!/bin/sh\necho export LD_LIBRARY_PATH=%s\n' "$PROGRAMS" | install /dev/stdin "$WORK/prolog"
    run -0 user srun --mpi-diag=verbose --task-prolog="$WORK/prolog" "$WORK/solver.mpich"
    has "--task-prolog can still change it"
}

@test "healthy work prints nothing, even under strict" {
    printf '#!/bin/sh\nexec hello.openmpi\n' | install /dev/stdin "$WORK/script"
    echo 'from mpi4py import MPI; MPI.COMM_WORLD.Barrier()' >"$WORK/barrier.py"
    local nodes work
    for nodes in -N1 -N3; do
        for work in "--mpi=pmix "{hello.openmpi,hello_fortran.openmpi,"$WORK/script","/usr/bin/python3 $WORK/barrier.py"} \
            "--mpi=pmi2 "{hello.mpich,window.mpich} plain-static hostname; do
            # shellcheck disable=SC2086
            run -0 user srun --mpi-diag=strict $nodes -n3 $work
            lacks "mpi-diag:"
        done
    done
    run -0 user srun --mpi-diag=strict --mpi=pmi2 -N1 -n2 hello_fortran.mpich
    lacks "mpi-diag:"
    run -0 user srun --mpi-diag=strict --mpi=pmix -N1 -n2 nwchem.openmpi "$PROGRAMS/water.nw"
    lacks "mpi-diag:"
}

@test "the value of a wrapper's bundled option is not taken for the program" {
    mkdir -m 777 "$WORK/logs"
    run -0 user srun --mpi-diag=strict time -ao "$WORK/logs/times" true
    grep -q elapsed "$WORK/logs/times"
}

@test "the program's own options are not taken for srun's" {
    run -78 user srun --mpi-diag --mpi=pmix -n2 hello.mpich --multigrid --container-size=3
    has_lines 1 'pmi-mismatch'
}

@test "a library without a soname finds its neighbours beside the link to it" {
    cd "$WORK"
    mkdir a b view
    cc -shared -xc - -o b/libb.so <<<'int b(void) { return 0; }'
    cc -shared -xc - -o a/liba.so -Lb -lb "-Wl,-rpath,\$ORIGIN" <<<'int b(void); int a(void) { return b(); }'
    ln -s ../a/liba.so ../b/libb.so view
    cc -xc - -o program -Lview -la -Wl,-rpath,"$WORK/view" <<<'int a(void); int main(void) { return a(); }'
    run -0 user srun --mpi-diag=strict "$WORK/program"
    rm view/libb.so
    run -78 user srun --mpi-diag "$WORK/program"
}

@test "a program that srun broadcasts is inspected" {
    run -78 user srun --mpi-diag --bcast=/tmp/ --mpi=pmix -N2 "$PROGRAMS/hello.mpich"
    has_lines 1 'pmi-mismatch'
    run -0 user srun --mpi-diag=strict --bcast=/tmp/ --mpi=pmi2 -N2 "$PROGRAMS/hello.mpich"
    lacks "mpi-diag:"
}

@test "calls from a library that is only named like an MPI count as the program's" {
    needs_open_mpi_4 "needs no fix for windows"
    mpicc.openmpi -shared -fPIC -Dmain=solve -Wl,-soname,libmpisolver.so -o "$WORK/libmpisolver.so" "$SOURCE/tests/programs/window.c"
    cc -xc - -xnone "$WORK/libmpisolver.so" -Wl,-rpath,"$WORK" -o "$WORK/solver" \
        <<<'int solve(int, char **); int main(int count, char **words) { return solve(count, words); }'
    run ! user srun --mpi=pmix -N2 "$WORK/solver"
    run -0 user srun --mpi-diag --mpi=pmix -N2 "$WORK/solver"
}
