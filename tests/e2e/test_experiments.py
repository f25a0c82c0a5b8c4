"""Splitting data, comparing models, and choosing k."""

from pathlib import Path

import numpy as np
import pytest
from harness import DOCUMENTS, ask, assertions, build, on_all_ranks, refused, results, run, write
from world import held_apart, people

PARTS = ("train", "valid", "test")


def parts_in(folder):
    return [assertions(f"{folder}/{part}.tsv") for part in PARTS]


@on_all_ranks
def test_a_split_is_whole_seeded_and_free_of_mirrors(ranks):
    odd = [
        ('"quoted"', "Likes", "#tag", 2.5),
        ("#tag", "Likes", "p1", 1),
        ("p1", "Likes", "p9", -1),
    ]
    triples = [(*t, 1) for t in people()] + odd + [(e, "Knows", s, 1) for s, _, e in people()[::5]]
    lines = [(f'"""{s[1:-1]}"""' if s[0] == '"' else f'"{s}"', *rest) for s, *rest in triples]
    counts = ask("split", write("a.tsv", lines), "-o", "one", ranks=ranks)
    train, valid, test = parts = parts_in("one")
    assert {**train, **valid, **test} == {t[:3]: t[3] for t in triples}
    assert [counts[name] for name in PARTS] == [len(part) for part in parts]
    assert all(0.07 < len(part) / len(triples) < 0.13 for part in (valid, test))
    pairs = [{frozenset((s, e)) for s, _, e in part} for part in parts]
    assert sum(map(len, pairs)) == len(set.union(*pairs))
    assert frozenset.union(*pairs[1], *pairs[2]) <= frozenset.union(*pairs[0])
    assert ("p1", "Likes", "p9") in train

    run("split", write("b.tsv", lines[::-1]), "-o", "two")
    run("split", "a.tsv", "--seed", 2, "-o", "other")
    one, two, other = (Path(f"{f}/test.tsv").read_text() for f in ("one", "two", "other"))
    assert one == two != other


def test_a_split_refuses_what_it_cannot_do():
    source = write("parts/train.tsv", people())
    refused("split", source, "-o", "parts", code=2)
    assert "shares" in refused("split", source, "--test", 0.95, "-o", "out", code=2)
    assert "no assertions" in refused("split", DOCUMENTS, "-o", "out")


def test_figures_by_relation_and_against_another_model():
    train, test = held_apart(people())
    build(write("a.tsv", train), "-k", 20)
    build("a.tsv", "-k", 2, "--classic", output="poor.h5")
    links = ["--links", write("t.tsv", test)]
    whole = ask("evaluate", "m.h5", *links, "--by", "relation", "--against", "poor.h5")
    for row in whole["by_relation"]:
        own = [t for t in test if t[1] == row["relation"]]
        alone = ask("evaluate", "m.h5", "--links", write("r.tsv", own), "--known", "t.tsv")
        assert (row["mrr"], row["queries"]) == (pytest.approx(alone["mrr"]), 2 * len(own))
        assert row["mrr_low"] <= row["mrr"] <= row["mrr_high"] and row["mrr_low"] < row["mrr_high"]
    poor = ask("evaluate", "poor.h5", *links)["mrr"]
    assert whole["mrr_against"] == pytest.approx(poor)
    assert whole["mrr_difference"] == pytest.approx(whole["mrr"] - poor)
    assert whole["mrr_difference_low"] > 0
    same = ask("evaluate", "m.h5", *links, "--against", "m.h5")
    assert same["mrr_difference_low"] < same["mrr_difference"] == 0 < same["mrr_difference_high"]
    table = run("evaluate", "m.h5", *links, "--by", "relation", "--header").stdout.splitlines()
    assert table[0].startswith("relation\tmrr") and table[-1].startswith("(all)")


def test_an_interval_is_as_wide_as_the_spread_between_samples():
    train, test = held_apart(people(count=1500), 0.1)
    build(write("a.tsv", train), "-k", 12)
    write("all.tsv", test)
    order = np.random.default_rng(1).permutation(len(test))
    samples = [
        ask(
            "evaluate",
            "m.h5",
            "--links",
            write("t.tsv", [test[i] for i in part]),
            "--known",
            "all.tsv",
        )
        for part in np.array_split(order, 16)
    ]
    claimed = np.mean([s["mrr_high"] - s["mrr_low"] for s in samples]) / (2 * 1.96)
    assert 0.6 < np.std([s["mrr"] for s in samples], ddof=1) / claimed < 1.5


def test_evidence_splits_the_score_of_a_model_without_learning():
    build(write("a.tsv", people()), "-k", 20)
    words = ["predict", "m.h5", "p7", "Likes", "item0x0", "--evidence"]
    factors, graph, whole = (results(*words, b)[0]["score"] for b in ("factors", "graph", "all"))
    assert factors != 0 and whole > factors + graph
    assert "--evidence takes" in refused(*words, "both", code=2)


def test_tune_chooses_k_for_a_single_source():
    """Ten clubs need about ten axes to be told apart, and further axes are noise."""
    likes = [t for t in people() if t[1] == "Likes"]
    pairs = [(f"item{a}x0", f"item{b}x1", int(a == b)) for a in range(10) for b in range(10)]
    words = [write("a.tsv", likes), "--similarity", write("pairs.tsv", pairs), "-k", 3]
    tuned = ask("tune", *words, "-o", "tuned.toml", ranks=2)
    assert tuned["rank"] >= 6 and tuned["score"] == max(t["score"] for t in tuned["trials"])
    assert build("--recipe", "tuned.toml")["rank"] == tuned["rank"]
