"""Time to a peer's quality, with α = 0.1 and β = 0.01.

    topics.py ap|gcide K gibbs [SWEEPS [FIRST]]     beside `mallet`, which must be on the path
    topics.py ap|gcide K variational [PASSES [FIRST [scikit-learn|gensim]]]

Our runs grow by a tenth from FIRST iterations until one reaches the peer's figure.
"""

import re
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import scipy.sparse
from common import DATA, blendspace, build, in_scratch_folder, peer, show, timed, write_gcide

OURS = ["train.dat", "--method", "lda", "--alpha", 0.1, "--beta", 0.01, "--store", "rows"]


def counts_of(name):
    """Words by documents, as Blendspace reads them, so that all tools get the same tokens."""
    build(
        DATA / "text/ap/ap.dat.gz" if name == "ap" else write_gcide("gcide.jsonl"),
        "--min-degree",
        1 if name == "ap" else 5,
        "-k",
        1,
    )
    with h5py.File("m.h5") as file:
        counts = scipy.sparse.csc_matrix(
            tuple(file[f"blocks/0/{part}"][()] for part in ("values", "rows", "starts")), dtype=int
        )
    return counts[:, counts.getnnz(axis=0) > 0]


def bags(counts):
    for a, b in zip(counts.indptr[:-1], counts.indptr[1:], strict=True):
        yield list(zip(counts.indices[a:b], counts.data[a:b], strict=True))


def write_bags(path, counts):
    Path(path).write_text(
        "".join(
            f"{len(bag)} " + " ".join(f"{w}:{n}" for w, n in bag) + "\n" for bag in bags(counts)
        )
    )


def race(name, options, first, quality, target, seconds, ranks=1):
    for iterations in sorted({round(first * 1.1**step) for step in range(24)}):
        info = build(*options, "--iterations", iterations, ranks=ranks)
        if (reached := quality(info)) >= target:
            break
    show(
        name if reached >= target else f"{name}, NOT REACHED",
        info["wall"],
        seconds,
        info["memory"],
        iterations=iterations,
        quality=abs(reached),
    )


def gibbs(counts, topics, sweeps=500, first=200):
    write_bags("train.dat", counts)
    Path("train.txt").write_text(
        "".join(
            f"{d} x " + "".join(f"w{w} " * n for w, n in bag) + "\n"
            for d, bag in enumerate(bags(counts))
        )
    )
    subprocess.run(
        r"mallet import-file --input train.txt --output train.mallet --keep-sequence --token-regex \S+".split(),
        check=True,
    )
    line = f"mallet train-topics --input train.mallet --num-topics {topics} --alpha {0.1 * topics} --beta 0.01 --num-iterations {sweeps} --show-topics-interval 0 --random-seed 1"
    log, seconds = timed(
        lambda: subprocess.check_output(line.split(), stderr=subprocess.STDOUT, text=True)
    )
    target = float(re.findall(r"LL/token: (\S+)", log)[-1])
    show("MALLET", seconds, seconds, iterations=sweeps, quality=-target)
    for ranks in (1, 2):
        race(
            f"Gibbs, {ranks} ranks",
            [*OURS, "-k", topics],
            first,
            lambda info: info["log_likelihood_per_token"],
            target,
            seconds,
            ranks,
        )


def variational(counts, topics, passes=30, first=6, *libraries):
    held_out = np.arange(counts.shape[1]) % 10 == 0
    seen = counts[counts[:, ~held_out].getnnz(axis=1) > 0]
    write_bags("train.dat", seen[:, ~held_out])
    write_bags("held.dat", seen[:, held_out])
    scipy.sparse.save_npz("train.npz", seen[:, ~held_out])
    options = [*OURS, "--inference", "variational", "-k", topics]

    def quality(_=None):
        return -blendspace("evaluate", "m.h5", "--heldout", "held.dat")["perplexity"]

    for library in libraries or ("scikit-learn", "gensim"):
        cost = peer("variational", library, "train.npz", topics, passes)
        # The peer's topics go into a model file, so that one estimator judges all.
        build(*options, "--iterations", 1)
        with h5py.File("m.h5", "r+") as file:
            data, offsets = file["rows/labels/bytes"][()].tobytes(), file["rows/labels/offsets"][()]
            file["rows/factors"][...] = np.load("topics.npy")[
                [int(data[a:b]) for a, b in zip(offsets[:-1], offsets[1:], strict=True)]
            ]
        target = quality()
        show(library, ours=cost["seconds"], **cost, iterations=passes, quality=-target)
        race("variational EM", options, first, quality, target, cost["seconds"])


if __name__ == "__main__":
    corpus, topic_count, method, *rest = (
        int(word) if word.isdigit() else word for word in sys.argv[1:]
    )
    in_scratch_folder(lambda: globals()[method](counts_of(corpus), topic_count, *rest))
