# The product as others install it. tests/in-vm tries the debs under systemd.
# bats file_tags=packages,slow
load helpers
load no_plugin

setup_file() {
    export STAGE=$BATS_FILE_TMPDIR
}

# usage: cures PLUGIN DAEMON    The three cures work with these in place of the cluster's own.
cures() {
    needs_open_mpi_4 "opens one context a rank, so the third failure does not occur"
    echo "optional $1 config=$CONFIG" >"$WORK/plugstack"
    mount --bind "$WORK/plugstack" /run/cluster/etc/plugstack.conf
    local node
    for node in n1 n2; do
        alter $node "mount --bind $WORK/plugstack /run/cluster/etc/plugstack.conf" "umount /run/cluster/etc/plugstack.conf"
        alter $node "mount -t tmpfs tmpfs $PREFIX/libexec" "umount $PREFIX/libexec"
        daemon stop $node
        on $node "$2" --config "$CONFIG" 3>&- &
        echo $! >"$NODES/$node/daemon.pid"
        eventually status_holds $node .version
    done
    run "$SOURCE/tests/demo" --inside
    umount /run/cluster/etc/plugstack.conf
    has_lines 3 '^\(succeeds\)'
    lacks "mpi-diag: warning"
}

# usage: gives_verdict PREFIX    Its `mpi-diag run` works over ssh, on hosts that have no other.
gives_verdict() {
    with_ssh
    hide_installation n3
    # Hydra now and then loses a rank's last words, so these are printed beforehand.
    run ! user sh -c "$1/bin/mpi-diag run mpirun.mpich -hosts n3 -n 2 sh -c \
        'echo ERROR: no such neighbour; exec $PROGRAMS/failing.mpich abort' >$WORK/log 2>&1"
    run cat "$WORK/log"
    has_lines 1 '^mpi-diag: error .*host3: .*rank 1 called MPI_Abort.* in fail'
    has_lines 1 '^    .*log:[0-9]+: ERROR: no such neighbour'
}

