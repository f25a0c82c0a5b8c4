#!/usr/bin/env bash
# Builds a model from a recipe. On Slurm's warning signal, shortly before the time limit, it saves a
# checkpoint and goes back in the queue. submit.sh sizes the job.
#
#   sbatch build.sbatch [SETTING=VALUE...] RECIPE MODEL [BUILD ARGUMENTS...]
#
# As an array it sweeps a weight: task i gives the source VARY the i-th of WEIGHTS.
# LAUNCHER may be `mpirun`, and BLENDSPACE names the program. On Lustre, BLENDSPACE_STRIPES spreads
# the model over so many storage targets. These settings may also come from the environment, but some
# sites do not pass that on.
#
# Ranks are packed onto as few nodes as will hold them, since a row crosses the network once a node.
#SBATCH --job-name=blendspace
#SBATCH --ntasks=2
#SBATCH --distribution=block,Pack
#SBATCH --time=08:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -u
while [[ ${1:-} =~ ^(VARY|WEIGHTS|LAUNCHER|BLENDSPACE|BLENDSPACE_STRIPES)= ]]; do
  declare -x "$1"
  shift
done
recipe=${1:?give a recipe} model=${2:?give the model to write}
shift 2

job=$SLURM_JOB_ID
if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
  # The last task's own id is that of the array, and would stand for all of its tasks.
  job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
  read -ra weights <<<"${WEIGHTS:?list the weights}"
  weight=${weights[$SLURM_ARRAY_TASK_ID]}
  model=${model%.h5}-$weight.h5
  set -- --weight "${VARY:?name the source}=$weight" "$@"
fi

# Where a site sets KillOnBadExit, the first rank to exit 75 would get the others killed, and srun
# would report that. A rank that really dies still ends the job, a minute later.
export SLURM_KILL_BAD_EXIT=0 SLURM_WAIT=60 SLURM_EXPORT_ENV=ALL
read -ra launcher <<<"${LAUNCHER:-srun --mpi=pmix --kill-on-bad-exit=0}"
"${launcher[@]}" "${BLENDSPACE:-blendspace}" build --recipe "$recipe" -o "$model" \
  --checkpoint "$model.checkpoint" "$@" &
launched=$!

# The warning reaches this shell alone, and it cuts `wait` short.
warned=0 cut_short=1
trap 'kill -USR1 "$launched"; warned=1 cut_short=1' USR1
while ((cut_short)); do
  cut_short=0
  wait "$launched"
  status=$?
done

# Ranks die of a warning that comes before they can heed it, and should have their turn again too.
checkpointed=75 first_signal=129
if ((status == checkpointed || (warned && status >= first_signal))); then
  scontrol requeue "$job"
fi
exit "$status"
