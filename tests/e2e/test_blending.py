from pathlib import Path

import numpy as np
import pytest
from harness import (
    RAW,
    SENSE,
    Stored,
    ask,
    build,
    labels_of,
    on_all_ranks,
    random_triples,
    refused,
    results,
    run,
    spectrum,
    write,
    write_matrix,
)
from numpy.testing import assert_allclose

X = np.random.default_rng(1).normal(size=(6, 9))
Y = np.random.default_rng(2).normal(size=(6, 7))


def test_veering_has_its_closed_form():
    write("a.tsv", [("r0", "x", 1)])
    write("b.tsv", [("r0", "y", np.cos(1)), ("r1", "y", np.sin(1))])
    assert_allclose(
        build("a.tsv", "b.tsv", *RAW, "--weight", "b=0.7", "-k", 2)["singular_values"],
        [1.095968, 0.537452],
        atol=1e-6,
    )
    for point in ask("sweep", "a.tsv", "b.tsv", *RAW, "--points", 5, ranks=2)["points"]:
        squares = 1 + point["weight"] ** 2
        gap = np.sqrt(squares**2 - 4 * (point["weight"] * np.sin(1)) ** 2)
        for key in ("singular_values", "closed_form"):
            assert_allclose(
                point[key], np.sqrt([(squares + gap) / 2, (squares - gap) / 2]), rtol=1e-5
            )


def test_a_warm_sweep_equals_builds():
    sources = [write(f"{name}.tsv", random_triples(ord(name), 4000, 400)) for name in "ab"]
    points = ask("sweep", *sources, "--points", 3, "--from", 0.5, "--to", 2)["points"]
    assert [point["weight"] for point in points] == pytest.approx([0.5, 1, 2])
    for point in points:
        assert_allclose(
            point["singular_values"],
            build(*sources, "-k", 8, "--weight", f"b={point['weight']}")["singular_values"],
            rtol=1e-4,
        )


@pytest.mark.parametrize("balance", ["sigma1", "energy", "none", "spectrum"])
def test_sources_without_overlap_do_not_interact(balance):
    info = build(
        write_matrix("x.tsv", X),
        write_matrix("y.tsv", Y, "s", "d"),
        *RAW,
        "--balance",
        balance,
        "--weight",
        "y=0.9",
        "-k",
        12,
    )
    x, y = spectrum(X), spectrum(Y)
    shape = np.sqrt(x * y / x[0] / y[0])
    x, y = {
        "sigma1": (x / x[0], y / y[0]),
        "energy": (x / np.linalg.norm(x), y / np.linalg.norm(y)),
        "none": (x, y),
        "spectrum": (shape, shape),
    }[balance]
    assert_allclose(info["singular_values"], sorted([*x, *0.9 * y], reverse=True), rtol=1e-5)
    assert_allclose(labels_of("similar", "m.h5", "r00000", "--in", "y", key="score"), 0, atol=1e-5)
    assert info.get("veering", 0) < 1e-5


@on_all_ranks
@pytest.mark.parametrize("layout", ["transposed", "normal"])
def test_bridge_layouts_equal_their_block_matrices(layout, ranks):
    write("links.tsv", [(f"r{i:05}", f"r{i:05}") for i in range(6)])
    options = [
        write_matrix("x.tsv", X),
        write_matrix("y.tsv", Y),
        *RAW,
        "--balance",
        "none",
        "--bridge",
        "x:y=links.tsv",
        "--weight",
        "x:y=0.5",
        "--bridge-layout",
        layout,
        "-k",
        6,
    ]
    blocks = (
        [[X, 0.5 * np.eye(6)], [np.zeros((7, 9)), Y.T]]
        if layout == "transposed"
        else [[X, 0.5 * Y], [np.zeros((6, 9)), Y]]
    )
    assert_allclose(
        build(*options, ranks=ranks)["singular_values"], spectrum(np.block(blocks))[:6], rtol=1e-5
    )
    model = Stored()
    on_y = np.array([row.startswith("y:") or "\ty:" in row for row in model.rows])
    assert min(np.linalg.norm(model.u[side], axis=0).min() for side in (on_y, ~on_y)) > 1e-3
    if layout == "transposed":
        assert_allclose(
            np.square(build(*options, "--weight", "y=0")["singular_values"]),
            spectrum(X) ** 2 + 0.25,
            rtol=1e-5,
        )


