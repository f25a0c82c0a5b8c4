import json
import os
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import (
    RAW,
    SENSE,
    Stored,
    build,
    classic_matrix,
    command,
    labels_of,
    on_all_ranks,
    random_triples,
    refused,
    run,
    spectrum,
    write,
    write_matrix,
)
from numpy.testing import assert_allclose
from scipy import io, sparse
from scipy.sparse.linalg import svds
from sklearn.decomposition import PCA


@on_all_ranks
def test_blend_equals_a_dense_solve(ranks):
    a, b = random_triples(1, 4000, 400), random_triples(2, 1500, 500)
    info = build(
        f"a={write('a.tsv', a)}",
        f"b={write('b.tsv', b)}",
        "--classic",
        "--weight",
        "b=0.5",
        "-k",
        8,
        ranks=ranks,
    )
    model = Stored()
    parts = [classic_matrix(each, model.rows, model.columns) for each in (a, b)]
    parts = [
        weight * part / spectrum(part)[0] for weight, part in zip((1, 0.5), parts, strict=True)
    ]
    matrix = sum(parts)
    assert_allclose(model.values, spectrum(matrix)[:8], rtol=1e-5)
    errors = (
        matrix @ model.v - model.u * model.values,
        matrix.T @ model.u - model.v * model.values,
    )
    residuals = np.max([np.linalg.norm(e, axis=0) for e in errors], axis=0) / model.values
    assert_allclose(model["residuals"], residuals, atol=1e-6)
    assert info["max_residual"] <= 1e-4
    assert_allclose(model.v.T @ model.v, np.eye(8), atol=1e-4)
    shares = [np.diag(model.u.T @ part @ model.v) / model.values for part in parts]
    assert_allclose(model["diagnostics/shares"], shares, atol=2e-4)
    assert_allclose(
        model["diagnostics/losses"],
        [np.sum(p * (matrix - model.product())) for p in parts],
        rtol=1e-3,
    )


@pytest.mark.parametrize("ranks", [1, 3])
def test_rows_rearranged_by_community(ranks):
    """Large enough for regions, and so noisy that only the survey's vectors find them."""
    random = np.random.default_rng(5)
    columns = np.repeat(np.arange(40000), 10)
    near = 30 * random.integers(700, size=len(columns)) + columns % 30
    rows = np.where(random.random(len(near)) < 0.8, near, random.integers(21000, size=len(near)))
    matrix = sparse.csr_matrix((np.ones(len(rows)), (rows, columns)))
    io.mmwrite("a", matrix)
    expected = svds(matrix, 30, return_singular_vectors=False, random_state=1)
    options = ["a.mtx", "--classic", "--normalize", "none", "-k", 34, "--checkpoint", "state"]
    refused("build", *options, "--iterations", 11, "-o", "m.h5", code=3, ranks=ranks)
    info = build(*options, ranks=ranks + 1)
    assert info["resumed_at"] == 11 and info["max_residual"] <= 1e-4
    assert_allclose(info["singular_values"][:30], np.sort(expected)[::-1], rtol=1e-5)


@on_all_ranks
@pytest.mark.parametrize(("lead", "k", "tolerance"), [(4, 40, 1e-4), (10, 100, 1e-5)])
def test_a_near_miss_in_float32_is_not_solved_again(ranks, lead, k, tolerance):
    """Leading values this far above the rest take the filter to the edge of float32."""
    random = np.random.default_rng(1)
    values = random.standard_normal(24000)
    rows, columns = (random.integers(size, size=len(values)) for size in (3000, 6000))
    weights = np.r_[lead * np.linspace(2, 1, 20), np.ones(2980)]
    matrix = sparse.csr_matrix((weights[rows] * values, (rows, columns)), (3000, 6000))
    io.mmwrite("a", matrix)
    options = ["a.mtx", "--normalize", "none", "-k", k, "--tol"]
    in_float64 = build(*options, 0.9e-5)
    info = build(*options, tolerance, ranks=ranks)
    assert info["iterations"] < 1.4 * in_float64["iterations"]
    assert info["max_residual"] <= tolerance
    model = Stored()
    expected = svds(matrix, k, return_singular_vectors=False, random_state=1)
    assert_allclose(model.values, np.sort(expected)[::-1], rtol=tolerance)
    for vectors in (model.u, model.v):
        assert_allclose(vectors.T @ vectors, np.eye(k), atol=tolerance)


