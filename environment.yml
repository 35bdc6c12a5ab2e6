# Everything for ci/demo and ci/test, without root:
#   conda env create -f environment.yml && conda activate collbench
# conda-forge has no SimGrid, and `collbench lab` uses the system's ip, tc and nsenter.
name: collbench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - fortran-compiler
  - cmake>=3.22
  - ninja
  - openmpi
  - benchmark
  - cli11
  - fmt
  - gtest
  - gmock
  - libhwloc
  - nlohmann_json
  - python>=3.10
  - pip
  - mpi4py