@pytest.mark.parametrize("layout", ["auto", "transposed", "normal"])
def test_a_bridge_translates_unlinked_words(layout):
    triples = random_triples(1, 900, 80)
    write("en.tsv", triples)
    write(
        "fr.tsv",
        [(s.replace("c", "m"), r + "fr", e.replace("c", "m"), w) for s, r, e, w in triples],
    )
    write("links.tsv", [(f"c{i}", f"m{i}") for i in range(80) if i % 4] + [("c1", "absent")])
    info = build(
        "en.tsv",
        "fr.tsv",
        "--bridge",
        "en:fr=links.tsv",
        "--bridge-layout",
        layout,
        "-k",
        40,
        ranks=2,
    )
    assert "60 of 61 links" in info["notes"][0]
    found = ask(
        "evaluate",
        "m.h5",
        "--translations",
        write("test.tsv", [(f"c{i}", f"m{i}") for i in range(0, 80, 4)]),
    )
    # Chance among 20 candidates is 0.18.
    assert found["mrr"] > (0.8 if layout == "auto" else 0.25)
    assert labels_of("similar", "m.h5", "en:c1", "--in", "fr")[0] == "fr:m1"
    assert all(
        start.startswith("fr:")
        for start in labels_of("predict", "m.h5", "_", "R0", "en:c0", "--in", "fr", key="start")
    )


def test_a_bridge_that_matches_nothing():
    message = refused(
        "build",
        f"a={SENSE}",
        write("b.tsv", [("chien", "EstUn", "animal")]),
        "--bridge",
        f"a:b={write('l.tsv', [('chien', 'dog')])}",
        "-o",
        "m.h5",
        ranks=2,
    )
    assert all(example in message for example in ("'chien'", "'dog'", "'animal'"))


@pytest.mark.parametrize("senses", ["bridge", "spread"])
def test_context_picks_a_sense(senses):
    kinds = {"n/finance": ["money", "loan", "teller"], "n/geography": ["river", "shore", "slope"]}
    lines = [
        f"/a/x\t/r/RelatedTo\t/c/en/{a}\t/c/en/{b}\t{{}}\n"
        for sense, words in kinds.items()
        for a in [f"bank/{sense}", *words]
        for b in words
        if a != b
    ]
    build(
        write("a.csv", "".join(lines)),
        write("b.tsv", [("bank", "IsA", "word"), ("money", "IsA", "word")]),
        "--labels",
        "fold",
        "--senses",
        senses,
        "-k",
        4,
    )
    for sense, words in kinds.items():
        assert labels_of("similar", "m.h5", *words[1:], "--senses-of", "bank")[0].endswith(sense)


def communities(seed, count):
    random = np.random.default_rng(seed)
    return sorted(
        {
            (f"c{a}", "R", f"c{(a + 10 * random.integers(1, 30)) % 300}")
            for a in random.integers(300, size=count)
        }
    )


def test_tune_turns_noise_down_and_helps_on_unseen_data():
    good = communities(1, 1500)
    noise = [
        (f"c{a}", "R", f"c{(a // 30 * 30 + b)}")
        for a, b in zip(
            np.random.default_rng(2).integers(300, size=3000),
            np.random.default_rng(3).integers(30, size=3000),
            strict=True,
        )
    ]
    sources = [write("good.tsv", good), write("noise.tsv", noise), "--classic", "-k", 10]
    assert ask("tune", *sources, "-o", "tuned.toml", ranks=2)["weights"]["noise"] < 1
    write("unseen.tsv", sorted(set(communities(4, 300)) - set(good)))
    build(*sources, output="equal.h5")
    build("--recipe", "tuned.toml")
    assert (
        ask("evaluate", "m.h5", "--links", "unseen.tsv")["mrr"]
        > 1.2 * ask("evaluate", "equal.h5", "--links", "unseen.tsv")["mrr"]
    )
    assert not list(Path().glob("*.partial"))
    turned = ["noise.tsv", "good.tsv", *sources[2:], "--target", "good"]
    assert ask("tune", *turned, "-o", "turned.toml")["weights"]["good"] > 1


def test_a_held_out_assertion_leaves_every_source():
    good = communities(1, 1500)
    write("held.tsv", good[::10])
    write("rest.tsv", [t for i, t in enumerate(good) if i % 10])
    first = ask(
        "tune",
        f"a={write('all.tsv', good)}",
        "b=all.tsv",
        "-k",
        10,
        "--validation",
        "held.tsv",
        "-o",
        "t.toml",
        ranks=3,
    )["trials"][0]
    build("a=rest.tsv", "b=rest.tsv", "-k", 10)
    assert first["score"] == pytest.approx(
        ask("evaluate", "m.h5", "--links", "held.tsv")["mrr"], abs=1e-3
    )


def test_alignment_after_one_more_assertion():
    build(SENSE, "-k", 6, output="old.h5")
    info = build(
        f"a={SENSE}",
        f"a={write('more.tsv', [('finch', 'CapableOf', 'fly')])}",
        "-k",
        6,
        "--align-to",
        "old.h5",
        ranks=2,
    )
    old, new = Stored("old.h5"), Stored()
    moved = new.u * new.values @ new["alignment/rotation"] - old.u * old.values
    assert (
        0
        < info["drift"]
        == pytest.approx(np.linalg.norm(moved) / np.linalg.norm(old.values), abs=1e-3)
    )
    assert (
        info["drift"] < 0.2
        and results("similar", "m.h5", "dog")
        and "drift" in run("info", "m.h5").stdout
    )
