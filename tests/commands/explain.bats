# mpi-diag explain, on saved logs.
load helpers

LOGS=$SOURCE/tests/logs

explain() {
    mpi-diag explain "$@"
}

# usage: check_report FILE CLASS
check_report() {
    local text status=0 expected=1 first=none cause='(error|warning) \[([a-z0-9-]+)\]'
    [[ $2 != none ]] || expected=0
    text=$(mpi-diag explain "$LOGS/$1" 2>&1) || status=$?
    ((status == expected)) || { echo "$1 exits with $status" >&2 && return 1; }
    (($(fold -w 80 <<<"$text" | wc -l) <= 50)) || { echo "$1 fills more than a screen" >&2 && return 1; }
    [[ ! $text =~ $cause ]] || first=${BASH_REMATCH[2]}
    [[ $first == "$2" ]] || { echo "$1 gives $first, not $2" >&2 && return 1; }
}

@test "each rebuilt public report gives its class first, in one screen" {
    awk '$3 == "no" { print $1, $2 }' "$LOGS/cases.tsv" | sort >"$WORK/expected"
    [[ -s $WORK/expected ]]
    export -f check_report
    LOGS=$LOGS xargs -P "$(nproc)" -L 1 bash -c 'check_report "$@"' - <"$WORK/expected"
}

@test "what follows a failure, and what is no MPI's, is not taken for the cause" {
    local class log late='*** STEP 5.0 ON n1 CANCELLED AT 2024-01-01T00:00:00 DUE TO TIME LIMIT ***'
    local python='Traceback (most recent call last):\nKeyError: 1\nsrun: error: n2: task 1: Exited with exit code 1'
    while read -r class log; do
        [[ $(printf '%b\n' "$log" | first_cause) == "$class" ]] || { echo "not $class: $log" && false; }
    done <<END
time-limit $late\nmpi/pmix_v4: pmixp_p2p_send: send failed, rc=2, exceeded the retry limit
time-limit $late\nError: ucp_ep_create(proc=3) failed: Destination is unreachable
time-limit $late\nconnect() to 10.0.0.2 failed: Network is unreachable (101)
time-limit $late\nTransport retry count exceeded on mlx5_0:1/IB
app-abort ssh: connect to host example.org port 22: Network is unreachable\n$python
none curl: (7) Failed to connect to example.org port 443: Network is unreachable
app-abort $python\nmpi/pmix_v4: 0x1528: collective timeout seq=0
app-abort $python\nWARNING: Open MPI failed to TCP connect to a peer MPI process.
app-abort but there are no active ports detected\nFortran runtime error: End of file
none Failed to establish a new connection: [Errno 101] Network is unreachable
none [c10d] The client socket has failed to connect to [n1]:29500 (errno: 101 - Network is unreachable).
none [c10d] The client socket has failed to connect to [n1]:29500 (errno: 111 - Connection refused).
none *** STEP 5.0 ON n1 CANCELLED AT 2024-01-01T00:00:00 ***\nsrun: error: n1: task 3: Aborted
fatal-message This CPU does not support AVX2; falling back to SSE2\nsrun: error: n1: task 3: Exited with exit code 2
illegal-instruction AVX2 instructions are not supported by this CPU\nsrun: error: n1: task 3: Exited with exit code 2
none Note: The following floating-point exceptions are signalling: IEEE_INVALID_FLAG
shm-full forrtl: severe (180): SIGBUS, bus error occurred
none You were supposed to get help about:\n    btl:no-nics\nWriting errors to slurm-error.log
none GPUs 2,3 are not included in the current allocation; using 0,1
app-segfault Signal: Segmentation fault (11)\nSignal code: Invalid permissions (2)\n[ 2] mca_btl_vader.so(+0x2558)
none Received a dump signal due to a collective timeout from rank 1
END
}

