# The nodes' records, in a folder that they share, and the silent trial.
load helpers

HISTORY=/run/cluster/history

records() {
    cat $HISTORY/*.jsonl 2>/dev/null | jq -cR 'fromjson?'
}

# usage: recorded COUNT JQ_CONDITION
recorded() {
    [[ $(records | jq -c "select($2)" | wc -l) == "$1" ]]
}

history_holds() {
    output=$(mpi-diag history --json "${@:2}" </dev/null) && holds "$1" 2>/dev/null
}

last_job() {
    records | jq -s 'map(.job) | max'
}

@test "each node records each step, and the history counts a job once" {
    run -0 user srun --mpi-diag -A physics -w n1,n3 true
    eventually recorded 2 '.by == "root" and .end == "ok" and .uid == 61001 and .node_count == 2'
    recorded 2 '.reported | .account == "physics" and .partition == "main" and .nodes == "n[1,3]" and .program == "true"'
    [[ $(stat -c %a $HISTORY/n{1,3}.jsonl) == $'600\n600' ]]
    (($(wc -c <$HISTORY/n1.jsonl) < 350))
    run -0 user srun -w n2 true
    run -78 user srun --mpi-diag --mpi=pmix -w n1,n2 hello.mpich
    WHO=bob run batch "srun -K -n2 sh -c 'echo secret words; [ \$SLURM_PROCID = 0 ] || kill -SEGV \$\$; sleep 9'" --mpi-diag -w n1,n2
    eventually recorded 1 '.step == "batch" and .by == "root"'
    eventually history_holds '.jobs == 3 and .failed == 2 and
        ([.causes[] | [.id, .blame, .jobs]] == [["app-segfault", "program", 1], ["pmi-mismatch", "launch", 1]])'
    eventually recorded 1 '.by == "user" and .uid == 61002'
    recorded 1 '.node == "n2" and .end == "crash" and .failure.rank == 1 and .findings[0].id == "app-segfault"'
    run -1 grep -r 'secret\|first to die' $HISTORY
    run -0 mpi-diag history --job "$(last_job)" $HISTORY
    has "of bob"
    has_lines 1 'step 0 on n\[1-2\], .*rank 1 on n2 died of signal 11'
    run -2 user mpi-diag history
    has "records are for root"
}

@test "a verdict that only srun has reaches the history through its host's daemon" {
    run -3 on n2 as-user alice srun --mpi-diag -w n1 sh -c 'echo "No space left on device" >&2; exit 3' </dev/null
    eventually recorded 1 '.by == "root" and .node == "n1" and .end == "exit" and .failure.status == 3'
    eventually recorded 1 '.by == "user" and .node == "n2" and .reported.findings[0].severity == "error"'
    history_holds '.jobs == 1 and .failed == 1'
}

@test "a user's report is that user's word, and is limited" {
    local news='{"v":1,"type":"step-news","record":{"job":7,"step":"0","uid":0,"by":"root","node":"n2","end":"crash",
        "findings":[{"id":"link-down","severity":"error"}],"reported":{"program":"a\nb"}}}'
    jq -c . <<<"$news" >"$WORK/news"
    run -0 on n1 as-user bob python3 -c "
import socket
for _ in range(70):
    with socket.socket(socket.AF_UNIX) as peer:
        peer.connect('/run/mpi-diag/socket')
        peer.sendall(open('$WORK/news', 'rb').read())
        print(peer.makefile().readline(), end='')"
    has_lines 60 '"ok"'
    eventually recorded 60 '.by == "user" and .uid == 61002 and .node == "n1" and (has("findings") | not) and .reported.program == "a?b"'
    [[ ! -e $HISTORY/n1.jsonl ]]
    run -1 mpi-diag history $HISTORY
    run -0 on n1 as-user bob ask-daemon < <(jq -c '.type = "step-record"' "$WORK/news")
    has "only root"
}

@test "a step that outlasts its daemon keeps its launch, and one whose slurmstepd vanishes is lost" {
    user srun --mpi-diag -w n1 sh -c "touch $WORK/runs; until [ -e $WORK/stop ]; do sleep 0.1; done" &
    local step=$!
    on n2 ask-daemon <<<'{"v":1,"type":"step-begin","record":{"job":70000,"step":"0"}}'
    eventually test -e "$WORK/runs"
    daemon start n1
    touch "$WORK/stop"
    wait $step
    eventually recorded 1 '.by == "root" and .end == "ok"'
    run -0 mpi-diag history --job "$(records | jq 'select(.end == "ok").job')" $HISTORY
    has "program sh"
    eventually recorded 1 '.job == 70000 and .end == "lost"'
}

@test "a full, an open or a hung folder costs no job and no record" {
    mkdir $HISTORY
    alter n1 "mount -t tmpfs -o size=4k,mode=755 tmpfs $HISTORY; head -c 4096 /dev/zero >$HISTORY/ballast" "umount -l $HISTORY"
    run -0 user srun --mpi-diag -w n1 true
    [[ -z $output ]]
    eventually status_holds n1 '.history.problem | contains("No space")'
    on n1 sh -c "chmod 777 $HISTORY; rm $HISTORY/ballast"
    eventually status_holds n1 '.history.problem | contains("is refused")'
    # The writer looks up the group, which stalls here as a folder would.
    printf '[history]\ngroup = bob\n' >>"$CONFIG"
    alter n1 "mv /etc/group /etc/group.kept; mkfifo /etc/group" "[ ! -e /etc/group.kept ] || mv /etc/group.kept /etc/group"
    daemon reload n1
    on n1 chmod 755 $HISTORY
    eventually pgrep -P "$(daemon pid n1)" -O 1
    run -0 on n1 ask-daemon <<<'{"v":1,"type":"step-record","record":{"job":7,"step":"0","end":"ok"}}'
    has '"ok"'
    on n1 sh -c 'exec 3<>/etc/group; mv /etc/group.kept /etc/group'
    eventually on n1 sh -c "[ \$(wc -l <$HISTORY/n1.jsonl) = 2 ]"
    daemon reload n1
    eventually on n1 as-user bob test -r $HISTORY/n1.jsonl
    run -0 on n1 as-user bob mpi-diag history --json $HISTORY
    holds '.jobs == 2'
}

@test "in a silent trial, users who did not ask see nothing, and the history has it all" {
    configure "[launch]" "everyone = yes" "quiet = yes" "probe = yes" "remedies = pmi-mismatch"
    run -0 user srun --mpi=pmix -w n1,n2 sh -c hello.mpich
    lacks mpi-diag
    eventually history_holds '.failed == 0 and any(.actions[]; .action == "would_refuse" and .id == "pmi-mismatch" and .jobs == 1)'
    run -139 batch "srun sh -c 'kill -SEGV \$\$'; status=\$?; echo more; (exit \$status)" -w n1
    lacks mpi-diag
    [[ ! -e /run/cluster/home/alice/.local/state/mpi-diag ]]
    eventually history_holds '.causes[0].id == "app-segfault"'
    run -139 batch "srun --mpi-diag sh -c 'kill -SEGV \$\$'" -w n1
    has "mpi-diag: error [app-segfault]"
    daemon stop n1
    alter n1 "mount --bind /bin/false $PREFIX/libexec/mpi-diag/agent" "umount $PREFIX/libexec/mpi-diag/agent"
    run -0 user srun -w n1,n2 true
    [[ -z $output ]]
    run -0 user srun --mpi-diag -w n1 true
    has "[not-inspected]"
}

@test "everyone can be limited to partitions and accounts, and off ends it all" {
    local crash=(sh -c 'kill -SEGV $$')
    configure "[launch]" "everyone = yes" "partitions = other, main" "accounts = physics"
    run user srun -A physics -w n1 "${crash[@]}"
    has "[app-segfault]"
    run user srun -A biology -w n1 "${crash[@]}"
    lacks mpi-diag
    run user srun --mpi-diag -A biology -w n1 "${crash[@]}"
    has "[app-segfault]"
    sed -i 's/other, main/other/' "$CONFIG"
    run user srun -A physics -w n1 "${crash[@]}"
    lacks mpi-diag
    echo "off = yes" >>"$CONFIG"
    run -139 user srun --mpi-diag=strict --mpi-diag-report="$REPORT" -w n1 "${crash[@]}"
    lacks mpi-diag
    daemon stop n1
    recorded 2 '.by == "root"'
}

@test "MPI_Abort is recorded on its node, though srun's host has no daemon" {
    run ! user srun -K1 --mpi-diag --mpi=pmix -w n1,n2 -n4 --ntasks-per-node=2 failing.openmpi abort
    eventually recorded 1 '.by == "root" and any(.reported.findings[]?; .id == "app-abort")'
}

@test "a job's cause is its script's verdict, and not a step that the script got over" {
    run -0 batch "srun test -e /nowhere; srun true" --mpi-diag -w n1
    eventually recorded 1 '.step == "batch" and .by == "root"'
    history_holds '.jobs == 1 and .failed == 0'
    run ! batch "srun test -e /nowhere; srun --mpi=pmix failing.openmpi pointer" --mpi-diag -w n1
    eventually recorded 2 '.step == "batch" and .by == "root"'
    history_holds '.jobs == 2 and [.causes[] | [.id, .jobs]] == [["app-segfault", 1]]'
}

@test "a crash under mpirun counts against the node that ran the rank" {
    local mpirun
    for mpirun in "mpirun.openmpi --bind-to none failing.openmpi" "mpirun.mpich failing.mpich"; do
        run -0 batch "$mpirun pointer; true" --mpi-diag -w n1,n2 --ntasks-per-node=2
        run -0 batch "$mpirun pointer; true" --mpi-diag -w n3 -n2
    done
    eventually recorded 4 '.step == "batch" and .by == "root"'
    eventually history_holds '[.nodes[] | [.node, .jobs, .failed]] | sort == [["n1", 2, 0], ["n2", 2, 2], ["n3", 2, 2]]' --by node
}

@test "a change of the group reaches the files that are there, and a reload shows a mistake at once" {
    local step='{"v":1,"type":"step-record","record":{"job":7,"step":"0","end":"ok"}}'
    on n1 ask-daemon <<<"$step"
    eventually recorded 1 '.job == 7'
    cp -p $HISTORY/n1.jsonl{,.1}
    printf '[history]\ngroup = bob\n' >>"$CONFIG"
    daemon reload n1
    WHO=bob PATIENCE=10 eventually user mpi-diag history $HISTORY
    sed -i /^group/d "$CONFIG"
    daemon reload n1
    PATIENCE=10 eventually is_roots_alone
    printf 'group = bbo\n' >>"$CONFIG"
    daemon reload n1
    eventually status_holds n1 '.history.problem == "only root can read the records, as there is no group bbo"'
    alter n1 "mount --bind -o ro $HISTORY $HISTORY" "umount $HISTORY"
    daemon reload n1
    eventually status_holds n1 '.history.problem | contains("ReadWritePaths=")'
}

is_roots_alone() {
    [[ $(stat -c %a $HISTORY/n1.jsonl*) == $'600\n600' ]]
}

@test "a step that ran when its node went down is recorded after the boot, but not after a mere restart" {
    local steps=$NODES/n1/state/steps.json
    user srun --mpi-diag -w n1 sleep 60 &>/dev/null 3>&- &
    PATIENCE=15 eventually test -e "$steps"
    daemon kill n1
    cp "$steps" "$WORK/steps"
    daemon start n1
    status_holds n1 '.history.records == 0'
    daemon kill n1
    jq -c '.boot = "an earlier one"' "$WORK/steps" >"$steps"
    daemon start n1
    eventually recorded 1 '.by == "root" and .node == "n1" and .end == "lost" and .reported.program == "sleep"'
    history_holds '.nodes[0].failed == 1' --by node
    daemon start n1
    status_holds n1 '.history.records == 0'
}

@test "a step that has ended is not taken for lost when its node goes down later" {
    local steps=$NODES/n1/state/steps.json
    run -0 user srun --mpi-diag -w n1 sh -c "until [ -e $steps ]; do sleep 0.2; done"
    PATIENCE=15 eventually test ! -e "$steps"
}
