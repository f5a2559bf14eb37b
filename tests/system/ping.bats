# mpi-diag ping. It judges latency and bandwidth, which other tests' load would distort.
# bats file_tags=alone
load helpers

# usage: filter NODE RULE    Adds an nftables rule for what the node sends.
filter() {
    alter "$1" "nft add table ip cut; nft add chain ip cut out '{ type filter hook output priority 0; }'
        nft add rule ip cut out ip daddr 10.77.0.1-10.77.0.3 $2" "nft delete table ip cut"
}

ping_all() {
    user srun -Q --mpi=pmix -N3 mpi-diag ping --timeout 1 "$@" 2>>"$WORK/errors"
}

@test "a sound network raises no alarm" {
    run -0 ping_all --json
    holds '.findings == [] and (.pairs | length) == 3 and
        all(.pairs[]; .reached and .latency_us > 0 and .bandwidth_mb_s > 0)'
    run -0 user srun --mpi=pmix -N3 -n6 mpi-diag ping --provider tcp
    has_lines 1 '^healthy: 3 nodes, 3 pairs'
    has_lines 3 '^ +n. \|'
}

@test "a node whose jobs' traffic is dropped is blamed alone" {
    local node
    for node in n1 n3; do
        filter $node "meta skuid alice drop"
        run -2 ping_all --json
        holds ".findings[0].id == \"fabric-unreachable\" and [.findings[].nodes] == [\"$node\"]"
        reset-nodes
    done
}

@test "so is a node that is cut off altogether" {
    filter n2 drop
    run ! ping_all --json
    holds '.findings[0].nodes == "n2"'
}

@test "a node that loses large messages is named, also where it has one partner" {
    filter n2 "meta skuid alice meta length gt 1400 drop"
    run -2 ping_all --json
    holds '[.findings[].nodes] == ["n2"] and (.findings[0].summary | contains("MTU"))'
    run -2 user srun -Q --mpi=pmix -w n1,n2 mpi-diag ping --timeout 1
    has "n[1-2]: pairs of these nodes pass small messages and lose large ones"
}

@test "a slow node is named" {
    alter n2 "tc qdisc add dev eth0 root tbf rate 400mbit burst 128k latency 100ms" "tc qdisc delete dev eth0 root" ||
        skip "this kernel cannot shape traffic with tbf"
    run -1 ping_all --json --timeout 3
    holds '.findings[0].id == "fabric-slow" and .findings[0].nodes == "n2"'
}

@test "a provider that is not there, one node, and no PMIx each get a clear answer" {
    run -2 ping_all --provider nosuch
    has "n[1-3]: libfabric has no usable provider named nosuch"
    run -3 user srun --mpi=pmix -N1 mpi-diag ping
    run -3 user mpi-diag ping
    has "srun --mpi=pmix"
}