@test "a message in a box ends with the box, though another rank's lines follow" {
    local rule=-------------------------------------------------------
    run -1 explain < <(printf '%s\n' $rule 'Program: gmx mdrun' '' 'File input/output error:' water.tpr $rule \
        'Reading file water.tpr, VERSION 2022.5 (single precision)' 'srun: error: n2: task 1: Exited with exit code 1')
    has ": water.tpr"
    lacks "Reading file"
}

@test "a node that drops out of a running job is named beside the network" {
    run -1 explain "$LOGS/726.log"
    has "[node-failure]"
    has "[tcp-unreachable]"
}

@test "a fatal signal gives the same cause whoever reports it" {
    local number class words line
    while read -r number class words; do
        for line in "srun: error: n1: task 3: $words" \
            "srun: error: n1: task 3: Exited with exit code $((128 + number))" \
            "mpirun noticed that process rank 3 with PID 0 on node n1 exited on signal $number ($words)." \
            "YOUR APPLICATION TERMINATED WITH THE EXIT STRING: $words (signal $number)" \
            "=   KILLED BY SIGNAL: $number ($words)" \
            "=   EXIT CODE: $((128 + number))" \
            "n1: rank 3 died from signal $number" \
            "job.sh: line 9:  4711 $words      ./solver"; do
            [[ $(first_cause <<<"$line") == "$class" ]] || { echo "not $class: $line" && false; }
        done
    done <<END
4 illegal-instruction Illegal instruction
6 app-abort Aborted
7 shm-full Bus error
8 rank-killed Floating point exception
9 out-of-memory Killed
11 app-segfault Segmentation fault
END
}

@test "a healthy debug log and an empty file give no cause" {
    run -0 explain --json "$LOGS/fi-debug-sample.log"
    holds '[.findings[].id] == ["harmless"] and .lines == 2040'
    run -0 explain /dev/null
    has "No cause found in 0 lines"
}

@test "a log gives the same cause, place and line however it was saved" {
    local log=$LOGS/015.log damage fields='.findings[0] | [.id, .nodes, .line]'
    for damage in "sed s/$/\r/" "sed s/allocate/\x1b[1;31m&\x1b[0m/" "sed s/^/2026-01-02T03:04:05Z\t/" \
        "sed s/Cannot/\x00\x00&/" "sed s/^/\xff\xfe\xc3/" "iconv -t UTF-16" "head -c -25" "tr -d \n" "tr \n \r"; do
        # shellcheck disable=SC2086
        [[ $($damage <"$log" | explain --json | jq -c "$fields") == '["memlock-limit","hazel[031-032]",1]' ]] ||
            { echo "$damage" && false; }
    done
}

@test "one message from 10,000 ranks is one entry, and one from one node stands out" {
    seq 0 9999 | awk '{ printf "%d: [n%d:%d] odd error in cell %d\n", $1, $1 / 100, $1, $1 }
        $1 % 100 == 0 { print "1234: [n12:77] cannot frobnicate" }' >"$WORK/log"
    run -1 explain < <(cat "$WORK/log" && echo 'srun: Terminating StepId=1.0')
    has "(ranks 0-9999; 10000 lines)"
    has_lines 1 'odd error'
    run -0 explain < <(cat "$WORK/log" && seq -f 'step %g' 100)
    has "No cause found"
    has_lines 1 'first: .*odd error.*\(10000 times\)'
    has_lines 1 'rare: .*frobnicate \(100 times, only on n12\)'
    run -1 explain --json < <(sed 's/odd error/Too many open files/' "$WORK/log")
    holds '.findings | length == 1 and (.[0] | .nodes == "n[0-99]" and .ranks == "0-9999" and .count == 10000)'
}

@test "control characters reach neither the terminal nor the JSON" {
    local name=$WORK/$'a\e]0;x\a\xff'
    printf '\e]0;title\a\xc2\x9b\b "Too many open files\xff\n' >"$name"
    run -1 explain "$name"
    [[ $(LC_ALL=C tr -d '\n -~' <<<"$output") == "" ]]
    run -1 explain --json "$name"
    python3 -c 'import json, sys; json.loads(sys.stdin.buffer.read().decode())' <<<"$output"
}

