# shellcheck shell=bash disable=SC2034
# For build-deb and build-rpm: copies the sources to $source, in a folder $stage that is removed at exit.
set -euo pipefail
umask 022
checkout=$(realpath "$(dirname "$0")/..")
output=$(realpath -m "${1:-$checkout/build/packages}")
version=${VERSION:-$(sed -n 's/^project(mpi-diag VERSION \([0-9.]*\).*/\1/p' "$checkout/CMakeLists.txt")}
slurm_number=$(echo SLURM_VERSION_NUMBER | cc -E -include slurm/slurm_version.h - | tail -n 1)
release=$(printf %02d.%02d $((slurm_number >> 16)) $((slurm_number >> 8 & 255)))

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
source=$stage/mpi-diag-$version
mkdir -p "$source" "$output"
cp -r "$checkout"/{CMakeLists.txt,COPYING,agent,cli,cmake,conf,daemon,docs,lib,packaging,probe,prolog,spank} "$source"
