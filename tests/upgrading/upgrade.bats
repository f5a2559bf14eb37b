# From release 0.1.0 to this checkout. tests/upgrade builds the packages, and shields the machine.
load ../system/helpers

OLD=$BUILD_DIR/upgrade/old
NEW=$BUILD_DIR/upgrade/new
INCLUDED=/usr/share/mpi-diag/plugstack.conf

# As the package's scripts do through systemd.
restart_daemons() {
    local node
    for node in n1 n2; do
        daemon stop $node
        on $node /usr/sbin/mpi-diagd --config "$1" --sysfs /run/fabric &>/dev/null 3>&- &
        echo $! >"$NODES/$node/daemon.pid"
        eventually status_holds $node '.health.verdict == "healthy"'
    done
}

plugin() {
    realpath -e "$(sed -n 's/^optional //p' $INCLUDED)"
}

@test "the debs are upgraded under running jobs, and --mpi-diag works throughout" {
    local waits="touch $WORK/runs.\$SLURM_JOB_ID; until [ -e $WORK/go ]; do sleep 0.1; done"
    local hello="srun --mpi=pmi2 hello.mpich" step hung
    dpkg --install "$OLD"/*.deb
    echo "include $INCLUDED" >/run/cluster/etc/plugstack.conf
    fake-hfi n1 8
    restart_daemons /usr/share/mpi-diag/mpi-diag.conf
    LIMIT=300 user srun --mpi-diag=hang=600 --mpi=pmi2 -w n1,n2 sh -c "$waits; hello.mpich" &>"$WORK/step" 3>&- &
    step=$!
    LIMIT=300 user srun --mpi-diag=hang=2,kill-on-hang --mpi=pmi2 -w n1,n2 sh -c "$waits; exec deadlock.mpich" &>"$WORK/hung" 3>&- &
    hung=$!
    user sbatch --mpi-diag -w n1,n2 -o "$WORK/script" --wrap "$hello; $waits; $hello"
    eventually all_wait
    run -0 on n1 /usr/bin/mpi-diag status --json
    local jobs
    jobs=$(jq -c '[.units[0].jobs[].job] | sort' <<<"$output")
    [[ $jobs != "[]" ]]

    dpkg --unpack "$NEW"/*.deb
    run -0 user srun --mpi-diag --mpi=pmi2 -w n1,n2 hello.mpich
    has_lines 2 'rank . of 2'
    lacks warning
    dpkg --configure --pending
    [[ $(plugin) == */mpi-diag/slurm*/spank_mpi_diag.so ]]
    [[ ! -e /usr/libexec/mpi-diag/step-helper && -z $(dpkg-divert --list '*mpi?diag*') ]]
    run -0 user srun --mpi-diag --mpi=pmi2 -w n1,n2 hello.mpich
    lacks warning
    restart_daemons "$CONFIG"
    status_holds n1 "$jobs - [.units[0].jobs[].job] == []"

    touch "$WORK/go"
    wait $step
    wait $hung || true
    eventually no_jobs
    output=$(cat "$WORK"/{step,script})
    has_lines 6 'rank . of 2'
    has_lines 0 'mpi-diag: (warning|error)'
    output=$(<"$WORK/hung")
    has "[hang]"
    eventually /usr/bin/mpi-diag history /run/cluster/history
    dpkg --purge mpi-diag mpi-diag-node "$(dpkg-deb --field "$NEW"/mpi-diag-slurm*.deb Package)"
    [[ ! -L $INCLUDED ]]
}

all_wait() {
    [[ $(find "$WORK" -name 'runs.*' | wc -l) == 3 ]]
}

# usage: next_slurm RELEASE    Builds an rpm whose srun only tells that release.
next_slurm() {
    printf '%s\n' "Name: slurm" "Version: $1" "Release: 1" "Summary: test" "License: none" "BuildArch: noarch" \
        %description %install "printf '#!/bin/sh\necho slurm $1.1\n' | install -D /dev/stdin %{buildroot}/usr/bin/srun" \
        "install -D /dev/null %{buildroot}%{_libdir}/slurm/plugin" \
        %files /usr/bin/srun "%{_libdir}/slurm/plugin" >"$BATS_TEST_TMPDIR/slurm.spec"
    rpmbuild --quiet -bb --define "_topdir $BATS_TEST_TMPDIR" --define "_rpmdir $BATS_TEST_TMPDIR" "$BATS_TEST_TMPDIR/slurm.spec"
}

# It is the last test, as it replaces srun.
@test "the rpms are upgraded with a plugin in place throughout, which follows Slurm's release" {
    local rpm=(rpm --dbpath "$BATS_TEST_TMPDIR/rpm" --nodeps) release
    release=$(srun --version | grep -oP '\d\d\.\d\d')
    "${rpm[@]}" --install "$OLD"/*.rpm
    # This leaves out the last step, so it shows how things stand before that.
    "${rpm[@]}" --upgrade --noposttrans --notriggers "$NEW"/*.rpm
    [[ $(plugin) == */mpi-diag/slurm*/spank_mpi_diag.so ]]
    # A package of Slurm's next release, for which no plugin is staged, and then the way back.
    next_slurm 99.05
    "${rpm[@]}" --install "$BATS_TEST_TMPDIR"/noarch/slurm-99.05-*.rpm
    [[ ! -L $INCLUDED ]]
    next_slurm "$release"
    "${rpm[@]}" --upgrade --oldpackage "$BATS_TEST_TMPDIR/noarch/slurm-$release"-*.rpm
    [[ $(plugin) == */mpi-diag/slurm$release/spank_mpi_diag.so ]]
    "${rpm[@]}" --erase mpi-diag mpi-diag-node "$(rpm -qp --qf '%{NAME}' "$NEW"/mpi-diag-slurm*.rpm)"
    [[ ! -L $INCLUDED && -x /usr/libexec/mpi-diag/prolog ]]
}
