# srun's real collector, with more simulated nodes than it serves at once. tests/bench/run has 10,000.
# shellcheck disable=SC2016
load helpers

# usage: wide SCENARIO    Leaves what the user sees in $output, and the figures in $WORK/figures.
wide() {
    printf '#!/bin/sh\necho "$0" >>%s/calls\n' "$WORK" | install /dev/stdin "$WORK/scontrol"
    cp "$WORK"/{scontrol,scancel}
    run -0 sh -c "HOME=$WORK $BUILD_DIR/tests/width $1 700 $WORK >$WORK/figures"
    holds '.reports == 1400 and .unanswered == 0' "$WORK/figures"
    [[ ! -e $WORK/calls || $(wc -l <"$WORK/calls") -le 3 ]]
}

@test "wide: no report of a launch or a refusal is lost, and they fold into one line" {
    wide launch
    [[ -z $output ]]
    wide refusal
    has_lines 1 .
    has "error [pmi-mismatch] n[1-700]: "
}

@test "wide: a death and a hang each give one report" {
    wide death
    has_lines 1 'mpi-diag: error'
    has "[app-segfault] n700: rank 89472 was the first to die"
    wide hang
    has_lines 1 'mpi-diag: '
    has "error [hang] n[1-700]: "
    has "through 89600 ranks"
}

@test "a healthy launch does not wait for srun's collector, and is not lost to a dropped packet" {
    # Slurm's own ports are alike, so the message is told by its first bytes: {"v"
    alter n2 "nft add table ip cut; nft add chain ip cut out '{ type filter hook output priority 0; }'
        nft add rule ip cut out ip daddr 10.77.0.254 meta l4proto tcp @th,256,32 0x7b227622 counter drop" \
        "nft delete table ip cut"
    # The block is lifted only once the task has started.
    mkfifo -m 666 "$WORK/started" "$WORK/lifted"
    { read -r _ <"$WORK/started" && on n2 nft list table ip cut >"$WORK/dropped" &&
        on n2 nft flush chain ip cut out && echo >"$WORK/lifted"; } 3>&- &
    run -0 user srun --mpi-diag --mpi-diag-report="$REPORT" -w n2 sh -c "echo >$WORK/started; read -r line <$WORK/lifted"
    [[ -z $output ]]
    grep -q 'packets [1-9]' "$WORK/dropped"
    holds 'all(.findings[]; .id != "no-report")' "$REPORT"
}
