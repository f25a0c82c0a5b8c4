#!/usr/bin/env bash
# Submits a job with the ranks, memory and time that its dry run asks for. The options overrule those.
#
#   submit.sh [SBATCH OPTIONS... --] build RECIPE MODEL [ARGUMENTS...]
#   submit.sh [SBATCH OPTIONS... --] learn|complete|audit|align|duplicates OUTPUT MODEL [ARGUMENTS...]
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=jobs/submitting.sh
source "$here/submitting.sh"
split_arguments "$@"
set -- "${rest[@]}"
: "${3:?usage: submit.sh [SBATCH OPTIONS... --] COMMAND RECIPE|OUTPUT MODEL [ARGUMENTS...]}"

if [[ $1 == build ]]; then
  dry_run=(build --recipe "$2" -o "$3" "${@:4}")
  job=("$here/build.sbatch" "$program" "$launcher" "${@:2}")
else
  dry_run=("$1" "${@:3}")
  job=("$here/curate.sbatch" "$program" "$launcher" "$2" "$1" "${@:3}")
fi
plan=$("${program#*=}" "${dry_run[@]}" --dry-run)
grep -v '^#SBATCH' <<<"$plan" >&2
# With --json, the header is one string among the others.
mapfile -t sizes < <(grep -oE '#SBATCH [^\\"]+' <<<"$plan" | cut -d ' ' -f 2-)
sbatch --parsable "${sizes[@]}" "${options[@]}" "${job[@]}"
