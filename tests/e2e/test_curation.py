"""complete, audit and align, on small worlds whose truth is known."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, SENSE, ask, build, labels_of, refused, results, run, write
from world import held_apart, people, twin_graphs

TRAIN, MISSING = held_apart(people())
WRONG = [(f"p{p}", "CitizenOf", f"item{p % 10}x1") for p in range(0, 360, 45)] + [
    (start, relation, f"land{(int(end[4:]) + 5) % 12}")
    for start, relation, end in [t for t in TRAIN if t[1] == "CitizenOf"][::40]
]
DISPUTED = next(t for t in TRAIN if t[1] == "MarriedTo")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("curated")
    facts, doubts = (
        write(folder / "a.tsv", TRAIN + WRONG),
        write(folder / "b.tsv", [(*DISPUTED, -1)]),
    )
    options = ["-k", 4, "--dimensions", 16, "--learn"]
    build(f"facts={facts}", f"doubts={doubts}", *options, output=folder / "m.h5")
    return folder / "m.h5"


def triples(rows):
    return [(row["start"], row["relation"], row["end"]) for row in rows]


def test_complete_lists_what_asking_finds(model):
    found = results("complete", model, "--top", 60)
    assert len(set(triples(found))) == 60 and not set(triples(found)) & set(TRAIN)
    assert [r["score"] for r in found] == sorted((r["score"] for r in found), reverse=True)
    questions = write("q.tsv", [(start, "_", "_") for start in sorted({t[0] for t in TRAIN})])
    lines = run("predict", model, "--batch", questions, "--new", "--json").stdout.splitlines()
    asked = [row for line in lines for row in json.loads(line)["results"]]
    scores = dict(zip(triples(asked), (row["score"] for row in asked), strict=True))
    above = {triple for triple, score in scores.items() if score > found[-1]["score"] + 1e-4}
    assert len(above & set(triples(found))) >= 0.95 * len(above) > 40
    assert [scores[t] for t in triples(found)] == pytest.approx(
        [r["score"] for r in found], abs=1e-3
    )
    assert len(set(triples(found)) & set(MISSING)) >= 45


def test_the_flags_of_complete(model):
    linked = {frozenset((start, end)) for start, _, end in TRAIN + WRONG}
    assert any(frozenset((s, e)) in linked for s, _, e in triples(results("complete", model)))
    unlinked = triples(results("complete", model, "--unlinked"))
    assert unlinked and not any(frozenset((s, e)) in linked for s, _, e in unlinked)
    each = triples(results("complete", model, "--relations", "likes", "--per-concept", 2))
    assert {r for _, r, _ in each} == {"Likes"}
    counts = Counter(start for start, _, _ in each)
    assert max(counts.values()) == 2 == min(counts[f"p{p}"] for p in range(360))
    sure = results("complete", model, "--min-confidence", 0.6)
    assert triples(sure) == triples(r for r in results("complete", model) if r["confidence"] >= 0.6)
    assert "did you mean" in refused("complete", model, "--relations", "Liks", ranks=2)


def test_audit_puts_contradictions_first_and_then_what_is_wrong(model):
    first, *rest = results("audit", model, "--top", 10**6)
    assert triples([first]) == [DISPUTED]
    assert (first["source"], first["denied_by"], first["score"]) == ("facts", "doubts", -99)
    assert sorted(triples(rest)) == sorted(set(TRAIN + WRONG) - {DISPUTED})
    assert np.median([triples(rest).index(wrong) for wrong in WRONG]) < 0.02 * len(rest)


def bridged(left, right, links):
    bridge = f"a:b={write('links.tsv', links)}"
    build(f"a={write('a.tsv', left)}", f"b={write('b.tsv', right)}", "--bridge", bridge, "-k", 20)


def pairs(rows):
    return [(row["left"], row["right"]) for row in rows]


def test_align_finds_twins_and_leaves_strangers_alone():
    left, right, twins = twin_graphs()
    bridged(left, right, twins[::3])
    found = results("align", "m.h5", "a", "b")
    wanted = set(twins) - set(twins[::3])
    assert len(wanted & set(pairs(found))) > 0.9 * len(wanted)
    assert len({b for _, b in pairs(found) + twins[::3]}) == len(found) + len(twins[::3])
    sure = pairs(row for row in found if row["confidence"] > 0.9)
    assert len(wanted & set(sure)) >= 0.97 * len(sure) > 100
    assert sum(a.startswith("stranger") for a, _ in pairs(found)) < 20
    back = pairs(results("align", "m.h5", "b", "a", "--min-confidence", 0.5))
    assert len(wanted & {(a, b) for b, a in back}) > 0.85 * len(wanted)
    assert (
        max(Counter(a for a, _ in pairs(results("align", "m.h5", "a", "b", "--top", 3))).values())
        == 3
    )

    write("more.tsv", run("align", "m.h5", "a", "b").stdout)
    said = run("build", "a=a.tsv", "b=b.tsv", "--bridge", "a:b=more.tsv", "-k", 2, "-o", "n.h5")
    assert f"{len(found)} of {len(found)} links match" in said.stderr


def test_similar_gives_a_translation_and_not_its_neighbours():
    left, right, twins = twin_graphs()
    bridged(left, right, twins[::3])
    assert labels_of("similar", "m.h5", f"a:{twins[0][0]}", "--in", "b")[0] == f"b:{twins[0][1]}"
    offered = labels_of("similar", "m.h5", f"a:{twins[1][0]}", "--in", "b")
    assert not set(offered) & {f"b:{b}" for _, b in twins[::3]}


@pytest.mark.parametrize("kept_apart", [True, False])
def test_spelling_can_start_from_no_links(kept_apart):
    left, right, twins = twin_graphs()
    if kept_apart:
        bridged(left, right, [])
    else:
        build(f"a={write('a.tsv', left)}", f"b={write('b.tsv', right)}", "-k", 20)
    assert "--spelling" in refused("align", "m.h5", "a", "b")
    answer = ask("align", "m.h5", "a", "b", "--spelling")
    assert len(set(twins) & set(pairs(answer["results"]))) > 0.95 * len(twins)
    assert "rough" in answer["warnings"][0]


def test_graphs_that_are_only_alike_are_matched_by_their_shared_space():
    random = np.random.default_rng(4)
    # Each concept is linked within its group of twenty, at random and afresh in each source.
    sides = [
        [
            (f"{side}{i}", "R", f"{side}{i // 20 * 20 + j}")
            for i in range(600)
            for j in random.choice(20, 3)
        ]
        for side in "ab"
    ]
    bridged(
        *sides,
        [
            (f"a{i}", f"b{(i + step) % 20 + i // 20 * 20}")
            for i in range(0, 600, 2)
            for step in (0, 2)
        ],
    )
    done = run("align", "m.h5", "a", "b", ranks=2)
    assert "factored again" in done.stderr and not list(Path().glob("*align*"))
    found = [line.split("\t") for line in done.stdout.splitlines()]
    assert (
        len(found) == 300
        and np.mean([int(a[1:]) // 20 == int(b[1:]) // 20 for a, b, _ in found]) > 0.95
    )
    assert max(float(confidence) for *_, confidence in found) < 0.7


def test_the_lists_are_the_same_on_any_ranks(model):
    left, right, twins = twin_graphs()
    bridged(left, right, twins[::3])
    for words in (
        ["complete", model, "--top", 300],
        ["audit", model, "--top", 300],
        ["align", "m.h5", "a", "b"],
    ):
        alone = run(*words, "--json").stdout
        assert all(run(*words, "--json", ranks=ranks).stdout == alone for ranks in (2, 3, 4))


def test_a_model_that_lacks_something_names_the_command_to_run():
    build(SENSE, "-k", 4)
    assert "blendspace learn" in refused("complete", "m.h5", ranks=2)
    assert "blendspace learn" in refused("audit", "m.h5")
    old = ROOT / "tests/fixtures/format-1/bridged.h5"
    assert "blendspace build" in refused("align", old, "en", "fr", ranks=2)
    assert "two" in refused("align", "m.h5", "a", code=2)


def test_prediction_crosses_a_bridge_as_far_as_it_deserves():
    left, right, twins = twin_graphs()
    partner = dict(twins)
    names = {b: a for a, b in twins}
    carried = {(names.get(s), r[:-1], names.get(e)) for s, r, e in right}
    test = [t for t in left[::10] if t in carried]
    train = [t for t in left if t not in set(test)]
    shuffled = zip(partner, np.random.default_rng(1).permutation(list(names)), strict=True)
    found = []
    for links in (twins, list(shuffled)):
        bridged(train, right, links)
        found.append(ask("evaluate", "m.h5", "--links", write("t.tsv", test))["mrr"])
    build(write("alone.tsv", train), "-k", 20)
    alone = ask("evaluate", "m.h5", "--links", "t.tsv")["mrr"]
    assert found[0] > 0.7 and alone < 0.2 and abs(found[1] - alone) < 0.05
