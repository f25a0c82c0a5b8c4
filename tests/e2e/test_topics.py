import numpy as np
import pytest
from harness import (
    DOCUMENTS,
    Stored,
    ask,
    build,
    on_all_ranks,
    refused,
    results,
    write,
    write_documents,
)
from numpy.testing import assert_allclose
from scipy.special import gammaln

METHODS = {
    "gibbs": ["--method", "lda"],
    "variational": ["--method", "lda", "--inference", "variational"],
    "plsa": ["--method", "plsa"],
}
by_every_method = pytest.mark.parametrize("method", METHODS)
PLANTED = np.kron(np.eye(4), np.arange(1, 11) / 55)


def planted_corpus(name, seed, documents=300, length=60):
    random = np.random.default_rng(seed)
    counts = [
        random.multinomial(length, random.dirichlet([0.2] * 4) @ PLANTED) for _ in range(documents)
    ]
    return write_documents(
        name,
        {
            f"d{d:03}": " ".join(f"w{w:02} " * n for w, n in enumerate(row))
            for d, row in enumerate(counts)
        },
    )


@on_all_ranks
@by_every_method
@pytest.mark.parametrize("length", [4, 60])
def test_planted_topics_are_recovered(method, ranks, length):
    build(
        planted_corpus("d.jsonl", 1, 18000 // length, length),
        *METHODS[method],
        "-k",
        4,
        "--iterations",
        150,
        ranks=ranks,
    )
    model = Stored()
    assert_allclose(model.u.sum(axis=0), 1, atol=1e-4)
    assert_allclose(model.v.sum(axis=1), 1, atol=1e-4)
    distances = np.abs(PLANTED[:, None] - model.u.T).sum(axis=2) / 2
    assert distances.min(axis=1).max() < 0.15


@by_every_method
def test_perplexity_does_not_depend_on_the_ranks(method):
    planted_corpus("held.jsonl", 2)
    found = []
    for ranks in (1, 4):
        build(
            planted_corpus("d.jsonl", 1),
            *METHODS[method],
            "-k",
            4,
            "--iterations",
            150,
            ranks=ranks,
        )
        found.append(ask("evaluate", "m.h5", "--heldout", "held.jsonl")["perplexity"])
    assert found[1] == pytest.approx(found[0], rel=0.02)
    assert found[0] < 20  # One topic for all would give 34.


@pytest.mark.parametrize(
    "options", [[*METHODS["plsa"], "--temper", 1], METHODS["plsa"], METHODS["variational"]]
)
def test_em_never_falls(options):
    build(planted_corpus("d.jsonl", 1), *options, "-k", 7, ranks=2)
    curve = Stored()["convergence"][:, 1]
    assert len(curve) > 5 and np.diff(curve).min() > -1e-5 and curve[-1] > curve[0]


def test_the_likelihood_follows_mallets_formula():
    info = build(
        planted_corpus("d.jsonl", 1),
        *METHODS["gibbs"],
        "-k",
        5,
        "--alpha",
        0.3,
        "--beta",
        0.02,
        "--iterations",
        20,
        ranks=2,
    )
    model = Stored()
    totals = model.values * 18000
    words, documents = model.u * (totals + 40 * 0.02), model.v * (60 + 1.5)
    words, documents = np.round(words - 0.02), np.round(documents - 0.3)
    expected = np.sum(gammaln(documents + 0.3) - gammaln(0.3)) + 300 * (
        gammaln(1.5) - gammaln(61.5)
    )
    expected += np.sum(gammaln(words + 0.02) - gammaln(0.02)) + np.sum(
        gammaln(0.8) - gammaln(totals + 0.8)
    )
    assert info["log_likelihood_per_token"] == pytest.approx(expected / 18000, abs=1e-6)


def test_alpha_is_learned():
    assert build(planted_corpus("d.jsonl", 1), *METHODS["gibbs"], "-k", 4)[
        "alpha"
    ] == pytest.approx(0.2, abs=0.04)


@by_every_method
def test_one_uniform_topic_has_perplexity_8(method):
    write_documents("d.jsonl", {i: " ".join(f"w{w}" for w in range(8)) for i in range(5)} | {9: ""})
    build("d.jsonl", *METHODS[method], "-k", 1)
    assert ask("evaluate", "m.h5", "--heldout", "d.jsonl")["perplexity"] == pytest.approx(
        8, rel=1e-5
    )


@by_every_method
def test_questions_in_topic_space(method):
    build(DOCUMENTS, *METHODS[method], "-k", 4)
    alone = results("infer", "m.h5", write_documents("a.jsonl", {"x": "soup in the oven"}))[0][
        "vector"
    ]
    batch = results(
        "infer",
        "m.h5",
        write_documents("b.jsonl", {"y": "dog", "z": "", "x": "soup in the oven"}),
        ranks=2,
    )
    assert batch[-1]["vector"] == alone and sum(alone) == pytest.approx(1)
    assert all(
        -1 <= topic["coherence"] <= 1 and topic["words"] for topic in results("axes", "m.h5")
    )
    assert results("search", "m.h5", "broth")[0]["id"] in ("d10", "d12")
    assert len(results("recommend", "m.h5", "d1")) == 10


@pytest.mark.parametrize(
    ("method", "count"), [("gibbs", 0.5), ("gibbs", -1), ("plsa", -1), ("variational", -1)]
)
def test_unfit_counts_name_their_cell(method, count):
    write("c.tsv", [("cat", "d1", 1), ("dog", "d2", count)])
    message = refused(
        "build", "c.tsv", "--format", "cells", *METHODS[method], "-o", "m.h5", ranks=2
    )
    assert "'dog'" in message and "'d2'" in message
