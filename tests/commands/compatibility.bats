# What release f937325 offered still works, and what it stored still opens: the part that needs no cluster.
load helpers
load ../compatibility/samples

SITE=$SOURCE/tests/compatibility/site

@test "the comparison notices a lost field, item or type and a changed value, and allows additions" {
    unset CAPTURE
    local SAMPLES=$WORK changed
    echo '{"a": 1, "summary": "x", "list": [{"id": "p"}, {"id": "q"}]}' | tee "$WORK/old" >"$WORK/same"
    jq '.b = 2 | .summary = "y" | .list |= [{id: "r"}] + reverse' "$WORK/same" >"$WORK/new"
    covers old "$WORK/new"
    for changed in 'del(.a)' '.a = 2' '.summary = 1' 'del(.summary)' '.list[1].id = "r"' '.list = []' empty; do
        jq "$changed" "$WORK/same" >"$WORK/new"
        run ! covers old "$WORK/new"
    done
}

@test "each command takes its options" {
    sample options.txt options_in_help explain inspect stacks health status doctor
    accepts_options options.txt
    run -0 mpi-diag --help
    run -0 mpi-diag --version
    run -2 mpi-diag no-such-command
}

@test "each finding id is known" {
    sample finding-ids.txt sed -n 's/^### //p' "$BUILD_DIR/share/mpi-diag/findings.md"
    [[ -s $SAMPLES/finding-ids.txt ]]
    xargs -n 1 mpi-diag explain --id <"$SAMPLES/finding-ids.txt" >/dev/null
    run -0 mpi-diag explain --json --id hang
    covers explain-id.json
}

@test "explain keeps its fields and exit codes" {
    cd "$SOURCE/tests/logs"
    run -1 mpi-diag explain --json 015.log 014.log
    covers explain.json
    run -0 mpi-diag explain --json /dev/null
    covers explain-nothing.json
    run -2 mpi-diag explain absent
}

@test "inspect keeps its fields and exit codes" {
    local mpi
    for mpi in openmpi mpich; do
        run -0 mpi-diag inspect --json hello.$mpi
        covers inspect-$mpi.json
    done
    cp "$PROGRAMS/solver.mpich" "$WORK"
    run -1 mpi-diag inspect --json "$WORK/solver.mpich"
    covers inspect-missing-library.json
    run -2 mpi-diag inspect "$WORK/absent"
}

@test "health keeps its fields and exit codes" {
    fake_hfi
    run -0 mpi-diag health --json --sysfs "$WORK/sys"
    covers health-0.json
    echo '25 Gb/sec (1X EDR)' >"$PORT/rate"
    run -1 mpi-diag health --json --sysfs "$WORK/sys"
    covers health-1.json
    echo '1: DOWN' >"$PORT/state"
    run -2 mpi-diag health --json --sysfs "$WORK/sys"
    covers health-2.json
    rm "$PORT/state"
    run -3 mpi-diag health --json --sysfs "$WORK/sys"
    covers health-3.json
}

@test "the shipped configuration opens, also with its defaults written out" {
    install_product
    fake_hfi
    sample mpi-diag.conf cat "$PREFIX/share/mpi-diag/mpi-diag.conf"
    sed -E 's/^#([a-z_]+ =)/\1/' "$SAMPLES/mpi-diag.conf" >"$WORK/defaults.conf"
    run -0 mpi-diag health --sysfs "$WORK/sys" --config "$SAMPLES/mpi-diag.conf"
    run -0 mpi-diag health --sysfs "$WORK/sys" --config "$WORK/defaults.conf"
}

@test "a configuration with every key opens, and each expectation of the fabric applies" {
    fake_hfi
    local devices=$WORK/sys/class/infiniband
    cp -r "$devices"/{hfi1_0,mlx5_1}
    echo 8 | tee "$devices"/{hfi1_0,mlx5_1}/device/{current,max}_link_width
    echo '8.0 GT/s PCIe' | tee "$devices"/{hfi1_0,mlx5_1}/device/{current,max}_link_speed
    mkdir -p "$WORK/sys/class/net/spare0"
    echo up >"$WORK/sys/class/net/spare0/operstate"
    echo 10000 >"$WORK/sys/class/net/spare0/speed"
    run -2 mpi-diag health --json --sysfs "$WORK/sys" --config "$SITE/mpi-diag.conf"
    covers health-site.json
    # usage: names ID TEXT...
    names() {
        local text
        for text in "${@:2}"; do holds "any(.findings[]; .id == \"$1\" and (tostring | contains(\"$text\")))" || return; done
    }
    names link-down mlx5_7
    names link-degraded hfi1_0 200 spare0 25
    names pcie-degraded hfi1_0 x16 "16 GT/s"
    holds '.findings | tostring | contains("mlx5_1") | not'
}

@test "a rule file with every key and weight gives the same findings" {
    local log
    while read -r log; do
        printf '%b\n' "$log" | mpi-diag explain --json --rules "$SITE/site.rules" |
            jq -c --arg log "$log" '{$log, findings, ids: [.findings[].id] | join(" ")}'
    done >"$WORK/found" <<'END'
checkout begins\nFlexLM refusal -15 on n7 for 3
FlexLM refusal -15 on n7 for 3
checkout begins\nFlexLM refusal -16 on n7 for 3
FlexLM grace period
<<n4/9>> mesher likely
mesher likely\ncheckout begins\nFlexLM refusal -4 on n7 for 3
FlexLM grace period\nmesher likely
mesher likely\nFlexLM grace period
mesher outcome
mesher possible
mesher possible\nmesher consequence
mesher last-resort
mesher error-like
mesher harmless
END
    file_has_lines 14 findings "$WORK/found"
    covers explain-site-rules.jsonl "$WORK/found"
    mkdir -p ~/.config/mpi-diag/rules
    cp "$SITE/site.rules" ~/.config/mpi-diag/rules
    [[ $(first_cause <<<"mesher likely") == mesh-coarse ]]
}

@test "the paths that a site's configuration names are installed" {
    install_product
    sample plugstack.conf cat "$PREFIX/share/mpi-diag/plugstack.conf"
    sample slurm.conf cat "$PREFIX/share/mpi-diag/slurm.conf"
    sample mpi-diagd.service cat "$PREFIX/lib/systemd/system/mpi-diagd.service"
    local path paths libraries
    libraries=$(sed -n 's/^CMAKE_INSTALL_LIBDIR:PATH=//p' "$BUILD_DIR/CMakeCache.txt")
    paths=$(grep -ohP '/run/cluster/prefix/\K(lib|libexec|sbin)/\S+' "$SAMPLES"/{plugstack.conf,slurm.conf,mpi-diagd.service})
    for path in ${paths/#lib\//$libraries/} bin/mpi-diag share/mpi-diag/{plugstack,slurm}.conf lib/systemd/system/mpi-diagd.service; do
        [[ -s $PREFIX/$path ]] || { echo "$path is not installed" && false; }
    done
    run -0 "$PREFIX/sbin/mpi-diagd" --config FILE --sysfs DIR --version
    run -0 "$PREFIX/sbin/mpi-diagd" --help
    run -2 "$PREFIX/sbin/mpi-diagd" --no-such-option --help
}
