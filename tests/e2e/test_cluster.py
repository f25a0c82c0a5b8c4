import json
import re
import tempfile
import time
from pathlib import Path

import pytest
from cluster import slurm, wait_for
from harness import PROGRAM, ROOT, SENSE, Stored, ask, build, generate, write
from numpy.testing import assert_allclose

JOBS = ROOT / "jobs"
SETTINGS = ["env", f"BLENDSPACE={PROGRAM}"]


@pytest.fixture(scope="module")
def cluster():
    with tempfile.TemporaryDirectory() as folder, slurm(Path(folder)) as run:
        yield run


def wait_until_idle(cluster):
    wait_for(lambda: cluster("squeue", "-h") == "")
    print(*(path.read_text() for path in Path().glob("slurm-*.out")))


@pytest.mark.parametrize("launcher", ["srun --mpi=pmix", "mpirun --oversubscribe --bind-to none"])
def test_a_warned_job_requeues_and_resumes(cluster, launcher):
    write("r.toml", 'version = 1\nrank = 100\ncheckpoint-every = 0.2\n[source.g]\npath = "graph"\n')
    generate("graph", 200000, 50000)
    job = cluster(
        *SETTINGS,
        f"LAUNCHER={launcher}",
        "sbatch",
        "--parsable",
        JOBS / "build.sbatch",
        "r.toml",
        "a model.h5",
    )
    wait_for(Path("a model.h5.checkpoint/state.h5").exists)
    cluster("scancel", "--batch", "--signal=USR1", job)
    wait_for(lambda: cluster("squeue", "-h", "-o", "%T") in ("PENDING", ""))
    time.sleep(2)  # Slurm refuses a start within the second in which it revoked the last.
    cluster("scontrol", "update", f"JobId={job}", "StartTime=now")
    wait_until_idle(cluster)
    info = ask("info", "a model.h5")
    assert info["resumed_at"] > 0 and info["ranks"] == 2
    assert_allclose(
        info["singular_values"], build("--recipe", "r.toml")["singular_values"], rtol=1e-5
    )


def test_an_array_and_a_chain(cluster):
    write(
        "r.toml",
        f'version = 1\nrank = 5\n[source.a]\npath = "{SENSE}"\n[source.b]\npath = "{SENSE}"\n',
    )
    write("my pairs.tsv", [("wren", "robin", 9), ("wren", "car", 1), ("dog", "cat", 8)])
    cluster(*SETTINGS, JOBS / "sweep.sh", "r.toml", "s.h5", "b", 0.5, 2)
    cluster(*SETTINGS, JOBS / "chain.sh", "r.toml", "c.h5", "--similarity", "my pairs.tsv")
    cluster(
        *SETTINGS, JOBS / "chain.sh", "missing.toml", "never.h5", "--similarity", "my pairs.tsv"
    )
    wait_until_idle(cluster)
    assert_allclose(Stored("s-2.h5").values, 2 * Stored("s-0.5.h5").values, rtol=1e-4)
    assert json.loads(Path("c.json").read_text())["coverage"] == 1 and Path("c.html").exists()
    assert not list(Path().glob("never*"))


def test_the_last_task_of_an_array_requeues_alone(cluster):
    generate("graph", 200000, 50000)
    write("r.toml", 'version = 1\nrank = 100\ncheckpoint-every = 0.2\n[source.g]\npath = "graph"\n')
    job = cluster(
        *SETTINGS, "OMPI_MCA_mpi_yield_when_idle=1", JOBS / "sweep.sh", "r.toml", "s.h5", "g", 1, 2
    )
    wait_for(Path("s-2.h5.checkpoint/state.h5").exists)
    cluster("scancel", "--batch", "--signal=USR1", f"{job}_1")
    wait_for(
        lambda: "PENDING" in cluster("squeue", "-h", "-o", "%T") or cluster("squeue", "-h") == ""
    )
    time.sleep(2)
    cluster("scontrol", "update", f"JobId={job}", "StartTime=now")
    wait_until_idle(cluster)
    restarts = [
        re.search(r"Restarts=(\d+)", cluster("scontrol", "show", "job", f"{job}_{task}"))[1]
        for task in (0, 1)
    ]
    assert restarts == ["0", "1"]
    assert ask("info", "s-1.h5")["resumed_at"] == 0 < ask("info", "s-2.h5")["resumed_at"]


