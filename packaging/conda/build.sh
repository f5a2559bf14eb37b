#!/usr/bin/env bash
# For recipe.yaml, which sets CC, AR and PREFIX.
set -euo pipefail
"$CC" -O2 -fPIC -c inih/ini.c -o inih/ini.o
"$AR" rcs inih/libinih.a inih/ini.o
printf '%s\n' "Name: inih" "Description: INI parser" "Version: 59" "Cflags: -I$PWD/inih" \
    "Libs: -L$PWD/inih -linih" >inih/inih.pc

# The programs find their files wherever they are. With this prefix they also read the site's /etc/mpi-diag.
PKG_CONFIG_PATH=$PWD/inih:$PREFIX/lib/pkgconfig cmake -S . -B conda-build -G Ninja \
    -DMPI_DIAG_PLUGIN=OFF -DCMAKE_INSTALL_PREFIX=/usr
cmake --build conda-build
cmake --install conda-build --prefix "$PREFIX" --strip
