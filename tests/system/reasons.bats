# Why a job hangs, from the probe's records. SEEDS sets how many random programs each case gets.
load helpers
load running

# usage: watched MPI SRUN_ARGUMENT...
watched() {
    echo "$*"
    user srun --mpi-diag=hang=1,kill-on-hang --mpi-diag-report="$REPORT" --mpi="${PMI[$1]:-pmix}" -N2 "${@:2}"
}

# usage: tangle MPI SEED ENDING
tangle() {
    watched "$1" -n3 "tangle.$1" "$2" "$3"
}

# usage: found_only ID REASON
found_only() {
    holds "[.findings[] | select(.severity != \"info\") | [.id, .reason]] == [[\"$1\", \"$2\"]]" "$REPORT"
}

@test "each deadlock of a random program gets its reason" {
    local mpi ending seed=0
    for _ in $(seq "${SEEDS:-1}"); do
        for mpi in "${!PMI[@]}"; do
            for ending in cycle tag-mismatch collective-mismatch peer-gone; do
                run ! tangle "$mpi" $((++seed)) $ending
                found_only hang $ending
                # srun's status is that of any rank that had time to fail for the loss of its peers.
                holds ".exit_status == 137" "$REPORT"
                eventually no_jobs
            done
        done
    done
}

@test "a straggler draws one warning, with its stack, and the job finishes" {
    local mpi seed=0
    for _ in $(seq "${SEEDS:-1}"); do
        for mpi in "${!PMI[@]}"; do
            run tangle "$mpi" $((++seed)) straggler
            has_lines 3 finished
            found_only possible-hang straggler
            has_lines 1 'not in MPI +(play|main) tangle.c:[0-9]+ +<- the others wait for this rank'
            run -0 tangle "$mpi" $((++seed)) well
            lacks mpi-diag:
        done
    done
}

@test "so does one that the others await in MPI_Finalize" {
    mpicc.mpich -o "$WORK/app" -xc - <<'END'
#include <mpi.h>
#include <unistd.h>
int main(void) { int rank; MPI_Init(0, 0); MPI_Comm_rank(MPI_COMM_WORLD, &rank); sleep(4 * rank); MPI_Finalize(); }
END
    run -0 watched mpich -N1 -n2 "$WORK/app"
    found_only possible-hang straggler
    has "the others wait for rank 1"
}

@test "stacks gives peers, tags and the reason, also to root, and draws the graph" {
    start 4 srun --mpi-diag=hang=300 --mpi=pmix "${TWO_BY_TWO[@]}" deadlock.openmpi
    sleep 1
    run -0 mpi-diag stacks "$job"
    has_lines 1 'MPI_Recv .*\(from [0-9], tag [0-9]+\)'
    has "ranks wait for each other in a circle"
    run -0 user mpi-diag stacks --dot "$job"
    has_lines 1 'rank0 -> rank[1-3] '
    finish
}

@test "mpirun's ranks get their reason too" {
    local ending
    for ending in cycle collective-mismatch peer-gone tag-mismatch; do
        run ! batch "mpirun.openmpi --bind-to none tangle.openmpi 7 $ending" -N2 -n4 \
            --mpi-diag=hang=1,kill-on-hang --mpi-diag-report="$REPORT"
        holds "any(.findings[]; .id == \"hang\" and .reason == \"$ending\")" "$REPORT"
    done
    has "sent tag 41"
}

@test "stacks also gives a reason that is no deadlock" {
    start 2 srun --mpi-diag=hang=300 --mpi=pmix -N2 deadlock.openmpi straggler
    sleep 1
    run -0 user mpi-diag stacks "$job"
    has "if they stay there: the others wait for rank 0, which is outside MPI"
    lacks "mpi-diag:"
    run -0 user mpi-diag stacks --json "$job"
    holds '.reason == "straggler"'
    finish
}

# bats test_tags=slow
@test "at the time limit, the verdict tells a stuck job from a slow one" {
    local mode
    for mode in stuck busy straggler; do
        job=$(user sbatch --parsable --mpi-diag=hang=300 --mpi-diag-report="$WORK/$mode.%s" -t 5 -N2 \
            -o "$WORK/$mode" --wrap "srun --mpi=pmix deadlock.openmpi ${mode#stuck}")
        eventually test -e "$WORK/$mode"
        scontrol update job "$job" EndTime=now+20
    done
    PATIENCE=90 eventually no_jobs
    tail "$WORK"/{stuck,busy,straggler}
    grep "It was stuck, so more time will not help: ranks wait" "$WORK/stuck"
    holds '[.findings[] | select(.id == "time-limit") | [.reason, .blame]] == [["cycle", "program"]]' "$WORK/stuck.batch"
    grep "It was not stuck" "$WORK/busy"
    grep "It was in no deadlock: the others wait for rank 0" "$WORK/straggler"
}

