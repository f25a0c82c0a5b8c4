#!/usr/bin/env bash
# Submits build, evaluate and report, each waiting for the one before. Beside MODEL.h5 they leave
# MODEL.json and MODEL.html. If one fails, the rest leave the queue. The options apply to all three
# jobs, but the last two take one task.
#
#   chain.sh [SBATCH OPTIONS...] RECIPE MODEL EVALUATE-ARGUMENTS...
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=jobs/submitting.sh
source "$here/submitting.sh"
split_arguments "$@"
set -- "${rest[@]}"
: "${3:?usage: chain.sh [SBATCH OPTIONS...] RECIPE MODEL EVALUATE-ARGUMENTS...}"
recipe=$1 model=$2 stem=${2%.h5}
shift 2

after() {
  sbatch --parsable "${options[@]}" --nodes=1 --ntasks=1 --kill-on-invalid-dep=yes \
    --dependency="afterok:${1%%;*}" "$here/ask.sbatch" "$program" "${@:2}"
}
build=$(sbatch --parsable "${options[@]}" "$here/build.sbatch" "$program" "$launcher" "$recipe" "$model")
evaluate=$(after "$build" "$stem.json" evaluate "$model" --json "$@")
report=$(after "$evaluate" "$stem.report.log" report "$model" -o "$stem.html")
echo "$build $evaluate $report"
