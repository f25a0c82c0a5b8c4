#!/usr/bin/env bash
# Runs one asking command, with its answer in a file that appears only when it is whole.
#
#   sbatch ask.sbatch [BLENDSPACE=PROGRAM] OUTPUT COMMAND [ARGUMENTS...]
#SBATCH --job-name=blendspace-ask
#SBATCH --ntasks=1
#SBATCH --time=02:00:00
set -eu
if [[ ${1:-} == BLENDSPACE=* ]]; then
  declare "$1"
  shift
fi
output=${1:?give the file to write}
shift
for word in "$@"; do
  if [[ $word -ef $output || ${word#--*=} -ef $output ]]; then
    echo "ask.sbatch: writing $output would replace an input; choose another name" >&2
    exit 2
  fi
done

partial=$(mktemp -- "$output.XXXXXXXX")
trap 'rm -f -- "$partial"' EXIT
chmod -- '=rw' "$partial"
"${BLENDSPACE:-blendspace}" "$@" >"$partial"
mv -- "$partial" "$output"
