"""Shared by the benchmarks. Every figure is a ratio to a peer in the same run, on one core a rank."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

for variable in (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OMPI_ALLOW_RUN_AS_ROOT",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM",
):
    os.environ[variable] = "1"

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BLENDSPACE_BUILD", ROOT / "build")).resolve()
DATA = Path(os.environ.get("BLENDSPACE_DATA", ROOT.parent / "shared/data")).resolve()
BLENDS = {
    "conceptnet": ["conceptnet4-en"],
    "two": ["conceptnet4-en", "wordnet-lemmas"],
    "three": ["conceptnet4-en", "wordnet-lemmas", "moby"],
}


def in_scratch_folder(main):
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()


def timed(work):
    start = time.perf_counter()
    result = work()
    return result, time.perf_counter() - start


def blendspace(*words, ranks=1):
    """The command's JSON, with `wall` seconds and, for a build, the largest rank's `memory`."""
    launch = ["mpirun", "--oversubscribe", "-n", ranks] if ranks > 1 else []
    line = [str(word) for word in [*launch, BUILD / "blendspace", *words, "--json", "-q"]]
    printed, seconds = timed(lambda: subprocess.check_output(line))
    result = json.loads(printed or "{}")
    return {
        **result,
        "wall": seconds,
        "memory": max(p["peak_memory"] for p in result.get("phases", [{"peak_memory": 0}])),
    }


def build(*words, ranks=1):
    return blendspace("build", *words, "-o", "m.h5", ranks=ranks)


def median_build(*words, ranks=1):
    """A run of a few seconds is too short to average out a shared machine's noise."""
    runs = [build(*words, ranks=ranks) for _ in range(3)]
    return sorted(runs, key=lambda info: info["wall"])[1]


def peer(name, *arguments):
    """Runs a function of peers.py in a process of its own, so that its memory is its own."""
    line = [
        sys.executable,
        "-B",
        Path(__file__).with_name("peers.py"),
        name,
        json.dumps(arguments, default=str),
    ]
    # Debian's PROPACK prints a warning for each product.
    done = subprocess.run(line, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{name} ended with {done.returncode}: {done.stderr[-500:]}")
    return json.loads(done.stdout)


def show(name, seconds, ours, memory=0, **figures):
    details = "".join(f"  {key} {value:.4g}" for key, value in figures.items())
    print(
        f"{name:<34}{seconds:8.2f} s {seconds / ours:6.1f} x {memory / 1e6:7.0f} MB{details}",
        flush=True,
    )


def write_gcide(path):
    """Debian's dict-gcide as JSON Lines, an entry to a document."""
    import gzip

    digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

    def number(code):
        return sum(digits.index(c) * 64**i for i, c in enumerate(reversed(code)))

    text = gzip.open("/usr/share/dictd/gcide.dict.dz").read()
    index = Path("/usr/share/dictd/gcide.index").read_text(errors="replace").splitlines()
    spans = sorted({tuple(map(number, line.split("\t")[1:3])) for line in index})
    with open(path, "w") as file:
        for start, length in spans:
            print(
                json.dumps(
                    {
                        "id": str(start),
                        "text": text[start : start + length].decode(errors="replace"),
                    }
                ),
                file=file,
            )
    return path
