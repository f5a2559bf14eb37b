# The checks of the node and of settings: each where it fires, and a near miss.
load helpers

OPEN_MPI=(--mpi=pmix -w "n1,n2" hello.openmpi)
MPICH=(--mpi=pmi2 -w "n1,n2" hello.mpich)

# usage: warns ID [NAME=VALUE...] -- SRUN_ARGUMENT...    strict then refuses, before the real failure.
warns() {
    local settings=("${@:2}") split=0
    until [[ ${settings[split]} == -- ]]; do split=$((split + 1)); done
    run -78 user "${settings[@]:0:split}" srun --mpi-diag=strict "${settings[@]:split+1}"
    has_lines 1 "warning \[$1\]"
}

# The same arguments, for a step that must not give the finding.
passes() {
    local settings=("${@:2}") split=0
    until [[ ${settings[split]} == -- ]]; do split=$((split + 1)); done
    run user "${settings[@]:0:split}" srun -K1 --mpi-diag-report="$REPORT" "${settings[@]:split+1}"
    holds "all(.findings[]; .id != \"$1\" or .severity == \"info\")" "$REPORT"
}

@test "memlock-limit: the soft limit is raised on a node with a simulated fabric" {
    fake-hfi n1 8
    run -0 user prlimit --memlock=65536: srun -w n1 sh -c 'ulimit -l'
    [[ $output == 64 ]]
    run -0 user prlimit --memlock=65536: srun --mpi-diag -l -w n1,n2 sh -c 'ulimit -l'
    has "0: $(ulimit -Hl)"
    has "1: 64"
}

@test "memlock-limit: a limit that is not ours to raise gets the administrator's remedy" {
    fake-hfi n1 8
    alter n1 "restart-slurmd n1 prlimit --memlock=65536:65536" "restart-slurmd n1"
    warns memlock-limit -- "${MPICH[@]}"
    has "n1: the tasks may lock only 64 KiB"
    has "LimitMEMLOCK=infinity"
    passes memlock-limit -- --mpi=pmi2 -w n2,n3 hello.mpich
}

@test "memlock-limit: a simulated RoCE device that is down, or that the MPI ignores, is no fabric" {
    local port=$NODES/n1/sys/class/infiniband/irdma0/ports/1
    mkdir -p "$port"
    echo Ethernet >"$port/link_layer"
    echo '4: ACTIVE' >"$port/state"
    alter n1 "restart-slurmd n1 prlimit --memlock=65536:65536" "restart-slurmd n1"
    warns memlock-limit -- "${MPICH[@]}"
    passes memlock-limit OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader,tcp -- "${OPEN_MPI[@]}"
    echo '1: DOWN' >"$port/state"
    mkdir -p "$NODES"/n{1,2}/sys/class/net/eth0
    echo up | tee "$NODES"/n{1,2}/sys/class/net/eth0/operstate
    configure '[health]' 'interfaces = eth0'
    eventually status_holds n1 '.health.ports | length == 2'
    passes memlock-limit -- "${MPICH[@]}"
}

@test "open-file-limit: a soft limit that the ranks exceed is raised" {
    local launch=(--mpi=pmix -K1 -w "n1,n2" --ntasks-per-node=2 hello.openmpi)
    run ! user prlimit --nofile=16: srun "${launch[@]}"
    run -0 user prlimit --nofile=16: srun --mpi-diag "${launch[@]}"
    has_lines 1 'fixed \[open-file-limit\]'
    warns open-file-limit prlimit --nofile=32: -- --propagate=NOFILE "${launch[@]}"
    passes open-file-limit prlimit --nofile=256: -- "${launch[@]}"
}

@test "shm-full" {
    alter n1 "mount -t tmpfs -o size=16k tmpfs /dev/shm" "umount /dev/shm"
    # MPICH 5 gets by without shared memory.
    pkg-config --atleast-version 5 mpich || LIMIT=20 run ! user srun -K1 --mpi=pmi2 -w n1 -n4 hello.mpich
    warns shm-full -- --mpi=pmi2 -w n1 -n2 hello.mpich
    passes shm-full -- --mpi=pmi2 -w n2 -n2 hello.mpich
}

