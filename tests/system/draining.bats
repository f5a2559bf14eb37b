# The brake, resuming, draining for warnings and the dry run, on simulated adapters.
load helpers

port() {
    echo "$NODES/$1/sys/class/infiniband/hfi1_0/ports/1"
}

healthcheck() {
    on "$1" env SLURMD_NODENAME="$1" "$PREFIX/libexec/mpi-diag/healthcheck"
}

drained() {
    sinfo -h -N -p main -t drain -o %N | paste -sd,
}

checks_to() {
    healthcheck n1 && [[ $(drained) == "$1" ]]
}

@test "when every node loses the subnet manager, the brake holds and says so" {
    local node checks=()
    for node in n1 n2 n3; do
        fake-hfi $node 8
        echo '2: INIT' >"$(port $node)/state"
    done
    configure "[health]" "drain = yes"
    for node in n1 n2 n3; do
        healthcheck $node 2>>"$WORK/said" 3>&- &
        checks+=($!)
    done
    wait "${checks[@]}"
    healthcheck n1
    [[ $(drained) == n? ]]
    run -0 sinfo -h -R
    has "mpi-diag: link down; "
    (($(grep -c "NOT DRAINING.*probably the fabric's" "$WORK/said") >= 2))
    node=n3 && [[ $(drained) != n3 ]] || node=n2
    run -0 on $node mpi-diag status --prometheus
    has "mpi_diag_drain_braked 1"
    echo "drain_limit = 100%" >>"$CONFIG"
    daemon reload $node
    healthcheck $node
    [[ $(drained) == n?,n? ]]
    status_holds $node '.health.braked | not'
}

reboot_n1() {
    daemon stop n1
    rm -r "$NODES/n1/run/mpi-diag"
    daemon start n1
}

# Longer than resume_after, with a health check at either end.
stays_drained() {
    eventually status_holds n1 '.health.verdict == "healthy"'
    checks_to n1
    sleep 1.5
    checks_to n1
}

# bats test_tags=slow
@test "a node that stays healthy is resumed, but not again and again, even across reboots" {
    fake-hfi n1 8
    configure "[health]" "drain = yes" "resume_after = 1" "resume_limit = 1"
    echo '1: DOWN' >"$(port n1)/state"
    checks_to n1
    fake-hfi n1 8
    reboot_n1
    eventually checks_to ""
    reboot_n1
    eventually status_holds n1 '.health.verdict == "healthy"'
    echo '1: DOWN' >"$(port n1)/state"
    checks_to n1
    [[ $(sinfo -h -n n1 -o %E) == *"stays out"* ]]
    fake-hfi n1 8
    reboot_n1
    stays_drained
}

@test "a drain to whose reason an administrator has added is no longer resumed" {
    fake-hfi n1 8
    configure "[health]" "drain = yes" "resume_after = 1"
    echo '1: DOWN' >"$(port n1)/state"
    checks_to n1
    scontrol update nodename=n1 state=drain reason="$(sinfo -h -n n1 -o %E), new cable ordered"
    fake-hfi n1 8
    daemon reload n1
    stays_drained
}

@test "a node is not resumed after a reboot while one of its two ports is still down" {
    fake-hfi n1 8 2
    configure "[health]" "drain = yes" "resume_after = 1"
    eventually status_holds n1 '.health.verdict == "healthy"'
    echo '1: DOWN' >"$(port n1)/state"
    checks_to n1
    reboot_n1
    stays_drained
    fake-hfi n1 8 2
    eventually checks_to ""
}

@test "a drain beyond the limit that Slurm took but did not confirm is lifted by the next check" {
    mkdir "$WORK/bin"
    ln -s "$(command -v sinfo)" "$WORK/bin"
    # Another node wins the race meanwhile, and the answer is lost.
    install /dev/stdin "$WORK/bin/scontrol" <<EOF
#!/bin/sh
$(command -v scontrol) "\$@" || exit
[ "\$3" = State=DRAIN ] || exit 0
$(command -v scontrol) update NodeName=n2 "\$3" "\$4"
exit 1
EOF
    fake-hfi n1 8
    configure "[health]" "drain = yes" "[paths]" "slurm_bin = $WORK/bin"
    echo '2: INIT' >"$(port n1)/state"
    checks_to n1,n2
    run -0 checks_to n2
    has "NOT DRAINING n1"
}

