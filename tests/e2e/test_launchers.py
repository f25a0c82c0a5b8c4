"""Launchers that this MPI cannot join, Slurm's shells, and MPI within Python's threads.

The launchers are played by the variables that they set. test_cluster.py has a real Slurm.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from harness import SENSE, ask, build, command, run, write

STEP = {"SLURM_JOB_ID": 7, "SLURM_JOBID": 7, "SLURM_NODELIST": "node1", "SLURM_STEP_ID": 0}
TWO_TASKS = {**STEP, "SLURM_STEP_NUM_TASKS": 2, "SLURM_PROCID": "{rank}"}
HYDRA = {"PMI_RANK": "{rank}", "PMI_SIZE": 2, "MPI_LOCALNRANKS": 2}
FOREIGN = {
    "hydra": ("MPICH", HYDRA),
    "hydra by port": ("MPICH", {"PMI_ID": "{rank}", "MPI_LOCALNRANKS": 2}),
    "hydra in a step": ("MPICH", {**STEP, "SLURM_STEP_NUM_TASKS": 1, "PMIX_RANK": 0, **HYDRA}),
    "intel": ("Intel MPI", {**HYDRA, "I_MPI_MPIRUN": "mpirun"}),
    "pmi2": ("srun with PMI-2", {**TWO_TASKS, "PMI_RANK": "{rank}", "PMI_SIZE": 2}),
    "none": ("srun without PMI", TWO_TASKS),
}
SHELLS = {
    "one task": STEP,
    "several tasks": {**STEP, "SLURM_STEP_NUM_TASKS": 4, "SLURM_PTY_PORT": 4000},
    "with PMIx": {**STEP, "SLURM_STEP_NUM_TASKS": 4, "SLURM_PTY_PORT": 4000, "PMIX_RANK": 0},
}
BUILD_FRAME = f"""
import blendspace, pandas
frame = pandas.read_csv("{SENSE}", sep="\\t", comment="#", header=None, usecols=[0, 1, 2])
frame.columns = ["start", "relation", "end"]
"""


def environment(variables, rank=0):
    return os.environ | {name: str(value).format(rank=rank) for name, value in variables.items()}


def launch(variables, words):
    """Each of two processes' exit code, and all that they print and complain of."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    both = [subprocess.Popen(words, env=environment(variables, rank), **pipes) for rank in (0, 1)]
    printed, errors = zip(*(each.communicate(timeout=120) for each in both), strict=True)
    return [each.returncode for each in both], "".join(printed), "".join(errors)


def python(script, **options):
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize(("name", "variables"), FOREIGN.values(), ids=FOREIGN)
def test_a_foreign_launcher_is_refused_once_and_by_name(name, variables):
    codes, printed, errors = launch(variables, command("build", SENSE, "-k", 3, "-o", "m.h5"))
    assert (codes, printed, errors.count("blendspace: error:")) == ([2, 2], "", 1), errors
    assert "Open MPI" in errors and name in errors
    assert not list(Path().iterdir())


def test_no_command_prints_twice():
    build(SENSE, "-k", 3)
    answer = run("similar", "m.h5", "dog").stdout
    assert launch(HYDRA, command("similar", "m.h5", "dog")) == ([0, 0], answer, "")
    for variables, words in [
        (HYDRA, ["audit", "m.h5"]),
        (HYDRA, ["similar", "m.h5", "--batch", write("words.txt", "dog\ncat\n")]),
        (TWO_TASKS, ["similar", "m.h5", "dog"]),
    ]:
        codes, printed, errors = launch(variables, command(*words))
        assert (codes, printed) == ([2, 2], "") and "BLENDSPACE_ALONE=1" in errors
    alone = {**TWO_TASKS, "BLENDSPACE_ALONE": 1}
    assert launch(alone, command("similar", "m.h5", "dog")) == ([0, 0], 2 * answer, "")


@pytest.mark.parametrize(
    ("kind", "start"),
    [("hydra", "comm = None"), ("none", "comm = None")]
    + [("hydra", "from mpi4py.MPI import COMM_WORLD as comm")],
)
def test_python_refuses_to_build_from_its_own_half_but_still_factors(kind, start):
    script = f"""{BUILD_FRAME}
{start}
print(round(blendspace.svd([[3, 0, 0], [0, 2, 0], [0, 0, 1]], k=1)[1][0]))
try:
    blendspace.build({{"a": frame}}, "m.h5", rank=3, comm=comm)
except blendspace.UsageError as error:
    print(error)
"""
    name, variables = FOREIGN[kind]
    codes, printed, errors = launch(variables, [sys.executable, "-c", script])
    assert codes == [0, 0], errors
    assert [printed.count(each) for each in ("3\n", name, "Open MPI")] == [2, 2, 2]
    assert not list(Path().iterdir())


@pytest.mark.parametrize("variables", SHELLS.values(), ids=SHELLS)
def test_in_a_slurm_shell_it_runs_alone(variables):
    shell = environment(variables)
    shell.pop("OMPI_MCA_ess_singleton_isolated", None)
    assert build(SENSE, "-k", 3, env=shell, timeout=60)["ranks"] == 1
    python(BUILD_FRAME + 'blendspace.build({"a": frame}, "p.h5", rank=3)', env=shell)
    assert ask("info", "p.h5")["rows"] == ask("info", "m.h5")["rows"]


def test_python_starts_mpi_for_any_thread():
    script = f"""{BUILD_FRAME}
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(1) as pool:
    pool.submit(blendspace.build, {{"a": frame}}, "m.h5", rank=3).result()
blendspace.build({{"a": frame}}, "n.h5", rank=3)
from mpi4py import MPI
print(MPI.Query_thread() >= MPI.THREAD_SERIALIZED)
"""
    assert python(script) == ["True"]


def test_python_keeps_to_the_terms_on_which_mpi_was_started():
    script = f"""
import mpi4py
mpi4py.rc.thread_level = "funneled"
from mpi4py import MPI
{BUILD_FRAME}
from concurrent.futures import ThreadPoolExecutor
def attempt():
    try:
        return blendspace.build({{"a": frame}}, "m.h5", rank=3).info()["rank"]
    except blendspace.UsageError as error:
        return str(error).split(",")[0].replace(" ", "_")
print(attempt(), ThreadPoolExecutor(1).submit(attempt).result())
MPI.Finalize()
print(attempt())
"""
    assert python(script) == ["3", "MPI_was_started_for_one_thread", "MPI_has_ended"]
