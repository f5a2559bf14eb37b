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

@test "TCP does not pass for the fabric" {
    run -0 ping_all
    has "Only TCP was tested"
    fake-hfi n1 8
    fake-hfi n2 8
    run -1 ping_all --json
    holds '.only_tcp and [.findings[].nodes] == ["n[1-2]"] and (.findings[0].summary | contains("hfi1_0"))'
    run -0 ping_all --provider tcp
}

@test "each adapter is tested, and a fault is put down to its own" {
    local number
    for number in 1 2 3; do
        alter n$number "ip link add eth1 link eth0 type macvlan mode bridge; ip link set eth1 up
            ip address add 10.78.0.$number/24 dev eth1" "ip link delete eth1" ||
            skip "this kernel has no macvlan for a second adapter"
    done
    run -0 ping_all --json --adapters eth0,eth1
    holds '([.adapters[].name] | sort) == ["eth0", "eth1"] and (.pairs | length) == 6 and all(.pairs[]; .reached)'
    on n3 ip route add blackhole 10.78.0.0/30
    run -0 ping_all
    run -2 ping_all --adapters eth0,eth1
    on n3 ip route delete blackhole 10.78.0.0/30
    has_lines 1 '\['
    has "n3: on eth1, reached none of its partners"
}

@test "a provider that is not there, one node, and no PMIx each get a clear answer" {
    run -2 ping_all --provider nosuch
    has "n[1-3]: libfabric has no usable provider named nosuch"
    run -3 user srun --mpi=pmix -N1 mpi-diag ping
    run -3 user mpi-diag ping
    has "srun --mpi=pmix"
}
