#!/usr/bin/env bash
#SBATCH --job-name=hustings
#SBATCH --array=1-8
#SBATCH --output=hustings-%A_%a.log
#
# Runs a check or a simulation as a Slurm job array, with one shard for each task:
#
#     sbatch shards.sbatch simulate algorithm-p -n 1e6 --trials 800
#     hustings merge shards
#
# The environment may set:
#
#     HUSTINGS   the program           (hustings, on PATH)
#     FOLDER     where the shards go   (shards)
#     SHARDS     how many there are    (8; give sbatch --array=1-SHARDS too)
#
# SHARDS is not taken from the size of the array, so that `--array=3,5` can run two of them again.
set -euo pipefail

if [[ $# -eq 0 || -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
    echo "usage: sbatch shards.sbatch check|simulate ARGUMENT..." >&2
    exit 2
fi

folder=${FOLDER:-shards}
mkdir -p "$folder"
# If this task fails, merge must miss its shard, and not find that of an earlier job.
rm -f "$folder/$SLURM_ARRAY_TASK_ID.json"
# merge reads only .json files, so a task that is killed leaves nothing that it could take for a shard.
draft=$folder/$SLURM_ARRAY_TASK_ID.$SLURM_JOB_ID.part
trap 'rm -f "$draft"' EXIT

status=0
"${HUSTINGS:-hustings}" "$@" --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-8}" \
    --threads "${SLURM_CPUS_ON_NODE:-1}" --format json >"$draft" || status=$?

# A violation (1) and an inconclusive shard (3) are results, which merge reports with the same code.
case $status in
0 | 1 | 3) [[ -s $draft ]] || exit "$status" ;;
*) exit "$status" ;;
esac
mv "$draft" "$folder/$SLURM_ARRAY_TASK_ID.json"
