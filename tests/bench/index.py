"""The recall of a learned model's two indexes.

index.py LEARNED PLAIN      PLAIN is a build of the same sources, which `similar` scans
"""

import itertools
import random
import sys

import h5py
import numpy as np

from curation import batch

QUESTIONS = 200


def strings(group):
    data, offsets = group["bytes"][:].tobytes(), group["offsets"][:]
    return [data[a:b].decode() for a, b in itertools.pairwise(offsets)]


def recall(learned, plain):
    """A result counts if it scores as high as the exact list's last, since many concepts are twins."""
    with h5py.File(learned) as file:
        labels, relations = strings(file["rows/labels"]), strings(file["relations"])
        vectors, operators = file["learned/concepts"][:], file["learned/operators"][:]
        first_runs, slots = file["graph/first_runs"][:], file["graph/slots"][:]
    # Concepts are drawn by the relations that they have.
    runs = random.Random(1).sample(list(np.flatnonzero(slots < 6 + 2 * len(relations))), QUESTIONS)
    rows = np.searchsorted(first_runs, np.array(runs, first_runs.dtype), "right") - 1

    for ranking in ("best", "cosine"):
        asked = [[labels[row]] for row in rows]
        exact, found = (
            batch("similar", name, asked, "--ranking", ranking) for name in (plain, learned)
        )
        hits = [
            r["score"] >= a[-1]["score"] - 1e-3
            for a, b in zip(exact, found, strict=True)
            if a
            for r in b
        ]
        print(f"similar --ranking {ranking}, first ten: {np.mean(hits):.3f}")

    asked, floors = [], []
    for row, run in zip(rows, runs, strict=True):
        relation, is_forwards = divmod(int(slots[run]) - 6, 2)
        named, operator = (
            np.dot([1, 1j], x.reshape(2, -1)) for x in (vectors[row], operators[relation])
        )
        aim = named * (operator if is_forwards else operator.conj())
        scores = np.delete(vectors @ np.r_[aim.real, aim.imag].astype("f"), row)
        floors.append(-np.partition(-scores, [9, 99])[[9, 99]])
        asked.append((labels[row], relations[relation], "_")[:: 1 if is_forwards else -1])
    found = batch("predict", learned, asked, "--evidence", "factors", "--top", 100)
    for place, count in enumerate((10, 100)):
        hits = [
            r["score"] >= f[place] - 1e-3
            for f, answers in zip(floors, found, strict=True)
            for r in answers[:count]
        ]
        print(f"the factors' first {count}: {np.mean(hits):.3f}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    recall(*sys.argv[1:])
