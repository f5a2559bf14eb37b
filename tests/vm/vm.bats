# What namespaces cannot show. Runs as root in the machine that tests/in-vm boots.
# shellcheck disable=SC2016
load ../system/helpers

CONFIG=/etc/mpi-diag/mpi-diag.conf
cp -n $CONFIG /run/shipped.conf

user() {
    runuser -u alice -- env -C /home/alice PATH="$PATH:/opt/tests/bin" timeout 200 "$@" </dev/null 3>&-
}

is_idle() {
    [[ $(sinfo -h -o %t) == idle ]]
}

setup_file() {
    ip link add cluster type dummy
    ip address add 10.77.0.1/24 dev cluster
    ip link set cluster up
    systemctl start slurmctld slurmd
    eventually is_idle
}

setup() {
    export PATIENCE=90
}

teardown() {
    scancel --quiet --user alice
    eventually no_jobs
    sysctl -q kernel.yama.ptrace_scope=0
    cp /run/shipped.conf $CONFIG
    systemctl reset-failed mpi-diagd
    systemctl restart mpi-diagd
}

main_pid() {
    systemctl show --value -p MainPID mpi-diagd
}

has_restarted() {
    [[ $(main_pid) != "$1" ]] && mpi-diag status >/dev/null 2>&1
}

journal_has() {
    journalctl -u mpi-diagd | grep -q -- "$1"
}

status_is() {
    mpi-diag status --json | jq -e "$1" >/dev/null
}

@test "the unit is ready at boot, sandboxed below 3, and doctor finds nothing" {
    systemctl is-active mpi-diagd
    run -0 systemd-analyze security --threshold=29 mpi-diagd
    echo "# ${lines[-1]}" >&3
    run -0 mpi-diag doctor --json
    holds '.findings == []'
    run -0 mpi-diag status --json
    holds '.topology.cores == 2 and .topology.pci_devices > 0'
}

@test "systemd restarts a daemon that was killed, or that stalls" {
    local signal pid
    for signal in KILL STOP; do
        pid=$(main_pid)
        kill -$signal "$pid"
        [[ $signal == KILL ]] || eventually journal_has 'Watchdog timeout'
        eventually has_restarted "$pid"
    done
}

@test "a bad file on reload keeps the old settings, and the journal names its line" {
    local pid
    pid=$(main_pid)
    printf '[health]\ndrian = yes\n' >$CONFIG
    systemctl reload mpi-diagd
    eventually journal_has "mpi-diag.conf:2: unknown key 'drian'.*keeping the old settings"
    [[ $(main_pid) == "$pid" ]]
}

@test "from its sandbox the daemon asks Slurm for the node's size, and an upgrade keeps its ledger" {
    local unit=/opt/simulated/class/infiniband/hfi1_0
    mkdir -p $unit/ports/1
    echo 8 | tee $unit/nctxts >$unit/nfreectxts
    printf '[paths]\nsysfs = /opt/simulated\n' >$CONFIG
    systemctl restart mpi-diagd
    user sbatch -n1 --wrap 'sleep 600'
    eventually status_is '.units[0].reserved == 4'
    [[ $(jq .node_cores /run/mpi-diag/ledger.json) == 2 ]]
    local pid
    pid=$(main_pid)
    dpkg -i /packages/mpi-diag{,-node}_*.deb /packages/mpi-diag-slurm*.deb
    eventually has_restarted "$pid"
    status_is '.units[0].reserved == 4'
    [[ $(squeue -h -o %t) == R ]]
}

@test "an out-of-memory kill under cgroup v2 is named with its rank, limit and peak" {
    run ! user srun -K1 --mpi-diag --mem=200 --mpi=pmix -n2 deadlock.openmpi grow
    has "[out-of-memory] vm: rank 1 was killed for lack of memory; the limit is 200 MiB a node"
    has_lines 1 "the peak was (19.|200) MiB"
}

@test "under cgroup v2 a confined step sees only its own CPU in the served topology" {
    run -0 user srun --mpi-diag --mpi=pmix -n1 -c1 pmix-lookup
    has "cpus=1"
    run -0 user srun --mpi-diag --mpi=pmix -n1 -c2 pmix-lookup
    has "cpus=2"
}

@test "the watchdog reads ranks under ptrace_scope=1, also behind a script" {
    sysctl -q kernel.yama.ptrace_scope=1
    # Open MPI's shared-memory transport would open the ranks to ptrace by itself.
    local launch=(env "OMPI_MCA_btl=self,tcp" srun "--mpi-diag=hang=8,kill-on-hang" --mpi=pmix -n2)
    run ! user "${launch[@]}" deadlock.openmpi
    has_lines 1 'error \[hang\]'
    has_lines 1 'rank +0 .*MPI_Recv'
    run ! user "${launch[@]}" sh -c 'deadlock.openmpi; true'
    has_lines 1 'error \[hang\]'
    run ! user "${launch[@]/hang=8/no-probe,hang=8}" sh -c 'deadlock.openmpi; true'
    has_lines 1 'error \[hang\]'
    run -0 user env ASAN_OPTIONS=verbosity=0 srun --mpi-diag=hang=8 printenv ASAN_OPTIONS
    has "verify_asan_link_order=0:verbosity=0"
    sysctl -q kernel.yama.ptrace_scope=2
    run -1 mpi-diag doctor
    has "[ptrace-denied]"
}

history_has_failure() {
    mpi-diag history --json | grep -q app-segfault
}

@test "from its sandbox the daemon keeps the history, and the metrics follow its death" {
    local metrics=/var/lib/prometheus/node-exporter/mpi-diag.prom
    run ! user srun --mpi-diag sh -c 'kill -SEGV $$'
    eventually history_has_failure
    journalctl -t mpi-diag-history | grep -q app-segfault
    mkdir -p "${metrics%/*}"
    systemctl start mpi-diag-metrics.service
    grep -qx 'mpi_diag_up 1' $metrics
    systemctl stop mpi-diagd
    systemctl start mpi-diag-metrics.service
    grep -qx 'mpi_diag_up 0' $metrics
}

@test "a Soft-RoCE port that is taken down is found, and drains the node" {
    modprobe rdma_rxe
    ip link add fabric type dummy
    ip link set fabric up
    rdma link add rxe0 type rxe netdev fabric
    printf '[health]\ndrain = yes\ninterval = 1\n' >$CONFIG
    systemctl reload mpi-diagd
    eventually status_is '.health.ports[0] | .name == "rxe0:1" and .link == "up"'
    SLURMD_NODENAME=vm /usr/libexec/mpi-diag/healthcheck
    none_drained

    ip link set fabric down
    eventually status_is '.health.verdict == "fault" and .health.settled'
    run -2 mpi-diag health --no-providers
    has "RoCE port rxe0:1 is down"
    run user timeout 20 srun true
    run -0 sinfo -h -R -o %E
    has "mpi-diag: link down; RoCE port rxe0:1 is down"
    scontrol update nodename=vm state=resume
    rdma link delete rxe0
    rm /run/mpi-diag/health.json
}

@test "with the packages removed and slurm.conf unchanged, jobs run and the node is not drained" {
    dpkg --remove mpi-diag-node "$(dpkg-query -W -f '${Package}' 'mpi-diag-slurm*')"
    eventually is_idle
    run -0 user srun hostname
    [[ $output == vm ]]
    eventually is_idle
    dpkg -i /packages/mpi-diag-node_*.deb
}
