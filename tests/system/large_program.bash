# shellcheck shell=bash disable=SC2154
# For tests under a memory limit.

needs_cgroups() {
    [[ -d $NODES/c1 ]] || skip "the confined node needs cgroup v1"
}

# Builds $WORK/eat, whose debug information unpacks to 150 MB, as that of a large code does.
build_large_program() {
    printf '.section .debug_line,"",@progbits\n.fill 150000000,1,0\n.section .note.GNU-stack\n' >"$WORK/padding.s"
    mpicc.openmpi -g -o "$WORK/eat" "$SOURCE/tests/programs/eat.c" "$WORK/padding.s"
    objcopy --compress-debug-sections "$WORK/eat"
}
