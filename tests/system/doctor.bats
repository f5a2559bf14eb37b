load helpers

PLUGSTACK=/run/cluster/etc/plugstack.conf
# A new bats also reads this outside the cluster, to count the tests.
PLUGIN=$(find "$PREFIX" -name spank_mpi_diag.so 2>/dev/null || true)

# usage: cover NODE FILE REPLACEMENT    On that node only, until the test ends.
cover() {
    alter "$1" "mount --bind $3 $2" "umount -l $2"
}

doctor_on() {
    on "$1" as-user alice mpi-diag doctor
}

@test "a sound set-up passes, on a node, on the login host and under srun" {
    needs_pmix
    run -0 doctor_on n3
    has "set up rightly"
    has_lines 1 'info \[hook-missing\].*HealthCheckProgram=/.* HealthCheckInterval=300'
    run -0 user mpi-diag doctor
    has "no compute node"
    run -0 user srun -N3 -n5 mpi-diag doctor
    has_lines 1 'set up rightly on n\[1-3\]'
}

@test "under srun the answers are folded, and name the nodes at fault" {
    daemon stop n1 n3
    run -1 user srun -N3 mpi-diag doctor
    has_lines 1 'warning \[daemon-unavailable\] n\[1,3\]: .*systemctl enable --now mpi-diagd'
}

@test "a plugin that is not listed, missing, or for another Slurm is named" {
    needs_pmix
    echo "include $WORK/*.conf" >"$WORK/plugstack"
    cover n1 $PLUGSTACK "$WORK/plugstack"
    run -2 doctor_on n1
    has "does not list the plugin. Add this as its first line: include $PREFIX/share/mpi-diag/plugstack.conf"
    cp "$PREFIX/share/mpi-diag/plugstack.conf" "$WORK/a.conf"
    run -0 doctor_on n1
    echo "optional $WORK/spank_mpi_diag.so" >"$WORK/a.conf"
    run -2 doctor_on n1
    has "which is missing"
    cc -shared -x c -o "$WORK/spank_mpi_diag.so" - <<<'const unsigned plugin_version = 0x140b00;'
    run -2 doctor_on n1
    has "was built for Slurm 20.11, and this is"
    echo "required $PLUGIN" >"$WORK/a.conf"
    run -1 doctor_on n1
    has "Change that word to: optional"
}

@test "a missing agent or probe is put down to the package that has them" {
    mkdir "$WORK/empty"
    cover n1 "$PREFIX/libexec/mpi-diag/probe" "$WORK/empty"
    cover n1 "$PREFIX/libexec/mpi-diag/agent" /etc/passwd
    run -2 doctor_on n1
    has_lines 2 "Install the package mpi-diag again"
}

@test "a PMIx library that Slurm cannot load is named" {
    needs_pmix
    cover n2 "$(realpath /usr/lib/*/libpmix.so.2)" /dev/null
    run -2 doctor_on n2
    has "[pmix-unavailable]"
}

@test "a daemon of another version is named" {
    daemon stop n1
    python3 -c 'import re, sys; sys.stdout.buffer.write(re.sub(rb"(?<=\0)\d(\.\d+\.\d+\0)", rb"9\1", sys.stdin.buffer.read()))' \
        <"$PREFIX/sbin/mpi-diagd" | install /dev/stdin "$WORK/mpi-diagd"
    cover n1 "$PREFIX/sbin/mpi-diagd" "$WORK/mpi-diagd"
    daemon start n1
    run -1 doctor_on n1
    has_lines 1 'version-mismatch.*mpi-diagd is version 9'
}

@test "a hook that cannot run, a bad configuration and denied ptrace are named" {
    needs_pmix
    cover n1 "$PREFIX/libexec/mpi-diag/prolog" /dev/null
    echo "colour = blue" >>"$CONFIG"
    run -2 on n1 as-user alice without-cma mpi-diag doctor --json
    holds '[.findings[] | select(.severity != "info") | .id] == ["bad-configuration", "hook-missing", "ptrace-denied"]'
    has "mpi-diag.conf:8: unknown key 'colour'"
}

@test "a broken file of rules is named" {
    mkdir -p "${CONFIG%/*}/rules"
    printf '[mine]\nmatch = abc\nregex = (\n' >"${CONFIG%/*}/rules/site.rules"
    run doctor_on n1
    rm "${CONFIG%/*}/rules/site.rules"
    ((status == 2))
    has "site.rules:3: missing closing parenthesis"
}

@test "a site's script counts only if it calls the right hook, and can be read" {
    needs_pmix
    printf '#!/bin/sh\n# %s/prolog\n%s/epilog\n' "$PREFIX"/libexec/mpi-diag{,} >"$WORK/script"
    cover n1 /run/cluster/bin/prolog "$WORK/script"
    run -0 doctor_on n1
    has "no Prolog runs"
    lacks "no Epilog runs"
    chmod 700 "$WORK/script"
    run -0 doctor_on n1
    has "you may not read the Prolog"
    lacks "no Prolog runs"
}

