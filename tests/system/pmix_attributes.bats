# shellcheck disable=SC2016
load helpers

FOUND='kinds=mpi,system file=/run/mpi-diag/topology.xml cpus=[1-9]'

@test "the lookups hang on two nodes without mpi-diag, and return with it" {
    LIMIT=6 run ! user srun --mpi=pmix -N2 pmix-lookup
    ((status == 124 || status == 137))
    lacks "kinds="
    run -0 user srun --mpi-diag --mpi=pmix -N2 pmix-lookup
    has_lines 2 "$FOUND"
    lacks "mpi-diag:"
}

@test "block, cyclic and uneven layouts, and a node whose host name is not its name" {
    local layout
    for layout in "-n6 -m block" "-n6 -m cyclic" "-n7 -m plane=3" "-n4"; do
        # shellcheck disable=SC2086
        run -0 user srun --mpi-diag --mpi=pmix -N3 $layout pmix-lookup
        has_lines "${layout:2:1}" "$FOUND"
    done
}

@test "a heterogeneous step" {
    local step=(srun --mpi-diag --mpi=pmix -n1 -w n1 pmix-lookup : -n3 -w "n2,n3" pmix-lookup)
    LIMIT=20 run user "${step[@]}"
    # Before Slurm 24.05.4, about one such step in 100 leaves srun hanging in pmixp_abort_agent_stop,
    # with or without mpi-diag.
    if ((status == 124 || status == 137)) && [[ $(srun --version | tr -dc 0-9.) < 24.05.4 ]]; then
        scancel --user alice
        run user "${step[@]}"
    fi
    ((status == 0))
    has_lines 4 "$FOUND"
    lacks "mpi-diag:"
}

@test "concurrent steps each get their own kinds" {
    run -0 batch "srun --overlap --mpi=pmix --mpi-diag-memory-kinds=cuda:device pmix-lookup &
        srun --overlap --mpi=pmix --mpi-diag-memory-kinds=rocm,mpi:alloc_mem pmix-lookup; wait" -N2
    has_lines 2 'kinds=cuda:device '
    has_lines 2 'kinds=rocm,mpi:alloc_mem '
}

@test "the site can change the default kinds" {
    configure "[launch]" "memory_kinds = system, cuda"
    run -0 user srun --mpi-diag --mpi=pmix pmix-lookup
    has "kinds=system,cuda "
}

@test "if the daemon never ran, the lookups still return" {
    daemon stop n1 n2
    rm -r "$NODES"/n[12]/run/mpi-diag
    run -0 user srun --mpi-diag --mpi=pmix -w n1,n2 pmix-lookup
    has_lines 2 'kinds=mpi,system file= cpus=[1-9]'
}

@test "nor does a new hwloc then print an error" {
    local mpi
    other_mpi libhwloc-2.15
    # shellcheck disable=SC2046
    cc -I"$mpi/include" "$SOURCE/tests/programs/pmix_lookup.c" -o "$WORK/lookup" "$mpi/lib/libhwloc.so" \
        -Wl,-rpath,"$mpi/lib" $(pkg-config --cflags --libs pmix)
    daemon stop n1
    rm -r "$NODES"/n1/run/mpi-diag
    run -0 user HWLOC_HIDE_ERRORS=1 srun --mpi-diag --mpi=pmix -w n1 "$WORK/lookup"
    has "Failed to read input file"
    run -0 user srun --mpi-diag --mpi=pmix -w n1 "$WORK/lookup"
    has "file= cpus="
    lacks "hwloc"
}

@test "a confined step sees only its own CPU" {
    [[ -d $NODES/c1 ]] || skip "the confined node needs cgroup v1"
    (($(nproc) > 1)) || skip "this machine has one CPU"
    run -0 user HWLOC_THISSYSTEM_ALLOWED_RESOURCES=0 srun --mpi-diag --mpi=pmix -p confined -c1 pmix-lookup
    local whole=${output##*cpus=}
    run -0 user srun --mpi-diag --mpi=pmix -p confined -c1 pmix-lookup
    ((${output##*cpus=} < whole))
}

@test "the user's store is kept, and Open MPI is spared the hash store" {
    run -0 user PMIX_MCA_gds=ds21,hash srun --mpi-diag --mpi=pmix printenv PMIX_MCA_gds
    [[ $output == ds21,hash ]]
    run -0 user srun --mpi-diag-report="$REPORT" --mpi=pmix -N2 hello.openmpi
    holds 'all(.changes[]; .kind != "environment")' "$REPORT"
}

all_four_use() {
    [[ $(user "${@:2}" | grep -c "store=$1") == 4 ]]
}

@test "a node's ranks agree on the store, also where some have no probe or start late" {
    local odd script='[ $SLURM_PROCID != 1 ] || eval "$0"; exec memory_kinds.openmpi'
    for odd in "unset LD_PRELOAD" "sleep 1"; do
        run -0 user srun --mpi-diag --mpi=pmix -w n1 -n3 sh -c "$script" "$odd"
        has_lines 3 'store=hash'
    done
}

@test "Open MPI behind a script is spared the hash store, and so is an MPICH without PMIx" {
    local script=(--mpi=pmix -N2 -n4 sh -c memory_kinds.openmpi)
    run -0 user srun --mpi-diag=no-probe "${script[@]}"
    has_lines 4 'store=hash'
    run -0 user srun --mpi=pmix printenv PMIX_GDS_MODULE
    local expected=any
    # With the keys in it, PMIx 5's own store crashes Open MPI in MPI_Init.
    [[ $output != *shmem* ]] || expected="hash"
    # On a busy machine, a node's ranks may start too far apart.
    eventually all_four_use "$expected" srun --mpi-diag "${script[@]}"
    run user srun --mpi-diag-report="$REPORT" --mpi=pmix -n1 memory_kinds.mpich
    holds 'all(.changes[]; .name != "PMIX_MCA_gds")' "$REPORT"
}

@test "a PMIx server that does not answer holds up no step, and the plugin stays loaded" {
    readelf --dynamic "$(find "$PREFIX" -name spank_mpi_diag.so)" | grep -q NODELETE
    ! ldd "$PREFIX/bin/mpi-diag" | grep -q libasan || skip "the sanitizer needs the real dlsym"
    cc -shared -fPIC -D_GNU_SOURCE -o "$WORK/stuck.so" -xc - <<'END'
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>
static int stuck(void) { for (;;) pause(); }
void *dlsym(void *library, const char *name) {
    void *(*real)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    return strcmp(name, "PMIx_Resolve_peers") ? real(library, name) : (void *)stuck;
}
END
    alter n1 "restart-slurmd n1 env LD_PRELOAD=$WORK/stuck.so" "restart-slurmd n1"
    LIMIT=20 run -0 user srun --mpi-diag --mpi=pmix -w n1 hello.openmpi
    has_lines 1 'warning \[remedy-failed\] n1: .*did not answer in time'
    eventually no_jobs
}
