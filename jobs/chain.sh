#!/usr/bin/env bash
# Submits build, evaluate and report, each waiting for the one before. Beside MODEL.h5 they leave
# MODEL.json and MODEL.html. If one fails, the rest leave the queue.
#
#   chain.sh RECIPE MODEL EVALUATE-ARGUMENTS...
set -euo pipefail
: "${3:?usage: chain.sh RECIPE MODEL EVALUATE-ARGUMENTS...}"
here=$(dirname "$0") recipe=$1 model=$2 stem=${2%.h5}
shift 2
after() {
  sbatch --parsable --kill-on-invalid-dep=yes --dependency="afterok:${1%%;*}" "$here/ask.sbatch" "${@:2}"
}
build=$(sbatch --parsable "$here/build.sbatch" "$recipe" "$model")
evaluate=$(after "$build" "$stem.json" evaluate "$model" --json "$@")
report=$(after "$evaluate" "$stem.report.log" report "$model" -o "$stem.html")
echo "$build $evaluate $report"
