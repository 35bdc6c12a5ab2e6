# shellcheck shell=bash disable=SC2154,SC2034 # ci/nightly shares the variables
# The two builds that ci/nightly compares.

declare -A builds

is_build() {
  [[ -x $(from_caller "$1")/bin/collbench ]]
}

commit_of() {
  git rev-parse --verify --quiet --end-of-options "$1^{commit}"
}

last_nights_commit() {
  local commit
  commit=$("$report" history "$history" --latest-commit 2>/dev/null) &&
    commit_of "${commit%-dirty}" || echo HEAD~1
}

# provide_builds BASE NEW: fills `builds` with a folder for each side.
provide_builds() {
  local -A wanted=([base]=$1 [new]=$2) commits=()
  local side
  for side in base new; do
    if is_build "${wanted[$side]}"; then
      builds[$side]=$(from_caller "${wanted[$side]}")
    else
      builds[$side]=$PWD/build-nightly/$side
      commits[$side]=$(commit_of "${wanted[$side]}") ||
        refuse "--$side ${wanted[$side]} is neither a commit nor a folder with bin/collbench"
    fi
  done
  if [[ -n ${commits[base]:-} ]]; then
    # A base that does not build would otherwise stop every night, and so stay the base.
    # It is a background job because `||` after a function turns off `set -e` within it.
    build_commit base "${commits[base]}" &
    wait $! || say "The base does not build, so the new build goes on alone"
  fi
  [[ -z ${commits[new]:-} ]] || build_commit new "${commits[new]}"
}

has_target() {
  grep -q "^$1:" <(ninja -C "$COLLBENCH_BUILD" -t targets all)
}

# Both sides use one checkout and one build folder, so the second compiles only what changed.
build_commit() {
  local work=$PWD/build-nightly
  local COLLBENCH_BUILD=$work/source/build
  rm -rf "${work:?}/$1"
  require_build_packages
  prefer iproute2 "there is no lab sweep"
  prefer libsimgrid-dev "there is no simulated sweep"
  [[ -d $work/source ]] || git clone --quiet --shared --no-checkout . "$work/source"
  git -C "$work/source" checkout --quiet --force --detach "$2"
  (cd "$work/source" && configure)
  build collbench
  if has_target collbench_sim; then
    build collbench_sim
  fi
  mkdir -p "$work/$1"/{bin,lib}
  cp "$COLLBENCH_BUILD/bin/collbench" "$work/$1/bin"
  find "$COLLBENCH_BUILD/lib" -name collbench_sim.so -exec cp {} "$work/$1/lib" \;
}