@pytest.mark.parametrize("solver", ["block", "cross", "trlanczos"])
def test_tight_tolerance(solver):
    triples = random_triples(3, 4000, 400)
    info = build(
        write("a.tsv", triples), "--classic", "-k", 5, "--tol", 1e-10, "--solver", solver, ranks=2
    )
    model = Stored()
    assert info["max_residual"] <= 1e-10 and model["rows/factors"].dtype == np.float64
    assert_allclose(
        model.values, spectrum(classic_matrix(triples, model.rows, model.columns))[:5], rtol=1e-11
    )


@pytest.mark.parametrize("kernels", ["avx2", "portable"])
def test_other_kernels(kernels):
    triples = random_triples(4, 4000, 400)
    build(
        write("a.tsv", triples),
        "--classic",
        "-k",
        20,
        env={**os.environ, "BLENDSPACE_KERNELS": kernels},
    )
    model = Stored()
    assert_allclose(
        model.values, spectrum(classic_matrix(triples, model.rows, model.columns))[:20], rtol=1e-5
    )


@pytest.mark.parametrize("ranks", [1, 2, 3, 5])
def test_tied_loadings_have_one_sign(ranks):
    build(write_matrix("a.tsv", [[1, -1], [-1, 1]]), *RAW, "-k", 1, output="alone.h5")
    assert_allclose(build("a.tsv", *RAW, "-k", 1, ranks=ranks)["singular_values"], [2])
    assert_allclose(Stored().u, Stored("alone.h5").u, atol=1e-6)


def test_repeated_values():
    matrix = np.diag(np.r_[np.zeros(6), np.linspace(0.01, 0.99, 200)])
    matrix[:6, :6] = np.kron(np.eye(3), np.ones((2, 2)))
    assert_allclose(
        build(write_matrix("a.tsv", matrix), *RAW, "-k", 3)["singular_values"], [2, 2, 2], rtol=1e-6
    )
    assert_allclose(Stored().u.T @ Stored().u, np.eye(3), atol=1e-4)
    assert "cuts a cluster" in run("build", "a.tsv", *RAW, "-k", 2, "-o", "m.h5").stderr


@pytest.mark.parametrize("rank", [3, 50])
def test_rank_below_k(rank):
    info = build(
        write_matrix("a.tsv", np.outer([1, 2, 2], [3, 4, 0, 0]), zeros=True), *RAW, "-k", rank
    )
    assert_allclose(info["singular_values"], [15])
    assert "rank 1" in info["notes"][0]
    assert len(labels_of("similar", "m.h5", "r00000")) == 2


def test_too_few_iterations_leave_no_file():
    write_matrix("a.tsv", np.diag(1 - np.arange(500) / 1000))
    assert "--iterations" in refused(
        "build", "a.tsv", *RAW, "-k", 10, "--iterations", 2, "-o", "m.h5", code=3, ranks=2
    )
    assert os.listdir() == ["a.tsv"]


def test_nothing_is_known_of_a_cell_that_sums_to_zero():
    build(
        write("a.tsv", [("a", "x", 1), ("b", "x", 2), ("z", "x", 1), ("z", "x", -1)]), *RAW, "-k", 1
    )
    assert Stored().rows == ["a", "b", "z"]
    assert labels_of("similar", "m.h5", "a") == ["b"]
    assert "nothing is known" in refused("similar", "m.h5", "z")


def test_counts_do_not_wrap():
    assert_allclose(
        build(write("a.tsv", [("a", "x", 10**9)] * 3), *RAW, "-k", 1)["singular_values"], [3e9]
    )
    write(
        "a.mtx",
        "%%MatrixMarket matrix coordinate real general\n65536 65536 2\n1 1 3\n65536 65536 2\n",
    )
    assert_allclose(build("a.mtx", *RAW[2:], "-k", 2)["singular_values"], [3, 2], rtol=1e-5)


def test_pruning_repeats_to_the_core():
    write("a.tsv", [(a, "R", b) for a, b in ["ab", "bc", "ca", "cd", "de"]])
    build("a.tsv", "--min-degree", 2, "-k", 1, ranks=3)
    assert Stored().rows == ["a", "b", "c"]


@pytest.mark.parametrize("ranks", [1, 3])
def test_failures_leave_the_old_model(ranks):
    build(SENSE, "-k", 3)
    before = Path("m.h5").read_bytes()
    for shard in range(5):
        write(f"shards/{shard}.tsv", random_triples(shard))
    write("shards/5.tsv", "a\tR\tb\nc\tR\td\nbroken\n")
    for source, cause in [
        ("none.tsv", "none.tsv"),
        ("shards", "5.tsv:3"),
        (write("empty.tsv", ""), "empty"),
    ]:
        assert cause in refused("build", source, "-o", "m.h5", ranks=ranks)
    assert "cannot write" in refused("build", SENSE, "-o", "no/m.h5", ranks=ranks)
    assert Path("m.h5").read_bytes() == before


