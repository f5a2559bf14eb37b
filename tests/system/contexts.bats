# Real Open MPI and libpsm2, over the simulated driver of tests/hfi-sim.
load helpers

# usage: on_hfi SRUN_ARGUMENT...
on_hfi() {
    user "${HFI_SETTINGS[@]}" srun --export="$ON_HFI" --mpi=pmix -w n1 "$@"
}

# usage: start_holder RANKS SRUN_OPTION...    Leaves a job running until $WORK/go exists.
start_holder() {
    on_hfi -n"$1" "${@:2}" hello.openmpi "$WORK/go" >"$WORK/holder" 2>&1 3>&- &
    holder=$!
    eventually file_has_lines "$1" '^rank' "$WORK/holder"
}

release_holder() {
    touch "$WORK/go"
    wait "$holder"
}

@test "two contexts a rank exhaust the adapter, and mpi-diag keeps the other exclusions" {
    needs_open_mpi_4 "does not run out of contexts so"
    fake-hfi n1 8
    run ! on_hfi -n5 hello.openmpi
    has "PML add procs failed"
    reset-nodes
    fake-hfi n1 8
    run -0 on_hfi -n5 --mpi-diag hello.openmpi
    has_lines 5 '^rank . of 5'
    has_lines 1 'fixed \[hfi-contexts-exhausted\] n1: 5 ranks .* 10 .*OMPI_MCA_btl=\^uct,openib,ofi'
}

@test "ranks that outnumber the contexts share them" {
    fake-hfi n1 3
    start_holder 12 --mpi-diag --exclusive
    status_holds n1 '.units[0].free == 0'
    release_holder
}

@test "a step that cannot fit is refused with the arithmetic" {
    fake-hfi n1 2
    run -78 on_hfi -n9 --mpi-diag hello.openmpi
    has "9 ranks on a node need at least 3"
    has "At most 8 ranks fit"
    none_drained
}

@test "a program that does not use the adapter is never refused" {
    fake-hfi n1 2
    run -0 user srun --mpi-diag -w n1 -O -n200 hostname
    has_lines 200 '^n1$'
    lacks "mpi-diag"
    run -0 user srun --mpi-diag --mpi=pmix -w n1 -n9 hello.openmpi
    lacks "mpi-diag"
}

@test "a node without an adapter is untouched" {
    run -0 user "${HFI_SETTINGS[@]}" srun --mpi-diag -w n2 -n4 env
    has_lines 4 '^OMPI_MCA_btl=\^uct,openib$'
    lacks "PSM2_MAX"
    lacks "MPI_LOCAL"
}

@test "the site's exclusions are kept, and a user's list of transports is left alone" {
    fake-hfi n1 8
    alter n1 "sed -i.kept -e '1i btl = ^uct,self2' -e '/^btl = /d' /etc/openmpi/openmpi-mca-params.conf" \
        "mv /etc/openmpi/openmpi-mca-params.conf{.kept,}"
    run -0 user srun --mpi-diag -w n1 printenv OMPI_MCA_btl
    [[ $output == ^uct,self2,ofi ]]
    run -0 user OMPI_MCA_btl=self,ofi srun --mpi-diag -w n1 printenv OMPI_MCA_btl
    [[ $output == self,ofi ]]
}

@test "a PSM2 setting that is given through env is not met with a cap that contradicts it" {
    fake-hfi n1 8
    run -0 on_hfi -n6 --mpi-diag env PSM2_RANKS_PER_CONTEXT=1 hello.openmpi
    has_lines 6 '^rank . of 6'
}

@test "mpirun inside sbatch is cured, and its daemons get no rank numbers" {
    fake-hfi n1 4
    local script="mpirun.openmpi --bind-to none -x LD_PRELOAD=$PROGRAMS/hfi-sim.so -x PSM2_RCVTHREAD=0 hello.openmpi"
    needs_open_mpi_4 "its mpirun gives PSM2 no job key"
    export "${HFI_SETTINGS[@]}"
    run ! batch "$script" -w n1 -n6
    reset-nodes
    fake-hfi n1 4
    run -0 batch "env; $script" -w n1 -n6 --mpi-diag
    has_lines 6 '^rank . of 6'
    lacks "MPI_LOCAL"
}

