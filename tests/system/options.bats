load helpers
load running

@test "a healthy step prints nothing" {
    run -0 user srun --mpi-diag --mpi=pmix -N3 true
    [[ -z $output ]]
}

@test "an unknown keyword is rejected at submission, with the valid ones" {
    local command
    for command in "srun --mpi-diag=bogus true" "sbatch --mpi-diag=bogus --wrap true" \
        "salloc --mpi-diag=bogus true" "MPI_DIAG=bogus srun true"; do
        # shellcheck disable=SC2086
        run ! user $command
        has "unknown keyword 'bogus'"
        has "strict"
    done
    no_jobs
}

@test "malformed values are rejected at submission" {
    run ! user srun --mpi-diag-memory-kinds=mpi,,cuda true
    has "memory-kinds"
    run ! user srun --mpi-diag-report=%x true
    has "%j is the job"
    run ! user sbatch --mpi=pmix --wrap true
}

@test "MPI_DIAG turns it on, and the option outranks it" {
    run -0 user MPI_DIAG=hostid,verbose srun --mpi=pmix true
    has "PMIX_MCA_gds=hash"
    run -0 user MPI_DIAG=verbose srun --mpi-diag=off --mpi=pmix env
    lacks "PMIX_MCA_gds"
}

@test "check changes nothing and refuses nothing" {
    run -0 user srun --mpi-diag=check --mpi-diag-report="$REPORT" --mpi=pmix -N2 hello.mpich
    has_lines 1 'error \[pmi-mismatch\]'
    holds '.changes == [] and .refused == false' "$REPORT"
}

@test "the report names every change, folded, in a file named for the step" {
    run -0 user srun --mpi-diag-report="$WORK/%j.%s.json" --mpi=pmix -N3 printenv SLURM_JOB_ID
    holds '.schema == 1 and all(.findings[]; .severity == "info") and .nodes == "n[1-3]" and
        any(.changes[]; .name == "PMIX_MCA_gds" and .value == "hash" and .nodes == "n[1-3]")' \
        "$WORK/${lines[0]}.0.json"
}

@test "steps inherit the option from sbatch and salloc, even with --export=NONE" {
    run -0 batch "/usr/bin/srun --mpi=pmix /usr/bin/env" --mpi-diag --export=NONE
    has "PMIX_MCA_gds=hash"
    run -0 user salloc --mpi-diag srun --mpi=pmix env
    has "PMIX_MCA_gds=hash"
}

@test "a site that turns it on for everyone only reports, until it opts into a remedy" {
    configure "[launch]" "everyone = yes"
    run -0 user srun --mpi=pmix -N2 hello.mpich
    has_lines 1 'pmi-mismatch'
    run -1 user srun grep -q nothing /dev/null
    lacks mpi-diag
    run -0 user srun --mpi=pmix env
    lacks "PMIX_MCA_gds"
    configure "remedies = pmi-key-hang"
    run -0 user srun --mpi=pmix env
    has "PMIX_MCA_gds=hash"
}

@test "a bad configuration is named with its line, and the step goes on" {
    echo "colour = red" >>"$CONFIG"
    run -0 user srun --mpi-diag -N2 true
    has_lines 1 "mpi-diag.conf:8: unknown key 'colour'"
}

@test "a refusal on one node ends the whole step with 78, and drains nothing" {
    fake-hfi n2 1
    LIMIT=20 run -78 user srun --mpi-diag --mpi=pmix -w n1,n2 --ntasks-per-node=5 hello.openmpi
    has_lines 1 'error \[hfi-contexts-exhausted\] n2:'
    eventually no_jobs
    none_drained
}

@test "a node that cannot reach srun prints its own findings, and srun counts it as unknown" {
    # Slurm's own ports are alike, so the message is told by its first bytes: {"v"
    alter n2 "nft add table ip cut; nft add chain ip cut out '{ type filter hook output priority 0; }'
        nft add rule ip cut out ip daddr 10.77.0.254 meta l4proto tcp @th,256,32 0x7b227622 drop" \
        "nft delete table ip cut"
    daemon stop n2
    run -0 user srun --mpi-diag -w n1,n2 true
    has "[daemon-unavailable] n2"
    has "[no-report] n2"
}

# Set here alone: with it, Slurm 22.05's threads race for a port in a heterogeneous step.
@test "srun takes the nodes' reports within SrunPortRange" {
    { cat "$SLURM_CONF" && echo SrunPortRange=62000-62999; } >"$WORK/slurm.conf"
    local option counts=()
    for option in --mpi-diag=off --mpi-diag; do
        start 1 SLURM_CONF="$WORK/slurm.conf" srun "$option" -w n1 sh -c 'echo rank 0 ready; exec sleep 60'
        run -0 sh -c "ss -Hltnp | grep '\"srun\"'"
        has_lines "${#lines[@]}" ':62[0-9]{3} '
        counts+=("${#lines[@]}")
        finish
        lacks no-report
    done
    ((counts[1] == counts[0] + 1))
}

@test "a word that was typed without its equals sign is pointed out" {
    run -78 user srun --mpi-diag verbose true
    has "--mpi-diag=verbose"
}
