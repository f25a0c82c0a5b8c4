#!/usr/bin/env bash
# Submits a job array that builds MODEL-WEIGHT.h5 for each weight of one source.
#
#   sweep.sh [SBATCH OPTIONS...] RECIPE MODEL SOURCE WEIGHT...
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=jobs/submitting.sh
source "$here/submitting.sh"
split_arguments "$@"
set -- "${rest[@]}"
: "${4:?usage: sweep.sh [SBATCH OPTIONS...] RECIPE MODEL SOURCE WEIGHT...}"
recipe=$1 model=$2 source=$3
shift 3
sbatch --parsable --array="0-$(($# - 1))" "${options[@]}" "$here/build.sbatch" \
  "$program" "$launcher" "VARY=$source" "WEIGHTS=$*" "$recipe" "$model"
