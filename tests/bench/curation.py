"""What `complete`, `audit`, `align` and `similar` achieve on public data, on two ranks.

curation.py complete            ConceptNet's best 2,000, and their share of what asking finds
curation.py audit               ConceptNet with 2% of wrong assertions planted
curation.py align SET           `dbp15k` or `ja`, on the test links
curation.py fit-align SET       the same on a fifth of the training links, with the clues' weights
curation.py crossing PART N     Greek `dbp-5l` with its 4 bridges or all 10, on `valid` or `test`;
                                further words, such as --learn, go to the build
curation.py neighbours          MEN, SimLex and partners among the first ten
curation.py fit-neighbours      the constants of `--ranking best`, on every second pair

Models are kept in the current folder, and used again if they are there.
"""

import gzip
import itertools
import json
import random
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

import h5py
import numpy as np
from common import BUILD, DATA, blendspace
from scipy import sparse
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

CONCEPTNET = DATA / "conceptnet4-en"
BLEND = [f"cn={CONCEPTNET}", f"wn={DATA}/wordnet-lemmas", "--weight", "wn=0.4"]
BRIDGED = {
    "dbp15k": ("dbp15k/en.tsv.gz", "dbp15k/fr.tsv.gz", "dbp15k/links"),
    "ja": ("conceptnet4-en", "conceptnet4-ja", "bridges/en-ja"),
}


def rows_of(path):
    files = sorted(Path(path).iterdir()) if Path(path).is_dir() else [Path(path)]
    opened = (gzip.open(file, "rt") if file.suffix == ".gz" else open(file) for file in files)
    return [line.rstrip("\n").split("\t") for file in opened for line in file]


def write(path, rows):
    Path(path).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return path


def model(name, *words):
    if not Path(name).exists():
        print(f"{name}: built in {blendspace('build', *words, '-o', name, ranks=2)['wall']:.0f} s")
    return name


def batch(command, name, queries, *flags):
    line = [BUILD / "blendspace", command, name, "--batch", write("queries.tsv", queries), *flags]
    printed = subprocess.check_output(["mpirun", "-n", "2", *map(str, line), "--json", "-q"])
    return [json.loads(answer)["results"] for answer in printed.splitlines()]


def triple(row):
    return row["start"], row["relation"], row["end"]


def complete():
    name = model("cn.h5", CONCEPTNET, "--learn")
    found = blendspace("complete", name, "--top", 2000, ranks=2)
    listed, cutoff = set(map(triple, found["results"])), found["results"][-1]["score"]
    concepts = sorted({row[end] for row in rows_of(CONCEPTNET) for end in (0, 2)})
    sample = random.Random(1).sample(concepts, 600)
    questions = [pattern for c in sample for pattern in ((c, "_", "_"), ("_", "_", c))]
    answers = itertools.chain(*batch("predict", name, questions, "--new", "--top", 100))
    above = {triple(row) for row in answers if row["score"] > cutoff + 1e-4}
    print(
        f"{found['wall']:.0f} s; it holds {len(above & listed)} of {len(above)} above {cutoff:.2f}"
    )
    for row in random.Random(1).sample(found["results"], 100):
        print(*triple(row), f"{row['confidence']:.2f}", sep="\t")


def audit():
    """Half of the wrong ones join any two concepts, and half swap an end of a real assertion for another's."""
    rows, draw = rows_of(CONCEPTNET), random.Random(1)
    real = [tuple(row[:3]) for row in rows if float(row[3]) > 0]
    stored = {tuple(row[:3]) for row in rows}
    degrees = Counter(concept for start, _, end in real for concept in (start, end))
    concepts, planted = sorted(degrees), {}
    while len(planted) < 0.02 * len(real):
        kind, (start, relation, _) = ("any", "swapped")[len(planted) % 2], draw.choice(real)
        ends = draw.sample(concepts, 2) if kind == "any" else (start, draw.choice(real)[2])
        if (ends[0], relation, ends[1]) not in stored and ends[0] != ends[1]:
            planted[ends[0], relation, ends[1]] = kind
    noisy = write("planted.tsv", rows + [(*wrong, draw.choice([0.5, 0.79])) for wrong in planted])
    found = blendspace("audit", model("planted.h5", noisy, "--learn"), "--top", 10**7, ranks=2)
    kinds = np.array([planted.get(triple(row), "real") for row in found["results"]])
    doubt = np.array([-row["score"] for row in found["results"]])
    print(f"{found['wall']:.0f} s; AUC {roc_auc_score(kinds != 'real', doubt):.3f}")
    for kind in ("any", "swapped"):
        among = (kinds == kind) | (kinds == "real")
        print(f"  {kind}: {roc_auc_score(kinds[among] == kind, doubt[among]):.3f}")
    is_rare = np.array([min(degrees[r["start"]], degrees[r["end"]]) <= 3 for r in found["results"]])
    is_rare = is_rare[kinds == "real"]
    print(
        f"  rare ones are {is_rare.mean():.0%} of the real, and {is_rare[:1000].mean():.0%} of their worst 1,000"
    )


