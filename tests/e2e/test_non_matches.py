"""Pairs that a bridge marks as no match, and bridges that count for nothing."""

import numpy as np
import pytest
from harness import (
    CASES,
    ROOT,
    Stored,
    build,
    labels_of,
    log_of,
    refused,
    results,
    run,
    warnings_in,
    write,
)
from world import twin_graphs

CHAINS = [f"a={CASES}/bridge-weight-0-left.tsv", f"b={CASES}/bridge-weight-0-right.tsv", "-k", 2]
LINKS = [("a1", "b1", 1), ("a2", "b2", 1)]


def bridge(rows, name="a:b"):
    return ["--bridge", f"{name}={write(name.replace(':', '-') + '.tsv', rows)}"]


def offered(model="m.h5", *words):
    rows = results("align", model, *(words or ("a", "b")), "--top", 5)
    return {(row["left"], row["right"]) for row in rows}


def stored_pairs(group, model="m.h5"):
    stored = Stored(model)
    return set(zip(stored.strings(f"{group}/keys"), stored.strings(f"{group}/labels"), strict=True))


def test_concepts_of_a_non_match_are_matched_elsewhere():
    sources = [f"a={CASES}/labelled-pairs-left.tsv", f"b={CASES}/labelled-pairs-right.tsv"]
    build(*sources, "--bridge", f"a:b={CASES}/labelled-pairs.csv", "-k", 8, ranks=2)
    gold = (CASES / "labelled-pairs-gold.tsv").read_text().splitlines()
    done = run("align", "m.h5", "a", "b")
    found = [line.rsplit("\t", 1)[0] for line in done.stdout.splitlines()]
    assert set(found[:220]) == set(gold) and len(found) < 225
    assert len(gold) == 220 and "have links already, one to one" in done.stderr


@pytest.mark.parametrize("layout", ["shared", "normal", "transposed"])
def test_a_non_match_has_no_say_in_the_blend_and_is_never_offered(layout):
    words = [*CHAINS, "--bridge-layout", layout]
    build(*words, *bridge(LINKS), output="plain.h5")
    said = log_of(*words, *bridge([*LINKS, ("a3", "b3", 0), ("a4", "b1", -1), ("a9", "b1", 0)]))
    assert "2 of 2 links" in said and "2 of 3 pairs marked as no match" in said
    assert Stored().values == pytest.approx(Stored("plain.h5").values)
    assert ("a3", "b3") in offered("plain.h5") - offered()
    assert ("b3", "a3") not in offered("m.h5", "b", "a")


def test_a_non_match_is_the_last_translation_even_in_a_slim_copy():
    build(*CHAINS, *bridge([*LINKS, ("a3", "b3", 0)]))
    run("export", "m.h5", "--format", "model", "-o", "slim.h5")
    for model in ("m.h5", "slim.h5"):
        assert labels_of("similar", model, "a:a3", "--in", "b")[-1] == "b:b3"


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_pair_that_is_marked_both_ways_is_no_link(ranks):
    rows = [*LINKS, ("a3", "b3", 1), ("a3", "b3", 1), ("a4", "b4", 1), ("a3", "b3", 0)]
    said = log_of(*CHAINS, *bridge(rows), *bridge([("b4", "a4", 0)], "b:a"), ranks=ranks)
    assert "'a:a3' and 'b:b3'" in warnings_in(said) and "2 of 2 links" in said
    assert stored_pairs("links") == {("a:a1", "b:b1"), ("a:a2", "b:b2")}
    assert not offered() & {("a3", "b3"), ("a4", "b4")}


def test_an_update_keeps_the_non_matches():
    build(*CHAINS[:2], "-k", 2, "--bridge", f"a:b={CASES}/bridge-weight-0-pairs.tsv")
    run("update", "m.h5", f"a={write('more.tsv', [('a5', 'p', 'a6')])}", "-o", "new.h5")
    assert stored_pairs("links/non_matches", "new.h5") == {("a:a3", "b:b5")}
    assert ("a3", "b3") in offered("new.h5")


def test_a_bridge_of_non_matches_alone_only_keeps_its_sources_apart():
    copies = [CHAINS[0], CHAINS[0].replace("a=", "b=", 1), "-k", 2]
    said = log_of(*copies, *bridge([("a3", "a3", 0), ("a1", "a2", -1)]))
    assert "no links" in warnings_in(said)
    assert "nothing links" in refused("align", "m.h5", "a", "b")
    found = offered("m.h5", "a", "b", "--spelling")
    assert ("a2", "a2") in found and ("a3", "a3") not in found
    swapped = bridge([("b3", "a3", 0), ("b2", "a1", -1)])
    assert "order of the columns" in refused("build", *CHAINS, *swapped, "-o", "n.h5")


def test_a_bridge_of_weight_0_counts_for_nothing():
    build(*CHAINS, *bridge(LINKS), "--weight", "a:b=0")
    assert "--weight a:b=1" in refused("align", "m.h5", "a", "b")
    scores = [row["score"] for row in results("similar", "m.h5", "a:a1", "--in", "b")]
    build(*CHAINS, *bridge([]))
    apart = [row["score"] for row in results("similar", "m.h5", "a:a1", "--in", "b")]
    assert max(scores) == pytest.approx(max(apart), abs=1e-3)


@pytest.mark.parametrize("layout", ["shared", "normal", "transposed"])
def test_a_model_that_stored_non_matches_as_links(layout):
    """Its bridge had the rows of LINKS, `a3 b5 0` and `a4 b3 -1`."""
    model = ROOT / f"tests/fixtures/format-2/non-matches-{layout}.h5"
    assert "2 of 5 concepts have links" in run("align", model, "a", "b").stderr
    found = offered(model)
    assert ("a3", "b3") in found and not found & {("a3", "b5"), ("a4", "b3")}


def test_learning_links_no_non_match():
    left, right, twins = twin_graphs(count=40, strangers=0)
    sources = [f"a={write('a.tsv', left)}", f"b={write('b.tsv', right)}", "-k", 2]
    links = [(*pair, 1) for pair in twins[:10]]
    degrees = []
    for rows in (links, links + [(*pair, 0) for pair in twins[10:20]], links[:9]):
        build(*sources, *bridge(rows), "--learn", "--dimensions", 8)
        degrees.append(np.sum(Stored()["graph/degrees"]))
    assert degrees[0] == degrees[1] == degrees[2] + 2
