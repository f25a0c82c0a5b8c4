"""Learning and the whole-base jobs on large graphs, on two ranks, beside their dry runs.

at_scale.py genes RELEASE [jobs]        human-genes, with a test part; then audit, complete and recall
at_scale.py species RELEASE             human-genes with species-genes
at_scale.py disease                     disease-genes beside human-genes
at_scale.py generated RELEASE COUNT     so many generated assertions, with a hub and ten rules
at_scale.py update RELEASE              six more assertions for ConceptNet
at_scale.py align RELEASE               dbpedia-growing
at_scale.py hosts                       the bytes between two hosts, for ConceptNet
at_scale.py growth KIND...              ten times the size: plain, hub, random, dense or relations

RELEASE is the program to race, and a *build* is its plain build. A dash leaves it out.
"""

import json
import random
import subprocess
import sys
from pathlib import Path

import index
from common import BUILD, DATA, ROOT, blendspace, in_scratch_folder, timed

from curation import batch, rows_of, write

sys.path.append(str(ROOT / "tests/e2e"))
import cluster

PROGRAM = BUILD / "blendspace"
GENES = DATA / "human-genes/triples.tsv.gz"
CONCEPTNET = DATA / "conceptnet4-en"


def measure(program, *words, ranks=2):
    """The seconds, the largest process's bytes, and the lines that it printed."""
    launch = ["mpirun", "-n", ranks] if ranks > 1 else []
    line = ["/usr/bin/time", "-f", "%M", "-o", "peak", *launch, program, *words, "-q"]
    printed, seconds = timed(lambda: subprocess.check_output(list(map(str, line)), text=True))
    return seconds, 1024 * int(Path("peak").read_text().split()[-1]), printed.splitlines()


def plain_build(release, *words):
    if release == "-":
        return None
    seconds = measure(release, "build", *words, "-o", "plain.h5")[0]
    print(f"a build: {seconds:.1f} s", flush=True)
    return seconds


def race(a_build, *words):
    plan = blendspace(*words, "--dry-run", ranks=2)
    seconds, memory, printed = measure(PROGRAM, *words)
    print(
        f"{words[0]}: {seconds:.1f} s" + (f", {seconds / a_build:.2f} builds" if a_build else ""),
        f"and {memory / 1e6:.0f} MB; the dry run said {plan['seconds']} s and {plan['memory_per_rank'] / 1e6:.0f} MB",
        flush=True,
    )
    return printed


def learn(a_build, *words):
    Path("m.h5").unlink(missing_ok=True)
    race(a_build, "build", *words, "--learn", "-o", "m.h5")
    info = blendspace("info", "m.h5")
    print("   ", ", ".join(f"{name} {seconds:.1f}" for name, seconds in info["seconds"].items()))
    print(
        "    held-out MRR",
        *(f"{info[f'learned_mrr_{basis}']:.3f}" for basis in ("all", "factors", "graph")),
    )


def show_mrr(test, *known):
    found = blendspace("evaluate", "m.h5", "--links", test, *(["--known", *known] if known else []))
    print(
        f"    test MRR {found['mrr']:.4f} ({found['mrr_low']:.3f} to {found['mrr_high']:.3f})",
        flush=True,
    )


def genes(release, jobs=None):
    blendspace("split", GENES, "-o", "parts", "--valid", 0.001, "--test", 0.002)
    a_build = plain_build(release, "parts/train.tsv")
    learn(a_build, "parts/train.tsv")
    show_mrr("parts/test.tsv", "parts/valid.tsv")
    if not jobs:
        return
    race(a_build, "audit", "m.h5")
    listed = [line.split("\t") for line in race(a_build, "complete", "m.h5", "--top", 10_000)]
    starts = random.Random(1).sample(sorted({row[0] for row in rows_of("parts/test.tsv")}), 150)
    answers = batch(
        "predict", "m.h5", [(start, "_", "_") for start in starts], "--new", "--top", 100
    )
    above = {
        (r["start"], r["relation"], r["end"])
        for rows in answers
        for r in rows
        if r["score"] > float(listed[-1][3]) + 1e-3
    }
    print(
        f"    it lists {len(above & {tuple(row[:3]) for row in listed})} of {len(above)} that asking finds"
    )
    if a_build:
        index.recall("m.h5", "plain.h5")


def species(release):
    sources = [f"human={GENES}", f"species={DATA}/species-genes"]
    a_build = plain_build(release, *sources)
    Path("plain.h5").unlink(missing_ok=True)
    learn(a_build, *sources)


def disease():
    folder = DATA / "disease-genes"
    learn(
        None, f"human={GENES}", f"disease={folder}/train.tsv", "--validation", folder / "valid.tsv"
    )
    show_mrr(folder / "test.tsv", folder / "valid.tsv")


def generated(release, count):
    numbers = [count, float(count) / 17, 1, 0.1, 0, 1000, 10]
    subprocess.run([BUILD / "tests/bench/generate", "graph", *map(str, numbers)], check=True)
    a_build = plain_build(release, "graph", "-k", 100)
    Path("plain.h5").unlink(missing_ok=True)
    learn(a_build, "graph", "-k", 100)
    show_mrr("graph-test.tsv")


