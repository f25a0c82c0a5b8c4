"""Other work beside its peer.

tasks.py reading|asking|lsa|updating|unpacking|sweeping
"""

import bz2
import gzip
import subprocess
import sys
from pathlib import Path

from common import (
    BLENDS,
    BUILD,
    DATA,
    blendspace,
    build,
    in_scratch_folder,
    median_build,
    peer,
    show,
    timed,
    write_gcide,
)


def reading():
    folders = [DATA / "moby", DATA / "wordnet-lemmas"]
    seconds = [
        median_build(*folders, "--classic", "--balance", "none", "-k", 1, ranks=ranks)["seconds"]
        for ranks in (1, 2)
    ]
    one, two = (each["read"] + each["assemble"] for each in seconds)
    show("read + assemble, 2 ranks", two, two)
    show("read + assemble, 1 rank", one, two)
    show("pandas + SciPy", ours=one, **peer("reading", folders))


def asking():
    build(*(DATA / source for source in BLENDS["three"]), "--classic", "-k", 100, ranks=2)
    cold = sorted(blendspace("similar", "m.h5", "dog")["wall"] for _ in range(5))[2]
    show("one `similar`, median of 5", cold, cold)
    blendspace("export", "m.h5", "--format", "npy", "-o", "m.npy")
    words = [line.split("\t")[0] for line in (DATA / "gold/men3000.tsv").read_text().splitlines()]
    Path("queries.txt").write_text("\n".join(words))
    _, seconds = timed(
        lambda: subprocess.check_output(
            [BUILD / "blendspace", "similar", "m.h5", "--batch", "queries.txt"]
        )
    )
    show(f"{len(words)} queries, with the start", seconds, seconds)
    show("gensim, already loaded", ours=seconds, **peer("neighbours", "m.npy", words))


def lsa():
    ours = build(write_gcide("gcide.jsonl"), "-k", 200)
    show("blendspace", ours["wall"], ours["wall"], ours["memory"], residual=ours["max_residual"])
    for name in ("sklearn_lsa", "gensim_lsa"):
        show(name, ours=ours["wall"], **peer(name, "gcide.jsonl", 200))


def updating():
    for name, folder in zip(("cn", "wn"), BLENDS["two"], strict=True):
        lines = subprocess.check_output(["zcat", *(DATA / folder).iterdir()]).splitlines(True)
        Path(f"{name}-new.tsv").write_bytes(b"".join(lines[::101]))
        Path(f"{name}.tsv").write_bytes(b"".join(line for i, line in enumerate(lines) if i % 101))
    old, new = ["cn=cn.tsv", "wn=wn.tsv", "-k", 100], ["cn=cn-new.tsv", "wn=wn-new.tsv"]
    blendspace("build", *old, "-o", "old.h5")
    rebuilt = build(*new, *old)

    def compared(name, info):
        error = max(
            abs(a / b - 1)
            for a, b in zip(info["singular_values"], rebuilt["singular_values"], strict=True)
        )
        pairs = ["--similarity", DATA / "gold/men3000.tsv", "--ranking", "cosine"]
        men = blendspace("evaluate", "m.h5", *pairs)["spearman"]
        show(
            name,
            info["wall"],
            rebuilt["wall"],
            info["memory"],
            residual=info["max_residual"],
            error=error,
            MEN=men,
        )

    compared("rebuild", rebuilt)
    for flags in ([], ["--keep-axes"]):
        Path("m.h5").unlink()
        info = blendspace("update", "old.h5", *new, *flags, "-o", "m.h5")
        compared(" ".join(["update", *flags]), info)
        print("   ", ", ".join(f"{name} {time:.2f}" for name, time in info["seconds"].items()))


def unpacking():
    """One dump in several packings, on one rank and on two."""
    text = subprocess.check_output(["zcat", DATA / "human-genes/triples.tsv.gz"])
    for name, pack in {"a.gz": gzip.compress, "a.bz2": bz2.compress}.items():
        Path(name).write_bytes(pack(text))
        quick = [name, "--classic", "-k", 1, "--tol", 0.1, "--store", "rows"]
        one, two = (build(*quick, ranks=ranks)["seconds"]["read"] for ranks in (1, 2))
        show(f"{name}, 2 ranks", two, two)
        show(f"{name}, 1 rank", one, two)


def sweeping():
    options = [*(DATA / source for source in BLENDS["two"]), "--classic"]
    seconds = build(*options, "-k", 8)["wall"]
    show("a build at k = 8", seconds, seconds)
    show("a sweep of 20 points", blendspace("sweep", *options)["wall"], seconds)


if __name__ == "__main__":
    in_scratch_folder(globals()[sys.argv[1]])
