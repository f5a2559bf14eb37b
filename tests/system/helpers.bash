# shellcheck shell=bash disable=SC2034,SC2154
# For tests that run as root on the test cluster's login host. Jobs run as alice or bob.
bats_require_minimum_version 1.5.0
load ../assertions

NODES=/run/cluster/nodes
PROGRAMS=/run/cluster/programs
PREFIX=/run/cluster/prefix
CONFIG=$PREFIX/etc/mpi-diag/mpi-diag.conf
WORK=/run/cluster/home/alice/work
REPORT=$WORK/report.json
SOURCE=$BATS_TEST_DIRNAME/../..
# One node then behaves like part of a larger job, and Open MPI's btl/ofi is on, as it is upstream.
ON_HFI=ALL,LD_PRELOAD=$PROGRAMS/hfi-sim.so,PSM2_RCVTHREAD=0
HFI_SETTINGS=("PSM2_DEVICES=self,shm,hfi" "OMPI_MCA_btl=^uct,openib")

setup() {
    trap 'trap "" USR1; needs_pmix' USR1
    install -d -o alice -m 777 $WORK
}

teardown() {
    scancel --quiet --user alice
    scancel --quiet --user bob
    eventually no_jobs
    # Without cgroups, Slurm does not find an agent that the test has stopped.
    pkill -CONT -x agent || true
    reset-nodes || return
    rm -rf $WORK /run/cluster/home/*/.{openmpi,local/state}
    no_sanitizer_reports /run/cluster/sanitizer
}

no_jobs() {
    [[ -z $(squeue -h) ]]
}

eventually() {
    local deadline=$((SECONDS + ${PATIENCE:-30}))
    until "$@"; do
        ((SECONDS < deadline)) || {
            echo "never came true: $*" >&2
            return 1
        }
        sleep 0.05
    done
}

none_runs() {
    ! pgrep -x "$1" >/dev/null
}

none_completing() {
    [[ -z $(squeue -h -t completing) ]]
}

# usage: [WHO=bob] [LIMIT=SECONDS] user [NAME=VALUE...] COMMAND...
user() {
    # This often runs in a subshell, from which only a signal can have the test skipped.
    if cannot_launch "$@"; then
        kill -USR1 $$
        return 1
    fi
    eventually none_completing
    as-user "${WHO:-alice}" timeout -k 3 "${LIMIT:-60}" env "$@" </dev/null 3>&-
}

# usage: batch SCRIPT_TEXT SBATCH_OPTION...    Prints the job's output, and returns its status.
batch() {
    local status=0 job
    job=$(user sbatch --parsable -o $WORK/batch.out "${@:2}" --wrap "$1; echo \$? >$WORK/batch.status") || return
    PATIENCE=60 eventually has_ended "$job"
    cat $WORK/batch.out
    [[ -s $WORK/batch.status ]] && status=$(<$WORK/batch.status) || status=1
    rm -f $WORK/batch.status
    return "$status"
}

has_ended() {
    [[ -z $(squeue -h -j "$1") ]]
}

configure() {
    printf '%s\n' "$@" >>$CONFIG
    daemon start n1 n2 n3
}

status_holds() {
    on "$1" mpi-diag status --json | jq -e "$2" >/dev/null
}

none_drained() {
    [[ -z $(sinfo -h -R) ]]
}

slurm_has_pmix() {
    [[ ! -e /run/cluster/no-pmix ]]
}

cannot_launch() {
    [[ $* == *--mpi=pmix* ]] && ! slurm_has_pmix
}

# Only a test that does not give `user` the option --mpi=pmix has to say so.
needs_pmix() {
    slurm_has_pmix || skip "this Slurm has no PMIx plugin"
}

# usage: needs_open_mpi_4 REASON
needs_open_mpi_4() {
    [[ $(pkg-config --modversion ompi-c) == 4.* ]] || skip "this Open MPI is newer than 4, and $1"
}

# usage: other_mpi PATTERN    Sets $mpi to the first of MPI_PREFIXES whose version matches.
other_mpi() {
    for mpi in ${MPI_PREFIXES//:/ }; do
        compgen -G "$mpi/conda-meta/$1*" >/dev/null && return
    done
    skip "MPI_PREFIXES names no conda-forge $1; see tests/other-mpis"
}

# usage: intel_mpi NAME    Builds $WORK/NAME, and sets $INTEL to the variables that it needs.
# conda-forge's run-time package has no mpi.h, and MPICH's has the same interface.
intel_mpi() {
    local mpi headers
    other_mpi mpich-4.2
    headers=$mpi/include
    other_mpi impi_rt
    build_with "$mpi" "$1" -I"$headers"
    INTEL=(FI_PROVIDER_PATH="$mpi/lib" I_MPI_OFI_PROVIDER=tcp)
}

# usage: build_with PREFIX NAME [FLAG...]    Builds $WORK/NAME from the test program of that name.
build_with() {
    cc -g -I"$1/include" "$SOURCE/tests/programs/$2.c" -o "$WORK/$2" -L"$1/lib" -lmpi \
        -Wl,-rpath,"$1/lib" "${@:3}"
}