@test "wildcards, Waitany, persistent requests and unusual communicators get their circles" {
    run ! watched openmpi -n3 knots.openmpi any-source
    has_lines 1 'rank +0 .*\(from any rank, tag 7\)'
    found_only hang cycle
    holds '.findings[0].blame == "program"' "$REPORT"
    run ! watched mpich -n3 knots.mpich wait-any
    has_lines 1 'rank +0 .* MPI_Waitany '
    found_only hang cycle
    run ! watched openmpi -n3 knots.openmpi persistent
    has "circle: 0 for 2, 2 for 1, 1 for 0"
    run ! watched mpich -n3 knots.mpich intercommunicator
    has "circle: 1 for 2, 2 for 1"
    run ! watched openmpi -n3 knots.openmpi groups
    has "circle: 0 for 2, 2 for 0"
}

# bats test_tags=slow
@test "the same waits are no deadlock while a late rank can end them" {
    local mpi
    for mpi in "${!PMI[@]}"; do
        run -0 watched "$mpi" -n3 "knots.$mpi" loose
        found_only possible-hang straggler
    done
}

@test "a rank whose MPI_Finalize has called the program back may still send" {
    run -0 watched openmpi -n3 knots.openmpi farewell
    lacks "has called MPI_Finalize"
}

@test "each Fortran binding gives the reason" {
    local mpi binding
    for mpi in "${!PMI[@]}"; do
        for binding in 77 90 2008; do
            "mpifort.$mpi" -g -DBINDING=$binding -o "$WORK/app" "$SOURCE/tests/programs/wrong_tag.F90"
            run ! watched "$mpi" -n2 "$WORK/app"
            has_lines 1 'rank +1 .* MPI_Waitall .*wrong_tag.F90:[0-9]+ \(from 0, tag 42\)'
            found_only hang tag-mismatch
        done
    done
}

# usage: python_gets_reasons MPI PYTHON
python_gets_reasons() {
    local start='import sys; from mpi4py import MPI; world = MPI.COMM_WORLD'
    run ! watched "$1" -n2 "$2" -c "$start; world.recv(source=0, tag=2) if world.rank else world.ssend(0, 1, 1)"
    found_only hang tag-mismatch
    run ! watched "$1" -n2 "$2" -c "$start; sys.exit('no input') if world.rank else world.recv(source=1)"
    has "rank 0 waits for rank 1, which has "
    holds '[.findings[] | select(.id == "hang") | .reason] == ["peer-gone"]' "$REPORT"
}

@test "mpi4py on Open MPI gives reasons, also where one rank leaves by sys.exit" {
    python_gets_reasons openmpi python3
}

@test "so does mpi4py on MPICH" {
    local mpi
    other_mpi mpi4py
    compgen -G "$mpi/conda-meta/mpich-*" >/dev/null || skip "this mpi4py is not built on MPICH"
    python_gets_reasons mpich "$mpi/bin/python"
}

@test "the standard ABI gives reasons" {
    local mpi
    other_mpi mpich-5
    cc -g -DMPI_ABI -I"$mpi/include" "$SOURCE/tests/programs/knots.c" -o "$WORK/knots" \
        -L"$mpi/lib" -lmpi_abi -Wl,-rpath,"$mpi/lib"
    run ! watched mpich -n3 "$WORK/knots" any-source
    has_lines 1 'rank +0 .*\(from any rank, tag 7\)'
    run ! watched mpich -n3 "$WORK/knots" intercommunicator
    has "circle: 1 for 2, 2 for 1"
}

@test "Intel MPI, which has the standard ABI's symbols and MPICH's handles, gives reasons" {
    local mpi
    other_mpi impi_rt
    mpicc.mpich -g -c "$SOURCE/tests/programs/knots.c" -o "$WORK/knots.o"
    cc "$WORK/knots.o" -o "$WORK/knots" "$mpi/lib/libmpi.so.12" -Wl,-rpath,"$mpi/lib"
    run ! watched mpich -n3 --export=ALL,I_MPI_PMI_LIBRARY=libpmi2.so.0 "$WORK/knots" persistent
    has "circle: 0 for 2, 2 for 1, 1 for 0"
}

@test "an unknown MPI is not recorded, and is judged by its stacks" {
    local library
    library=$(ldd "$PROGRAMS/knots.openmpi" | awk '/libmpi\.so/ { print $3 }')
    sed 's/Open MPI v/Some MPI v/g' "$library" >"$WORK/${library##*/}"
    run ! watched openmpi -n3 --export=ALL,LD_LIBRARY_PATH="$WORK" knots.openmpi persistent
    holds '[.findings[] | select(.id == "hang") | .reason] == [null]' "$REPORT"
}

@test "a cut link is blamed on the fabric between its two nodes" {
    start 2 srun --mpi-diag=hang=2,kill-on-hang --mpi-diag-report="$REPORT" --mpi=pmix -w n1,n2 python3 -c '
from mpi4py import MPI
world = MPI.COMM_WORLD
world.barrier()
print("rank", world.rank, "ready\n", end="", flush=True)
while True:
    world.Sendrecv_replace(bytearray(8), 1 - world.rank)'
    alter n1 "ip neighbour replace 10.77.0.2 lladdr 02:00:00:00:00:01 dev eth0" \
        "ip neighbour delete 10.77.0.2 dev eth0"
    eventually no_jobs
    finish
    has_lines 1 'suspect the fabric between (n1 and n2|n2 and n1)'
    found_only hang transport
}
