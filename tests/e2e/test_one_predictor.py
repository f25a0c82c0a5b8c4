"""One graph and one predictor serve a model before it learns and after."""

import h5py
import numpy as np
import pytest
from harness import ROOT, Stored, ask, build, results, run, write
from world import held_apart, people, twin_graphs

FIXTURES = ROOT / "tests/fixtures"
TRAIN, TEST = held_apart(people(count=120))
SMALL = ["-k", 4, "--dimensions", 8]


def graph_of(path):
    """The sources' edges by their labels, read as docs/model-file.md describes."""
    stored = Stored(path)
    starts = np.repeat(np.arange(len(stored.rows)), np.diff(stored["graph/first_runs"].astype(int)))
    widths = np.diff(stored["graph/first_edges"].astype(int))
    edges = zip(
        np.repeat(starts, widths),
        np.repeat(stored["graph/slots"], widths),
        stored["graph/ends"],
        stored["graph/weights"],
        strict=True,
    )
    return {(stored.rows[a], int(slot), stored.rows[b], w) for a, slot, b, w in edges if w != 0}


def test_the_file_has_one_graph_which_learning_keeps():
    relations = sorted({r for _, r, _ in TRAIN})
    slot = {r: 6 + 2 * i for i, r in enumerate(relations)}
    expected = {e for a, r, b in TRAIN for e in ((a, slot[r] + 1, b, 1), (b, slot[r], a, 1))}
    build(write("t.tsv", TRAIN), "-k", 4, ranks=3)
    build("t.tsv", *SMALL, "--learn", output="l.h5", ranks=2)
    assert graph_of("m.h5") == graph_of("l.h5") == expected
    with h5py.File("l.h5") as file:
        assert "index/graph" not in file and "learned/graph" not in file


def test_a_model_that_has_not_learned_explains_itself_by_a_rule():
    build(write("t.tsv", TRAIN), "-k", 4)
    born = {a for a, r, _ in TRAIN if r == "BornIn"}
    start, _, end = next(t for t in TEST if t[1] == "CitizenOf" and t[0] in born)
    (row,) = results("predict", "m.h5", start, "CitizenOf", "_", "--new", "--explain", "--top", 1)
    assert row["end"] == end and row["support"] and "confidence" not in row
    parts = {part["kind"]: part for part in row["evidence"]}
    assert sum(p["contribution"] for p in parts.values()) == pytest.approx(row["score"], abs=1e-3)
    assert parts["paths"]["rule"]["text"] == "A CitizenOf C, if A BornIn B and B LiesIn C"


def test_it_finds_nothing_in_noise():
    random = np.random.default_rng(0)
    noise = {(f"c{a}", f"R{r % 3}", f"c{b}") for a, r, b in random.integers(300, size=(2400, 3))}
    train, test = held_apart(sorted(noise))
    build(write("t.tsv", train), "-k", 8)
    # Among 300 concepts, chance is 0.021.
    assert ask("evaluate", "m.h5", "--links", write("test.tsv", test))["mrr"] < 0.04


def test_evidence_crosses_bridges_before_learning_and_after():
    left, right, twins = twin_graphs(count=250, strangers=10)
    train, test = held_apart(left, share=0.1)
    sources = [f"a={write('a.tsv', train)}", f"b={write('b.tsv', right)}"]
    build(*sources, "--bridge", f"a:b={write('links.tsv', twins)}", "-k", 4)
    run("learn", "m.h5", "--dimensions", 8, "-o", "l.h5")
    write("test.tsv", [(f"a:{a}", r, f"a:{b}") for a, r, b in test])
    plain, learned = (ask("evaluate", m, "--links", "test.tsv")["mrr"] for m in ("m.h5", "l.h5"))
    # The other source has 85% of the missing edges, and nothing else foretells any.
    assert plain > 0.7 and learned > plain - 0.02
    for model in ("m.h5", "l.h5"):
        rows = [
            results("predict", model, f"a:{a}", r, f"a:{b}", "--explain") for a, r, b in test[:5]
        ]
        crossed = [p for (row,) in rows for p in row["evidence"] if p["kind"] == "bridges"]
        assert any(p["assertions"] and p["assertions"][0]["sources"] == ["b"] for p in crossed)


def test_an_earlier_format_learns_and_updates_into_todays():
    old = FIXTURES / "format-2/learned.h5"
    run("learn", old, "-o", "l.h5", ranks=2)
    run("update", old, write("more.tsv", [("p1", "MarriedTo", "p0")]), "-o", "u.h5")
    for path in ("l.h5", "u.h5"):
        with h5py.File(path) as file:
            assert file.attrs["format_version"] == 3 and "index/graph" not in file
        assert results("related", path, "p3") and results("predict", path, "p3", "BornIn", "_")
    assert results("related", "l.h5", "p3") == results("related", old, "p3")
    assert results("audit", old, "--top", 3) and results("complete", old, "--top", 3)
