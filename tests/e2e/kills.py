"""Kills builds at random moments, and checks that nothing hangs and nothing is lost.

    python3 tests/e2e/kills.py [COUNT [SEED]]

Every method takes its turn, and every other round locks files as Open MPI does on NFS. A kill hits
one rank, all of them, or the launcher. After it the earlier model must be there, or the new one
whole, and the same command must finish with the result of a build that nobody disturbed.
"""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import PROGRAM, Stored, launcher, random_triples, run, write
from numpy.testing import assert_allclose

METHODS = ["svd", "pca", "cmf", "plsa", "lda", "lda --inference variational"]
RANKS = 2


def ranks_of(job):
    with contextlib.suppress(FileNotFoundError):
        return [
            int(pid)
            for task in Path(f"/proc/{job.pid}/task").iterdir()
            for pid in (task / "children").read_text().split()
        ]
    return []


def kill(pids):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def wait(job, seconds):
    """The exit status, or None for a job that hangs, which is then ended."""
    try:
        return job.wait(seconds)
    except subprocess.TimeoutExpired:
        kill([*ranks_of(job), job.pid])
        return None


def finishes(words, seconds=120):
    with subprocess.Popen(words) as job:
        return wait(job, seconds)


def is_alive(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def kill_once(words, delay, victims):
    """Returns whether the build was still running."""
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
        with contextlib.suppress(subprocess.TimeoutExpired):
            job.wait(delay)
        ranks = ranks_of(job)
        was_running = job.poll() is None
        if was_running:
            kill(
                {"rank": ranks[-1:] or [job.pid], "all": [*ranks, job.pid], "launcher": [job.pid]}[
                    victims
                ]
            )
        assert wait(job, 60) is not None, f"the job hangs once its {victims} is killed"
    deadline = time.monotonic() + 60
    while any(map(is_alive, ranks)):
        if time.monotonic() > deadline:
            kill(ranks)
            raise AssertionError("ranks outlive their launcher")
        time.sleep(0.05)
    return was_running


def command_for(method, locks_as_nfs):
    options = f"a.tsv --format cells --method {method} -k 12 -q --checkpoint state --checkpoint-every 0.02 -o m.h5"
    iterations = (
        ""
        if method in ("svd", "pca")
        else "--iterations 15"
        if method == "cmf"
        else "--iterations 150"
    )
    locking = ["--mca", "fs_ufs_lock_algorithm", "2"] if locks_as_nfs else []
    return [*launcher(RANKS), *locking, PROGRAM, "build", *options.split(), *iterations.split()]


def survive(count, seed):
    """Works in the current folder, until `count` kills have hit a running build."""
    random = np.random.default_rng(seed)
    write(
        "a.tsv", [(start, end, weight) for start, _, end, weight in random_triples(1, 60_000, 6000)]
    )
    run("build", "a.tsv", "--format", "cells", "-k", 1, "-o", "m.h5")
    undisturbed = {}
    hits = 0
    while hits < count:
        method = METHODS[hits % len(METHODS)]
        words = command_for(method, locks_as_nfs=(hits + hits // len(METHODS)) % 2 == 0)
        if method not in undisturbed:
            start = time.monotonic()
            assert finishes([*words, "-o", "whole.h5"]) == 0
            undisturbed[method] = Stored("whole.h5").values, time.monotonic() - start
        expected, seconds = undisturbed[method]

        earlier = Path("m.h5").read_bytes()
        start = time.monotonic()
        victims = random.choice(["rank", "all", "launcher"])
        if kill_once(words, random.uniform(0.2, 1) * seconds, victims):
            hits += 1
        else:
            # The machine was busier when the build was timed.
            undisturbed[method] = expected, time.monotonic() - start
        if Path("m.h5").read_bytes() != earlier:
            run("info", "m.h5", "--verify")
            assert_allclose(Stored().values, expected, rtol=1e-4)
        assert finishes(words) == 0, f"{method} does not resume"
        assert_allclose(Stored().values, expected, rtol=1e-4)
        assert sorted(map(str, Path().rglob("*"))) == ["a.tsv", "m.h5", "state", "whole.h5"]


if __name__ == "__main__":
    count, seed = (int(word) for word in [*sys.argv[1:], *["200", "1"][len(sys.argv) - 1 :]])
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        survive(count, seed)
    print(f"{count} kills: no hang, and nothing lost")
