#!/usr/bin/env bash
# Runs `complete`, `audit`, `align`, `duplicates` or `learn` on all of the job's tasks. Its list or its model is in a
# file that appears only when it is whole. On Slurm's warning signal it saves a checkpoint beside that
# file, and goes back in the queue. submit.sh sizes the job.
#
#   sbatch -n 32 curate.sbatch [SETTING=VALUE...] OUTPUT COMMAND MODEL [ARGUMENTS...]
#
# LAUNCHER may be `mpirun`, and BLENDSPACE names the program.
#SBATCH --job-name=blendspace-curate
#SBATCH --ntasks=2
#SBATCH --time=08:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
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
command=${1:?give a command}
shift
case $command in
  learn) set -- -o "$output" --checkpoint "$output.checkpoint" "$@" ;;
  complete | audit | align | duplicates) set -- --checkpoint "$output.checkpoint" "$@" ;;
esac

# As in build.sbatch, which has the reasons. Slurm runs a copy of a script, so the two cannot share this.
export SLURM_KILL_BAD_EXIT=0 SLURM_WAIT=60 SLURM_EXPORT_ENV=ALL
read -ra launcher <<<"${LAUNCHER:-srun --mpi=pmix --kill-on-bad-exit=0}"
"${launcher[@]}" "${BLENDSPACE:-blendspace}" "$command" "$@" >"$partial" &
launched=$!
warned=0 cut_short=1
trap 'kill -USR1 "$launched"; warned=1 cut_short=1' USR1
while ((cut_short)); do
  cut_short=0 status=0
  wait "$launched" || status=$?
done

checkpointed=75 first_signal=129
if ((status == checkpointed || (warned && status >= first_signal))); then
  rm -f -- "$partial"
  scontrol requeue "$SLURM_JOB_ID"
elif ((status == 0)); then
  [[ $command == learn ]] || mv -- "$partial" "$output"
fi
rmdir -- "$output.checkpoint" 2>/dev/null || true
exit "$status"
