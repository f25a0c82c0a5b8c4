"""What `learn` achieves on public data, with the defaults, on two ranks.

learning.py links SET [--no-validation]    filtered MRR for each kind of evidence
learning.py blend                          conceptnet4-links, with WordNet beside ConceptNet
learning.py judged                         accuracy and calibration on conceptnet100k
learning.py sense                          ratings, and the first answers to everyday questions
learning.py ranks SET 1,4                  quality and memory by the number of ranks
learning.py speed SET                      assertions a second, beside a NumPy trainer
learning.py choose SET OPTION A,B,...      an option's values, on the validation part alone
"""

import gzip
import subprocess
import sys
import time
from pathlib import Path

from common import BUILD, DATA, blendspace, build, in_scratch_folder


def part(name, which):
    return next((DATA / name).glob(f"{which}.tsv*"))


def learn(*words, ranks=2):
    info = build(*words, "--learn", ranks=ranks)
    phases = ", ".join(f"{k[6:]} {v:.0f}" for k, v in info["seconds"].items() if k[:6] == "learn_")
    print(
        f"built and learned in {info['wall']:.0f} s ({phases}), {info['memory'] / 1e6:.0f} MB a rank,"
        f" {info['learned_passes']:.0f} passes; held-out MRR {info['learned_mrr_all']:.3f}",
        flush=True,
    )
    return info


def show_links(name, kinds):
    for evidence in kinds:
        test = ["--links", part(name, "test"), "--known", part(name, "valid")]
        found = blendspace("evaluate", "m.h5", *test, "--evidence", evidence)
        shown = " ".join(f"{k} {found[k]:.4f}" for k in ("mrr", "mrr_low", "mrr_high", "hits10"))
        print(f"  {evidence}: {shown} in {found['wall']:.0f} s", flush=True)


def links(name, flag=None):
    if flag == "--no-validation":
        learn(part(name, "train"))
        return show_links(name, ("all", "factors"))
    learn(part(name, "train"), "--validation", part(name, "valid"))
    show_links(name, ("all", "factors", "graph"))


def blend():
    name = "conceptnet4-links"
    sources = [f"cn={part(name, 'train')}", f"wn={DATA}/wordnet-lemmas", "--weight", "wn=0.4"]
    learn(*sources, "--validation", part(name, "valid"))
    show_links(name, ("all",))


def judged():
    name = "conceptnet100k"
    learn(part(name, "train"), "--judged", part(name, "dev"))
    print(blendspace("evaluate", "m.h5", "--labelled", part(name, "test")))


def sense():
    learn(DATA / "conceptnet4-en")
    print(blendspace("evaluate", "m.h5", "--ratings", DATA / "gold/rated-unseen.tsv"), flush=True)
    for name in ("everyday_questions.tsv", "more_questions.tsv"):
        ask = ["predict", "m.h5", "--batch", Path(__file__).with_name(name), "--new", "--top", "5"]
        subprocess.run([BUILD / "blendspace", *ask], check=True)


def ranks(name, counts):
    for count in map(int, counts.split(",")):
        learn(part(name, "train"), "--validation", part(name, "valid"), ranks=count)
        show_links(name, ("all", "factors"))


def choose(name, option, values):
    for value in values.split(","):
        print(f"--{option} {value}: ", end="")
        learn(part(name, "train"), "--validation", part(name, "valid"), f"--{option}", value)


def numpy_rate(path, dimensions=128, batch=1024, rivals=256, steps=40):
    """The same loss but for its small term over relations, with four times our sharing of rivals."""
    import numpy as np

    lines = [line.rstrip("\n").split("\t") for line in gzip.open(path, "rt")]
    labels, ends = np.unique([(line[0], line[2]) for line in lines], return_inverse=True)
    names, relations = np.unique([line[1] for line in lines], return_inverse=True)
    ends, random = ends.reshape(-1, 2), np.random.default_rng(1)
    chances = np.sqrt(np.bincount(ends.ravel())) + 0.5
    chances /= chances.sum()
    offsets = -np.log(np.minimum(1, rivals * chances)).astype("f")
    tables = [random.normal(0, 1e-3, (len(n), 2 * dimensions)).astype("f") for n in (labels, names)]
    squares = [np.full_like(table, 1e-20) for table in tables]
    concepts, operators = (table.view("c8") for table in tables)

    def descend(which, rows, gradients):
        order = np.argsort(rows)
        distinct, firsts = np.unique(rows[order], return_index=True)
        summed = np.add.reduceat(gradients.view("f")[order], firsts)
        squares[which][distinct] += summed**2
        tables[which][distinct] -= 0.2 * summed / np.sqrt(squares[which][distinct])

    began = time.perf_counter()
    for _ in range(steps):
        chosen = random.integers(len(ends), size=batch)
        drawn = random.choice(len(labels), rivals, p=chances)
        starts, stops, kinds = *ends[chosen].T, relations[chosen]
        s, r, e, others = concepts[starts], operators[kinds], concepts[stops], tables[0][drawn]
        aims, answers = np.r_[s * r, e * r.conj()].view("f"), np.r_[e, s].view("f")
        own = np.einsum("ij,ij->i", aims, answers) + offsets[np.r_[stops, starts]]
        scores = aims @ others.T + offsets[drawn]
        peaks = np.maximum(scores.max(1), own)
        np.exp(np.subtract(scores, peaks[:, None], out=scores), out=scores)
        totals = scores.sum(1) + np.exp(own - peaks)
        scores /= totals[:, None]
        misses = (np.exp(own - peaks) / totals - 1)[:, None]
        to_end, to_start = np.split((scores @ others + misses * answers).view("c8"), 2)
        of_end, of_start = np.split((misses * aims).view("c8"), 2)
        by_start = of_start + to_end * r.conj() + 0.15 * abs(s) * s
        by_end = of_end + to_start * r + 0.15 * abs(e) * e
        descend(
            0, np.r_[starts, stops, drawn], np.r_[by_start, by_end, (scores.T @ aims).view("c8")]
        )
        descend(1, kinds, to_end * s.conj() + e * to_start.conj() + 0.15 * abs(r) * r)
    return steps * batch / (time.perf_counter() - began)


def speed(name):
    words = [BUILD / "blendspace", "build", part(name, "train"), "-k", "2", "-o", "m.h5"]
    # The log gives the rate as soon as the factors are trained, so the rest need not run.
    with subprocess.Popen(
        [*words, "--learn", "--passes", "2"], stderr=subprocess.PIPE, text=True
    ) as run:
        print(
            "Blendspace, one rank:", next(line for line in run.stderr if "a second" in line).strip()
        )
        run.terminate()
    print(f"NumPy: {numpy_rate(part(name, 'train')):,.0f} assertions a second", flush=True)
    subprocess.run([BUILD / "tests/bench/machine_rates"], check=True)


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (links, blend, judged, sense, ranks, speed, choose)}
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    in_scratch_folder(lambda: tasks[sys.argv[1]](*sys.argv[2:]))