def test_lone_runs_remove_no_shared_temporary_folder():
    Path("tmp").mkdir()
    os.utime("tmp", (0, 0))
    build(SENSE, "-k", 2, env={**os.environ, "TMPDIR": str(Path("tmp").resolve())})
    # Open MPI 5 always makes one, but leaves it in place.
    assert Path("tmp").stat().st_mtime == 0 or any(Path("tmp").iterdir())


def test_file_size_limit():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    write("a.tsv", random_triples(1, 9000, 900))
    assert "cannot write" in refused("build", "a.tsv", "-k", 50, "-o", "m.h5", preexec_fn=limit)
    assert os.listdir() == ["a.tsv"]


@pytest.mark.parametrize("ranks", [1, 2])
def test_full_disk(ranks):
    os.mkdir("small")
    mount = "mount -t tmpfs -o size=1m none small"
    if subprocess.run(["unshare", "-m", "sh", "-c", mount], capture_output=True).returncode:
        pytest.skip("mounting a small disk is not permitted")
    write("a.tsv", random_triples(1, 9000, 900))
    script = mount + ' && echo old >small/m.h5 && { "$@"; echo $?; cat small/*; }'
    words = command("build", "a.tsv", "-k", 50, "-o", "small/m.h5", ranks=ranks)
    done = subprocess.run(
        ["unshare", "-m", "sh", "-c", script, "-", *words],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.stdout == "1\nold\n" and done.stderr.count("free some space") == 1


@pytest.mark.parametrize("shape", [(400, 12), (30, 300), (500, 260)])
@pytest.mark.parametrize("scaled", [False, True])
def test_pca_equals_scikit_learn(shape, scaled):
    random = np.random.default_rng(5)
    table = (
        random.normal(size=(shape[0], 8)) * np.arange(8, 0, -1) @ random.normal(size=(8, shape[1]))
        + 5
    )
    table[random.random(shape) < 0.2] = 0
    lines = [["name", *(f"v{j:03}" for j in range(shape[1]))]] + [
        [f"r{i:03}", *row] for i, row in enumerate(table)
    ]
    write("a.csv", "".join(",".join(map(str, line)) + "\n" for line in lines))
    scaling = ["--normalize", "standard"] if scaled else []
    info = build(
        "a.csv", "--format", "table", "--method", "pca", "-k", 4, "--tol", 1e-6, *scaling, ranks=3
    )
    peer = PCA(4, svd_solver="full")
    scores = peer.fit_transform(table / table.std(axis=0) if scaled else table)
    assert_allclose(info["explained_variance"], peer.explained_variance_, rtol=1e-4)
    assert_allclose(info["explained_variance_ratio"], peer.explained_variance_ratio_, rtol=1e-4)
    assert_allclose(abs(Stored().v.T), abs(peer.components_), atol=1e-4)
    projected = labels_of("infer", "m.h5", "a.csv", key="vector")
    assert_allclose(np.abs(projected), abs(scores), atol=1e-4 * abs(scores).max())


def test_recipe_and_usage():
    write("sub/a.tsv", random_triples(1))
    write("sub/r.toml", 'version = 1\nrank = 3\n[source.a]\npath = "a.tsv"\n')
    assert build("--recipe", "sub/r.toml")["rank"] == 3
    first = build("--recipe", "sub/r.toml", "-k", 4)
    write("again.toml", run("info", "m.h5", "--recipe").stdout)
    assert first["rank"] == 4 and build("--recipe", "again.toml")["model_id"] == first["model_id"]
    assert "rnak" in refused(
        "build", "--recipe", write("r.toml", "version = 1\nrnak = 3\n"), code=2
    )
    for wrong in (["--class"], ["-k", "0"], ["--weight", "b=1"], ["--tol", "nan"]):
        refused("build", "a=sub/a.tsv", "-o", "m.h5", *wrong, code=2)


@pytest.mark.parametrize("solver", ["block", "cross"])
def test_petsc_options_reach_the_solver_and_leave_the_json_whole(solver):
    options = [write("a.tsv", random_triples(1, 6000, 900)), "-k", 5, "--solver", solver]
    options += ["--petsc", "-svd_monitor -svd_view -log_view"]
    done = run("build", *options, "-o", "m.h5", "--json", ranks=2)
    assert "SVD nconv=" in done.stderr and "SVDSolve" in done.stderr
    assert json.loads(done.stdout)["solver"] == solver
    assert "-k" in refused("build", "a.tsv", "--petsc", "-svd_nsv 2", "-o", "n.h5", code=2)
