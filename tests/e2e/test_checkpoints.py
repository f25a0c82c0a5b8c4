import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import Stored, ask, build, command, generate, random_triples, refused, run, write
from numpy.testing import assert_allclose

SAVING = ["--checkpoint", "state", "--checkpoint-every", 0]


def interrupted(*words, ranks=1, how=signal.SIGUSR1, after="saved iteration 3"):
    with subprocess.Popen(
        command("build", *words, *SAVING, "-o", "m.h5", ranks=ranks),
        stderr=subprocess.PIPE,
        text=True,
    ) as job:
        assert any(after in line for line in job.stderr)
        job.send_signal(how)
        job.communicate(timeout=300)
    assert not Path("m.h5").exists()
    return job.returncode


def test_a_signal_stops_the_solve_and_other_ranks_resume_it():
    options = [generate("graph", 60000, 15000), "-k", 60]
    expected = build(*options, output="whole.h5")
    assert interrupted(*options, ranks=4) == 75
    assert "--rank" in refused("build", "graph", "-k", 61, *SAVING, "-o", "m.h5")
    shard = Path("graph/part-03.tsv")
    text = shard.read_text()
    shard.write_text(text.replace("R1", "R2", 1))
    assert "has changed" in refused("build", *options, *SAVING, "-o", "m.h5", ranks=2)
    shard.write_text(text)
    info = build(*options, "--checkpoint", "state", ranks=3)
    assert 3 <= info["resumed_at"] < info["iterations"] <= expected["iterations"] + 1
    assert_allclose(info["singular_values"], expected["singular_values"], rtol=1e-5)
    assert os.listdir("state") == []


def test_a_solve_that_merged_twins_resumes_on_other_ranks():
    leaves = [(f"paper{i}", "cites", f"c{i % 300}", 1) for i in range(2000)]
    options = [write("a.tsv", [*random_triples(1, 6000, 900), *leaves]), "-k", 20]
    expected = build(*options, "--petsc", "-svd_block_twins 0", output="whole.h5")
    options += ["--checkpoint", "state"]
    refused("build", *options, "--iterations", 10, "-o", "m.h5", code=3, ranks=2)
    with h5py.File("state/state.h5") as state:
        assert state["block/classes"][0] == expected["rows"] - 2000 + 300
    info = build(*options, ranks=3)
    assert info["resumed_at"] == 10 and info["iterations"] <= expected["iterations"] + 2
    assert_allclose(info["singular_values"], expected["singular_values"], rtol=1e-6)


def test_a_run_that_exits_3_keeps_its_checkpoint():
    options = [write("a.tsv", random_triples(1, 6000, 900)), "-k", 10, "--checkpoint", "state"]
    refused("build", *options, "--iterations", 4, "-o", "m.h5", code=3)
    info = build(*options, "--tol", 1e-8, ranks=2)
    assert info["resumed_at"] == 4 and info["max_residual"] <= 1e-8


@pytest.mark.parametrize(
    ("method", "ranks"),
    [("lda", 1), ("lda", 3), ("plsa", 2), ("lda --inference variational", 1), ("cmf", 2)],
)
def test_iterative_methods_resume_to_the_same_result(method, ranks):
    cells = write("a.tsv", [(s, e, w) for s, _, e, w in random_triples(1, 6000, 500)])
    options = [
        cells,
        "--format",
        "cells",
        "--method",
        *method.split(),
        "-k",
        6,
        "--iterations",
        120,
        "--tol",
        1e-12,
    ]
    build(*options, ranks=ranks, output="whole.h5")
    assert (
        interrupted(*options, ranks=ranks, how=signal.SIGTERM if ranks == 1 else signal.SIGUSR1)
        == 75
    )
    assert build(*options, "--checkpoint", "state", ranks=ranks)["resumed_at"] >= 3
    assert np.array_equal(Stored().u, Stored("whole.h5").u)


