# What an ordinary user can try on a node, and what a broken node does to a job.
load helpers
load running

@test "the plugin exports only SPANK's symbols, and links none of the large libraries" {
    local plugin
    plugin=$(find "$PREFIX" -name spank_mpi_diag.so)
    run -0 nm --dynamic --defined-only --format=just-symbols "$plugin"
    has slurm_spank_task_init
    has_lines "${#lines[@]}" '^(slurm_spank_|plugin_(name|type|version)$|spank_plugin_version$)'
    run -0 ldd "$plugin"
    has libjson-c
    has_lines 0 'lib(pmix|hwloc|fabric|slurm|dw)'
}

@test "links at the paths that root touches are not followed" {
    local folder=$NODES/n1/run/mpi-diag name
    echo secret >"$WORK/target"
    run ! on n1 as-user alice ln -s "$WORK/target" /run/mpi-diag/ledger.json.new
    fake-hfi n1 8
    daemon stop n1
    for name in socket {ledger,health}.json{,.new,.damaged} topology.xml{,.new}; do
        ln -sf "$WORK/target" "$folder/$name"
    done
    ln -s "$WORK/target" "$NODES/n1/etc/hostid"
    daemon start n1
    run -0 user srun --mpi-diag=hostid -w n1 hostid
    [[ $output == 4d0a0100 ]]

    ln -s "$WORK/target" "$REPORT"
    run -0 user srun --mpi-diag-report="$REPORT" -w n1 true
    has "cannot write the report"
    run -0 batch true --mpi-diag-report="$REPORT" -w n1
    has "cannot write the report"

    daemon stop n1
    ln -sf "$WORK/target" "$folder/lock"
    run -1 on n1 "$PREFIX/sbin/mpi-diagd"
    rm -r "$folder"
    ln -s "$WORK" "$folder"
    run -1 on n1 "$PREFIX/sbin/mpi-diagd"
    has "must be a directory that only root can write to"
    [[ $(<"$WORK/target") == secret && $(stat -c %a "$WORK/target") == 644 ]]
}

@test "odd values in the plugin's variables have no effect beyond a refusal" {
    local value name
    # shellcheck disable=SC2016
    for value in '%n%s$(touch x)' '{"words":7,"port":-1}' '{"words":"","memory_kinds":"\u001b[2J","port":99999}' \
        "$(head -c 100000 /dev/zero | tr '\0' '[')"; do
        for name in SLURM_MPI_DIAG_CHANGES {,SLURM_SPANK_}_SLURM_SPANK_OPTION_mpi_diag_mpi_diag SPANK_MPI_DIAG; do
            run user "$name=$value" srun --mpi=pmix -w n1 --export="ALL,$name" echo ran
            [[ $output == ran || ($status != 0 && $output == *"Valid keywords"*) || $output == *"longer than"* ]]
        done
    done
    none_drained
}

# usage: launch_with VALUE COMMAND...    An srun with the plugin would replace the variable.
launch_with() {
    sed 's|^PlugStackConfig=.*|PlugStackConfig=/dev/null|' "$SLURM_CONF" >"$WORK/slurm.conf"
    user SLURM_CONF="$WORK/slurm.conf" SLURM_MPI_DIAG_LAUNCH="$1" srun --mpi=pmix -w n1 "${@:2}"
}

@test "root takes malformed launch settings for none, and drops a malformed field" {
    # shellcheck disable=SC2016
    local value show='echo "fix=${PMIX_MCA_gds:-none} settings=${SLURM_MPI_DIAG_LAUNCH:-taken}"'
    run -0 launch_with '{"words":"on"}' sh -c "$show"
    [[ $output == "fix=hash settings=taken" ]]

    # shellcheck disable=SC2016
    for value in '%n%s$(touch x)' '{"words":7,"port":-1}' '["on"]' '{"words":"on"' '{"words":"on,%n"}' \
        "{\"words\":\"on\",\"secret\":\"$(printf %020000d 0)\"}" "$(head -c 100000 /dev/zero | tr '\0' '[')"; do
        run -0 launch_with "$value" sh -c "$show"
        [[ $output == "fix=none settings=taken" ]]
    done

    run -0 launch_with '{"words":"on","memory_kinds":"cuda"}' pmix-lookup
    has kinds=cuda
    run -0 launch_with '{"words":"on","memory_kinds":"\u001b[2J","port":99999}' pmix-lookup
    has kinds=mpi,system
    none_drained
}

@test "a report without the step's secret is refused, and the step goes on" {
    start 2 srun --mpi-diag --mpi=pmix -w n1 -n2 deadlock.openmpi
    local port
    port=$(ss -Hltnp6 | grep -oP '\*:\K\d+(?= .*"srun")')
    run -0 on n2 as-user bob bash -c "exec 5<>/dev/tcp/login/$port; cat >&5; cat <&5" \
        <<<'{"v":1,"type":"report","node":"n1","secret":"","refused":true,"findings":[{"id":"x","severity":"error","summary":"forged"}]}'
    has "not the step's secret"
    [[ $(squeue -h -j "$job" -o %t) == R ]]
    finish
    lacks forged
}

@test "a full or read-only state folder harms no job" {
    daemon stop n1 n2
    local node
    for node in n1 n2; do
        fake-hfi $node 8
        touch "$NODES/$node/run/use-hooks"
        alter $node "mount -t tmpfs -o size=4k,mode=755 tmpfs /run/mpi-diag" "umount -l /run/mpi-diag"
    done
    on n1 dd if=/dev/zero of=/run/mpi-diag/filler bs=4k count=1
    on n2 mount -o remount,ro /run/mpi-diag
    daemon start n1
    run -1 on n2 "$PREFIX/sbin/mpi-diagd"
    run -0 user srun --mpi-diag=hostid --mpi=pmix -w n1,n2 pmix-lookup
    has_lines 2 'kinds=mpi,system'
    has_lines 1 'mpi-diag: warning \[daemon-unavailable\] n2: '
    grep -q 'cannot write /run/mpi-diag/ledger.json: No space' /run/cluster/log/mpi-diagd-n1
    eventually no_jobs
    none_drained
}
