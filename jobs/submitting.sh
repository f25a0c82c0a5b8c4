# shellcheck shell=bash
# What submit.sh, sweep.sh and chain.sh share.

# Sets `options` to the leading arguments that are meant for sbatch, and `rest` to the others. The
# options end at `--`, or else at the recipe: the first word that ends in .toml or is a file.
split_arguments() {
  local word marked=0
  for word in "$@"; do
    [[ $word != -- ]] || marked=1
  done
  options=()
  if [[ ${1:-} == -* ]]; then
    while (($# > 0)) && [[ $1 != -- ]]; do
      if ((!marked)) && [[ $1 != -* && ($1 == *.toml || -f $1) ]]; then break; fi
      options+=("$1")
      shift
    done
    [[ ${1:-} != -- ]] || shift
  fi
  # shellcheck disable=SC2034  # The calling script reads it.
  rest=("$@")
}

# Settings travel as arguments, since SBATCH_EXPORT=NONE keeps the environment from a job.
# shellcheck disable=SC2034
program=BLENDSPACE=${BLENDSPACE:-$(command -v blendspace || echo blendspace)} launcher=LAUNCHER=${LAUNCHER:-}
