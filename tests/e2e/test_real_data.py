"""Figures that other tools computed on public data, and floors for the defaults."""

import numpy as np
import pytest
from harness import DATA, Stored, ask, build, needs_data, on_all_ranks
from numpy.testing import assert_allclose

pytestmark = needs_data
SOURCES = [f"cn={DATA}/conceptnet4-en", f"wn={DATA}/wordnet-lemmas", f"moby={DATA}/moby"]
SPECTRA = [
    ((22144, 115760, 450404), (7.466217, 3.111549, 359.37263)),
    ((159071, 536332, 1840356), (1.199031, 0.641810, 72.90301)),
    ((212209, 669019, 6880528), (1.299694, 0.689640, 77.49838)),
]


def assert_reference(info, index):
    values = info["singular_values"]
    assert (info["rows"], info["columns"], info["nonzeros"]) == SPECTRA[index][0]
    assert_allclose([values[0], values[-1], sum(values)], SPECTRA[index][1], rtol=1e-4)
    assert info["max_residual"] <= 1e-4


def measured(flag, path, key, *more):
    return ask("evaluate", "m.h5", flag, DATA / path, *more)[key]


def word_scores(ranking="cosine"):
    similarities = [
        measured("--similarity", f"gold/{name}.tsv", "spearman", "--ranking", ranking)
        for name in ("men3000", "simlex999")
    ]
    return np.array(
        [*similarities, measured("--ratings", "gold/rated-assertions.tsv", "agreement")]
    )


@on_all_ranks
def test_conceptnet_on_any_ranks_in_any_order(ranks):
    build(SOURCES[0], "--classic", "-k", 100, output="alone.h5")
    shards = np.random.default_rng(ranks).permutation(sorted((DATA / "conceptnet4-en").iterdir()))
    assert_reference(
        build(*(f"cn={shard}" for shard in shards), "--classic", "-k", 100, ranks=ranks), 0
    )
    alone, model = Stored("alone.h5"), Stored()
    assert (model.rows, model.columns) == (alone.rows, alone.columns)
    assert_allclose(model.u[:, :10], alone.u[:, :10], atol=1e-4)
    for factor in (model.u, model.v):
        assert_allclose(factor.T @ factor, np.eye(100), atol=1e-4)


@pytest.mark.parametrize(("count", "ranks"), [(2, 3), (3, 2)])
def test_blended_spectra(count, ranks):
    assert_reference(
        build(*SOURCES[:count], "--classic", "-k", 100, "--store", "rows", ranks=ranks), count - 1
    )


def test_word_similarity():
    build(SOURCES[0], "--classic", "-k", 100)
    assert_allclose(word_scores(), [0.714, 0.491, 0.701], atol=0.005)
    build(SOURCES[0])
    assert all(word_scores() >= [0.80, 0.64, 0.71])
    assert all(word_scores("best") >= [0.82, 0.63, 0.71])


@pytest.mark.parametrize(("name", "floor"), [("med", 0.621), ("cranfield", 0.351), ("cacm", 0.382)])
def test_retrieval(name, floor):
    build(DATA / f"text/{name}/docs.jsonl.gz")
    assert (
        measured(
            "--queries",
            f"text/{name}/queries.tsv",
            "map",
            "--qrels",
            DATA / f"text/{name}/qrels.txt",
        )
        >= floor
    )


def test_news_gets_its_labels_and_no_category_of_mathematics():
    news, maths = DATA / "text/reuters", DATA / "text/planetmath"
    build(news / "train.jsonl.gz", "-k", 2)
    assert measured("--categories", "text/reuters/test.jsonl.gz", "micro_f1") >= 0.86
    build(maths / "train.jsonl.gz", "--ontology", maths / "ontology.tsv", "--depth", 1, "-k", 2)
    assert measured("--categories", "text/reuters/test.jsonl.gz", "unassigned") >= 0.9
    assert measured("--categories", "text/planetmath/test.jsonl.gz", "unassigned") <= 0.1


def test_translation():
    build(
        f"en={DATA}/conceptnet4-en",
        f"ja={DATA}/conceptnet4-ja",
        "--bridge",
        f"en:ja={DATA}/bridges/en-ja-train.tsv",
    )
    assert measured("--translations", "bridges/en-ja-test.tsv", "hits10") >= 0.5


@pytest.mark.parametrize(("topics", "sweeps", "floor"), [(100, 300, -8.5), (1000, 50, -9.9)])
def test_gibbs_keeps_up_with_mallet(topics, sweeps, floor):
    """MALLET gives -8.485 for 100 topics after 500 sweeps, and -9.881 for 1,000 after 50."""
    options = ["--min-degree", 1, "--method", "lda", "--alpha", 0.1, "--beta", 0.01]
    info = build(DATA / "text/ap/ap.dat.gz", *options, "-k", topics, "--iterations", sweeps)
    assert info["log_likelihood_per_token"] >= floor
