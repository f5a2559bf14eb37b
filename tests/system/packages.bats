# The product as others install it. tests/in-vm tries the debs under systemd.
# bats file_tags=packages,slow
load helpers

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

@test "the debs pass lintian, and cure the three failures" {
    "$SOURCE/packaging/build-deb" "$BUILD_DIR/packages" >"$STAGE/log" 2>&1 || { tail "$STAGE/log" && false; }
    run -0 lintian --allow-root --fail-on error,warning "$BUILD_DIR"/packages/*.deb
    local package node release
    release=$(srun --version | grep -oP '\d\d\.\d\d')
    run -0 dpkg-deb --field "$BUILD_DIR/packages/mpi-diag-slurm${release}"_*.deb Depends
    has "slurm-wlm-basic-plugins (>= $release)"
    run -0 dpkg-deb --field "$BUILD_DIR"/packages/mpi-diag_*.deb Depends
    lacks slurm
    for package in "$BUILD_DIR"/packages/*.deb; do dpkg-deb --extract "$package" /run/cluster/debs; done
    for node in n1 n2; do
        alter $node "mount -t overlay -o lowerdir=/run/cluster/debs/usr/libexec:/usr/libexec debs /usr/libexec" "umount -l /usr/libexec"
    done
    cures "$(find /run/cluster/debs -name spank_mpi_diag.so)" /run/cluster/debs/usr/sbin/mpi-diagd
    run -1 /run/cluster/debs/usr/bin/mpi-diag explain "$SOURCE/tests/logs/023.log"
}

@test "the rpms build, and the plugin's names and requires its Slurm" {
    # Debian's development packages are unknown to rpm.
    "$SOURCE/packaging/build-rpm" "$STAGE" --nodeps >"$STAGE/log" 2>&1 || { tail "$STAGE/log" && false; }
    local release
    release=$(srun --version | grep -oP '\d\d\.\d\d')
    run -0 rpm -qp --requires "$STAGE/mpi-diag-slurm$release"-*.rpm
    has "slurm >= $release"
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
