# How explain reads messages, and which it takes for the reason.
load helpers

EXITED='srun: error: n1: task 3: Exited with exit code 1'

# usage: first_of LOG    Sets $output to the first finding's JSON. The log has printf's escapes.
first_of() {
    output=$(printf '%b\n' "$1" | mpi-diag explain --json | jq -c '.findings[0]')
}

# usage: steps COUNT    Ordinary output.
steps() {
    seq -f 'step %g energy -1.5' "$1"
}

# usage: check_reason FILE ID REASON
check_reason() {
    local text
    text=$(mpi-diag explain "$1" | head -n 20 | awk '/^mpi-diag: / { findings++ } findings == 1') || true
    [[ $text == *"[$2]"* && $text == *"$3"* ]] || { echo "$1 does not give [$2] $3: $text" && false; }
}

@test "the first finding quotes the reason of each report and real log, also far into a long output" {
    local file id reason count=0
    steps 30000 >"$WORK/padding"
    cd "$SOURCE/tests/logs/reasons"
    while IFS=$'\t' read -r file id reason _; do
        [[ $id != id && $id != known-miss ]] || continue
        check_reason "$file" "$id" "$reason"
        ((++count % 4)) || check_reason <(cat "$WORK/padding" "$file") "$id" "$reason"
    done <cases.tsv
    ((count > 70))
}

@test "a healthy log gets no cause" {
    local log
    for log in "$SOURCE"/tests/logs/reasons/healthy-*.log; do run -0 mpi-diag explain "$log"; done
    while read -r log; do
        run -0 mpi-diag explain < <(printf '%b\n' "$log")
    done <<END
ERROR: no restart file, starting afresh\n$(printf 'step %d energy -1.5\\n' {1..20})
Traceback (most recent call last):\n  File "a.py", line 1, in f\nOSError: busy\nTraining finished
done\nException ignored in: <function F.__del__>\nTraceback (most recent call last):\n  File "a.py", line 1, in f\nTypeError: x
The run has finished\nERROR: could not remove the scratch folder
L2 error: 1e-08\nFAILED: 0\n==1== ERROR SUMMARY: 0 errors from 0 contexts
STOP Normal end
RuntimeError: CUDA out of memory\n$(printf 'step %d\\n' {1..20})\nTraining finished
Largest error: 1.5e-9\nRMS ERROR = 0.002
+ grep -c 'Segmentation fault' run.log\n0
mpi-diag: fixed [open-file-limit] n1: it would have met Too many open files
END
}

@test "the tracebacks of ranks that interleave are told apart, and folded" {
    local line rank log=
    for line in 'Traceback (most recent call last):' '  File "/u/model.py", line 1@, in step' '    go()' \
        '  File "/v/site-packages/lib.py", line 9, in go' '    raise Odd(x)' 'lib.Odd: cell @ is odd'; do
        for rank in 2 5 6; do log+="[rank$rank]: ${line/@/$rank}\n"; done
    done
    first_of "$log$EXITED"
    holds '.id == "app-abort" and .blame == "program" and .ranks == "2,5-6" and (.summary | contains("model.py:12"))'
    holds '.evidence == ["stdin:16: [rank2]: lib.Odd: cell 2 is odd"]'
}

@test "each kind of message gives its reason" {
    local id reason log
    while IFS='|' read -r id reason log; do
        check_reason <(printf '%b\n' "$(steps 3)\n$log") "$id" "$reason"
    done <<END
fatal-message|DEBUG/x.data|ERROR: Cannot open file DEBUG/x.data\nJob finished at noon
app-abort|must be positive|ValueError: $(printf 'blah %.0s' {1..900})must be positive\n$EXITED
app-abort|the mesh is twisted|terminate called after throwing an instance of 'bad'\n  what():  the mesh is twisted
app-abort|ValueError: outer|Traceback (most recent call last):\n  File "a.py", line 2, in f\nKeyError: 1\n\nDuring handling of the above exception, another exception occurred:\n\nTraceback (most recent call last):\n  File "a.py", line 4, in f\nValueError: outer
fatal-message|the innermost words|Fatal error in PMPI_Wait: Other MPI error, error stack:\nPMPI_Wait(1).....: MPI_Wait() failed\nMPIR_Wait(2).....: \nMPIDI_poll(3)....: the innermost words
app-abort|my last words|7: my last words\n2: another rank goes on\n7: application called MPI_Abort(MPI_COMM_WORLD, 1) - process 7
app-abort|Zero pivot in row 7|[2]PETSC ERROR: ------ Error Message ------\n[2]PETSC ERROR: Zero pivot in row 7\n[2]PETSC ERROR: See https://petsc.org/release/faq/\n$EXITED
app-abort|KeyError: 'real'|[rank1]: RuntimeError: Connection closed by peer [10.0.0.1]:1\n[rank0]: KeyError: 'real'\ntorch.distributed.elastic.multiprocessing.errors.ChildFailedError:
app-abort|the very reason|FATAL ERROR: $(printf 'blah %.0s' {1..150})the very reason\n$EXITED
missing-program|mpirun: command not found|ERROR: no licence yet\njob: line 3: mpirun: command not found\nsrun: error: n1: task 0: Exited with exit code 127
wrong-interface|169.254.3.1|anything: connect to 169.254.3.1:77 failed: Connection timed out
tcp-unreachable|10.1.2.3|anything: connect to 10.1.2.3:77 failed: Connection timed out
mr-cache-fault|unexpected event received: REPLY|libfabric:1:cxi:ep_data:cxip_send_rdzv_put_cb():1<warn> Fatal, unexpected event received: REPLY
END
}