@test "a poor link is told to jobs, and drains where the site chose that warning, after a dry run" {
    fake-hfi n1 8
    configure "[health]" "drain = yes" "drain_for = link-flapping"
    eventually status_holds n1 '.health.verdict == "healthy"'
    echo '25 Gb/sec (1X EDR)' >"$(port n1)/rate"
    checks_to ""
    run -0 user srun --mpi-diag=strict -w n1 true
    has "warning [link-degraded] n1: port hfi1_0:1 runs at 25"
    echo "dry_run = yes" >>"$CONFIG"
    echo 8 >"$(port n1)/counters/link_downed"
    daemon reload n1
    run -0 checks_to ""
    has "dry run: would drain n1"
    run -0 on n1 mpi-diag status --prometheus
    has_lines 2 '^mpi_diag_findings\{id="link-(flapping|degraded)"\} 1'
    has 'mpi_diag_findings{id="link-errors"} 0'
    sed -i /dry_run/d "$CONFIG"
    daemon reload n1
    checks_to n1
    run -0 sinfo -h -R
    has "mpi-diag: link flaps "
}

@test "srun mpi-diag health folds its nodes' answers, and leaves JSON, scripts and statuses alone" {
    fake-hfi n1 8
    fake-hfi n2 8
    fake-hfi n3 8
    echo '1: DOWN' >"$(port n3)/state"
    run -2 user srun -N3 mpi-diag health --no-providers
    has_lines 1 '^n\[1-2\]: healthy; hfi1_0:1 Omni-Path, up, 100 Gb/s'
    has_lines 1 'error \[link-down\] n3: '
    has_lines 1 "Exited with exit code"
    has "n3: task 2: Exited with exit code 2"
    run -2 user srun -N3 mpi-diag health --no-providers --json
    has_lines 3 '"verdict"'
    run -0 user srun -N3 sh -c 'mpi-diag health --no-providers; true'
    has_lines 3 '^health '
}

# A second controller, whose nodes m1 to m200 have no slurmd. n1 runs the hooks of all.
start_large_cluster() {
    mkdir "$WORK/state"
    {
        grep -E '^(SlurmctldHost|SlurmUser|AuthInfo|MailProg)=' "$SLURM_CONF"
        printf '%s\n' ClusterName=large SlurmctldPort=16817 SlurmdPort=16818 SlurmdTimeout=0 \
            "StateSaveLocation=$WORK/state" "SlurmctldPidFile=$WORK/pid" "SlurmctldLogFile=$WORK/log" \
            "NodeName=m"{1..200}" NodeAddr=127.0.0.1" "PartitionName=main Nodes=ALL"
    } >"$WORK/slurm.conf"
    SLURM_CONF=$WORK/slurm.conf timeout 120 slurmctld -D &>/dev/null 3>&- &
    controller=$!
    # Slurm does not undrain a node whose state is still unknown, and 24.11 keeps the reason.
    eventually large scontrol update nodename='m[1-200]' state=down reason="mpi-diag: new"
    large scontrol update nodename='m[1-200]' state=resume
}

large() {
    SLURM_CONF=$WORK/slurm.conf "$@"
}

# usage: all_run HOOK    Sets $left to the nodes that stay drained, and $ever to all that were.
all_run() {
    : >"$WORK/log"
    seq -f SLURMD_NODENAME=m%g 200 | large on n1 xargs -P 200 -I NAME \
        env NAME SLURM_JOB_ID=7 SLURM_JOB_UID=0 "$PREFIX/libexec/mpi-diag/$1" 2>"$WORK/said"
    left=$(large sinfo -h -N -t drain | wc -l)
    ever=$(grep -c 'state set to DRAIN' "$WORK/log")
    echo "$1: $left stay drained, of $ever"
}

# bats test_tags=alone
@test "of 200 nodes that decide at once, no more than the limit stay drained" {
    local controller left ever
    start_large_cluster
    fake-hfi n1 8
    echo '2: INIT' >"$(port n1)/state"
    configure "[health]" "drain = yes" "drain_limit = 5%"
    eventually status_holds n1 '.health.verdict == "fault" and .health.settled'
    all_run healthcheck
    ((left <= 10 && ever >= 10 && ever < 100))
    (($(grep -c "NOT DRAINING" "$WORK/said") > 100))
    large scontrol update state=undrain nodename="$(large sinfo -h -N -t drain -o %N | paste -sd,)"
    # The prolog's turns are too short to keep so many apart.
    all_run prolog
    ((left <= 10 && ever >= 10))
    kill "$controller"
    wait "$controller"
}
