"""The curator's loop, with the defaults, on two ranks.

curator.py planted SET [SEED]     1,000 doubles planted in a set's training part
curator.py noise                  a random graph, which has no duplicates
curator.py reverb [--half N]      reverb45k, against its same.tsv.gz
curator.py genes                  `duplicates` against `audit` on human-genes, with disease-genes
curator.py queries [--valid]      two conditions and two steps on FB15k-237, against multiplying lists
curator.py everyday               the first answers to everyday_queries.txt on ConceptNet, to be read
curator.py verdicts [SEED]        200 verdicts on umls, of which two fifths are hidden

Constants were chosen on `planted fb15k-237 2`, `reverb --half 0` and `verdicts 1`.
"""

import collections
import random
import sys
import zlib
from pathlib import Path

from common import DATA, blendspace, in_scratch_folder
from text_and_numbers import GENES, answers_to, rows_of, write

from learning import learn, part

sys.path.insert(0, str(Path(__file__).parents[1] / "e2e"))
import doubles  # noqa: E402


def build(path):
    blendspace("build", path, "-k", 20, "-o", "m.h5", ranks=2)


def show_pairs(is_right, keeps=lambda row: True, tops=(100, 1000)):
    found = blendspace("duplicates", "m.h5", "--top", 3000, ranks=2)
    rows = [row for row in found["results"] if keeps(row)]
    print(f"{found['wall']:.1f} s", end="")
    for top in tops:
        right = sum(is_right(row) for row in rows[:top])
        expected = sum(row["confidence"] for row in rows[:top])
        print(
            f"; of the best {top}, {right} are right, and the confidences add up to {expected:.0f}",
            end="",
        )
    print(flush=True)
    return rows


def planted(name, seed="1"):
    rows, pairs = doubles.with_doubles(rows_of(part(name, "train")), 1000, int(seed))
    build(write("planted.tsv", rows))
    show_pairs(lambda row: frozenset((row["left"], row["right"])) in pairs)


def noise():
    for concepts, assertions in ((2000, 6000), (2000, 40_000), (20_000, 200_000)):
        build(write("noise.tsv", doubles.random_graph(concepts, assertions)))
        rows = blendspace("duplicates", "m.h5", ranks=2)["results"]
        surest = max((row["confidence"] for row in rows), default=0)
        print(f"{assertions:,} assertions on {concepts:,} concepts: the surest has {surest:.3f}")


def reverb(flag=None, half=None):
    same = {frozenset(row) for row in rows_of(DATA / "reverb45k/same.tsv.gz")}
    build(part("reverb45k", "train"))

    def is_right(row):
        return frozenset((row["left"], row["right"])) in same

    if flag == "--half":
        show_pairs(
            is_right, lambda row: zlib.crc32(row["left"].encode()) % 2 == int(half), (50, 500)
        )
        return
    misses = [row for row in show_pairs(is_right)[:1000] if not is_right(row)]
    for row in random.Random(1).sample(misses, 50):
        print(f"  {row['left']} = {row['right']} ({row['confidence']:.2f})")


def genes():
    learn(f"human={GENES}", f"disease={DATA}/disease-genes/train.tsv")
    print(f"audit: {blendspace('audit', 'm.h5', ranks=2)['wall']:.1f} s")
    found = blendspace("duplicates", "m.h5", ranks=2)
    sure = sum(row["confidence"] > 0.5 for row in found["results"])
    print(f"duplicates: {found['wall']:.1f} s; {sure} pairs are above 0.5")


def leads_of(rows):
    """For each concept, relation and direction, where it leads."""
    leads = collections.defaultdict(set)
    for start, relation, end in rows:
        leads[start, relation, True].add(end)
        leads[end, relation, False].add(start)
    return leads


def clause(source, relation, is_forwards, target):
    return f"{source} {relation} {target}" if is_forwards else f"{target} {relation} {source}"


def slots(source, relation, is_forwards):
    return (source, relation, "_") if is_forwards else ("_", relation, source)


def confidences(questions, top):
    """As a user would take them from `predict`, with 1 for what is known."""
    questions = sorted(set(questions))
    lists = answers_to("predict", [slots(*each) for each in questions], top)
    return {
        each: {
            row["end" if each[2] else "start"]: 1 if row["known"] else row["confidence"]
            for row in rows
        }
        for each, rows in zip(questions, lists, strict=True)
    }


def reciprocal_rank(scores, wanted, right):
    if wanted not in scores:
        return 0
    others = [score for label, score in scores.items() if label not in right]
    above = sum(score > scores[wanted] for score in others)
    return 1 / (1 + above + sum(score == scores[wanted] for score in others) / 2)


