#!/usr/bin/env bash
# Checks the nodes of one allocation, and writes collbench-check-JOB.json.
#   sbatch --nodes 64 ci/slurm/check.sbatch build/bin/collbench [OPTION of check...]
# The job fails on a finding, so --mail-type=FAIL is the alarm.
#SBATCH --job-name=collbench-check
#SBATCH --output=collbench-check-%j.log
#SBATCH --ntasks-per-node=1
#SBATCH --time=60
#SBATCH --exclusive
set -euo pipefail

read -ra launcher <<<"${COLLBENCH_LAUNCHER:-mpirun}"

exec "${launcher[@]}" "$1" check --json "collbench-check-$SLURM_JOB_ID.json" "${@:2}"
