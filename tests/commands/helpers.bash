# shellcheck shell=bash disable=SC2034,SC2154
# For tests of the built commands that need no root and no cluster.
bats_require_minimum_version 1.5.0
load ../assertions

SOURCE=$(realpath "$BATS_TEST_DIRNAME/../..")
BUILD_DIR=$(realpath "${BUILD_DIR:-$SOURCE/build}")
PROGRAMS=$BUILD_DIR/tests/programs/bin

setup() {
    WORK=$BATS_TEST_TMPDIR/work
    mkdir "$WORK" "$BATS_TEST_TMPDIR"/{home,sanitizer}
    # The caller's own rules, MPI settings and job must not change a result.
    unset XDG_CONFIG_HOME "${!SLURM_@}" "${!OMPI_@}" "${!PMIX_@}"
    export HOME=$BATS_TEST_TMPDIR/home PATH=$BUILD_DIR/bin:$PATH:$PROGRAMS
    # In files, as a sanitizer's exit status can be the one that a test expects.
    export ASAN_OPTIONS=log_path=$BATS_TEST_TMPDIR/sanitizer/report
    export UBSAN_OPTIONS=$ASAN_OPTIONS
}

teardown() {
    no_sanitizer_reports "$BATS_TEST_TMPDIR/sanitizer"
}

# Makes a sysfs tree in $WORK/sys with one simulated Omni-Path adapter. Sets $PORT.
fake_hfi() {
    "$SOURCE/tests/cluster/bin/fake-hfi" "$WORK/sys" 8
    PORT=$WORK/sys/class/infiniband/hfi1_0/ports/1
}

# Installs the build below $WORK. Sets $PREFIX.
install_product() {
    DESTDIR=$WORK/installed cmake --install "$BUILD_DIR" >/dev/null
    PREFIX=$WORK/installed$(sed -n 's/^CMAKE_INSTALL_PREFIX:PATH=//p' "$BUILD_DIR/CMakeCache.txt")
}
