"""What `align` and `audit` say of themselves, against outside tests and on noise."""

import random
import re

import numpy as np
import pytest
from harness import ask, build, run, write
from sklearn.metrics import roc_auc_score


def random_facts(draw, concepts, count, relations=5, skew=0.0):
    """With `skew`, degrees follow a power law."""
    shares = [(i + 1) ** -skew for i in range(concepts)]
    ends = (draw.choices(range(concepts), shares, k=count) for _ in range(2))
    return [(s, draw.randrange(relations), e) for s, e in zip(*ends, strict=True) if s != e]


def named(facts, number=lambda i: i):
    return [(f"e{number(s)}", f"r{r}", f"e{number(e)}") for s, r, e in facts]


def bridge_graphs(shared, links, concepts=800, skew=0.0, partnerless=0):
    """Builds two graphs whose names mean nothing. Returns the true pairs that have no link."""
    draw, size = random.Random(1), 5 * concepts
    both = random_facts(draw, concepts, int(shared * size), skew=skew)
    left, right = (both + random_facts(draw, concepts, size - len(both), skew=skew) for _ in "ab")
    order, twin = (draw.sample(range(concepts), concepts) for _ in range(2))
    lone = order[concepts - partnerless :]
    right = [
        (draw.choice(lone) if s in lone else s, r, draw.choice(lone) if e in lone else e)
        for s, r, e in right
    ]
    pairs = [(f"e{i}", f"e{twin[i]}") for i in order[: concepts - partnerless]]
    sources = (
        f"a={write('a.tsv', named(left))}",
        f"b={write('b.tsv', named(right, twin.__getitem__))}",
    )
    build(*sources, "--bridge", f"a:b={write('links.tsv', pairs[:links])}", "-k", 8)
    return set(pairs[links:])


def aligned(*flags):
    """Each best match with its confidence, and the share of held-out links that the log claims."""
    done = run("align", "m.h5", "a", "b", "--min-confidence", 0, *flags)
    rows = (line.split("\t") for line in done.stdout.splitlines())
    claim = re.search(r"right for ([\d.]+)% of the held-out links", done.stderr)
    return {(a, b): float(x) for a, b, x in rows}, claim and float(claim[1]) / 100


@pytest.mark.parametrize(
    ("links", "flags"), [(240, []), (20, []), (20, ["--spelling"]), (0, ["--spelling"])]
)
def test_no_match_is_confident_between_unrelated_graphs(links, flags):
    bridge_graphs(0, links)
    found, claim = aligned(*flags)
    assert (claim or 0) < 0.05 and max(found.values()) < 0.3
    # A weight of 0 would mark a non-match, when the output is given as a bridge.
    assert min(found.values()) > 0


@pytest.mark.parametrize(
    ("world", "least"),
    [
        ({"shared": 0.25, "links": 240}, 0.6),
        ({"shared": 0.3, "links": 240, "skew": 0.8}, 0.45),
        ({"shared": 0.9, "links": 160, "partnerless": 400}, 0.9),
    ],
)
def test_the_remaining_links_confirm_what_align_claims(world, least):
    truth = bridge_graphs(**world)
    found, claim = aligned()
    hits = len(truth & set(found)) / len(truth)
    assert hits > least and claim == pytest.approx(hits, abs=0.08)
    confidences, is_right = np.array(list(found.values())), np.array([p in truth for p in found])
    bins = np.minimum(4, (5 * confidences).astype(int))
    assert np.abs(np.bincount(bins, confidences - is_right)).sum() < 0.08 * len(found)


def audited(facts):
    build(write("facts.tsv", sorted(set(facts))), "-k", 2, "--learn", "--dimensions", 8)
    return ask("audit", "m.h5", "--top", 10**6)


@pytest.mark.parametrize(
    "shape",
    [
        {"concepts": 500, "count": 2500},
        {"concepts": 400, "count": 900, "skew": 1},
        {"concepts": 20, "count": 500, "relations": 2},
        {"concepts": 200, "count": 900, "relations": 60},
    ],
)
def test_noise_cannot_be_audited(shape):
    answer = audited(named(random_facts(random.Random(1), **shape)))
    assert max(abs(row["score"]) for row in answer["results"]) < 0.5
    (warning,) = answer["warnings"]
    assert "cannot be audited" in warning
    assert float(re.search(r"AUC of ([\d.]+\d)", warning)[1]) == pytest.approx(0.5, abs=0.07)


def test_planted_mistakes_confirm_what_audit_claims():
    draw = random.Random(1)
    groups = [
        (i, draw.randrange(3), i // 20 * 20 + draw.randrange(20)) for i in list(range(600)) * 2
    ]
    facts = set(named(fact for fact in groups if fact[0] != fact[2]))
    wrong = set(named(random_facts(draw, 600, 100, relations=3))) - facts
    build(write("facts.tsv", sorted(facts | wrong)), "-k", 2, "--learn", "--dimensions", 8)
    done = run("audit", "m.h5", "--top", 10**6)
    rows = [line.split("\t") for line in done.stdout.splitlines()]
    outside = roc_auc_score([tuple(row[:3]) in facts for row in rows], [float(r[3]) for r in rows])
    claim = float(re.search(r"not fitted on.* AUC of ([\d.]+\d)", done.stderr)[1])
    assert outside > 0.8 and claim == pytest.approx(outside, abs=0.05)


def test_a_mirror_is_no_support_for_a_symmetric_assertion():
    facts = {tuple(sorted((s, e))) for s, _, e in random_facts(random.Random(1), 200, 500)}
    path = write("facts.tsv", [(f"e{s}", "meets", f"e{e}") for s, e in sorted(facts)])
    build(path, "--symmetric", "meets", "-k", 2, "--learn", "--dimensions", 8)
    answer = ask("audit", "m.h5", "--top", 10**6)
    assert len(answer["results"]) == len(facts) and "cannot be audited" in answer["warnings"][0]