def judge_matches(name, pairs):
    right = defaultdict(set)
    for left, partner in pairs:
        right[left].add(partner)
    targets = {partner for _, partner in pairs}
    for flags in ([], ["--spelling"]):
        found = blendspace("align", name, "a", "b", *flags, ranks=2)
        judged = [
            (r["confidence"], r["right"] in right[r["left"]])
            for r in found["results"]
            if r["left"] in right
        ]
        sure = [is_right for confidence, is_right in judged if confidence > 0.9]
        all_sure = sum(row["confidence"] > 0.9 for row in found["results"])
        print(
            f"{' '.join(flags) or 'structure'}: {found['wall']:.0f} s, Hits@1 {sum(x for _, x in judged) / len(right):.3f};",
            f"above 0.9, {sum(sure)} of {len(sure)} judged are right, and {all_sure - len(sure)} have no test link",
        )
    best = {}
    for row in blendspace("align", name, "a", "b", "--top", 200, ranks=2)["results"]:
        if row["right"] in targets:
            best.setdefault(row["left"], row["right"])
    print(
        f"among the test's targets: Hits@1 {np.mean([best.get(a) in right[a] for a in right]):.3f}"
    )


def bridged(name, key, links):
    left, right, _ = BRIDGED[key]
    return model(name, f"a={DATA / left}", f"b={DATA / right}", "--bridge", f"a:b={links}")


def align(key):
    stem = DATA / BRIDGED[key][2]
    name, pairs = bridged(f"{key}.h5", key, f"{stem}-train.tsv"), rows_of(f"{stem}-test.tsv")
    judge_matches(name, pairs)
    firsts = batch("similar", name, [[f"a:{left}"] for left, _ in pairs], "--in", "b", "--top", 1)
    hits = [
        bool(first) and first[0]["label"] == f"b:{b}"
        for first, (_, b) in zip(firsts, pairs, strict=True)
    ]
    print(f"similar --in: {np.mean(hits):.3f} of the pairs")


def fit_align(key):
    links = rows_of(f"{DATA / BRIDGED[key][2]}-train.tsv")
    is_held = {left: random.Random(left).random() < 0.2 for left, _ in links}
    kept = write(f"{key}-kept.tsv", [link for link in links if not is_held[link[0]]])
    name = bridged(f"{key}-kept.h5", key, kept)
    judge_matches(name, [link for link in links if is_held[link[0]]])
    subprocess.run(
        ["mpirun", "-n", "2", BUILD / "blendspace", "align", name, "a", "b", "--spelling"],
        stdout=subprocess.DEVNULL,
        check=True,
    )


def crossing(part, bridges, *more):
    folder = DATA / "dbp-5l"
    words = [f"{name}={folder}/{name}.tsv.gz" for name in ("el", "en", "es", "fr", "ja")]
    for links in sorted(folder.glob("links/el-*" if bridges == "4" else "links/*")):
        words += ["--bridge", f"{links.stem.replace('-', ':')}={links}"]
    name = model(f"dbp-5l-{bridges}-{len(more)}.h5", *words, *more)
    known = [folder / f"el-{each}.tsv" for each in ("valid", "test")]
    found = blendspace("evaluate", name, "--links", folder / f"el-{part}.tsv", "--known", *known)
    print(
        f"MRR {found['mrr']:.3f} ({found['mrr_low']:.3f} to {found['mrr_high']:.3f}) in {found['wall']:.0f} s"
    )


def rated(name):
    return [(a, b, float(rating)) for a, b, rating in rows_of(DATA / f"gold/{name}.tsv")]