@test "a line of 100 MB, and lines that all differ, stay within 64 MB" {
    ! ldd "$BUILD_DIR/bin/mpi-diag" | grep -q libasan || skip "the sanitizer has memory of its own"
    { head -c 100M /dev/zero | tr '\0' x && echo ' Too many open files'; } |
        /usr/bin/time -q -f %M -o "$WORK/peak" mpi-diag explain | grep -q open-file-limit
    (($(<"$WORK/peak") < 64000))
    head -c 40M /dev/urandom | base64 -w 200 | tr 0-9+/ a-l | sed 's/^/an odd error /' |
        /usr/bin/time -q -f %M -o "$WORK/peak" mpi-diag explain | grep -q 'of over 20000 kinds'
    (($(<"$WORK/peak") < 64000))
}

@test "with several files each finding names its own" {
    run -1 explain --json "$LOGS/028.log" "$LOGS/018.log" "$LOGS/014.log"
    holds '[.findings[:2][] | [.id, .file[-7:]]] == [["missing-library", "014.log"], ["time-limit", "028.log"]]'
}

@test "a hint in the log of a job that went well is no cause of another's failure" {
    printf 'job.sh: line 3: module: command not found\nThe run has finished\n' >"$WORK/good"
    echo 'srun: error: n1: task 0: Exited with exit code 1' >"$WORK/bad"
    run -0 explain "$WORK/good" "$WORK/bad"
    run -1 explain <(cat "$WORK/good" "$WORK/bad")
    local pair
    for pair in job.out,job.err job.o12,job.e12 stdout.7,stderr.7; do
        cp "$WORK/good" "$WORK/${pair%,*}"
        cp "$WORK/bad" "$WORK/${pair#*,}"
        run -1 explain "$WORK/${pair#*,}" "$LOGS/fi-debug-sample.log" "$WORK/${pair%,*}"
    done
    run -0 explain "$WORK/job.out" "$WORK/job.e12"
}

@test "input that cannot be read exits with 2, and says what to do" {
    gzip <"$LOGS/014.log" >"$WORK/my log.gz"
    run -2 explain "$WORK/my log.gz"
    has "zcat '$WORK/my log.gz' | mpi-diag explain"
    run -2 explain "$WORK"
    has "Is a directory"
    run -2 explain "$WORK/absent"
    run -2 explain --id absent
}

@test "a user's rules are applied, a broken one is named, and a slow one is given up" {
    local rules=$WORK/mpi-diag/rules
    mkdir -p "$rules"
    printf '[licence]\r\nsummary = no licence\r\nmatch = FlexLM error\r\nexample = FlexLM error -15\r\n' >"$rules/a.rules"
    printf '[slow]\nsummary = s\nmatch = aaab\nregex = ^(a+)+$|z\nexample = zaaab\n' >"$rules/b.rules"
    printf '[broken]\nmatch = abc\nregex = (\n' >"$rules/c.rules"
    XDG_CONFIG_HOME=$WORK run -1 explain < <(yes aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab | head -n 100000 && echo FlexLM error)
    has "error [licence] no licence"
    has "b.rules:3: the rule took too long"
    has "c.rules:3: missing closing parenthesis"
    run -2 explain --rules "$rules/c.rules" /dev/null
}

@test "the manual has an entry for every id" {
    local id
    for id in $(grep -oP 'define ID_\w+ "\K[^"]+' "$SOURCE/lib/report/ids.h") \
        $(grep -oP 'CHECK\(\w+, "\K[^"]+' "$SOURCE/lib/policy/launch_checks.h") $(grep -ohP '^\[\K(?!peer-gone)[a-z-]+' "$SOURCE"/conf/rules/[1-47]*); do
        grep -qx "### $id" "$SOURCE/docs/findings.md" || { echo "$id has no entry" && false; }
    done
    run -0 explain --id pmi-mismatch
    has "srun --mpi=list"
    lacks "###"
}