@test "mpirun's ranks on a later node are cured too" {
    fake-hfi n1 4
    fake-hfi n2 4
    export "${HFI_SETTINGS[@]}"
    run -0 batch "mpirun.openmpi -H n2 -n 1 printenv OMPI_MCA_btl PSM2_RANKS_PER_CONTEXT" -w n1,n2 --ntasks-per-node=6 --mpi-diag
    [[ $output == ^uct,openib,ofi$'\n'4 ]]
}

@test "the second of two jobs dies without mpi-diag" {
    fake-hfi n1 8
    HFI_SETTINGS[1]="OMPI_MCA_btl=^uct,openib,ofi"
    start_holder 6
    WHO=bob run ! on_hfi -n6 hello.openmpi
    has "PSM2"
    release_holder
}

@test "both jobs run with it, though the daemon is killed between them" {
    fake-hfi n1 8
    start_holder 6 --mpi-diag
    daemon kill n1
    daemon start n1
    status_holds n1 '.cpus == 16 and .units[0].reserved == 5 and .units[0].outside == 0'
    WHO=bob run -0 on_hfi -n6 --mpi-diag hello.openmpi
    has_lines 6 '^rank . of 6'
    release_holder
    eventually status_holds n1 '.units[0].reserved == 0 and .units[0].free == 8'
}

@test "contexts taken outside the ledger are counted" {
    fake-hfi n1 8
    HFI_SETTINGS[1]="OMPI_MCA_btl=^uct,openib,ofi"
    start_holder 6
    status_holds n1 '.units[0].outside == 6'
    WHO=bob run -0 on_hfi -n6 --mpi-diag hello.openmpi
    has "PSM2_MAX_CONTEXTS_PER_JOB=2"
    release_holder
}

@test "ranks on libfabric's psm2 provider share contexts, under a uuid of the step's own" {
    needs_open_mpi_4 "cannot share contexts through libfabric"
    fake-hfi n1 4
    HFI_SETTINGS+=(OMPI_MCA_mtl=ofi OMPI_MCA_pml=cm FI_PROVIDER=psm2)
    run ! on_hfi -n6 hello.openmpi
    reset-nodes
    fake-hfi n1 4
    run -0 on_hfi -n6 --mpi-diag-report="$REPORT" hello.openmpi
    has_lines 6 '^rank . of 6'
    holds 'any(.changes[]; .name == "FI_PSM2_UUID")' "$REPORT"
}

@test "an opx that is not found cannot be predicted, which is said, and nothing is refused" {
    fake-hfi n1 1
    run user OMPI_MCA_mtl=ofi FI_PROVIDER=opx srun --mpi-diag --mpi=pmix -w n1 -n6 hello.openmpi
    ((status != 78))
    has_lines 1 'warning \[hfi-demand-unknown\]'
}

@test "a job's share follows the CPUs that Slurm declares, threads included" {
    fake-hfi n3 64
    run -0 batch "mpi-diag status --json" -w n3 -n16 --mpi-diag
    holds '.cpus == 64 and .units[0].jobs[0].cpus == 16 and .units[0].reserved == 16'
    run -0 batch "mpi-diag status --json" -w n3 --exclusive --mpi-diag
    holds '.units[0].reserved == 64'
}

@test "the hooks hold a share from a job's start to its end" {
    fake-hfi n1 8
    touch "$NODES/n1/run/use-hooks"
    run -0 batch "sleep 0.5; mpi-diag status --json" -w n1 -n8
    holds '.units[0].reserved == 6 and .units[0].jobs[0].steps == []'
    status_holds n1 '.units[0].reserved == 0'
}

@test "the epilog names a process that still holds a context" {
    fake-hfi n1 8
    touch "$NODES/n1/run/use-hooks"
    echo 7 >"$NODES/n1/sys/class/infiniband/hfi1_0/nfreectxts"
    on n1 as-user alice sh -c 'exec sleep 30 </run/fabric/dev/hfi1_0' 3>&- &
    eventually grep -qx sleep "/proc/$!/comm"
    run -0 user srun -w n1 true
    eventually grep -q "process $! (sleep)" /run/cluster/log/hooks-n1
    kill $!
}

@test "the share of a step whose slurmstepd vanished is reclaimed" {
    fake-hfi n1 8
    on n1 sh -c 'ask-daemon; exec sleep 0' \
        <<<'{"v":1,"type":"step-begin","job":9999,"step":0,"uid":61001,"cpus":4,"tasks":4}'
    eventually status_holds n1 '.units[0].jobs == []'
    on n1 jq -e '.jobs == []' /run/mpi-diag/ledger.json
}