# usage: stages_beside FOLDER RELEASE
# With the real dpkg, on overlays: the plugin for a made-up next release waits until Slurm has that.
stages_beside() {
    local next=$STAGE/next slurm=$STAGE/slurm
    dpkg-deb --raw-extract "$1/mpi-diag-slurm$2"_*.deb "$next"
    sed -i "s/slurm$2/slurm99.05/g" "$next"/DEBIAN/{control,md5sums}
    find "$next" -depth -name "*slurm$2" | while read -r path; do mv "$path" "${path%"$2"}99.05"; done
    mkdir -p "$slurm"/{DEBIAN,usr/bin}
    printf '#!/bin/sh\necho slurm 99.05.1\n' | install /dev/stdin "$slurm/usr/bin/srun"
    printf '%s\n' "Package: next-slurm" "Version: 1" "Architecture: all" "Maintainer: test" \
        "Description: test" "Replaces: slurm-client" >"$slurm/DEBIAN/control"
    dpkg-deb --build "$next" && dpkg-deb --build "$slurm"
    mkdir "$STAGE/layers"
    # shellcheck disable=SC2016
    run -0 unshare --mount bash -ec '
        mount -t tmpfs tmpfs "$STAGE/layers"
        for top in usr etc var; do
            mkdir "$STAGE"/layers/{$top,$top.work}
            mount -t overlay -o "lowerdir=/$top,upperdir=$STAGE/layers/$top,workdir=$STAGE/layers/$top.work" layers /$top
        done
        loaded() { echo "$1: $(realpath -e $(sed -n "s/^optional //p" /usr/share/mpi-diag/plugstack.conf))"; }
        dpkg -i "$0"/mpi-diag_*.deb "$0/mpi-diag-slurm$1"_*.deb "$STAGE/next.deb"
        loaded staged
        dpkg -i "$STAGE/slurm.deb"
        loaded upgraded
        dpkg --remove "mpi-diag-slurm$1"
        loaded tidied
        dpkg --remove mpi-diag-slurm99.05
        ! [ -L /usr/share/mpi-diag/plugstack.conf ]' "$1" "$2"
    has_lines 1 "^staged: .*/slurm$2/spank_mpi_diag.so"
    has_lines 2 '^(upgraded|tidied): .*/slurm99.05/spank_mpi_diag.so'
}

@test "the debs pass lintian, and cure the three failures" {
    "$SOURCE/packaging/build-deb" "$BUILD_DIR/packages" >"$STAGE/log" 2>&1 || { tail "$STAGE/log" && false; }
    run -0 lintian --allow-root --fail-on error,warning "$BUILD_DIR"/packages/*.deb
    local package node release
    release=$(srun --version | grep -oP '\d\d\.\d\d')
    stages_beside "$BUILD_DIR/packages" "$release"
    run -0 dpkg-deb --field "$BUILD_DIR"/packages/mpi-diag_*.deb Depends
    lacks slurm
    for package in "$BUILD_DIR"/packages/*.deb; do dpkg-deb --extract "$package" /run/cluster/debs; done
    for node in n1 n2; do
        alter $node "mount -t overlay -o lowerdir=/run/cluster/debs/usr/libexec:/usr/libexec debs /usr/libexec" "umount -l /usr/libexec"
    done
    cures "$(find /run/cluster/debs -name spank_mpi_diag.so)" /run/cluster/debs/usr/sbin/mpi-diagd
    run -1 /run/cluster/debs/usr/bin/mpi-diag explain "$SOURCE/tests/logs/023.log"
    dpkg-deb --extract "$BUILD_DIR"/packages/mpi-diag_*.deb /run/cluster/command-alone
    gives_verdict /run/cluster/command-alone/usr
}

@test "the rpms build, and the plugin's has only files of its own release" {
    # Debian's development packages are unknown to rpm.
    "$SOURCE/packaging/build-rpm" "$STAGE" --nodeps >"$STAGE/log" 2>&1 || { tail "$STAGE/log" && false; }
    local release
    release=$(srun --version | grep -oP '\d\d\.\d\d')
    run -0 rpm -qp --conflicts "$STAGE/mpi-diag-slurm$release"-*.rpm
    [[ -z $output ]]
    run -0 rpm -qp --list "$STAGE/mpi-diag-slurm$release"-*.rpm
    has_lines 1 "/mpi-diag/slurm$release/spank_mpi_diag.so$"
    lacks libexec
    run -0 rpm -qp --list "$STAGE"/mpi-diag-[0-9]*.rpm
    has_lines 3 '/(bin/mpi-diag|mpi-diag/agent|x86_64/mpi-diag-probe.so)$'
}

@test "a clone that is built, installed and deleted cures the three failures" {
    git -c safe.directory='*' -C "$SOURCE" rev-parse HEAD >/dev/null || skip "the sources are no git checkout"
    git -c safe.directory='*' clone --quiet "file://$(realpath "$SOURCE")" "$STAGE/clone"
    cmake -S "$STAGE/clone" -B "$STAGE/clone/build" -G Ninja -DCMAKE_INSTALL_PREFIX=/run/cluster/clone
    cmake --build "$STAGE/clone/build" >/dev/null
    cmake --install "$STAGE/clone/build" >/dev/null
    rm -rf "$STAGE/clone"
    cures "$(find /run/cluster/clone -name spank_mpi_diag.so)" /run/cluster/clone/sbin/mpi-diagd
}

@test "a user builds a clone without Slurm's or PMIx's headers, and moves the installation" {
    git -c safe.directory='*' -C "$SOURCE" rev-parse HEAD >/dev/null || skip "the sources are no git checkout"
    git -c safe.directory='*' clone --quiet --bare "$SOURCE" "$WORK/mpi-diag.git"
    chown -R alice "$WORK/mpi-diag.git"
    # shellcheck disable=SC2016
    run -0 unshare --mount bash -ec 'for headers in /usr/include/{slurm,rdma} $(pkg-config --variable=includedir pmix); do
            [[ $headers == /usr/include ]] || mount -t tmpfs tmpfs "$headers"
        done
        as-user alice sh -ec "cd $0; git clone --quiet file://$0/mpi-diag.git
            cmake -S mpi-diag -B build -G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_INSTALL_PREFIX=$0/first
            cmake --build build --target install; rm -rf mpi-diag build; mv first moved"' "$WORK"
    has "Building the mpi-diag command alone"
    gives_verdict "$WORK/moved"
    mv "$WORK/moved" "$WORK/my tools"
    run -0 user "$WORK/my tools/bin/mpi-diag" run mpirun.mpich -n 2 hello.mpich
    has_lines 2 'rank . of 2'
    has "move mpi-diag to a folder with a plain name"
}

@test "the conda package works in an environment of the user's own" {
    [[ $MPI_PREFIXES == *mpi-diag-package* ]] || skip "tests/with-conda builds the package and runs this"
    other_mpi mpi-diag
    # shellcheck disable=SC2154
    gives_verdict "$mpi"
}
