"""`update --keep-axes`, against the projections worked out densely."""

import numpy as np
import pytest
import scipy.io
from harness import (
    DOCUMENTS,
    Stored,
    ask,
    build,
    on_all_ranks,
    random_triples,
    refused,
    results,
    run,
    write,
    write_documents,
)
from numpy.testing import assert_allclose

OLD = random_triples(1, 3000, 400)
ADDED = [("c7", "R1", "c311", 2), ("a newcomer", "R0", "c3", 1), ("c5", "Another", "c399", 1)]


def matrix_of(model):
    run("export", model, "--format", "mtx", "-o", "a.mtx")
    return scipy.io.mmread("a.mtx").toarray()


def residuals_of(model):
    stored, matrix = Stored(model), matrix_of(model)
    forward = np.linalg.norm(matrix @ stored.v / stored.values - stored.u, axis=0)
    return np.maximum(
        forward, np.linalg.norm(matrix.T @ stored.u / stored.values - stored.v, axis=0)
    )


def carried(vectors, labels, wanted):
    places = {label: i for i, label in enumerate(labels)}
    padded = np.vstack([vectors, np.zeros(vectors.shape[1])])
    return padded[[places.get(label, -1) for label in wanted]]


def changed_cells(old, new, blocks):
    pairs = [(old.cells(block), new.cells(block)) for block in range(blocks)]
    return {cell for a, b in pairs for cell in a.keys() | b.keys() if a.get(cell) != b.get(cell)}


@on_all_ranks
def test_what_changed_is_projected_and_nothing_else_moves(ranks):
    other = write("b.tsv", [*random_triples(2, 2000, 300), ("c1", "Rare", "a leaver", 1)])
    before = build(write("a.tsv", OLD), other, "-k", 20, output="old.h5")
    gone = write("gone.tsv", [("c1", "Rare", "a leaver", 1)])
    change = ["a=" + write("new.tsv", ADDED), "--remove", "b=" + gone]
    info = ask("update", "old.h5", *change, "--keep-axes", "-o", "m.h5", ranks=ranks)
    old, new, matrix = Stored("old.h5"), Stored(), matrix_of("m.h5")
    assert np.array_equal(new.values, old.values) and info["solver"] == "placed"
    assert [s["weight"] for s in info["sources"]] == [s["weight"] for s in before["sources"]]

    cells = changed_cells(old, new, blocks=4)
    rows = np.isin(new.rows, [row for row, _ in cells])
    columns = np.isin(new.columns, [column for _, column in cells])
    assert {*np.array(new.rows)[rows]} == {"c7", "c311", "a newcomer", "c3", "c5", "c399", "c1"}
    u, v = carried(old.u, old.rows, new.rows), carried(old.v, old.columns, new.columns)
    assert np.array_equal(new.u[~rows], u[~rows]) and np.array_equal(new.v[~columns], v[~columns])
    unseen = ~np.isin(new.columns, old.columns)
    v[unseen] = (matrix.T @ u / old.values)[unseen]
    assert_allclose(new.u[rows], (matrix @ v / old.values)[rows], atol=1e-6)
    assert_allclose(new.v[columns], (matrix.T @ new.u / old.values)[columns], atol=1e-6)

    assert_allclose(new["residuals"], residuals_of("m.h5"), rtol=1e-4)
    assert np.array_equal(new["alignment/rotation"], np.eye(20)) and not info["rebuild_due"]
    assert results("similar", "m.h5", "a newcomer")


def test_it_says_when_a_solve_is_due_and_an_update_then_solves():
    build(write("a.tsv", OLD), "-k", 10, output="old.h5")
    more = write("more.tsv", random_triples(3, 3000, 500))
    log = run("update", "old.h5", more, "--keep-axes", "-o", "placed.h5").stderr
    assert "warning" in log and "a full solve is due" in log
    assert ask("info", "placed.h5")["rebuild_due"] == 1
    solved = ask("update", "placed.h5", "-o", "m.h5")
    rebuilt = build("a=a.tsv", "a=more.tsv", "-k", 10, output="rebuilt.h5")
    assert_allclose(solved["singular_values"], rebuilt["singular_values"], rtol=1e-5)
    assert solved["rebuild_due"] == 0 and solved["max_residual"] <= 1e-4


def test_a_model_without_its_columns():
    build(write("a.tsv", OLD), "-k", 10, "--store", "rows", output="old.h5")
    info = ask("update", "old.h5", write("new.tsv", ADDED), "--keep-axes", "-o", "m.h5", ranks=2)
    old, new = Stored("old.h5"), Stored()
    moved = (new.u != carried(old.u, old.rows, new.rows)).any(axis=1)
    assert moved.sum() == 6 and 1e-4 < info["max_residual"] < 0.25


def test_a_new_document_is_found_and_old_ones_stay():
    build(DOCUMENTS, "-k", 4, output="old.h5")
    copied = DOCUMENTS.read_text().splitlines()[0]
    new = write_documents("new.jsonl", {"fresh": copied})
    run("update", "old.h5", new, "--keep-axes", "-o", "m.h5")
    old, now = Stored("old.h5"), Stored()
    assert np.array_equal(carried(now.v, now.columns, old.columns), old.v)
    assert_allclose(now["residuals"], residuals_of("m.h5"), rtol=1e-4)
    assert "fresh" in [row["id"] for row in results("search", "m.h5", copied, "--top", 3)]


@pytest.mark.parametrize(
    ("options", "change", "cause"),
    [
        (["--method", "pca"], ["new.tsv"], "not a plain SVD"),
        ([], ["b=new.tsv"], "comes or goes"),
        ([], ["new.tsv", "--weight", "a=2"], "--weight"),
    ],
)
def test_what_needs_a_solve_is_refused(options, change, cause):
    build(write("a.tsv", OLD), "-k", 3, *options, output="old.h5")
    write("new.tsv", ADDED)
    assert cause in refused("update", "old.h5", *change, "--keep-axes", "-o", "m.h5", code=2)
