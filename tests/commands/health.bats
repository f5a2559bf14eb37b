# mpi-diag health, on simulated and on recorded sysfs trees.
load helpers

@test "health exits with 0, 1, 2 or 3" {
    fake_hfi
    run -0 mpi-diag health --sysfs "$WORK/sys" --json
    holds '.verdict == "healthy" and .ports[0].kind == "Omni-Path" and (has("providers") | not)'
    echo '25 Gb/sec (1X EDR)' >"$PORT/rate"
    run -1 mpi-diag health --sysfs "$WORK/sys"
    echo '1: DOWN' >"$PORT/state"
    echo '2: Polling' >"$PORT/phys_state"
    run -2 mpi-diag health --sysfs "$WORK/sys"
    has "hfi1_0:1 is down (state 1: DOWN and 2: Polling, expected ACTIVE and LinkUp). Check the cable"
    rm "$PORT/state"
    run -3 mpi-diag health --sysfs "$WORK/sys"
    run -3 mpi-diag health --sysfs /nowhere
}

@test "the public sysfs trees get the expected verdicts" {
    local trees=$SOURCE/../shared/sysfs tree
    [[ -d $trees ]] || skip "Prometheus's sysfs fixtures are not beside the checkout"
    for tree in "$trees"/*/; do
        run mpi-diag health --sysfs "$tree"
        # That one has a single lane, and a physical state that no kernel prints.
        if [[ $tree == */procfs-mlx5/ ]]; then ((status == 1)); else ((status == 0)); fi
    done
}

@test "with expectations that cannot be read, a node is not called healthy" {
    fake_hfi
    printf '[health]\nport = mlx5_0\n' >"$WORK/site.conf"
    run -0 mpi-diag health --sysfs "$WORK/sys"
    run -3 mpi-diag health --sysfs "$WORK/sys" --config "$WORK/site.conf"
    has_lines 1 "site.conf:2: unknown key 'port'"
}

@test "the site's figures do not bind a simulated management card that it has not named" {
    local card=$WORK/sys/class/infiniband/mlx5_2
    fake_hfi
    mkdir -p "$card"/{ports/1,device}
    echo Ethernet >"$card/ports/1/link_layer"
    echo '4: ACTIVE' >"$card/ports/1/state"
    echo '25 Gb/sec (1X EDR)' >"$card/ports/1/rate"
    echo 8 | tee "$card"/device/{current,max}_link_width
    printf '[health]\nports = hfi1_0\nrate = 100\npcie_width = 16\n' >"$WORK/site.conf"
    run -0 mpi-diag health --sysfs "$WORK/sys" --config "$WORK/site.conf"
    echo 'ports = mlx5_2' >>"$WORK/site.conf"
    run -1 mpi-diag health --sysfs "$WORK/sys" --config "$WORK/site.conf"
    has_lines 2 '(link|pcie)-degraded'
}