@test "an error that the job survived does not come first" {
    first_of "ERROR: no restart file, starting afresh\n$(steps 200)\nERROR: the time step is too small\n$EXITED"
    holds '.evidence | length == 1 and (.[0] | contains("too small"))'
    first_of "ERROR: no restart file, starting afresh\n$(steps 200)\n*** JOB 1 ON n1 CANCELLED AT 2026-01-01 DUE TO TIME LIMIT ***"
    holds '.id == "time-limit" and .blame == "limit"'
    first_of "write failed: Disk quota exceeded\n$(steps 200)\nERROR: the time step is too small\n$EXITED"
    holds '.id == "app-abort"'
}

@test "the heading of a table's column of errors is no message" {
    local heading fence=----------------------------------------
    for heading in ' iter   delta\n  energy      energy      error      ampl     Block' \
        '  step    rms error    time (s)    dt' '| iter | energy | error | time |'; do
        first_of "$fence\n$heading\n$fence\n$(steps 1)\n*** JOB 1 ON n1 CANCELLED AT 2026-01-01 DUE TO TIME LIMIT ***"
        holds '.id == "time-limit"'
    done
    first_of "$(steps 3)\nERROR    READ_INPUT    no such    atom\n$EXITED"
    holds 'any(.evidence[]; contains("atom"))'
}

@test "a program that ran until it was cancelled did not stop itself, unless its words were fatal" {
    local cancelled='*** JOB 1 ON n1 CANCELLED AT 2026-01-01 ***'
    local abort='application called MPI_Abort(MPI_COMM_WORLD, 1) - process 0'
    first_of "ERROR: no restart file, starting afresh\n$cancelled\n$abort"
    holds '.id != "app-abort"'
    first_of "ERROR: no restart file, giving up\n$abort\n$cancelled"
    holds '.id == "app-abort"'
    first_of "Fortran runtime error: End of file\n$cancelled"
    holds '.id == "app-abort"'
}

@test "a cause fits its evidence" {
    cd "$SOURCE/tests/logs/reasons"
    run -1 mpi-diag explain lammps-missing-input.log
    lacks memory
    run -1 mpi-diag explain conda-mpich-under-mpirun.log
    lacks srun
    run -1 mpi-diag explain srun-mpirun-cancelled.log
    lacks app-segfault
    first_of 'numpy.core._exceptions._ArrayMemoryError: Unable to allocate 6.39 PiB for an array'
    holds '.id == "out-of-memory" and .blame == "program" and (.remedy | contains("--mem") | not)'
    first_of 'Failed (ret = -14) to monitor addr=0x7f len=408'
    holds '.summary | contains("registration cache") and contains("freed")'
}

@test "mpi-diag's own findings are understood, and a hang's table is shown again" {
    first_of 'mpi-diag: error [hang] n[1-2]: no progress for 5 s\n    rank  2 (n1)  MPI_Recv  a.c:3\nsrun: forcing job termination'
    holds '[.id, .nodes, .evidence] == ["hang", "n[1-2]", ["rank  2 (n1)  MPI_Recv  a.c:3"]]'
    first_of 'mpi-diag: error [binary-differs] n2: another ./solver. Copy it again'
    holds '.id == "binary-differs" and .blame == "launch"'
    run -1 mpi-diag explain "$SOURCE/tests/logs/reasons/python-exception-then-hang.log"
    has "python -m mpi4py"
    has "ranks 0-1,3   MPI_Comm_dup"
}

@test "a section without rules replaces a stock remedy" {
    printf '[out-of-memory site]\nremedy = Use -p bigmem\n[out-of-memory gpu]\nremedy = Use -p h200\n' >"$WORK/rules"
    local remedy log
    while read -r remedy log; do
        run -1 mpi-diag explain --rules "$WORK/rules" <<<"$log"
        has "Use -p $remedy"
    done <<END
bigmem Detected 1 oom-kill event(s)
bigmem srun: error: n1: task 3: Killed
h200 RuntimeError: CUDA out of memory
END
}

@test "wide ranges, direction marks, carriage returns and a text that starts with BZh" {
    first_of 'srun: error: n1: tasks 0-9999: Segmentation fault'
    holds '.ranks == "0-9999"'
    first_of 'ERROR: a \xe2\x80\xae b'
    holds '.evidence == ["stdin:1: ERROR: a \\xe2\\x80\\xae b"]'
    first_of ' 10%\r 20%\rrank 0 of 1\rrank 0 of 1\r'
    holds '.id == "pmi-mismatch"'
    first_of ' 10%\r 20%\rSTOP bad mesh\r'
    holds '.evidence == ["stdin:1: STOP bad mesh"]'
    first_of 'BZh9 is our cluster\nToo many open files'
    holds '.id == "open-file-limit"'
}

@test "with too little memory it says so" {
    ! ldd "$BUILD_DIR/bin/mpi-diag" | grep -q libasan || skip "the sanitizer has memory of its own"
    local kilobytes failures=0
    for kilobytes in $(seq 1500 500 12000); do
        run bash -c "ulimit -d $kilobytes; exec mpi-diag explain '$SOURCE/tests/logs/reasons/226-internlm-gpu-oom.log'"
        ((status == 1)) || { ((++failures)) && [[ $status == 2 && $output == *memory* ]]; } ||
            { echo "$kilobytes: $status $output" && false; }
    done
    ((failures))
}
