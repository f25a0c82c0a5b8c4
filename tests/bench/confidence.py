"""Whether a confidence is the chance of truth, where a share of a complete base is hidden.

confidence.py hidden BASE,... SHARE,... [SEED]   BASE is umls, kinship, people, taxonomy or family
confidence.py noise                              the highest confidence on random graphs
confidence.py fifths [MODEL]                     30 new answers on ConceptNet from each fifth
confidence.py fit-linked [MODEL]                 what people's ratings leave to a linked pair
"""

import sys
from pathlib import Path

import h5py
import numpy as np
from common import DATA, ROOT, blendspace, build, in_scratch_folder

from curation import batch, rows_of

sys.path.insert(0, str(ROOT / "tests/e2e"))
import world  # noqa: E402

LEAST_CONFIDENCE = 0.2


def whole(name):
    if hasattr(world, name):
        return sorted(set(getattr(world, name)()))
    lines = (line for part in (DATA / name).iterdir() for line in part.read_text().splitlines())
    return sorted({tuple(line.split("\t")) for line in lines})


def learn(triples):
    Path("base.tsv").write_text("".join("\t".join(triple) + "\n" for triple in triples))
    return build("base.tsv", "--learn")


def completeness(info):
    share, low, high = (info[f"completeness{end}"] for end in ("", "_low", "_high"))
    return (
        f"{share:.2f} ({low:.2f} to {high:.2f}{'' if info['completeness_known'] else ', unknown'})"
    )


def hidden(names, shares, seed=1):
    for name in names.split(","):
        for share in map(float, shares.split(",")):
            kept, lost = world.held_apart(whole(name), share, int(seed))
            info, lost = learn(kept), set(lost)
            rows = blendspace("complete", "m.h5", "--min-confidence", LEAST_CONFIDENCE)["results"]
            true = np.array([(r["start"], r["relation"], r["end"]) in lost for r in rows])
            said = np.array([row["confidence"] for row in rows])
            gaps = np.bincount(np.minimum(9, (10 * said).astype(int)), said - true)
            print(
                f"{name}, {share} hidden: completeness {completeness(info)}; {len(rows)} rows,"
                f" calibration error {abs(gaps).sum() / max(len(rows), 1):.3f},"
                f" holding {true.sum() / max(len(lost), 1):.0%} of the hidden",
                flush=True,
            )


def noise():
    for name, shape in {
        "sparse": {},
        "communities": {"concepts": 1000, "count": 3000, "community": 20},
        "dense": {"concepts": 40, "relations": 4, "count": 4400},
    }.items():
        info = learn(world.noise(**shape))
        (best,) = blendspace("complete", "m.h5", "--top", 1)["results"]
        print(f"{name}: completeness {completeness(info)}; at most {best['confidence']:.3f}")


def learned_conceptnet():
    build(DATA / "conceptnet4-en", "--learn", ranks=2)
    return "m.h5"


def fit_linked(model=None):
    """Among new assertions of some confidence, the odds that people agree if the two concepts are
    linked already, over those if they are not."""
    from sklearn.linear_model import LogisticRegression

    model = model or learned_conceptnet()
    pairs = {frozenset(row[:3:2]) for row in rows_of(DATA / "conceptnet4-en")}
    rated = rows_of(DATA / "gold/rated-unseen.tsv")
    with h5py.File(model) as file:
        scores, confidences = np.split(file["learned/confidence"][:], 3)[0].T[:2]
    inputs, agreed = [], []
    for row, found in zip(rated, batch("predict", model, [r[:3] for r in rated]), strict=True):
        if found and not found[0]["known"]:
            confidence = np.interp(found[0]["score"], scores, confidences)
            if confidence >= LEAST_CONFIDENCE:
                inputs.append(
                    (np.log(confidence / (1 - confidence)), frozenset(row[:3:2]) in pairs)
                )
                agreed.append(float(row[3]) > 0)
    fitted = LogisticRegression(C=1e6).fit(inputs, agreed)
    print(f"{np.exp(fitted.coef_[0, 1]):.2f}, from {len(agreed)} ratings")


def fifths(model=None):
    """The answers are shuffled, so that whoever reads them need not see their confidences."""
    model = model or learned_conceptnet()
    random, drawn = np.random.default_rng(2), []
    known = rows_of(DATA / "conceptnet4-en")
    asked = {tuple(known[i][:2]) for i in random.choice(len(known), 12_000)}
    questions = [(start, relation, "_") for start, relation in sorted(asked)]
    rows = [
        row for found in batch("predict", model, questions, "--new", "--top", 5) for row in found
    ]
    for fifth in range(5):
        own = [row for row in rows if min(4, int(5 * row["confidence"])) == fifth]
        print(f"fifth {fifth + 1}: {len(own)} rows", file=sys.stderr)
        drawn += [own[i] for i in random.permutation(len(own))[:30]]
    for i in random.permutation(len(drawn)):
        print(*(drawn[i][key] for key in ("start", "relation", "end", "confidence")), sep="\t")


if __name__ == "__main__":
    tasks = {task.__name__.replace("_", "-"): task for task in (hidden, noise, fifths, fit_linked)}
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    in_scratch_folder(lambda: tasks[sys.argv[1]](*sys.argv[2:]))
