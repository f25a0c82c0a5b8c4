"""Graphs with known duplicates and without any, and measures of a curator's lists."""

import collections
import random


def with_doubles(rows, count, seed=1, least_degree=10):
    """Each assertion of a chosen concept goes to it or to its double with the chance 0.4, and to both
    with 0.2. Gives the rows under scrambled labels, and the pairs."""
    draws = random.Random(seed)
    degrees = collections.Counter(end for row in rows for end in (row[0], row[2]))
    chosen = set(draws.sample(sorted(c for c, d in degrees.items() if d >= least_degree), count))
    entries = [(c, side) for c in sorted(degrees) for side in range(2 if c in chosen else 1)]
    labels = {each: f"e{n}" for n, each in enumerate(draws.sample(entries, len(entries)))}

    def sides(concept):
        own = draws.choices([[0], [1], [0, 1]], [0.4, 0.4, 0.2])[0] if concept in chosen else [0]
        return [labels[concept, side] for side in own]

    planted = []
    for start, relation, end, *_ in rows:
        starts, ends = sides(start), sides(end)
        planted += [(one, relation, other) for one in starts for other in ends]
    return planted, {frozenset((labels[c, 0], labels[c, 1])) for c in chosen}


def random_graph(concepts, assertions, relations=8, seed=1):
    draws = random.Random(seed)
    return [
        (
            f"c{draws.randrange(concepts)}",
            f"r{draws.randrange(relations)}",
            f"c{draws.randrange(concepts)}",
        )
        for _ in range(assertions)
    ]


def triples_in(results):
    return [(row["start"], row["relation"], row["end"]) for row in results]


def calibration_error(results, truth):
    """The mean gap between confidence and truth, in tenths of confidence."""
    gaps = collections.Counter()
    for row, triple in zip(results, triples_in(results), strict=True):
        gaps[min(9, int(10 * row["confidence"]))] += row["confidence"] - (triple in truth)
    return sum(map(abs, gaps.values())) / len(results)
