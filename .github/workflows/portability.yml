# The tests on every supported MPI, with the newest compiler and libraries of conda-forge, and the
# Debian package on a machine that never had the build's tools.
name: portability

on:
  schedule:
    - cron: "17 4 * * 0"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  conda:
    name: ${{ matrix.mpi }}, Google Benchmark 1.9 or later
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        mpi: [openmpi, mpich]
    defaults:
      run:
        shell: bash -el {0}
    steps:
      - uses: actions/checkout@v4
      - name: Choose the MPI
        run: sed -i 's/- openmpi/- ${{ matrix.mpi }}/' environment.yml
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-file: environment.yml
      - name: Let the lab make its namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: ci/test

  debian:
    name: Open MPI 4.1, Google Benchmark 1.7
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates dpkg-dev file git
      - uses: actions/checkout@v4
      - run: ci/test
      - run: cpack --config build/CPackConfig.cmake -G DEB -B packages
      - uses: actions/upload-artifact@v4
        with:
          name: debian-package
          path: packages/*.deb

  package:
    name: The Debian package on a bare system
    needs: debian
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 20
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: debian-package
      - run: apt-get update && apt-get install -y ./collbench_*.deb
      - run: mpirun --allow-run-as-root --oversubscribe -np 2 collbench run bcast -m 1K
      - run: collbench sim --cluster mixed16 -- run bcast -m 1K
