#!/usr/bin/env bash
# A long sweep that stops before its allocation ends. Submit it again to go on.
#   sbatch --nodes 8 --ntasks-per-node 32 --time 60 ci/slurm/sweep.sbatch \
#     build/bin/collbench run --config sweep.conf -o results.csv
#SBATCH --job-name=collbench-sweep
#SBATCH --output=collbench-sweep-%j.log
#SBATCH --time=60
#SBATCH --exclusive
set -euo pipefail

read -ra launcher <<<"${COLLBENCH_LAUNCHER:-mpirun}"

# Leaves a tenth of the time to start the ranks and to finish the last call.
limit=()
# A site or a user may have set another format, which date would misread.
end=$(SLURM_TIME_FORMAT=%s squeue --noheader --jobs "$SLURM_JOB_ID" --format %e)
if [[ $end =~ ^[0-9]+$ ]]; then
  limit=(--time-limit $(((end - $(date +%s)) * 9 / 10)))
fi

exec "${launcher[@]}" "$@" --resume "${limit[@]}"