def update(release):
    rows = [row for row in rows_of(CONCEPTNET) if float(row[3]) > 0]
    new = [
        ("quokka", "IsA", "animal"),
        ("quokka", "AtLocation", "australia"),
        ("quokka", "HasA", "fur"),
    ]
    new += [
        ("theremin", "IsA", "instrument"),
        ("theremin", "UsedFor", "music"),
        ("kayak", "MadeOf", "plastic"),
    ]
    added = f"cn={write('new.tsv', new)}"
    measure(PROGRAM, "build", f"cn={CONCEPTNET}", "--learn", "-o", "m.h5")
    for flags in ([], ["--keep-axes"]):
        seconds = measure(PROGRAM, "update", "m.h5", added, *flags, "-o", "u.h5")[0]
        print("update", *flags, f"{seconds:.1f} s", flush=True)
    touched = {end for row in new for end in row[::2]}
    asked = random.Random(1).sample([(*row[:2], "_") for row in rows if row[0] not in touched], 500)
    old, now = (batch("predict", name, asked, "--new", "--top", 1) for name in ("m.h5", "u.h5"))
    print(
        f"{sum(a[0]['end'] == b[0]['end'] for a, b in zip(old, now, strict=True))} of 500 first answers stay"
    )
    if release != "-":
        # Its update takes as long however briefly the model has learned.
        measure(release, "build", f"cn={CONCEPTNET}", "--learn", "--passes", 1, "-o", "r.h5")
        print(f"the release: {measure(release, 'update', 'r.h5', added, '-o', 'u.h5')[0]:.1f} s")


def align(release):
    folder = DATA / "dbpedia-growing"
    sources = [
        f"fr={folder}/fr.tsv.gz",
        f"en={folder}/en.tsv.gz",
        "--bridge",
        f"fr:en={folder}/links-train.tsv",
    ]
    links = {tuple(row[:2]) for row in rows_of(folder / "links-test.tsv")}
    for program in [PROGRAM] + ([release] if release != "-" else []):
        measure(program, "build", *sources, "-o", "m.h5")
        seconds, _, printed = measure(program, "align", "m.h5", "fr", "en")
        hits = len(links & {tuple(line.split("\t")[:2]) for line in printed})
        print(
            f"{program}: {seconds:.1f} s, Hits@1 {hits / len(links):.3f} in {len(printed)} rows",
            flush=True,
        )


def hosts():
    with cluster.hosts(["1", "1"], None) as (launch, bytes_sent):
        line = [*launch, PROGRAM, "build", CONCEPTNET, "--learn", "-o", "m.h5", "--json", "-q"]
        info = json.loads(subprocess.check_output(list(map(str, line))))
        print(f"{bytes_sent() / 1e9:.2f} GB on the cable, with the build")
    print(
        ", ".join(f"{phase['name']} {phase['bytes_sent'] / 1e6:.0f} MB" for phase in info["phases"])
    )


def graph_of(kind, size):
    draw = random.Random(1).randrange

    def communities(concepts, relations, degree):
        return {
            (i, draw(relations), min(i // 20 * 20 + draw(20), concepts - 1))
            for i in range(concepts)
            for _ in range(degree)
        }

    triples = {
        "plain": lambda: communities(size, 5, 3),
        "hub": lambda: communities(size, 5, 3) | {(i, 5, size) for i in range(size)},
        "relations": lambda: communities(1000, size, 6),
        "dense": lambda: {
            (i, r, j) for i in range(size) for j in range(size) for r in range(4) if draw(2)
        },
        "random": lambda: {(draw(size), draw(5), draw(size)) for _ in range(5 * size)},
    }[kind]()
    return [(f"e{s}", f"r{r}", f"e{e}") for s, r, e in sorted(triples) if s != e]


def costs_on(rows):
    draw = random.Random(2).random
    copy = [(f"x{s}", r, f"x{e}") for s, r, e in rows if draw() < 0.8]
    links = [
        (label[1:], label)
        for label in sorted({row[end] for row in copy for end in (0, 2)})
        if draw() < 0.3
    ]
    sides = [f"a={write('a.tsv', rows)}", f"b={write('b.tsv', copy)}"]
    # None of the jobs is helped by exact axes, and they would take longer than all of these.
    rough = ["-k", 32, "--tol", 0.05]
    measure(PROGRAM, "build", "a.tsv", *rough, "-o", "plain.h5")
    measure(
        PROGRAM,
        "build",
        *sides,
        "--bridge",
        f"a:b={write('links.tsv', links)}",
        *rough,
        "-o",
        "both.h5",
    )
    return {
        "learn": measure(PROGRAM, "learn", "plain.h5", "-o", "m.h5"),
        "complete": measure(PROGRAM, "complete", "m.h5"),
        "audit": measure(PROGRAM, "audit", "m.h5"),
        "align": measure(PROGRAM, "align", "both.h5", "a", "b"),
        "predict": min(
            measure(PROGRAM, "predict", "m.h5", "e7", "r0", "_", ranks=1) for _ in range(3)
        ),
    }


def growth(*kinds):
    sizes = {"dense": (70, 220), "relations": (120, 1200)}
    for kind in kinds:
        small, large = (
            costs_on(graph_of(kind, size)) for size in sizes.get(kind, (20_000, 200_000))
        )
        for job, (seconds, memory, _) in small.items():
            more_seconds, more_memory, _ = large[job]
            print(
                f"{kind} {job}: {seconds:.2f} to {more_seconds:.2f} s, {more_seconds / seconds:.1f} x;",
                f"{memory / 1e6:.0f} to {more_memory / 1e6:.0f} MB, {more_memory / memory:.1f} x",
                flush=True,
            )


if __name__ == "__main__":
    tasks = {
        task.__name__: task
        for task in (genes, species, disease, generated, update, align, hosts, growth)
    }
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    in_scratch_folder(lambda: tasks[sys.argv[1]](*sys.argv[2:]))
