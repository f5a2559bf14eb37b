load helpers

clone_text_ids() {
    echo 520a2d01 >"$NODES/n1/etc/hostid"
    echo 520a2e01 >"$NODES/n2/etc/hostid"
}

TWO_BY_TWO=(-w "n1,n2" --ntasks-per-node=2)

@test "cloned text ids break the Global Arrays pattern, and mpi-diag cures it silently" {
    clone_text_ids
    run ! user srun --mpi=pmix "${TWO_BY_TWO[@]}" hostid_sem.openmpi
    has "sem_open"
    run -0 user srun --mpi-diag --mpi=pmix "${TWO_BY_TWO[@]}" hostid_sem.openmpi
    has_lines 4 ' ok, '
    lacks "mpi-diag:"
    [[ $(on n1 hostid) == 61303235 ]]
}

@test "so do loopback ids, where there is no /etc/hostid" {
    local node
    for node in n1 n2; do
        { echo "127.0.1.1 $node" && grep -vw $node /etc/hosts; } >"$NODES/$node/hosts"
    done
    run user srun --mpi=pmi2 "${TWO_BY_TWO[@]}" hostid_sem.mpich
    has "sem_open"
    run -0 user srun --mpi-diag --mpi=pmi2 "${TWO_BY_TWO[@]}" hostid_sem.mpich
    has_lines 4 ' ok, '
    lacks "mpi-diag:"
    [[ ! -e $NODES/n1/etc/hostid ]]
}

@test "the task sees the rest of /etc and the other mounts as before" {
    { echo "127.0.1.1 n1" && grep -vw n1 /etc/hosts; } >"$NODES/n1/hosts"
    local look="cat /etc/hosts /etc/passwd; ls -l /etc/openmpi /run /dev/shm | cut -c1-10; stat -c %a /etc"
    look="[ \$SLURM_PROCID = 0 ] || exit 0; $look"
    run -0 user srun -w n1,n2 sh -c "$look"
    local before=$output
    run -0 user srun --mpi-diag -w n1,n2 sh -c "$look; hostid"
    [[ $output == "$before"$'\n'4d0a0100 ]]
}

@test "an id depends only on its node" {
    clone_text_ids
    run -0 user srun --mpi-diag -w n1,n2 hostid
    local alone=${lines[0]}
    WHO=bob run -0 user srun --mpi-diag=hostid -N3 hostid
    has_lines 1 "$alone"
    [[ $(sort -u <<<"$output" | wc -l) == 3 ]]
}

@test "a sound id is left alone, and sound ids that collide are named" {
    printf '\x01\x02\x03\x04' | tee "$NODES"/n{1,3}/etc/hostid >/dev/null
    run -0 user srun --mpi-diag -N3 hostid
    has_lines 2 '^04030201'
    has_lines 1 'warning \[duplicate-hostid\] n\[1,3\]: .*--mpi-diag=hostid'
    run -0 user srun --mpi-diag=hostid -N3 hostid
    lacks 04030201
}

@test "mpirun inside sbatch is cured on every node" {
    clone_text_ids
    local mpi
    for mpi in openmpi mpich; do
        run batch "mpirun.$mpi hostid_sem.$mpi" -w n1,n2 --ntasks-per-node=1
        has "sem_open"
        run batch "mpirun.$mpi hostid_sem.$mpi" -w n1,n2 --ntasks-per-node=1 --mpi-diag
        has_lines 1 'ok, host id 4d0a0100'
        has_lines 1 'ok, host id 4d0a0200'
    done
}

@test "equal ids are named under mpirun, whose own node is in no step" {
    printf '\x01\x02\x03\x04' | tee "$NODES"/n{1,2}/etc/hostid >/dev/null
    run -0 batch "mpirun.openmpi hostid" -w n1,n2 --ntasks-per-node=1 --mpi-diag
    has_lines 1 'warning \[duplicate-hostid\] n\[1-2\]: '
    printf '\x01\x02\x03\x05' >"$NODES/n1/etc/hostid"
    run -0 batch "mpirun.openmpi hostid" -w n1,n2 --ntasks-per-node=1 --mpi-diag
    lacks "mpi-diag:"
}

@test "root's tasks keep a writable /etc, and are told that they keep the id too" {
    { echo "127.0.1.1 n1" && grep -vw n1 /etc/hosts; } >"$NODES/n1/hosts"
    run -0 srun --mpi-diag --chdir=/ -w n1,n2 sh -c 'touch /etc/new && rm /etc/new' </dev/null
    has_lines 1 'warning \[remedy-failed\] n1: no distinct host id .*/etc'
}

@test "every task whose mount fails is counted, and not only the first" {
    clone_text_ids
    # Room for one more mount namespace, whichever task takes it.
    cc -shared -fPIC -o "$WORK/once.so" -xc - <<END
#include <errno.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
int unshare(int flags) {
    if (mkdir("/tmp/taken", 0700) == 0) return syscall(SYS_unshare, flags);
    usleep(200000); errno = ENOSPC; return -1;
}
END
    alter n1 "restart-slurmd n1 env LD_PRELOAD=$WORK/once.so" "restart-slurmd n1"
    run -0 user srun --mpi-diag "${TWO_BY_TWO[@]}" hostid
    has_lines 1 '^61303235'
    has_lines 1 'warning \[remedy-failed\] n1: .*own host id.*No space'
}

@test "a sound id is remembered, until a file that it depends on changes" {
    run -0 user srun --mpi-diag --mpi=pmix "${TWO_BY_TWO[@]}" hostid_sem.openmpi
    [[ -s $NODES/n1/run/mpi-diag/hostid ]]
    clone_text_ids
    run -0 user srun --mpi-diag --mpi=pmix "${TWO_BY_TWO[@]}" hostid_sem.openmpi
    has_lines 4 ' ok, '
}