def test_options_reach_sbatch_and_settings_reach_the_job(cluster):
    write("r.toml", f'version = 1\nrank = 5\n[source.a]\npath = "{SENSE}"\n')
    write("pairs.tsv", [("wren", "robin", 9), ("wren", "car", 1), ("dog", "cat", 8)])
    settings = [*SETTINGS, "SBATCH_EXPORT=NONE"]
    cluster(*settings, JOBS / "sweep.sh", "-n", 1, "r.toml", "s.h5", "a", 0.5, 2)
    cluster(
        *settings,
        JOBS / "chain.sh",
        "--ntasks=1",
        "--",
        "r.toml",
        "c.h5",
        "--similarity",
        "pairs.tsv",
    )
    wait_until_idle(cluster)
    assert [ask("info", name)["ranks"] for name in ("s-0.5.h5", "s-2.h5", "c.h5")] == [1, 1, 1]
    assert Path("c.html").exists()


def test_a_whole_base_job_writes_its_list(cluster):
    build(ROOT / "jobs/samples/everyday.tsv", "-k", 4, "--dimensions", 16, "--learn")
    for output, model in (("a list.json", "m.h5"), ("never.json", "missing.h5")):
        cluster(*SETTINGS, "sbatch", JOBS / "curate.sbatch", output, "audit", model, "--json")
    wait_until_idle(cluster)
    assert json.loads(Path("a list.json").read_text()) == ask("audit", "m.h5")
    assert not list(Path().glob("never*"))


def test_jobs_are_sized_by_their_dry_runs(cluster):
    write(
        "r.toml", f'version = 1\nrank = 4\n[source.a]\npath = "{ROOT}/jobs/samples/everyday.tsv"\n'
    )
    for words in (
        ["build", "r.toml", "m.h5"],
        ["learn", "l.h5", "m.h5"],
        ["complete", "c.json", "l.h5", "--json"],
    ):
        job = cluster(*SETTINGS, JOBS / "submit.sh", "--mem-per-cpu=1M", "--", *words)
        assert "TimeLimit=00:1" in cluster("scontrol", "show", "job", job.split()[-1])
        wait_until_idle(cluster)
    assert json.loads(Path("c.json").read_text())["results"] == ask("complete", "l.h5")["results"]
    assert not list(Path().glob("c.json.*"))


@pytest.mark.parametrize("interface", ["none", "pmi2"])
def test_srun_without_pmix_is_refused(cluster, interface):
    words = [PROGRAM, "build", SENSE, "-k", 3, "-o", "m.h5"]
    cluster("srun", f"--mpi={interface}", "-n", 2, "--error=errors.txt", *words)
    errors = Path("errors.txt").read_text()
    assert errors.count("blendspace: error:") == 1 and "srun --mpi=pmix" in errors, errors
    assert not Path("m.h5").exists()


@pytest.mark.parametrize("interface", ["none", "pmix"])
def test_a_shell_of_several_tasks_builds_alone_and_can_start_steps(cluster, interface):
    line = f"{PROGRAM} build {SENSE} -k 3 -o"
    write("typed.txt", f"{line} a.h5; srun --overlap --mpi=pmix -n 2 {line} b.h5; exit\n")
    shell = f"srun --mpi={interface} -n 2 --pty bash --norc"
    print(cluster("sh", "-c", f"script -qec '{shell}' /dev/null < typed.txt"))
    assert [ask("info", name)["ranks"] for name in ("a.h5", "b.h5")] == [1, 2]