def test_twenty_kills():
    options = [generate("graph", 20000, 5000), "-k", 20, *SAVING]
    start = time.monotonic()
    expected = build(*options, output="whole.h5")["singular_values"]
    for delay in np.random.default_rng(1).uniform(0.1, 1, 20) * (time.monotonic() - start):
        with subprocess.Popen(
            command("build", *options, "-o", "m.h5"), stderr=subprocess.DEVNULL
        ) as job:
            time.sleep(delay)
            job.kill()
        if Path("m.h5").exists():
            assert_allclose(Stored().values, expected, rtol=1e-6)
        assert_allclose(
            build(*options, "--checkpoint-every", 600)["singular_values"], expected, rtol=1e-6
        )
        os.remove("m.h5")
    assert not list(Path().glob("*.partial"))


def test_a_dry_run_sizes_a_job_before_any_work():
    write("a.mtx", "%%MatrixMarket matrix coordinate real general\n10000000 30000000 1\n1 1 1\n")
    plan = ask("build", "a.mtx", "-k", 300, "--memory-per-rank", "1G", "--dry-run")
    assert (plan["rows"], plan["columns"]) == (10**7, 3 * 10**7) and plan["disk"] > 4 * 300 * 4e7
    assert plan["suggested_ranks"] * 2**30 > plan["memory_per_rank"] > 4 * 300 * 1e7
    assert (
        f"#SBATCH --ntasks={plan['suggested_ranks']}\n"
        in run("build", "a.mtx", "-k", 300, "--memory-per-rank", "1G", "--dry-run").stdout
    )
    generate("graph", 200000, 50000)
    assert "needs about" in refused(
        "build", "graph", "-k", 2000, "--memory-per-rank", "200M", "-o", "m.h5"
    )
    assert sorted(os.listdir()) == ["a.mtx", "graph"]


def kill_while_replacing(target, *words):
    """Kills a build once it has begun to write over an existing `target`."""
    target = Path(target)
    with subprocess.Popen(command("build", *words), stderr=subprocess.DEVNULL) as job:
        while job.poll() is None:
            # Stopped, the job cannot finish the file between the look and the kill.
            job.send_signal(signal.SIGSTOP)
            os.waitpid(job.pid, os.WUNTRACED)
            with contextlib.suppress(FileNotFoundError):
                partials = target.parent.glob(f"*{target.name}*.partial")
                if target.exists() and any(path.stat().st_size > 1e5 for path in partials):
                    job.kill()
                    return
            job.send_signal(signal.SIGCONT)
            time.sleep(0.001)
    pytest.fail(f"{target} was never being replaced")


def test_a_kill_in_mid_write_leaves_the_earlier_file_whole():
    options = [generate("graph", 20000, 5000), "-k", 20]
    expected = build(*options)["singular_values"]
    earlier = Path("m.h5").read_bytes()
    kill_while_replacing("m.h5", *options, "--seed", 2, "-o", "m.h5")
    assert Path("m.h5").read_bytes() == earlier
    kill_while_replacing("state/state.h5", *options, *SAVING, "-o", "n.h5")
    info = build(*options, "--checkpoint", "state", ranks=2)
    assert info["resumed_at"] >= 1
    assert_allclose(info["singular_values"], expected, rtol=1e-5)


REFUSING_LOCKS = """
#include <errno.h>
#include <linux/fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

int flock(int file, int how) { return errno = ENOLCK, -1; }
int fcntl(int file, int how, long argument) {
  if (how == F_SETLK || how == F_SETLKW || how == F_OFD_SETLK) return errno = ENOLCK, -1;
  return syscall(SYS_fcntl, file, how, argument);
}
"""


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_file_system_that_refuses_locks(ranks, monkeypatch):
    write("refuse.c", REFUSING_LOCKS)
    subprocess.run(["cc", "-shared", "-fPIC", "refuse.c", "-o", "refuse.so"], check=True)
    options = [write("a.tsv", random_triples(1, 6000, 900)), "-k", 10, "--checkpoint", "state"]
    monkeypatch.setenv("LD_PRELOAD", str(Path("refuse.so").resolve()))
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0:verify_asan_link_order=0")
    assert subprocess.run(["flock", "a.tsv", "true"], capture_output=True).returncode != 0
    refused("build", *options, "--iterations", 4, "-o", "m.h5", code=3, ranks=ranks)
    assert build(*options, ranks=ranks)["resumed_at"] == 4
    assert len(ask("similar", "m.h5", "c1")["results"]) == 10
