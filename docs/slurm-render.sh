#!/usr/bin/env bash
# Renders one image as a Slurm job array, and merges the parts in a job that depends on it.
#
#   docs/slurm-render.sh SHARDS OUTPUT INPUT [OPTIONS OF raytile render]
#
# CPUS     processors for each shard and for the merge (8)
# ONLY     the shards to render, such as 3,7, when the other parts are there already (all)
# RAYTILE  the program, as the nodes find it (raytile)
#
# sbatch reads SBATCH_PARTITION, SBATCH_ACCOUNT, SBATCH_TIMELIMIT and the like for itself.
set -euo pipefail

# The script submits itself, with the step that the job is to take as its first argument.
step=submit
if [[ ${1-} == --step=* ]]; then
  step=${1#--step=}
  shift
fi
if [[ $# -lt 3 || ! $1 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: $0 SHARDS OUTPUT INPUT [OPTIONS OF raytile render]" >&2
  exit 2
fi
shards=$1 output=$2
parts=$output.parts
raytile=${RAYTILE:-raytile}

case $step in
submit)
  mkdir -p -- "$parts"
  common=(--parsable --ntasks=1 --cpus-per-task="${CPUS:-8}" --export=ALL --open-mode=append)
  array=$(sbatch "${common[@]}" --job-name=raytile --array="${ONLY:-1-$shards}" --requeue \
    --output=raytile-%A-%a.log "$0" --step=render "$@")
  array=${array%%;*}
  merge=$(sbatch "${common[@]}" --job-name=raytile-merge --dependency="afterok:$array" \
    --kill-on-invalid-dep=yes --output=raytile-%j-merge.log "$0" --step=merge "$@")
  echo "job $array renders the parts, and job ${merge%%;*} merges them into $output"
  ;;
render)
  # With exec, Slurm's SIGTERM reaches raytile, which saves its work for the next attempt.
  exec "$raytile" render "${@:3}" --threads "$SLURM_CPUS_PER_TASK" \
    --shard "$SLURM_ARRAY_TASK_ID/$shards" --output="$parts/$SLURM_ARRAY_TASK_ID.part"
  ;;
merge)
  files=()
  for ((shard = 1; shard <= shards; shard++)); do
    files+=("$parts/$shard.part")
  done
  "$raytile" merge --threads "$SLURM_CPUS_PER_TASK" --output="$output" -- "${files[@]}"
  rm -- "${files[@]}"
  rmdir --ignore-fail-on-non-empty -- "$parts"
  ;;
esac
