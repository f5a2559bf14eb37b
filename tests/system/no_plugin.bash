# shellcheck shell=bash disable=SC2034,SC2154
# For tests of `mpi-diag run`: a cluster without the plugin, and hosts that are reached by ssh.

# Two ranks on each of n1 and n2, from the login host.
declare -gA OVER_SSH=([openmpi]="mpirun.openmpi --bind-to none -H n1:2,n2:2"
    [mpich]="mpirun.mpich -hosts n1:2,n2:2 -n 4")
# For jobs that must end well, as Debian's MPICH often does not with three or more ranks here.
declare -gA PAIR_OVER_SSH=([openmpi]="mpirun.openmpi --bind-to none -H n1,n2"
    [mpich]="mpirun.mpich -hosts n1,n2 -n 2")

without_plugin() {
    local list=/run/cluster/etc/plugstack.conf
    alter n1 "mv $list $list.aside" "mv $list.aside $list"
}

# A real sshd on each node, which lets alice in with a key.
with_ssh() {
    local node keys=/run/cluster/home/alice/.ssh
    if [[ ! -e $keys ]]; then
        as-user alice mkdir -m 700 $keys
        as-user alice ssh-keygen -q -t ed25519 -N '' -f $keys/id_ed25519
        as-user alice cp $keys/{id_ed25519.pub,authorized_keys}
        printf 'StrictHostKeyChecking no\nUserKnownHostsFile /dev/null\nLogLevel error\n' >$keys/config
        ssh-keygen -q -t ed25519 -N '' -f /run/cluster/state/host-key
    fi
    for node in n1 n2 n3; do
        alter $node "mkdir -p /run/sshd; /usr/sbin/sshd -f /dev/null -h /run/cluster/state/host-key \
            -o PidFile=/run/sshd/pid -o KexAlgorithms=curve25519-sha256 3>&-" "kill \$(</run/sshd/pid)"
        eventually test -s "$NODES/$node/run/sshd/pid"
    done
}

# usage: hide_installation NODE
hide_installation() {
    alter "$1" "mount -t tmpfs tmpfs $PREFIX/libexec" "umount $PREFIX/libexec"
}

nothing_is_left() {
    ! pgrep -u alice -a >&2 && [[ -z $(on n1 find /tmp /dev/shm -iname '*mpi?diag*') ]]
}
