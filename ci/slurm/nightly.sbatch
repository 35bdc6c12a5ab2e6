#!/usr/bin/env bash
# Old and new build take turns on the nodes of one allocation. From the checkout:
#   sbatch --nodes 8 --ntasks-per-node 32 ci/slurm/nightly.sbatch [OPTION of ci/nightly...]
# The job fails on a regression, so --mail-type=FAIL is the alarm.
#SBATCH --job-name=collbench-nightly
#SBATCH --output=collbench-nightly-%j.log
#SBATCH --time=30
#SBATCH --exclusive
set -euo pipefail

# mpirun takes its hosts from Slurm. Where the site prefers srun: COLLBENCH_LAUNCHER='srun --mpi=pmix'
export COLLBENCH_LAUNCHER=${COLLBENCH_LAUNCHER:-mpirun} COLLBENCH_NO_INSTALL=1

# Slurm runs a copy of this script, so its own path does not lead to the checkout.
exec "$SLURM_SUBMIT_DIR/ci/nightly" --sweeps cluster "$@"