def best_rated(pairs):
    """The best fifth, 300 at most, in both directions."""
    best = sorted(pairs, key=lambda pair: -pair[2])[: min(300, len(pairs) // 5)]
    return [order for a, b, _ in best for order in ((a, b), (b, a))]


def neighbours():
    name = model("cw.h5", *BLEND)
    for ranking, gold in itertools.product(("cosine", "best"), ("men3000", "simlex999")):
        figures = []
        for pairs in (rated(gold), rated(gold)[1::2]):
            found = blendspace(
                "evaluate", name, "--similarity", write("pairs.tsv", pairs), "--ranking", ranking
            )
            asked = best_rated(pairs)
            lists = batch("similar", name, [[a] for a, _ in asked], "--ranking", ranking)
            hits = [
                b in [r["label"] for r in rows] for (_, b), rows in zip(asked, lists, strict=True)
            ]
            figures.append(f"{found['spearman']:.3f}, partner in ten {np.mean(hits):.3f}")
        print(f"{ranking} on {gold}: {figures[0]}; on the pairs not fitted on: {figures[1]}")


def stored_space(name):
    """Each label's row, the unit vectors, the unit neighbourhoods, and the counts of neighbours."""
    with h5py.File(name) as file:
        data, offsets = file["rows/labels/bytes"][:].tobytes(), file["rows/labels/offsets"][:]
        rows = {data[a:b].decode(): i for i, (a, b) in enumerate(itertools.pairwise(offsets))}
        vectors = file["rows/factors"][:] * file["singular_values"][:].astype("f")
        near, counts, named = 0, np.zeros(len(rows)), file["columns/named_rows"][:]
        for b, about in enumerate(json.loads(file["description"][:].tobytes())["blocks"]):
            if about["role"] == "neighbours":
                block = {key: value[:] for key, value in file[f"blocks/{b}"].items()}
                lengths, own = np.diff(block["starts"]).astype(int), named[block["columns"]]
                values = (
                    block["values"]
                    * block["row_scales"][block["rows"]]
                    * np.repeat(block["column_scales"], lengths)
                )
                near += about["weight"] * sparse.csr_array(
                    (values, (np.repeat(own, lengths), block["rows"])), (len(rows),) * 2
                )
                counts[own] += (lengths - 1) * {"cn": 1, "wn": 0.4}[about["name"]]
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    return (
        rows,
        vectors,
        sparse.csr_matrix(near.multiply(1 / np.sqrt(near.power(2).sum(1) + 1e-30).reshape(-1, 1))),
        counts,
    )


def fit_neighbours():
    rows, vectors, near, counts = stored_space(model("cw.h5", *BLEND))
    stated = [row for row in rows_of(DATA / "wordnet-lemmas") if row[1] == "Antonym"]
    antonyms = {(rows[row[end]], rows[row[2 - end]]) for row in stated for end in (0, 2)}
    sets = []
    for gold in ("men3000", "simlex999"):
        pairs = [(rows[a], rows[b], x) for a, b, x in rated(gold)[::2] if a in rows and b in rows]
        a, b, ratings = map(np.array, zip(*pairs, strict=True))
        overlaps = np.sqrt(np.maximum(0, np.asarray(near[a].multiply(near[b]).sum(1)).ravel()))
        asked, partners = np.array(best_rated(pairs)).T
        cosines, roots = (
            vectors[asked] @ vectors.T,
            np.sqrt((near[asked] @ near.T).maximum(0).toarray().astype("f")),
        )
        cosines[np.arange(len(asked)), asked] = -9
        # No other concept could reach the first ten.
        listed = np.c_[
            partners,
            np.argpartition(-cosines - roots - np.log1p(counts.astype("f")) / 10, 1500)[:, :1500],
        ]
        lists = listed, np.take_along_axis(cosines, listed, 1), np.take_along_axis(roots, listed, 1)
        sets.append((a, b, ratings, (vectors[a] * vectors[b]).sum(1), overlaps, *lists))
    print("overlap well_known power opposite: Spearman and partner in ten, for MEN and for SimLex")
    for overlap, well_known, power, opposite in itertools.product(
        (0.7, 1, 1.6), (15, 20, 25, 40), (0.5, 1), (1, 0.5)
    ):
        fame, figures = (
            (np.log1p(np.minimum(counts, well_known)) / np.log1p(well_known)) ** power,
            [],
        )
        for a, b, ratings, cosine, root, listed, cosines, roots in sets:
            discounts = np.where([pair in antonyms for pair in zip(a, b, strict=True)], opposite, 1)
            scores = (cosines + overlap * roots) * fame[listed]
            figures.append(
                spearmanr((cosine + overlap * root) * (fame[a] + fame[b]) * discounts, ratings)[0]
            )
            figures.append(np.mean((scores > scores[:, :1]).sum(1) < 10))
        print(overlap, well_known, power, opposite, *(f"{x:.3f}" for x in figures))


if __name__ == "__main__":
    all_tasks = (complete, audit, align, fit_align, crossing, neighbours, fit_neighbours)
    tasks = {task.__name__.replace("_", "-"): task for task in all_tasks}
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    tasks[sys.argv[1]](*sys.argv[2:])
