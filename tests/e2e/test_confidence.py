"""A confidence is the chance of truth, and what a model says of itself holds outside it."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import DATA, ROOT, ask, build, needs_data, refused, results, run, warnings_in, write
from world import family, held_apart, noise

SMALL = ["-k", 4, "--dimensions", 16, "--learn"]
KEPT, HIDDEN = held_apart(family(), 0.3)


def triple(row):
    return row["start"], row["relation"], row["end"]


def calibration(model, hidden):
    """The calibration error of the rows from .2 up, and the share of the hidden that they hold."""
    rows, hidden = results("complete", model, "--min-confidence", 0.2), set(hidden)
    true = np.array([triple(row) in hidden for row in rows])
    said = np.array([row["confidence"] for row in rows])
    gaps = np.bincount(np.minimum(9, (10 * said).astype(int)), said - true)
    return abs(gaps).sum() / len(rows), true.sum() / len(hidden)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("family")
    build(write(folder / "a.tsv", KEPT), *SMALL, output=folder / "m.h5", ranks=2)
    return folder / "m.h5"


def test_the_completeness_is_found_and_missing_rows_are_as_true_as_is_said(model):
    info = ask("info", model)
    assert info["completeness_known"] == 1
    assert info["completeness"] == pytest.approx(len(KEPT) / len(family()), abs=0.07)
    assert info["completeness_low"] < info["completeness"] < info["completeness_high"]
    error, recall = calibration(model, HIDDEN)
    assert error < 0.12 and recall > 0.9


@needs_data
@pytest.mark.parametrize("share", [0.1, 0.4])
def test_umls_is_calibrated_against_its_whole(share):
    lines = [line for part in (DATA / "umls").iterdir() for line in part.read_text().splitlines()]
    kept, hidden = held_apart(sorted({tuple(line.split("\t")) for line in lines}), share)
    build(write("a.tsv", kept), "--learn", ranks=2)
    error, recall = calibration("m.h5", hidden)
    assert error <= 0.12 and recall >= 0.7


def test_a_given_completeness_overrules_and_spares_what_is_known(model):
    info = ask("learn", model, "--completeness", 0.99, "-o", "full.h5")
    assert info["completeness"] == info["completeness_low"] == 0.99
    # The sources would lack one true row in a hundred, and not thirty.
    rows = results("complete", "full.h5", "--top", 3000)
    assert sum(row["confidence"] for row in rows) == pytest.approx(len(KEPT) / 99, rel=0.35)
    known = [results("predict", "full.h5", *t)[0]["confidence"] for t in KEPT[::150]]
    assert np.median(known) > 0.5
    for wrong in (0, 1.5, 80):
        assert "--completeness" in refused(
            "learn", model, "--completeness", wrong, "-o", "n.h5", code=2
        )


def test_the_stored_curve_is_the_confidence_in_a_slim_copy_and_after_an_update(model):
    run("export", model, "--format", "model", "-o", "slim.h5")
    run("update", model, write("new.tsv", HIDDEN[:1]), "-o", "next.h5")
    assert ask("info", "next.h5")["completeness"] == ask("info", model)["completeness"]
    for path, basis in ((model, 0), ("next.h5", 0), ("slim.h5", 1)):
        with h5py.File(path) as file:
            curve = np.split(file["learned/confidence"][:], 3)[basis]
        scores, if_missing, if_linked, if_known = curve.T
        assert (if_linked == if_missing).all()
        assert (np.diff(if_missing) >= 0).all() and (if_known >= if_missing).all()
        for row in results("predict", path, "p50", "Sibling", "_"):
            expected = np.interp(row["score"], scores, if_known if row["known"] else if_missing)
            assert row["confidence"] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("shape", "most"),
    [
        ({}, 0.02),
        ({"concepts": 600, "count": 1800, "community": 20}, 0.1),
        ({"concepts": 30, "relations": 3, "count": 1900}, 0.35),
    ],
    ids=["sparse", "communities", "dense"],
)
def test_noise_claims_nothing_and_says_so(shape, most):
    log = run("build", write("a.tsv", noise(**shape)), *SMALL, "-o", "m.h5").stderr
    info = ask("info", "m.h5")
    assert (info["completeness_known"], info["completeness_high"]) == (0, 1)
    listed = run("complete", "m.h5", "--top", 1)
    assert float(listed.stdout.split("\t")[4]) < most
    for said in (warnings_in(log), info["notes"][-1], listed.stderr):
        assert "cannot tell how complete" in said


def test_a_sparse_base_doubts_another_relation_between_linked_concepts():
    triples = noise(concepts=200, count=900, community=20)
    build(write("a.tsv", triples), *SMALL)
    with h5py.File("m.h5") as file:
        scores, if_missing, if_linked, _ = np.split(file["learned/confidence"][:], 3)[0].T
    pairs = {frozenset((s, e)) for s, _, e in triples}
    rows = results("predict", "m.h5", "e1", "_", "_", "--new", "--top", 200)
    linked = [frozenset((row["start"], row["end"])) in pairs for row in rows]
    assert 0 < sum(linked) < len(rows) and if_linked[-1] < if_missing[-1]
    for row, is_linked in zip(rows, linked, strict=True):
        expected = np.interp(row["score"], scores, if_linked if is_linked else if_missing)
        assert row["confidence"] == pytest.approx(expected, rel=1e-3)


def test_a_stored_model_without_an_estimate_says_what_its_confidence_is():
    shutil.copy(ROOT / "tests/fixtures/format-2/learned.h5", "old.h5")
    assert "blendspace learn" in ask("info", "old.h5")["notes"][-1]
    assert "blendspace learn" in run("complete", "old.h5", "--top", 1).stderr


def test_the_held_out_mrr_is_what_evaluate_finds():
    """With hundreds of relations, few answers are on any shortlist."""
    train, test = held_apart(noise(concepts=600, relations=700, count=4000, community=20), 0.1)
    info = build(write("a.tsv", train), *SMALL)
    for basis in ("all", "factors", "graph"):
        found = ask("evaluate", "m.h5", "--links", write("t.tsv", test), "--evidence", basis)
        low, high = (info[f"learned_mrr_{basis}_{end}"] for end in ("low", "high"))
        assert low < found["mrr_high"] and found["mrr_low"] < high and high - low < 0.08


def test_rules_are_listed_in_one_order_with_their_true_counts(model):
    rules = results("info", model, "--rules", "--top", 500)
    assert {rule["kind"] for rule in rules} == {"path", "constant"}
    assert (np.diff([rule["confidence"] for rule in rules]) <= 0).all()
    (rule,) = (r for r in rules if r["rule"] == "A Child B, if B Parent A")
    parents = {(e, s) for s, r, e in KEPT if r == "Parent"}
    children = {(s, e) for s, r, e in KEPT if r == "Child"}
    assert rule["right"] == len(parents & children) and not rule["sampled"]
    assert 0.85 * len(parents) < rule["reached"] <= len(parents)
    assert rule["confidence"] == pytest.approx(rule["right"] / (rule["reached"] + 5))
    run("report", model, "-o", "r.html")
    assert "five more failures" in Path("r.html").read_text()


def test_the_counts_of_a_rule_that_was_tried_on_a_sample_are_scaled_up():
    pairs = [(f"a{i}", f"b{i}") for i in range(5000)]
    facts = [(a, "Owns", b) for a, b in pairs] + [(b, "OwnedBy", a) for a, b in pairs]
    build(write("a.tsv", facts), *SMALL, "--passes", 1)
    rule = results("info", "m.h5", "--rules", "--top", 1)[0]
    assert rule["sampled"] and rule["right"] == pytest.approx(5000, rel=0.1)
