# What release f937325 offered still works, and what it stored still opens: the part that needs a cluster.
load helpers
load running
load ../compatibility/samples

SITE=$SOURCE/tests/compatibility/site
PLUGSTACK=/run/cluster/etc/plugstack.conf
STATE=$NODES/n1/run/mpi-diag
PORT=$NODES/n1/sys/class/infiniband/hfi1_0/ports/1
PEER=(python3 "$WORK/peer.py")

# Users may be unable to read the checkout.
share_peer() {
    install -m 644 "$SOURCE/tests/compatibility/peer.py" "$WORK"
}

# usage: last_of_each_kind FILE    Of the messages, the last of each type from each node, in order.
# A report with no `node_count` is root's repetition, for an agent whose own was slow.
last_of_each_kind() {
    jq -sc 'map(select(.node_count != 0 or .at_init)) | to_entries | group_by(.value | [.type, .node]) | map(last) | sort_by(.key)[].value' "$1"
}

launch_check_ids() {
    user srun --mpi-diag=x true 2>&1 | sed -n 's/.*ID is one of: //p' | grep -oP '[a-z-]+'
}

@test "srun, sbatch and salloc take the options, the words and MPI_DIAG" {
    sample launch-checks.txt launch_check_ids
    local words all
    all=$(sed 's/^/no-/' "$SAMPLES/launch-checks.txt")
    for words in on off check strict verbose hostid hang=600 hang=600,kill-on-hang $all; do
        run -0 user srun --mpi-diag="$words" true
    done
    local options=("--mpi-diag=strict,hang=600" "--mpi-diag-memory-kinds=mpi,cuda:device" --mpi-diag-report="$WORK/%j.%s.json")
    run -0 user salloc "${options[@]}" srun --mpi=pmix pmix-lookup
    has "kinds=mpi,cuda:device "
    run -0 batch true "${options[@]}"
    compgen -G "$WORK/*.0.json"
    compgen -G "$WORK/*.batch.json"
    run -78 user MPI_DIAG=on srun --mpi=pmix -n2 hello.mpich
    sed 's/^/remedies = /; 1i [launch]' "$SAMPLES/launch-checks.txt" >"$WORK/site.conf"
    run -0 on n1 mpi-diag health --no-providers --config "$WORK/site.conf"
}

@test "a step's report keeps its fields" {
    run -78 user srun --mpi-diag-report="$REPORT" --mpi=pmix -w n1,n2 hello.mpich
    covers step-refused.json "$REPORT"
    fake-hfi n1 8
    run -0 user prlimit --memlock=65536: srun --mpi-diag=no-rma-window-failed --mpi-diag-report="$REPORT" --mpi=pmix -w n1,n2 true
    # The hard limit is this machine's.
    jq '(.changes[] | select(.kind == "limit") | .value) |= type' "$REPORT" >"$WORK/changes"
    # A fixed cap on ranks that could not be counted was a wrong result.
    jq 'del(.changes[] | select(.name == "PSM2_MAX_CONTEXTS_PER_JOB"))' "$SAMPLES/step-changes.json" >"$WORK/corrected.json"
    SAMPLES=$WORK covers corrected.json "$WORK/changes"
}

@test "a configuration with every key, named in plugstack.conf, applies to steps and to the daemon" {
    fake-hfi n1 8
    install -m 644 "$SITE/mpi-diag.conf" "$WORK/site.conf"
    echo "$(<"$PLUGSTACK") config=$WORK/site.conf" >"$WORK/plugstack"
    alter n1 "mount --bind $WORK/plugstack $PLUGSTACK" "umount $PLUGSTACK"
    run -0 user srun --mpi=pmix -w n1 sh -c 'pmix-lookup; hostid'
    has "kinds=mpi,system,cuda "
    has 4d0a0100
    run -0 user OMPI_MCA_btl=^uct srun --mpi-diag -w n1 printenv OMPI_MCA_btl
    [[ $output == ^uct,ofi,openib ]]
    cp "$WORK/site.conf" "$CONFIG"
    daemon start n1
    # Nine ranks fit on four contexts by default, but not two to each.
    fake-hfi n1 4
    run -78 user "${HFI_SETTINGS[@]}" srun --mpi-diag --mpi=pmix -w n1 -n9 hello.openmpi
    has "[hfi-contexts-exhausted]"
    eventually status_holds n1 'any(.findings[]; .id == "link-down")'
    echo "no_such_key = 1" >>"$WORK/site.conf"
    run -78 on n1 "$PREFIX/sbin/mpi-diagd" --config "$WORK/site.conf"
}

