# The mpi-diag command for a user's own environment. From the checkout:
#   rattler-build build --recipe packaging/conda --output-dir build/conda
package:
  name: mpi-diag
  version: 0.2.0

source:
  - path: ../..
  # conda-forge has no inih, so Debian's is linked in.
  # The second address is where Debian moves a file once its release has ended.
  - url:
      - http://deb.debian.org/debian/pool/main/libi/libinih/libinih_59.orig.tar.gz
      - http://archive.debian.org/debian/pool/main/libi/libinih/libinih_59.orig.tar.gz
    sha256: 062279922805f5e9a369551a08d5ddb506140fe50774183ffdbb7c22bb97e3f4
    target_directory: inih
  # Its vectorscan crashes on a processor without AVX-512. Debian's chooses its code at run time.
  - url:
      - http://deb.debian.org/debian/pool/main/v/vectorscan/libvectorscan-dev_5.4.9-1_amd64.deb
      - http://archive.debian.org/debian/pool/main/v/vectorscan/libvectorscan-dev_5.4.9-1_amd64.deb
    sha256: 157a7e97a456a443f377f0aa9d1d3ba4ad7b49671964a5f86e28776c44ecbe9d
    file_name: vectorscan.deb

build:
  number: 0
  skip: not (linux and x86_64)
  dynamic_linking:
    # The probe is loaded into other people's programs, and must stay as it was built.
    binary_relocation:
      - bin/*
      - libexec/mpi-diag/{agent,stack-helper}
  script: bash packaging/conda/build.sh

requirements:
  build:
    - gcc_linux-64
    - gxx_linux-64
    - sysroot_linux-64 2.28.*
    - cmake
    - ninja
    - pkg-config
    - xz
  host:
    - elfutils
    # elfutils names these in its pkg-config files.
    - bzip2
    - liblzma-devel
    - zstd
    - json-c
    - libevent
    - pcre2
    - zlib

tests:
  - script:
      - mpi-diag run --mpi-diag-report=report.json mpirun -n 2 python -c "from mpi4py import MPI"
      - grep '"mpi". "MPICH' report.json
      - mpi-diag explain --id pmi-mismatch
    requirements:
      run:
        - mpich
        - mpi4py

about:
  summary: Says why an MPI job failed or hangs
  license: GPL-2.0-or-later AND BSD-3-Clause
  license_file:
    - COPYING
    - inih/LICENSE.txt
    - vectorscan/usr/share/doc/libvectorscan-dev/copyright
