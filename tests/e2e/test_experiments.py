"""Splitting data, comparing models, and choosing k."""

from pathlib import Path

import numpy as np
import pytest
from harness import (
    CASES,
    DOCUMENTS,
    ask,
    assertions,
    build,
    log_of,
    on_all_ranks,
    refused,
    results,
    run,
    write,
)
from world import family, held_apart, people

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


def test_a_split_replaces_its_own_parts_alone():
    source = write("a.tsv", people())
    run("split", source, "-o", "parts")
    run("split", source, "--seed", 2, "-o", "parts", ranks=2)
    Path("parts/valid.tsv").write_text("mine\tIs\tprecious\n")
    write("theirs/test.tsv", people()[:9])
    for folder, name in (("parts", "valid"), ("theirs", "test")):
        before = {path: path.read_bytes() for path in Path(folder).iterdir()}
        assert f"{name}.tsv" in refused("split", source, "-o", folder, code=2, ranks=2)
        assert {path: path.read_bytes() for path in Path(folder).iterdir()} == before


def test_the_way_that_split_cuts_teaches_no_falsehood():
    """Nearly all of the test can be read off a mirror or an inverse, and none of the validation."""
    rest, test = held_apart(family(), 0.05)
    run("split", write("a.tsv", rest), "-o", "parts")
    learning = ["-k", 4, "--dimensions", 16, "--learn"]
    trained = {(s, e) for s, _, e in parts_in("parts")[0]}
    links = ["--links", write("t.tsv", [t for t in test if (t[2], t[0]) in trained])]
    links += ["--known", "a.tsv"]
    info = build("parts/train.tsv", *learning, "--validation", "parts/valid.tsv", ranks=2)
    assert ask("evaluate", "m.h5", *links)["mrr"] > 0.9
    cut = ask("evaluate", "m.h5", "--links", "parts/test.tsv", "--known", "parts/valid.tsv")
    assert info["learned_mrr_all"] == pytest.approx(cut["mrr"], abs=0.12) and cut["mirrored"] == 0

    run("update", "m.h5", "parts/valid.tsv", "parts/test.tsv", "-o", "all.h5")
    log = run("learn", "all.h5", "-o", "again.h5").stderr
    assert "valid.tsv, so that is not used" in log
    assert "validation" not in run("info", "again.h5", "--recipe").stdout
    assert ask("evaluate", "again.h5", *links)["mrr"] > 0.9


def test_a_validation_file_without_linked_pairs_is_pointed_out():
    rest, valid = held_apart(family(), 0.3)
    linked = {frozenset((s, e)) for s, _, e in rest}
    valid = {frozenset(t[::2]): t for t in valid if frozenset(t[::2]) not in linked}.values()
    words = ["-k", 4, "--learn", "--passes", 1, "--validation", write("v.tsv", valid)]
    assert "learn without --validation" in log_of(write("a.tsv", rest), *words)


def test_mirrors_and_inverses_of_the_test_are_counted():
    build(CASES / "mirror-leak-train.tsv", "-k", 8)
    found = ask("evaluate", "m.h5", "--links", CASES / "mirror-leak-test.tsv")
    assert (found["mirrored"], found["overlap"]) == (48, 0)
    assert "48 of 60 triples are mirrored" in found["warnings"][0]

    train, test = held_apart(family())
    against = {"Parent": "Child", "Child": "Parent"}
    expected = sum((e, against.get(r, r), s) in train for s, r, e in test)
    # One such link does not make a relation an inverse.
    by_chance = [(e, "Visits", s) for s, r, e in test if r == "Grandparent"][:1]
    build(write("a.tsv", train + by_chance), "-k", 8)
    assert ask("evaluate", "m.h5", "--links", write("t.tsv", test))["mirrored"] == expected
