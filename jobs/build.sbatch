#!/usr/bin/env bash
# Builds a model from a recipe. On Slurm's warning signal, shortly before the time limit, it saves a
# checkpoint and goes back in the queue. `blendspace build --dry-run` prints a fitting header.
#
#   sbatch build.sbatch RECIPE MODEL [BUILD ARGUMENTS...]
#
# As an array it sweeps a weight: task i gives the source VARY the i-th of WEIGHTS.
# LAUNCHER may be `mpirun`, and BLENDSPACE names the program.
#SBATCH --job-name=blendspace
#SBATCH --ntasks=2
#SBATCH --time=08:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -u
recipe=${1:?give a recipe} model=${2:?give the model to write}
shift 2
if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
  read -ra weights <<<"${WEIGHTS:?list the weights}"
  weight=${weights[$SLURM_ARRAY_TASK_ID]}
  model=${model%.h5}-$weight.h5
  set -- --weight "${VARY:?name the source}=$weight" "$@"
fi

read -ra launcher <<<"${LAUNCHER:-srun --mpi=pmix}"
"${launcher[@]}" "${BLENDSPACE:-blendspace}" build --recipe "$recipe" -o "$model" \
  --checkpoint "$model.checkpoint" "$@" &
launched=$!
# The warning reaches this shell alone, and it cuts `wait` short.
trap 'kill -USR1 "$launched"; warned=1' USR1
warned=1
while ((warned)); do
  warned=0
  wait "$launched"
  status=$?
done

((status != 75)) || scontrol requeue "$SLURM_JOB_ID"
exit "$status"