# bats test_tags=slow
@test "check-hardware tells what holds on these nodes from what does not" {
    needs_pmix
    cp -r "$SOURCE/tests/check-hardware" "$SOURCE/tests/programs" "$WORK"
    LIMIT=200 run -1 user --chdir="$WORK" salloc -w n1,n2 --exclusive ./check-hardware mpicc.openmpi
    has_lines 1 '^DOES NOT HOLD'
    has "DOES NOT HOLD: each node has a healthy port"
    has_lines 5 '^holds'
    has "not checked: Omni-Path"
}

@test "a daemon that has not read the changed configuration is named" {
    needs_pmix
    touch -d '1 hour ago' "$CONFIG"
    run -1 doctor_on n1
    has "systemctl reload mpi-diagd"
    daemon reload n1
    eventually doctor_on n1
}

@test "the advice for a site's script keeps its status, and a misplaced call is named" {
    needs_pmix
    local hook=$PREFIX/libexec/mpi-diag/prolog
    printf '#!/bin/sh\ntest -d /no/such/folder\n' | install /dev/stdin "$WORK/script"
    cover n1 /run/cluster/bin/prolog "$WORK/script"
    run -0 doctor_on n1
    has "Add this as the second line of /run/cluster/bin/prolog: $hook || true"
    printf '#!/bin/sh\n%s || true\ntest -d /no/such/folder\n' "$hook" >"$WORK/script"
    run -1 on n1 "$WORK/script"
    run -0 doctor_on n1
    lacks "Prolog"
    printf '#!/bin/sh\ntest -d /no/such/folder\n%s\n' "$hook" >"$WORK/script"
    run -1 doctor_on n1
    has "hides a failure before it"
    printf '#!/bin/sh\nif false; then\nexit 1\nfi\nexit 0\n%s\n' "$hook" >"$WORK/script"
    run -1 doctor_on n1
    has "exits before it calls"
    printf '#!/bin/sh\nif false; then\nexit 1\nfi\n%s\nexit 0\n' "$hook" >"$WORK/script"
    run -0 doctor_on n1
}

@test "for a folder of prologs the advice is a link, and the sample leaves PrologFlags alone" {
    needs_pmix
    mkdir "$WORK/bin" "$WORK/prolog.d"
    ln -s /usr/bin/srun "$WORK/bin"
    printf '#!/bin/sh\n/usr/bin/scontrol "$@" | sed "s|^Prolog\\b[^=]*=.*|Prolog = %s|"\n' "$WORK/prolog.d/*.sh" |
        install /dev/stdin "$WORK/bin/scontrol"
    configure "slurm_bin = $WORK/bin"
    run -0 doctor_on n1
    has "Run: ln -s $PREFIX/libexec/mpi-diag/prolog $WORK/prolog.d/mpi-diag.sh"
    ln -s "$PREFIX/libexec/mpi-diag/prolog" "$WORK/prolog.d/mpi-diag.sh"
    run -0 doctor_on n1
    lacks "no Prolog runs"
    run -1 grep '^PrologFlags' "$PREFIX/share/mpi-diag/slurm.conf"
}

@test "what would hide programs is named" {
    needs_pmix
    mkdir "$WORK/bin"
    ln -s /usr/bin/srun "$WORK/bin"
    printf '#!/bin/sh\n/usr/bin/scontrol "$@" | sed "s|^TaskProlog .*|TaskProlog = %s|"\n' "$WORK/prolog" |
        install /dev/stdin "$WORK/bin/scontrol"
    configure "slurm_bin = $WORK/bin"
    echo "echo export LD_PRELOAD=libsite.so:\$LD_PRELOAD" >"$WORK/prolog"
    run -0 doctor_on n1
    echo "echo export LD_PRELOAD=libsite.so" >"$WORK/prolog"
    run -1 doctor_on n1
    has "sets LD_PRELOAD anew"
    { echo "optional $WORK/spank_pyxis.so" && cat $PLUGSTACK && echo "optional $WORK/shifter.so"; } >"$WORK/plugstack"
    cover n1 $PLUGSTACK "$WORK/plugstack"
    run -1 doctor_on n1
    has "spank_pyxis.so before mpi-diag"
    has "shifter.so may run any task in a container"
    configure "[launch]" "everyone = yes"
    run -1 doctor_on n1
    has "set probe = yes"
    configure "[launch]" "off = yes"
    run -1 doctor_on n1
    has "no step is checked"
    lacks "set probe = yes"
}