@test "a damaged ledger is set aside with a message" {
    daemon stop n1
    echo '{"format":1,"jobs":[{"id":' >"$NODES/n1/run/mpi-diag/ledger.json"
    daemon start n1
    [[ -s $NODES/n1/run/mpi-diag/ledger.json.damaged ]]
    grep -q "set aside" /run/cluster/log/mpi-diagd-n1
}

@test "a user can neither take nor release another's share, nor hoard" {
    fake-hfi n1 8
    start_holder 6 --mpi-diag
    local job ticket request
    job=$(squeue -h -o %A)
    ticket=$(on n1 jq '.jobs[0].steps[0].pid' /run/mpi-diag/ledger.json)
    for request in '"job-end"' '"step-end"' '"grant"' '"job-begin"' '"step-begin"'; do
        run -0 on n1 as-user bob ask-daemon \
            <<<"{\"v\":1,\"type\":$request,\"job\":$job,\"ticket\":$ticket,\"uid\":61002,\"need\":8}"
        holds '.type == "error"'
    done
    # Its own user may ask again, for a later program, and the grants do not add up.
    for request in 1 2 3; do
        run -0 on n1 as-user alice ask-daemon \
            <<<"{\"v\":1,\"type\":\"grant\",\"ticket\":$ticket,\"kind\":\"firm\",\"unit_mask\":1,\"need\":2,\"want\":8}"
        holds '.type == "ok" and .contexts >= 2 and .contexts <= 5'
    done
    status_holds n1 '.units[0].reserved == 5'
    release_holder
}

@test "a step waits for contexts that are about to be freed" {
    fake-hfi n1 2
    # Rank 0 has ended, and the step's other task ends a moment after the next step has begun.
    user srun --mpi-diag -w n1 -n2 sh -c \
        "[ \$SLURM_PROCID = 0 ] && exit; echo ready; until [ -e $WORK/go ]; do sleep 0.1; done" \
        >"$WORK/holder" 3>&- &
    eventually file_has_lines 1 ready "$WORK/holder"
    local free=$NODES/n1/sys/class/infiniband/hfi1_0/nfreectxts
    echo 0 >"$free"
    (sleep 1 && echo 2 >"$free" && touch "$WORK/go") 3>&- &
    run -0 on_hfi -n4 --mpi-diag hello.openmpi
    has_lines 4 '^rank . of 4'
}

@test "an mpirun job is warned when processes outside Slurm hold every context" {
    fake-hfi n1 4
    run -0 batch true -w n1,n2 --mpi-diag
    lacks "mpi-diag:"
    echo 0 >"$NODES/n1/sys/class/infiniband/hfi1_0/nfreectxts"
    run -0 batch true -w n1,n2 --mpi-diag=no-probe
    has_lines 1 'warning \[hfi-contexts-exhausted\] n1: only 0 of .* 4 .*mpi-diag status'
    run -0 user srun --mpi-diag --mpi=pmix -w n1,n2 plain-static
    has_lines 1 'warning \[hfi-contexts-exhausted\] n1: only 0 of'
    run -0 batch true -w n1,n2 --mpi-diag
    lacks "mpi-diag:"
    run ! batch "PSM2_DEVICES=self,shm,hfi mpirun.openmpi -n 2 -x LD_PRELOAD=$PROGRAMS/hfi-sim.so:\$LD_PRELOAD hello.openmpi" \
        -w n1 -n2 --mpi-diag
    has_lines 1 'error \[hfi-contexts-exhausted\] n1: .*only 0 of'
}

@test "contexts are counted for the ranks that mpirun really starts" {
    needs_open_mpi_4 "its mpirun gives PSM2 no job key"
    fake-hfi n1 4
    export "${HFI_SETTINGS[@]}"
    local mpirun="mpirun.openmpi --oversubscribe --bind-to none -x LD_PRELOAD=$PROGRAMS/hfi-sim.so:\$LD_PRELOAD -x PSM2_RCVTHREAD=0"
    run -0 batch "$mpirun -n 7 hello.openmpi" -w n1 -n2 --mpi-diag
    has_lines 7 '^rank . of 7'
    has_lines 1 'fixed \[hfi-contexts-exhausted\] n1: 7 ranks'
}