@test "the site's folder of rules is read" {
    mkdir -p "${CONFIG%/*}/rules"
    cp "$SITE/site.rules" "${CONFIG%/*}/rules"
    run -0 first_cause <<<"mesher likely"
    rm -r "${CONFIG%/*}/rules"
    [[ $output == mesh-coarse ]]
}

stacks_settle() {
    output=$(user mpi-diag stacks --json "$job") && holds '[.groups[].place.call] == ["MPI_Recv", "MPI_Barrier"]'
}

@test "stacks, doctor and explain --job keep their fields and exit codes" {
    start 4 srun --mpi=pmix "${TWO_BY_TWO[@]}" deadlock.openmpi
    eventually stacks_settle
    covers stacks.json
    run -1 user mpi-diag stacks "$job.7"
    finish
    run -2 user mpi-diag stacks 999999
    job=$(user sbatch --parsable -o "$OUTPUT" -w n1 \
        --wrap "srun sh -c 'echo [n1:123] error while loading shared libraries; exit 2'")
    eventually has_ended "$job"
    run -1 user mpi-diag explain --json --job "$job"
    output=$(jq 'del(.findings[1:], .lines, .findings[0].line, .findings[0].count)' <<<"$output")
    covers explain-job.json
    run -0 on n1 as-user alice mpi-diag doctor --json
    covers doctor-0.json
    daemon stop n1
    run -1 on n1 as-user alice mpi-diag doctor --json
    covers doctor-1.json
    alter n1 "mount --bind /dev/null $PLUGSTACK" "umount $PLUGSTACK"
    run -2 on n1 as-user alice mpi-diag doctor --json
    covers doctor-2.json
}

# bats test_tags=alone
@test "ping keeps its options, fields and exit codes" {
    sample ping-options.txt options_in_help ping
    accepts_options ping-options.txt
    run -0 user srun -Q --mpi=pmix -w n1,n2 mpi-diag ping --json
    covers ping.json
    run -2 user srun -Q --mpi=pmix -w n1,n2 mpi-diag ping --provider nosuch
    run -3 user mpi-diag ping
}

# Leaves a job with a grant on n1, whose port has gone down and come back.
fill_daemon() {
    fake-hfi n1 8
    touch "$NODES/n1/run/use-hooks"
    configure "[health]" "interval = 1"
    eventually status_holds n1 '.health.verdict == "healthy"'
    echo '1: DOWN' >"$PORT/state"
    eventually status_holds n1 '.health.events | length == 1'
    echo '4: ACTIVE' >"$PORT/state"
    eventually status_holds n1 '.health.events | length == 2'
    start 1 srun --mpi-diag -w n1 -n4 sh -c "[ \$SLURM_PROCID != 0 ] || echo rank 0 ready; exec sleep 60"
}

# Metrics as JSON: each TYPE line, and each series with its labels and its value.
metrics_as_json() {
    sed -E '/^# HELP/d; s/^(mpi_diag_health_age_seconds) .*/\1/' <<<"$output" | jq -R .
}

@test "status keeps its fields, metrics and exit codes, and the stored files their fields" {
    fill_daemon
    run -0 on n1 mpi-diag status --json
    covers status.json
    run -0 on n1 mpi-diag status --prometheus
    covers metrics.jsonl <(metrics_as_json)
    covers ledger.json "$STATE/ledger.json"
    covers health.json "$STATE/health.json"
    grep -q '<topology' "$STATE/topology.xml"
    finish
    daemon stop n1
    run -3 on n1 mpi-diag status --json
    covers status-no-daemon.json
    run -3 on n1 mpi-diag status --prometheus
    covers metrics-no-daemon.jsonl <(metrics_as_json)
}

@test "the daemon opens the release's ledger.json and health.json whole" {
    fake-hfi n1 8
    daemon stop n1
    # A step is kept only while its process lives, so this shell stands for it.
    jq -c ".jobs[0].steps[0] += {pid: $$, started: $(sed 's/.*) //' /proc/$$/stat | cut -d ' ' -f 20)}" \
        "$SAMPLES/ledger.json" >"$STATE/ledger.json"
    cp "$SAMPLES/health.json" "$STATE/health.json"
    daemon start n1
    eventually status_holds n1 '.health.verdict == "healthy"'
    run -0 on n1 mpi-diag status --json
    CAPTURE='' covers status.json
    # Each is saved again from memory after a change, so nothing was dropped on the way in.
    run -0 on n1 ask-daemon <<<'{"v":1,"type":"job-begin","job":9999,"uid":61002,"cpus":1}'
    holds 'any(.jobs[]; .job == 9999)' "$STATE/ledger.json"
    CAPTURE='' covers ledger.json "$STATE/ledger.json"
    echo '25 Gb/sec (1X EDR)' >"$PORT/rate"
    cp -r "$NODES"/n1/sys/class/infiniband/hfi1_{0,1}
    daemon reload n1
    eventually grep -q hfi1_1 "$STATE/health.json"
    CAPTURE='' covers health.json "$STATE/health.json"
}

