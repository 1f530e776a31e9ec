#!/usr/bin/env bash
#SBATCH --job-name=cellpheno
#SBATCH --ntasks=32
#SBATCH --cpus-per-task=1
#SBATCH --mem-per-cpu=2G
#SBATCH --time=04:00:00
# A screen on a Slurm cluster: a Dask scheduler here, and a worker in every task.
# It needs `pip install 'cellpheno[cluster]'`, and a disk that all the nodes see.
# Dask trusts whoever can reach its port, so use it only on a cluster's private network.
# Usage: sbatch slurm.sh MOVIES OUT [OPTIONS OF run...]
set -euo pipefail
movies=$1 out=$2
shift 2

address="tcp://$(hostname):8786"
trap 'kill $(jobs -p)' EXIT
dask scheduler --host "$(hostname)" --port 8786 --no-dashboard &
srun dask worker "$address" --nthreads 1 --no-dashboard &
cellpheno run "$movies" --scheduler "$address" --threads 1 "$@" -o "$out"