def queries(flag=None, count=200, listed=100):
    train, valid, test = (rows_of(part("fb15k-237", which)) for which in ("train", "valid", "test"))
    learn(part("fb15k-237", "train"))
    known, truth = leads_of(train), leads_of(train + valid + test)
    arriving = collections.defaultdict(list)
    for (source, relation, is_forwards), targets in known.items():
        for target in targets:
            arriving[target].append((source, relation, is_forwards))
    draws = random.Random(1)
    both, chains = [], []
    for start, relation, end in draws.sample(valid if flag == "--valid" else test, 10 * count):
        lead, target = draws.choice(
            [((start, relation, True), end), ((end, relation, False), start)]
        )
        if not arriving[target] or not arriving[lead[0]]:
            continue
        other = draws.choice(sorted(arriving[target]))
        if len(right := truth[lead] & truth[other]) <= 50:
            both.append((lead, other, target, right))
        # The missing link is the first step, or the second.
        onward, inward = (
            draws.choice(sorted(arriving[target])),
            draws.choice(sorted(arriving[lead[0]])),
        )
        first, step, answer = draws.choice(
            [(lead, (onward[1], not onward[2]), onward[0]), (inward, lead[1:], target)]
        )
        right = {each for middle in truth[first] for each in truth[(middle, *step)]}
        if len(right) <= 50 and not any(
            answer in known[(middle, *step)] for middle in known[first]
        ):
            chains.append((first, step, answer, right))
    both, chains = both[:count], chains[:count]

    lists = confidences(
        [lead for each in both for lead in each[:2]] + [each[0] for each in chains], listed
    )
    middles = {first: list(lists[first].items())[:20] for first, *_ in chains}
    lists |= confidences(
        [(m, *step) for first, step, *_ in chains for m, _ in middles[first]], listed
    )
    multiplied = [
        {x: p * lists[b][x] for x, p in lists[a].items() if x in lists[b]} for a, b, *_ in both
    ]
    texts = [f"{clause(*a, '?x')} . {clause(*b, '?x')}" for a, b, *_ in both]
    compare_with_query("two conditions", both, texts, multiplied, listed)
    multiplied = []
    for first, step, *_ in chains:
        multiplied.append(best := collections.defaultdict(float))
        for middle, p in middles[first]:
            for x, q in lists[(middle, *step)].items():
                best[x] = max(best[x], p * q)
    texts = [f"{clause('?y', *step, '?x')} . {clause(*first, '?y')}" for first, step, *_ in chains]
    # The answers are those of the first variable, so a chain that starts with ?y is put another way.
    kept = [i for i, text in enumerate(texts) if text.startswith("?x")]
    compare_with_query(
        "two steps", *([each[i] for i in kept] for each in (chains, texts, multiplied)), listed
    )


def compare_with_query(title, cases, texts, multiplied, listed):
    lists = answers_to("query", [[text] for text in texts], listed)
    ours = [{row["bindings"]["x"]: row["confidence"] for row in rows} for rows in lists]
    for name, scores in (("query", ours), ("multiplying lists", multiplied)):
        ranks = [reciprocal_rank(s, *case[2:]) for s, case in zip(scores, cases, strict=True)]
        print(f"{title}, {name}: MRR {sum(ranks) / len(ranks):.3f} of {len(ranks)}", flush=True)


def everyday():
    learn(DATA / "conceptnet4-en")
    texts = Path(__file__).with_name("everyday_queries.txt").read_text().splitlines()
    for text, rows in zip(texts, answers_to("query", [[text] for text in texts], 3), strict=True):
        print(
            text,
            "->",
            ", ".join(f"{row['bindings']['x']} ({row['confidence']:.2f})" for row in rows),
        )


def verdicts(seed="1"):
    parts = ("train", "valid", "test")
    truth = {tuple(row) for which in parts for row in rows_of(part("umls", which))}
    learn(write("known.tsv", random.Random(int(seed)).sample(sorted(truth), len(truth) * 3 // 5)))
    first = blendspace("complete", "m.h5", "--top", 3000, ranks=2)["results"]
    for title, step in (("the best 200", 1), ("every tenth of the best 2,000", 10)):
        reviewed = set(doubles.triples_in(first[: 200 * step : step]))
        write("verdicts.tsv", [(*row, int(row in truth)) for row in sorted(reviewed)])
        blendspace("update", "m.h5", "--verdicts", "verdicts.tsv", "-o", "next.h5", ranks=2)
        before = [row for row in first if doubles.triples_in([row])[0] not in reviewed]
        after = blendspace("complete", "next.h5", "--top", 2000, ranks=2)["results"]
        returned = len(reviewed & set(doubles.triples_in(after)))
        print(f"{title}: {len(reviewed - truth)} are rejected, and {returned} return")
        for top in (200, 1000, 2000):
            errors = [doubles.calibration_error(rows[:top], truth) for rows in (before, after)]
            print(f"  error of the next {top}: {errors[0]:.3f} before, {errors[1]:.3f} after")


if __name__ == "__main__":
    tasks = {
        task.__name__: task for task in (planted, noise, reverb, genes, queries, everyday, verdicts)
    }
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    in_scratch_folder(lambda: tasks[sys.argv[1]](*sys.argv[2:]))
