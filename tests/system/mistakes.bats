# Users' ordinary mistakes, made with real applications in the batch scripts of tests/mistakes.
load helpers

MISTAKES=$SOURCE/tests/mistakes

# usage: named_at_end PREFIX    Each such job's last 12 lines have a verdict that gives its reason.
named_at_end() {
    local name reason job last count=0 misses=0
    ! cannot_launch "$(cat "$MISTAKES/$1"*.sh)" || needs_pmix
    cp -r "$MISTAKES" "$WORK/prepared"
    chown -R alice "$WORK/prepared"
    user env -C "$WORK/prepared" ./prepare &>"$WORK/prepared.log"
    while IFS=$'\t' read -r name reason; do
        [[ $name == "$1"* ]] || continue
        cp -a "$WORK/prepared" "$WORK/$name"
        job=$(user sbatch --parsable --mpi-diag -D "$WORK/$name" -o job.out "$WORK/$name/$name.sh")
        if [[ $name == *-hang ]]; then
            PATIENCE=15 eventually grep -qs 'python -m mpi4py' "$WORK/$name/job.out"
            scancel "$job"
        fi
        PATIENCE=60 eventually has_ended "$job"
        # Open MPI 5 ends its help texts with a NUL.
        last=$(tail -n 12 "$WORK/$name/job.out" | tr -d '\0' | sed -nE '/^mpi-diag: (error|as told)/,$p')
        ((++count))
        [[ $last == *"$reason"* && $last != *"has exited due to"* ]] || { ((++misses)) && echo "== $name lacks: $reason" && tail -n 14 "$WORK/$name/job.out"; }
    done <"$MISTAKES/cases.tsv"
    ((count > 0 && misses == 0))
}

@test "mistakes with LAMMPS are named at the end of the job's output" {
    named_at_end lammps
}

@test "so are those with GROMACS" {
    named_at_end gromacs
}

@test "so are those with Quantum ESPRESSO" {
    named_at_end espresso
}

@test "so are those with NWChem" {
    named_at_end nwchem
}

@test "so are those with mpi4py" {
    named_at_end mpi4py
}

@test "so are those in one's own Fortran and C" {
    named_at_end fortran
    rm -r "$WORK/prepared"
    named_at_end c-
}

@test "so are those in the script itself" {
    named_at_end script
}
