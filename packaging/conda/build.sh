#!/usr/bin/env bash
# For recipe.yaml, which sets CC, AR and PREFIX.
set -euo pipefail

# usage: describe NAME INCLUDE_FOLDER LIBRARY_FOLDER    For pkg-config.
describe() {
    printf '%s\n' "Name: $1" "Description: Debian's" "Version: 0" "Cflags: -I$PWD/$2" \
        "Libs: -L$PWD/$3 -l${1#lib}" >"$1.pc"
}

"$CC" -O2 -fPIC -c inih/ini.c -o inih/ini.o
"$AR" rcs inih/libinih.a inih/ini.o
describe inih inih inih

mkdir vectorscan
"$AR" p vectorscan.deb data.tar.xz | tar -xJ -C vectorscan
libraries=vectorscan/usr/lib/x86_64-linux-gnu
rm $libraries/*.so
# All that it needs of a glibc newer than 2.28. While this is 0, its C++ expects threads.
"$CC" -fPIC -fvisibility=hidden -c -xc - -o vectorscan/threads.o <<<'char __libc_single_threaded = 0;'
"$AR" rs $libraries/libhs.a vectorscan/threads.o
describe libhs vectorscan/usr/include/hs $libraries

# The programs find their files wherever they are. With this prefix they also read the site's /etc/mpi-diag.
PKG_CONFIG_PATH=$PWD:$PREFIX/lib/pkgconfig cmake -S . -B conda-build -G Ninja \
    -DMPI_DIAG_PLUGIN=OFF -DCMAKE_INSTALL_PREFIX=/usr
cmake --build conda-build
cmake --install conda-build --prefix "$PREFIX" --strip
