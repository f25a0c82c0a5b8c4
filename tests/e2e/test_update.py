from pathlib import Path

import numpy as np
import pytest
from harness import (
    DOCUMENTS,
    RAW,
    Stored,
    ask,
    build,
    on_all_ranks,
    random_triples,
    refused,
    spectrum,
    write,
    write_documents,
    write_matrix,
)
from numpy.testing import assert_allclose


def update(*words, **options):
    return ask("update", "m.h5", *words, "-o", "new.h5", **options)


def assert_equals_rebuild(*words):
    build(*words, output="rebuilt.h5")
    new, rebuilt = Stored("new.h5"), Stored("rebuilt.h5")
    assert (new.rows, new.columns) == (rebuilt.rows, rebuilt.columns)
    assert new.cells() == rebuilt.cells()
    assert_allclose(new.values, rebuilt.values, rtol=1e-4)


@on_all_ranks
def test_adding_and_removing_equals_a_rebuild(ranks):
    old, gone = random_triples(1, 4000, 400), random_triples(1, 4000, 400)[:50]
    added = [("new", "NewRelation", "c1", 1), *random_triples(2, 60, 450)]
    build(f"a={write('old.tsv', old)}", "-k", 20)
    before = Path("m.h5").read_bytes()
    info = update(
        write("added.tsv", added),
        "--remove",
        write("gone.tsv", [*gone, ("c1", "Unknown", "c2", 1)]),
        ranks=ranks,
    )
    assert_equals_rebuild(
        write("all.tsv", [t for t in old if t[:3] not in {g[:3] for g in gone}] + added), "-k", 20
    )
    assert info["max_residual"] <= 1e-4 and info["drift"] > 0 and not info["rebuild_due"]
    assert Path("m.h5").read_bytes() == before


def test_whole_sources():
    a, b, c = (write(f"{name}.tsv", random_triples(ord(name))) for name in "abc")
    build(a, b, "-k", 5)
    update(f"c={c}", "--remove", "a", "--weight", "c=0.5", ranks=2)
    assert_equals_rebuild(b, c, "--weight", "c=0.5", "-k", 5)


@pytest.mark.parametrize("shape", [(300, 350), (350, 300)])
def test_brands_update_is_exact_at_rank_k(shape):
    random = np.random.default_rng(1)
    matrix = random.integers(1, 9, (shape[0], 4)) @ random.integers(1, 9, (4, shape[1]))
    build(write_matrix("a.tsv", matrix), *RAW, "-k", 4)
    matrix = np.pad(matrix, (0, 1))
    changes = [(0, 0, 500), (shape[0], 3, 700), (5, shape[1], -900)]
    for i, j, x in changes:
        matrix[i, j] += x
    info = update(write("b.tsv", [(f"r{i:05}", f"c{j:05}", x) for i, j, x in changes]), ranks=2)
    assert info["solver"] == "brand"
    assert_allclose(info["singular_values"], spectrum(matrix)[:4], rtol=1e-7)


def test_documents_keep_their_terms():
    build(DOCUMENTS, "-k", 4)
    update(
        write_documents("n.jsonl", {"n": "one onion and a quasar"}),
        "--remove",
        write_documents("o.jsonl", {"d1": ""}),
        ranks=2,
    )
    cells = Stored("new.h5").cells()
    assert cells["onions", "n"] == cells["quasar", "n"] == 1
    assert "d1" not in Stored("new.h5").columns and "wren" not in Stored("new.h5").rows
    assert "'d2'" in refused(
        "update", "m.h5", write_documents("a.jsonl", {"d2": "again"}), "-o", "x.h5"
    )


def test_refusals():
    build(write("a.tsv", random_triples(1)), "--min-degree", 3, "-k", 5)
    write("b.tsv", random_triples(2))
    for wrong in (["-k", 6], ["--method", "lda"], ["--labels", "fold"], ["--classic"]):
        assert "incompatible" in refused("update", "m.h5", "b.tsv", *wrong, "-o", "new.h5", code=2)
    refused("update", "m.h5", "b.tsv", "-o", "m.h5", code=2)
    assert not Path("new.h5").exists()
