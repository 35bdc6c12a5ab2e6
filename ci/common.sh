# shellcheck shell=bash
# What the scripts in ci/ share: finding and installing packages, the Python environment, the build.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export COLLBENCH_BUILD=${COLLBENCH_BUILD:-$PWD/build}
venv=${COLLBENCH_VENV:-$PWD/.venv}
PATH=$PATH:/usr/sbin:/sbin

# Open MPI 4 and 5 refuse root, and more ranks than cores, unless told otherwise.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

say() {
  printf '\n== %s (at %d s)\n' "$*" "$SECONDS" >&2
}

has_program() {
  command -v "$1" >/dev/null
}

has_header() {
  local flags
  read -ra flags <<<"${CPPFLAGS:-} ${CXXFLAGS:-}"
  printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" |
    "${CXX:-c++}" "${flags[@]}" -E -x c++ - >/dev/null 2>&1
}

# Whether what a Debian package would bring is here already, from whatever source.
is_present() {
  case $1 in
  g++) has_program "${CXX:-c++}" ;;
  ninja-build) has_program ninja ;;
  openmpi-bin) has_program mpirun ;;
  libopenmpi-dev) has_program mpicxx && mpicxx -E -include mpi.h -x c++ /dev/null >/dev/null 2>&1 ;;
  libfmt-dev) has_header fmt/core.h ;;
  nlohmann-json3-dev) has_header nlohmann/json.hpp ;;
  libcli11-dev) has_header CLI/CLI.hpp ;;
  libbenchmark-dev) has_header benchmark/benchmark.h ;;
  libhwloc-dev) has_header hwloc.h ;;
  libgtest-dev) has_header gtest/gtest.h ;;
  libgmock-dev) has_header gmock/gmock.h ;;
  libsimgrid-dev) has_header smpi/smpi.h ;;
  iproute2) has_program ip && has_program tc ;;
  python3-venv) python3 -c 'import ensurepip, venv' 2>/dev/null ;;
  python3-mpi4py) /usr/bin/python3 -c 'import mpi4py' 2>/dev/null ;;
  *) has_program "$1" ;;
  esac
}

# Installs those of the packages that are missing, and leaves any that still are in `missing`.
install() {
  local package sudo=()
  missing=()
  for package; do
    is_present "$package" || missing+=("$package")
  done
  if ((${#missing[@]} == 0)) || ! has_program apt-get || [[ -n ${COLLBENCH_NO_INSTALL:-} ]]; then
    return
  fi
  # Debian's libraries would not link with a conda environment's compiler.
  if [[ -n ${CONDA_PREFIX:-} && $(command -v "${CXX:-c++}") == "$CONDA_PREFIX"/* ]]; then
    return
  fi
  say "Installing with apt-get: ${missing[*]}"
  if ((EUID != 0)); then
    has_program sudo || return 0
    sudo=(sudo)
    [[ -t 0 ]] || sudo+=(--non-interactive)
    "${sudo[@]}" true || return 0
  fi
  # One broken source in the machine's list need not stop the install.
  "${sudo[@]}" apt-get update -qq || true
  if "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null; then
    missing=()
  fi
}

require() {
  install "$@"
  if ((${#missing[@]} > 0)); then
    cat >&2 <<END
These packages are missing and could not be installed (Debian's names): ${missing[*]}
Install them, or get everything from conda-forge, which needs no root:
  conda env create -f environment.yml && conda activate collbench
END
    exit 2
  fi
}

# prefer PACKAGE WHAT_IS_LOST
prefer() {
  install "$1"
  ((${#missing[@]} == 0)) || say "Going on without $1, so $2"
}

require_build_packages() {
  require g++ cmake ninja-build openmpi-bin libopenmpi-dev libfmt-dev nlohmann-json3-dev \
    libcli11-dev libbenchmark-dev libhwloc-dev libgtest-dev libgmock-dev python3-venv
}

# python_environment PACKAGE: installs ./plots, perhaps with extras, into $venv if it is stale.
python_environment() {
  local stamp=$venv/installed-${1//[^a-z]/} wanted
  wanted=$(echo "$PWD" && cksum plots/pyproject.toml ci/constraints.txt)
  if [[ -f $stamp && $(<"$stamp") == "$wanted" ]] && "$venv/bin/pip" --version &>/dev/null; then
    return
  fi
  say "Installing the Python package into $venv"
  python3 -m venv "$venv"
  # Most of the packages' modules are never imported, so compiling them all would be wasted.
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile \
    --constraint ci/constraints.txt --editable "$1"
  echo "$wanted" >"$stamp"
}

# configure [CMAKE_OPTION...]
# shellcheck disable=SC2120
configure() {
  local options=(-DCOLLBENCH_TESTS=ON -DCOLLBENCH_UNITY=ON "$@")
  if [[ ! -f $COLLBENCH_BUILD/CMakeCache.txt ]]; then
    options+=(-G Ninja)
    if has_program ccache; then
      options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
    fi
  fi
  cmake -S . -B "$COLLBENCH_BUILD" --log-level=WARNING "${options[@]}"
}

# nproc alone would answer with OMP_NUM_THREADS, which MPI users often set to 1.
count_cores() {
  env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc
}

# build TARGET
build() {
  say "Building in $COLLBENCH_BUILD"
  cmake --build "$COLLBENCH_BUILD" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(count_cores)}" \
    --target "$1"
}

# Starts the folder `reports` and the list `failed` afresh. Later suites add to both.
run_cpp_tests() {
  reports=$(realpath "$COLLBENCH_BUILD")/test-reports
  failed=()
  rm -rf "$reports"
  say "C++ tests"
  # MPICH's waiting ranks keep their cores, unless they poll a socket under the lab's library.
  local yielding=()
  if [[ $(mpirun --version) == *HYDRA* && -z ${ASAN_OPTIONS:-} ]]; then
    yielding=("LD_PRELOAD=$(realpath "$COLLBENCH_BUILD")/lib/libcollbench_yield.so"
      "UCX_TLS=tcp,self" UCX_NET_DEVICES=lo)
  fi
  env "${yielding[@]}" ctest --test-dir "$COLLBENCH_BUILD" --output-on-failure --no-tests=error \
    --output-junit "$reports/ctest.xml" || failed+=(ctest)
}

# Names what was skipped, ends with "N passed, N failed, N skipped", and fails if anything did.
count_tests() {
  say "Summary"
  python3 ci/count_tests.py "$reports" "${failed[@]}"
}
