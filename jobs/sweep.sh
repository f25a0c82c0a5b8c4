#!/usr/bin/env bash
# Submits a job array that builds MODEL-WEIGHT.h5 for each weight of one source.
#
#   sweep.sh RECIPE MODEL SOURCE WEIGHT...
set -euo pipefail
: "${4:?usage: sweep.sh RECIPE MODEL SOURCE WEIGHT...}"
recipe=$1 model=$2 source=$3
shift 3
VARY=$source WEIGHTS=$* sbatch --parsable --array="0-$(($# - 1))" \
  "$(dirname "$0")/build.sbatch" "$recipe" "$model"
