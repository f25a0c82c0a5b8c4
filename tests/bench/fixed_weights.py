"""Fits the weights with which a model that has not learned adds up its evidence.

fixed_weights.py [here]      with `here`, the models are kept in this folder and used again

It builds each graph with the defaults, gathers the evidence for the shortlists of questions from
its validation part, and climbs from the present weights to those with the best MRR over all graphs.
No weight may be negative, so that more evidence never lowers a score. It prints what belongs in the
files of src/predict/evidence, and each graph's MRR on those lists before and after.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
from common import BUILD, DATA, blendspace, in_scratch_folder

TRIPLES_ASKED = 1500
# Rules of one step help on every graph but this one, whose test was cut so that they mislead. It
# counts five times, so that the others' gain is not at its cost.
COUNTS = {"fb15k-237": 5}
# A step must gain more than this, which keeps the weights from following the noise.
LEAST_GAIN = 0.003
# The numbers that get a weight, by kind: their positions in it, for the start's side and the end's.
FITTED = {
    "counts": {"answers": (0, 17)},
    "paths": {"best_confidences[0]": (0, 6), "best_estimate": (4, 10)},
    "analogues": {"share": (0, 5), "voters": (1, 6)},
    "bridges": {"trust": (0, 1)},
    "factors": {"score": (0,)},
}


def graphs():
    for name, ending in (("fb15k-237", ".gz"), ("wn18rr", ".gz"), ("conceptnet4-links", "")):
        yield name, [DATA / name / "train.tsv.gz"], DATA / name / f"valid.tsv{ending}"
    folder = DATA / "dbp-5l"
    words = [f"{name}={folder}/{name}.tsv.gz" for name in ("el", "en", "es", "fr", "ja")]
    for links in sorted(folder.glob("links/*")):
        words += ["--bridge", f"{links.stem.replace('-', ':')}={links}"]
    yield "dbp-5l", words, folder / "el-valid.tsv"


class Lists:
    """The shortlists of one graph, side by side."""

    def __init__(self, rows, columns):
        self.starts = np.flatnonzero(np.diff(rows[:, 0], prepend=-1))
        self.list_of = np.cumsum(np.diff(rows[:, 0], prepend=-1) != 0) - 1
        self.right = np.flatnonzero(rows[:, 1])
        self.numbers = np.stack(
            [(rows[:, 2:][:, at] ** power).sum(axis=1) for at, power in columns], axis=1
        )

    def mrr(self, weights):
        scores = self.numbers @ weights
        to_beat = np.full(len(self.starts), np.inf)
        to_beat[self.list_of[self.right]] = scores[self.right]
        ranks = np.add.reduceat(scores >= to_beat[self.list_of], self.starts)
        return np.sum(1 / ranks[ranks > 0]) / len(self.starts)


def climb(merit, weights):
    best = merit(weights)
    for factor in (2, 1 / 2, 1.4, 1 / 1.4, 1.15, 1 / 1.15):
        for i in range(len(weights)):
            while True:
                tried = weights.copy()
                tried[i] *= factor
                if merit(tried) < best + LEAST_GAIN:
                    break
                weights, best = tried, merit(tried)
    return weights


def main():
    program = BUILD / "tests/bench/evidence"
    kinds = {}
    for line in subprocess.check_output([program], text=True).splitlines():
        name, first, power, *weights = line.split()
        kinds[name] = int(first), int(power), list(map(float, weights))
    width = max(first + len(weights) for first, _, weights in kinds.values())
    fitted = [(kind, name, at) for kind, names in FITTED.items() for name, at in names.items()]
    columns = [([kinds[kind][0] + i for i in at], kinds[kind][1]) for kind, _, at in fitted]
    present = np.array([kinds[kind][2][at[0]] for kind, _, at in fitted])

    sets = {}
    for name, sources, validation in graphs():
        if not Path(f"{name}.h5").exists():
            blendspace("build", *sources, "-o", f"{name}.h5")
        line = [program, f"{name}.h5", validation, str(TRIPLES_ASKED)]
        rows = np.frombuffer(subprocess.check_output(line), np.float32).reshape(-1, 2 + width)
        sets[name] = Lists(rows.astype(float), columns)

    best = climb(lambda w: sum(COUNTS.get(n, 1) * s.mrr(w) for n, s in sets.items()), present)
    for (kind, name, _), weight in zip(fitted, best, strict=True):
        print(f"{kind:<10} {name:<22} {weight:.3g}")
    for name, lists in sets.items():
        print(f"{name}: MRR {lists.mrr(present):.3f} at present, {lists.mrr(best):.3f} fitted")


if __name__ == "__main__":
    main() if sys.argv[1:] == ["here"] else in_scratch_folder(main)