@test "hostname-unresolved" {
    grep -vw n2 /etc/hosts >"$NODES/n2/hosts"
    warns hostname-unresolved -- "${MPICH[@]}"
    has "] n2: "
    echo "127.0.1.1 n2" >>"$NODES/n2/hosts"
    passes hostname-unresolved -- "${OPEN_MPI[@]}"
    ((status == 0))
}

@test "tcp-unreachable: an interface that is not there" {
    LIMIT=20 run ! user OMPI_MCA_btl_tcp_if_include=ib7 OMPI_MCA_mtl=^ofi,psm2 srun -K1 "${OPEN_MPI[@]}"
    warns tcp-unreachable OMPI_MCA_btl_tcp_if_include=ib7 -- "${OPEN_MPI[@]}"
    passes tcp-unreachable OMPI_MCA_btl_tcp_if_include=eth0 -- "${OPEN_MPI[@]}"
}

@test "tcp-unreachable: a site's file that keeps Open MPI to the loopback interface" {
    local node file=/etc/openmpi/openmpi-mca-params.conf
    local mpirun="timeout 10 mpirun.openmpi --bind-to none --mca btl tcp,self hello.openmpi"
    for node in n1 n2; do
        alter $node "sed -i '1i btl_tcp_if_include=lo' $file" "sed -i 1d $file"
    done
    # A rank then connects to itself, and says so. One that reaches its neighbor may hang in silence.
    run ! batch "$mpirun" -w n1,n2 --ntasks-per-node=1
    [[ $(first_cause "$WORK/batch.out") == tcp-unreachable ]]
    run -0 batch "$mpirun" -w n1,n2 --ntasks-per-node=2 --mpi-diag
    has_lines 4 'rank . of 4'
    has "fixed [tcp-unreachable]"
    run -0 batch "$mpirun" -w n1 -n2 --mpi-diag
    lacks mpi-diag:
}

@test "tcp-unreachable: a bridge with the same address on each node" {
    local node
    for node in n1 n2; do
        alter $node "ip link add docker0 type bridge; ip address add 172.17.0.1/16 dev docker0
            ip link set docker0 up" "ip link delete docker0"
    done
    warns tcp-unreachable -- "${OPEN_MPI[@]}"
    has "172.17.0.1, on docker0"
    passes tcp-unreachable OMPI_MCA_btl_tcp_if_exclude=lo,docker0 -- "${OPEN_MPI[@]}"
    ((status == 0))
}

@test "cma-denied: under a seccomp filter, Open MPI is told to copy twice" {
    needs_open_mpi_4 "does so by itself"
    alter n1 "restart-slurmd n1 $PROGRAMS/without-cma" "restart-slurmd n1"
    run user srun --mpi=pmix -w n1 -n2 large_message.openmpi
    has "errno = 1"
    run -0 user srun --mpi-diag --mpi=pmix -w n1 -n2 large_message.openmpi
    has_lines 1 'fixed \[cma-denied\]'
    lacks "errno"
    passes cma-denied -- --mpi=pmix -w n2 -n2 large_message.openmpi
    # A simulated XPMEM counts only once the program has its library too.
    mkdir -p "$NODES/n1/sys/class/misc/xpmem"
    local launch=(--mpi=pmix -w n1 -n2 large_message.openmpi)
    run -0 user srun --mpi-diag "${launch[@]}"
    has_lines 1 'fixed \[cma-denied\]'
    cc -shared -xc /dev/null -o "$WORK/libxpmem.so.0"
    passes cma-denied LD_PRELOAD="$WORK/libxpmem.so.0" -- "${launch[@]}"
}