@test "the plugin and the hooks send the daemon the same requests" {
    share_peer
    fake-hfi n1 8
    touch "$NODES/n1/run/use-hooks"
    daemon start n1
    eventually status_holds n1 '.health.verdict == "healthy"'
    on n1 "${PEER[@]}" record-requests "$WORK/requests" 3>&- &
    local recorder=$!
    eventually test -e "$WORK/requests"
    user srun --mpi-diag -w n1 -n4 true
    eventually no_jobs
    on n1 env SLURMD_NODENAME=n1 "$PREFIX/libexec/mpi-diag/healthcheck"
    on n1 mpi-diag status
    kill $recorder
    covers daemon-requests.jsonl <(last_of_each_kind "$WORK/requests")
}

@test "the daemon gives the release's requests the same replies" {
    share_peer
    fake-hfi n1 8
    daemon start n1
    eventually status_holds n1 '.health.verdict == "healthy"'
    echo '{"v":1,"type":"no-such-type"}' | cat "$SAMPLES/daemon-requests.jsonl" - >"$WORK/requests"
    run -0 on n1 "${PEER[@]}" replay-to-daemon "$WORK/requests"
    covers daemon-replies.jsonl
}

# usage: as_old_srun WORDS COMMAND...    With no plugin in srun, but the variable that the release's set.
# The check that is skipped depends on this Debian's settings for Open MPI.
as_old_srun() {
    share_peer
    sed 's|^PlugStackConfig=.*|PlugStackConfig=/dev/null|' "$SLURM_CONF" >"$WORK/slurm.conf"
    user SLURM_CONF="$WORK/slurm.conf" SLURM_MPI_DIAG_LAUNCH="$(jq -c ".words = \"$1,no-rma-window-failed\"" "$SAMPLES/launch.json")" \
        "${PEER[@]}" record-messages "$WORK/messages" "${@:2}"
}

unload_from_nodes() {
    local node
    for node in n1 n2; do alter $node "mount --bind /dev/null $PLUGSTACK" "umount $PLUGSTACK"; done
}

# usage: as_old_nodes NAME WORDS    With no plugin on the nodes, the tasks send the release's messages.
as_old_nodes() {
    share_peer
    install -m 644 "$SAMPLES/messages-$1.jsonl" "$WORK/old"
    run user srun --mpi-diag="$2" --mpi-diag-report="$REPORT" -w n1,n2 "${PEER[@]}" replay-to-srun "$WORK/old"
    lacks declined
    covers "report-from-$1.json" "$REPORT"
}

both_are_still() {
    jq -se '[.[] | select(.still >= 1).node] | unique == ["n1", "n2"]' "$WORK/messages" >/dev/null
}

@test "srun tells the nodes the same" {
    unload_from_nodes
    run -0 --separate-stderr user srun --mpi-diag=strict -w n1 printenv SLURM_MPI_DIAG_LAUNCH
    covers launch.json
}

@test "the nodes send the release's srun the same messages" {
    run -78 as_old_srun on srun --mpi=pmix -w n1,n2 hello.mpich
    covers messages-refusal.jsonl <(last_of_each_kind "$WORK/messages")
    run -139 as_old_srun on srun -w n1,n2 sh -c "[ \$SLURM_PROCID = 0 ] || kill -SEGV \$\$"
    covers messages-crash.jsonl <(last_of_each_kind "$WORK/messages")
    run ! as_old_srun hang=1,kill-on-hang salloc "${TWO_BY_TWO[@]}" mpirun.openmpi deadlock.openmpi
    covers messages-mpirun-hang.jsonl <(last_of_each_kind "$WORK/messages" | grep -v '"type":"ended"')
    rm "$WORK/messages"
    as_old_srun hang=1 srun --mpi=pmix "${TWO_BY_TWO[@]}" deadlock.openmpi &>/dev/null 3>&- &
    eventually both_are_still
    covers messages-hang.jsonl <(last_of_each_kind "$WORK/messages")
}

@test "srun understands the messages of the release's nodes" {
    unload_from_nodes
    as_old_nodes refusal on
    ((status == 78))
    has "[pmi-mismatch] n[1-2]"
    as_old_nodes crash on
    has "[app-segfault] n2"
    as_old_nodes hang hang=1
    has "[hang]"
    has_lines 1 'ranks +1-3 +MPI_Barrier'
    as_old_nodes mpirun-hang hang=1
    has "[hang] n[1-2]"
}
