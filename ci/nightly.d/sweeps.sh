# shellcheck shell=bash disable=SC2154 # ci/nightly sets the variables
# What ci/nightly measures. Each sweep_NAME takes the program, then further flags of `run`.
# Launches are the evidence, so each is short and takes few samples.

collectives=(bcast reduce allreduce gather gatherv alltoallv)

# A filter, where -a would refuse a variant that only one of the builds has.
cases_of() {
  case $1 in
  sim) echo . ;;
  lab)
    echo '/(native|linear|binomial|pipeline|ring|rabenseifner|saturating|pairwise|delay|scatter-allgather|recursive-doubling)/'
    ;;
  *) echo '/(native|auto|binomial|shared|pairwise)/' ;;
  esac
}

can_run() {
  case $1 in
  sim) [[ -f $2/lib/collbench_sim.so ]] ;;
  lab) start lab "$2/bin/collbench" true ;;
  shm) (($(count_cores) >= 2)) ;;
  esac
}

# start SWEEP PROGRAM SUBCOMMAND...
start() {
  local limit=(timeout --kill-after 10 600) launcher
  read -ra launcher <<<"${COLLBENCH_LAUNCHER:-mpirun}"
  case $1 in
  sim) "${limit[@]}" "$2" sim --cluster ci/nightly.d/simulated12.json -- "${@:3}" ;;
  lab) "${limit[@]}" "$2" lab --cluster ci/nightly.d/lab4.json -- "${@:3}" ;;
  shm) "${limit[@]}" mpirun -np 2 "${@:2}" ;;
  cluster) "${limit[@]}" "${launcher[@]}" "${@:2}" ;;
  esac
}

# Once for all launches, or the planners' choices would vary with each calibration.
calibrate() {
  start "$1" "$2" calibrate -o "$output/$1-platform.json" --force
}

sweep_sim() {
  start sim "$1" run -m 8,4K,128K -i 1 -x 1 "${@:2}"
}

sweep_lab() {
  start lab "$1" run "${collectives[@]}" -m 128K -i 3 -x 1 \
    --platform "$output/lab-platform.json" "${@:2}"
}

sweep_shm() {
  start shm "$1" run "${collectives[@]}" -m 1K,256K -i 60 \
    --platform "$output/shm-platform.json" "${@:2}"
}

sweep_cluster() {
  start cluster "$1" run "${collectives[@]}" -m 8,4K,256K -i 30 \
    --platform "$output/cluster-platform.json" "${@:2}"
}
