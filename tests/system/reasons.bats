# Why a job hangs, from the probe's records. SEEDS sets how many random programs each case gets.
load helpers
load running

# usage: tangle MPI SEED ENDING
tangle() {
    echo "$*"
    user srun --mpi-diag=hang=1,kill-on-hang --mpi-diag-report="$REPORT" --mpi="${PMI[$1]}" \
        -N2 -n3 "tangle.$1" "$2" "$3"
}

@test "each deadlock of a random program gets its reason" {
    local mpi ending seed=0
    for _ in $(seq "${SEEDS:-1}"); do
        for mpi in "${!PMI[@]}"; do
            for ending in cycle tag-mismatch collective-mismatch peer-gone; do
                run ! tangle "$mpi" $((++seed)) $ending
                holds "[.findings[] | [.id, .reason]] == [[\"hang\", \"$ending\"]]" "$REPORT"
                eventually no_jobs
            done
        done
    done
}

@test "a straggler draws one warning, with its stack, and the job finishes" {
    local mpi seed=0
    for _ in $(seq "${SEEDS:-1}"); do
        for mpi in "${!PMI[@]}"; do
            run tangle "$mpi" $((++seed)) straggler
            has_lines 3 finished
            holds '[.findings[] | [.id, .reason]] == [["possible-hang", "straggler"]]' "$REPORT"
            has_lines 1 'not in MPI .*<- the others wait for this rank'
            run -0 tangle "$mpi" $((++seed)) well
            lacks mpi-diag:
        done
    done
}

@test "stacks gives peers, tags and the reason, also to root, and draws the graph" {
    start 4 srun --mpi-diag=hang=300 --mpi=pmix "${TWO_BY_TWO[@]}" deadlock.openmpi
    sleep 1
    run -0 mpi-diag stacks "$job"
    has_lines 1 'MPI_Recv .*\(from [0-9], tag [0-9]+\)'
    has "ranks wait for each other in a circle"
    run -0 user mpi-diag stacks --dot "$job"
    has_lines 1 'rank0 -> rank[1-3] '
    finish
}

@test "mpirun's ranks get their reason too" {
    job=$(user sbatch --parsable --mpi-diag=hang=1,kill-on-hang -N2 -n4 -o "$OUTPUT" \
        --wrap 'mpirun.openmpi --bind-to none tangle.openmpi 7 tag-mismatch')
    eventually has_ended "$job"
    run cat "$OUTPUT"
    has "sent tag 41"
}
