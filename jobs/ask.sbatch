#!/usr/bin/env bash
# Runs one asking command, with its answer in a file that appears only when it is whole.
#
#   sbatch ask.sbatch OUTPUT COMMAND [ARGUMENTS...]
#SBATCH --job-name=blendspace-ask
#SBATCH --ntasks=1
#SBATCH --time=02:00:00
set -eu
output=${1:?give the file to write}
shift
"${BLENDSPACE:-blendspace}" "$@" >"$output.partial"
mv -- "$output.partial" "$output"