@test "cpu-bind-conflict: a mask inherited from outside the job" {
    [[ -d $NODES/c1 ]] || skip "the confined node needs cgroup v1"
    (($(nproc) > 1)) || skip "this machine has one CPU"
    local all
    all=$(printf 'quiet,mask_cpu:0x%x' $(((1 << $(nproc)) - 1)))
    run ! batch "SLURM_CPU_BIND=$all srun true" -p confined -n1
    has "CPU binding outside of job step allocation"
    run -78 batch "SLURM_CPU_BIND=$all srun --mpi-diag=strict true" -p confined -n1
    has_lines 1 'warning \[cpu-bind-conflict\] c1'
    run -0 batch "SLURM_CPU_BIND=$all srun --mpi-diag=strict true" -p confined --exclusive
}

@test "pmix-incompatible" {
    LIMIT=20 run ! user PMIX_MCA_psec=^native,munge,none srun -K1 "${OPEN_MPI[@]}"
    warns pmix-incompatible PMIX_MCA_psec=^native,munge,none -- "${OPEN_MPI[@]}"
    passes pmix-incompatible PMIX_MCA_psec=native -- "${OPEN_MPI[@]}"
}

@test "ucx-unavailable" {
    local setting
    for setting in UCX_NET_DEVICES=mlx5_0:1 UCX_TLS=rc,sm,self; do
        LIMIT=20 run ! user $setting srun -K1 "${MPICH[@]}"
        warns ucx-unavailable $setting -- "${MPICH[@]}"
    done
    warns ucx-unavailable OMPI_MCA_pml=ucx -- "${OPEN_MPI[@]}"
    passes ucx-unavailable UCX_NET_DEVICES=eth0 UCX_TLS=tcp,sm,self -- "${MPICH[@]}"
    ((status == 0))
}

@test "ofi-provider-unusable" {
    local ofi=(OMPI_MCA_pml=cm OMPI_MCA_mtl=ofi)
    LIMIT=20 run ! user "${ofi[@]}" FI_PROVIDER=verbs srun -K1 "${OPEN_MPI[@]}"
    warns ofi-provider-unusable "${ofi[@]}" FI_PROVIDER=verbs -- "${OPEN_MPI[@]}"
    warns ofi-provider-unusable "${ofi[@]}" FI_PROVIDER_PATH=/nowhere -- "${OPEN_MPI[@]}"
    passes ofi-provider-unusable "${ofi[@]}" FI_PROVIDER=tcp -- "${OPEN_MPI[@]}"
    passes ofi-provider-unusable FI_PROVIDER=verbs -- "${MPICH[@]}"
}

@test "cxi-no-vni, on a simulated Slingshot node" {
    mkdir -p "$NODES/n1/sys/class/cxi/cxi0/device/properties"
    echo 1 >"$NODES/n1/sys/class/cxi/cxi0/device/properties/link"
    warns cxi-no-vni OMPI_MCA_mtl=ofi -- --mpi=pmix -w n1 hello.openmpi
    passes cxi-no-vni OMPI_MCA_mtl=ofi SLINGSHOT_VNIS=1025 -- --mpi=pmix -w n1 hello.openmpi
}

@test "mr-cache-fault" {
    warns mr-cache-fault OMPI_MCA_mtl=ofi FI_MR_CACHE_MONITOR=kdreg2 -- "${OPEN_MPI[@]}"
    passes mr-cache-fault OMPI_MCA_mtl=ofi FI_MR_CACHE_MONITOR=memhooks -- --mpi=pmix hello.openmpi
}

@test "gpu-aware-missing" {
    [[ $(ldd "$PROGRAMS/hello.mpich") != *libze_loader* ]] || skip "this MPICH was built for GPUs"
    warns gpu-aware-missing MPICH_GPU_SUPPORT_ENABLED=1 -- "${MPICH[@]}"
    warns gpu-aware-missing UCX_TLS=tcp,cuda_copy -- "${MPICH[@]}"
    passes gpu-aware-missing MPICH_GPU_SUPPORT_ENABLED=0 -- "${MPICH[@]}"
}
