"""What a question costs, beside an earlier release whose build folder is given.

asking.py cold RELEASE        builds and cold predictions, each program with its own model
asking.py growth RELEASE      a misspelling and `related`, on a graph and on one ten times its size
asking.py batch               memory over 10,000 and 100,000 questions
asking.py ranks               the largest rank's own memory in tune, infer and classify
"""

import json
import random
import subprocess
import sys
from pathlib import Path
from statistics import median

from common import BUILD, DATA, in_scratch_folder


def cost(folder, *words, runs=5, code=0):
    """The medians of the wall and CPU seconds, and of the peak in MB."""
    line = ["/usr/bin/time", "-o", "cost", "-f", "%e %U %S %M", Path(folder) / "blendspace", *words]
    found = []
    for _ in range(runs):
        done = subprocess.run(
            list(map(str, line)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        if done.returncode != code:
            sys.exit(done.stderr.decode())
        wall, user, system, peak = map(float, Path("cost").read_text().splitlines()[-1].split())
        found.append((wall, user + system, peak / 1000))
    return [median(column) for column in zip(*found, strict=True)]


def race(name, release, words, **options):
    """`words` has MODEL where each program takes its own."""
    costs = [
        cost(folder, *[f"{who}.h5" if word == "MODEL" else word for word in words], **options)
        for who, folder in (("ours", BUILD), ("theirs", release))
    ]
    shown = (
        f"{unit} {ours:.2f} / {theirs:.2f} = {ours / max(theirs, 0.01):.2f}"
        for unit, ours, theirs in zip(("wall", "CPU", "MB"), *costs, strict=True)
    )
    print(f"{name:<28}", "   ".join(shown), flush=True)


def cold(release):
    for name, source, options, question in [
        ("human-genes", "triples.tsv.gz", ["-k", 32], ["gene:7157", "InvolvedIn", "_"]),
        ("fb15k-237", "train.tsv.gz", [], ["/m/027rn", "_", "_"]),
    ]:
        race(
            f"{name}: build",
            release,
            ["build", DATA / name / source, *options, "-o", "MODEL"],
            runs=3,
        )
        race(f"{name}: predict", release, ["predict", "MODEL", *question])


def generate(assertions):
    folder = f"graph{assertions}"
    subprocess.run(
        [BUILD / "tests/bench/generate", folder, str(assertions), str(assertions // 4)], check=True
    )
    return folder


def growth(release):
    for assertions in (400_000, 4_000_000):
        words = ["build", generate(assertions), "-k", 8, "--tol", 0.05, "-o", "MODEL"]
        race(f"{assertions:,}: build", release, words, runs=1)
        race("  a misspelling", release, ["similar", "MODEL", "x12345"], code=1)
        race("  related", release, ["related", "MODEL", "c12345"])


def batch():
    source = DATA / "fb15k-237/train.tsv.gz"
    cost(BUILD, "build", source, "-k", 64, "-o", "m.h5", runs=1)
    rows = subprocess.check_output(["zcat", source], text=True).splitlines()
    random.Random(1).shuffle(rows)
    for count in (10_000, 100_000):
        Path("q.tsv").write_text("".join(row.rsplit("\t", 1)[0] + "\t_\n" for row in rows[:count]))
        wall, _, peak = cost(BUILD, "predict", "m.h5", "--batch", "q.tsv", runs=1)
        print(f"{count:,} predictions: {wall:.1f} s, {peak:.0f} MB", flush=True)


def ranks():
    """Peaks include the pages of the model that a rank has mapped, which all ranks of a node share."""
    folder = DATA / "text/planetmath"
    ontology = ["--ontology", folder / "ontology.tsv"]
    (train,) = folder.glob("train*")
    cost(BUILD, "build", train, *ontology, "-k", 64, "-o", "m.h5", runs=1)
    texts = [
        json.loads(line)["text"]
        for line in subprocess.check_output(["zcat", "-f", train]).splitlines()
    ]
    with open("new.jsonl", "w") as file:
        for number in range(100_000):
            print(json.dumps({"id": f"new{number}", "text": texts[number % len(texts)]}), file=file)
    for words in (
        ["infer", "m.h5", "new.jsonl", "-o", "v.h5"],
        ["classify", "m.h5", "new.jsonl"],
        ["tune", DATA / "conceptnet4-en", "-k", 64, "-o", "t.toml"],
    ):
        for count in (2, 4):
            Path("peaks").unlink(missing_ok=True)
            timer = ["/usr/bin/time", "-a", "-o", "peaks", "-f", "%M"]
            line = [
                "mpirun",
                "--oversubscribe",
                "-n",
                count,
                *timer,
                BUILD / "blendspace",
                *words,
                "-q",
            ]
            subprocess.run(list(map(str, line)), stdout=subprocess.DEVNULL, check=True)
            peak = max(map(int, Path("peaks").read_text().split())) / 1000
            print(f"{words[0]} on {count} ranks: {peak:.0f} MB", flush=True)


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (cold, growth, batch, ranks)}
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    folders = [Path(word).resolve() for word in sys.argv[2:]]
    in_scratch_folder(lambda: tasks[sys.argv[1]](*folders))
