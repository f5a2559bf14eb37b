# mpi-diag history, on records that are made up.
load helpers

# usage: record JOB STEP NODE UID DAYS_AGO [JQ_CHANGE]
record() {
    jq -nc "{schema: 1, time: ($EPOCHSECONDS - $5 * 86400), by: \"root\", node: \"$3\", job: $1, step: \"$2\",
        uid: $4, node_count: 2, seconds: 3600, end: \"ok\"} | ${6:-.}" >>"$WORK/$3.jsonl"
}

said() {
    echo ".reported.findings = [{id: \"$1\", severity: \"$2\", blame: \"$3\"}]"
}

a_week() {
    record 1 0 n1 70001 2 '.end = "killed"'
    record 1 0 n2 70001 2 '.end = "crash" | .failure = {rank: 5, signal: 11} | .findings = [{id: "app-segfault", severity: "error", blame: "program"}]'
    record 2 0 n1 70001 0 "$(said duplicate-hostid fixed node)"
    record 2 0 n2 70001 0 "$(said duplicate-hostid fixed node)"
    record 3 0 n1 70002 0 '.end = "killed"'
    record 4 0 n1 70002 20 '.end = "exit"'
    record 5 0 n1 70002 0 ".reported.would_refuse = true | .reported.would_change = [\"memlock-limit\"] | $(said pmi-mismatch error launch)"
}

@test "history tells the causes, what was cured and lost, what would have happened, and the trend" {
    a_week
    LC_ALL=C run -0 mpi-diag history "$WORK"
    has "4 jobs: 1 failed (25.0%), 1 cured, 2.0 node-hours lost"
    has_lines 1 '^app-segfault +program +1 +1 +2.0$'
    has_lines 1 '^would refuse pmi-mismatch +1 +1 +0$'
    has_lines 1 '^would change memlock-limit +1 '
    has_lines 3 '^20[0-9-]{8} '
    has_lines 1 ' 100.0 #{40}$'
    run -0 mpi-diag history --by user --since 4w "$WORK"
    has_lines 1 '^70001 +2 +1 +50.0 +2.0  app-segfault \(1\)'
    has_lines 1 '^70002 +3 +1 .* unexplained'
    run -0 mpi-diag history --job 1 "$WORK"
    has_lines 1 'step 0 on n\[1-2\], after 3600 s: rank 5 on n2 died of signal 11'
    has "root saw  error [app-segfault]"
    run -0 mpi-diag history --job 4 --json "$WORK"
    holds '.steps[0].end == "exit"'
    run -1 mpi-diag history --job 99 "$WORK"
}

@test "history reads folders, files and a log on standard input alike, and passes over torn lines" {
    a_week
    local expected
    expected=$(mpi-diag history --json "$WORK" | jq -c 'del(.since, .unreadable)')
    run -0 mpi-diag history --json "$WORK"/n{2,1}.jsonl
    holds "del(.since, .unreadable) == $expected"
    run -0 mpi-diag history --json < <(jq -cS . "$WORK"/*.jsonl | sed 's/^/Mar  1 08:00:00 n1 mpi-diag-history: /')
    holds "del(.since, .unreadable) == $expected"
    {
        head -c 50 "$WORK/n1.jsonl"
        cat "$WORK/n1.jsonl"
        printf '{"schema":1,"time":17\n{"schema":2}\n'
        head -c 200000 /dev/zero
        head -c -1 "$WORK/n2.jsonl"
    } >"$WORK/torn"
    run -0 --separate-stderr mpi-diag history --json - <"$WORK/torn"
    holds ".unreadable == 2 and del(.since, .unreadable) == $expected"
}

@test "history rejects what it cannot answer, and no record acts on the terminal" {
    local arguments
    for arguments in "--by rank" "--since soon" "--job 1_2" "--job 1 --by user" /nowhere; do
        # shellcheck disable=SC2086
        run -2 mpi-diag history $arguments "$WORK"
    done
    run -1 mpi-diag history "$WORK"
    has "No records since"
    record 1 0 nE 70001 0 ".end = \"crash\" | .failure = {rank: 1, signal: 11} | $(said aE error E)"
    sed -i 's/E/\x1b[2J/g' "$WORK/nE.jsonl"
    for arguments in --by={cause,user,node} --job=1; do
        run -0 mpi-diag history "$arguments" "$WORK"
        lacks $'\e'
    done
}

@test "in a simulated month of 2,000 nodes, 9 in 10 bad ones are found and under 1 in 1,000 sound ones accused" {
    python3 "$SOURCE/tests/commands/simulated_month.py" 1 >"$WORK/month"
    run -0 mpi-diag history --by node --json "$WORK/month"
    output=$(jq -c '[.nodes[] | select(.suspect) | .node]' <<<"$output")
    holds 'map(select(startswith("bad"))) | length >= 18'
    holds 'map(select(startswith("n"))) | length <= 1'
    run -0 mpi-diag history --by node "$WORK/month"
    has "Test them: bad["
}

@test "one user's made-up ids do not crowd out the causes of others" {
    jq -nc 'range(300) as $job | {schema: 1, time: (now | floor), by: "user", node: "n1", job: ($job + 100),
        step: "0", uid: 70009, reported: {would_change: [range(12) | "id-\($job)-\(.)"]}}' >"$WORK/a.jsonl"
    a_week
    run -0 --separate-stderr mpi-diag history --json "$WORK"
    holds '.causes[0].id == "app-segfault" and .cured == 1'
}

@test "history says that it waits for a pipe which stays open and silent, as under ssh" {
    a_week
    run -0 mpi-diag history < <(sleep 3 && cat "$WORK/n2.jsonl")
    has "waiting for records on standard input"
    has "2 jobs"
}
