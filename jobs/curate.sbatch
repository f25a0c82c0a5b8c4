#!/usr/bin/env bash
# Runs `complete`, `audit` or `align` on all of the job's tasks. Its list is in a file that appears only
# when it is whole.
#
#   sbatch -n 32 curate.sbatch [SETTING=VALUE...] OUTPUT COMMAND MODEL [ARGUMENTS...]
#
# LAUNCHER may be `mpirun`, and BLENDSPACE names the program.
#SBATCH --job-name=blendspace-curate
#SBATCH --ntasks=2
#SBATCH --time=08:00:00
set -eu
while [[ ${1:-} =~ ^(LAUNCHER|BLENDSPACE)= ]]; do
  declare "$1"
  shift
done
output=${1:?give the file to write}
shift
for word in "$@"; do
  if [[ $word -ef $output ]]; then
    echo "curate.sbatch: writing $output would replace an input; choose another name" >&2
    exit 2
  fi
done

partial=$(mktemp -- "$output.XXXXXXXX")
trap 'rm -f -- "$partial"' EXIT
chmod -- '=rw' "$partial"
export SLURM_EXPORT_ENV=ALL
read -ra launcher <<<"${LAUNCHER:-srun --mpi=pmix}"
"${launcher[@]}" "${BLENDSPACE:-blendspace}" "$@" >"$partial"
mv -- "$partial" "$output"
