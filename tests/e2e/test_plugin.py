"""The SVD type `block`, installed, in a C program that knows nothing of it."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from harness import BUILD, launcher, on_all_ranks, spectrum
from numpy.testing import assert_allclose
from petsc_files import write_petsc_matrix

INDEX_BYTES = 8 if "SLEPC_MODULE:STRING=SLEPc64" in (BUILD / "CMakeCache.txt").read_text() else 4


@pytest.fixture(scope="module")
def attempt(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run(
        ["cmake", "--install", BUILD, "--prefix", prefix], check=True, capture_output=True
    )
    (plugin,) = Path(prefix).rglob("libsvdblock.so")

    def run(matrix, options, ranks=1):
        words = ["-file", write_petsc_matrix("a.petsc", matrix, INDEX_BYTES), "-dll_append", plugin]
        return subprocess.run(
            [
                *launcher(ranks),
                BUILD / "tests/plugin/plain_svd",
                *words,
                "-svd_type",
                "block",
                *options.split(),
            ],
            capture_output=True,
            text=True,
            timeout=240,
        )

    return run


def outcomes(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]


def sample(rows, columns, density=0.02):
    return scipy.sparse.random(rows, columns, density, random_state=rows).toarray()


@on_all_ranks
@pytest.mark.parametrize("merges", [0, 1])
def test_twins_and_their_differences_are_solved_with_merging_or_without(attempt, ranks, merges):
    plain = sample(900, 450)
    matrix = np.hstack([plain, plain[:, :150]])
    # A row of its own for each of two twins puts their difference among the largest values.
    matrix = np.vstack([matrix, 6 * np.eye(600)[[0, 450]]])
    (outcome,) = outcomes(attempt(matrix, f"-svd_nsv 20 -svd_block_twins {merges}", ranks))
    expected = spectrum(matrix)[:20]
    assert np.isclose(expected, 6).any() and outcome["error"] <= 1e-8
    assert_allclose(outcome["values"], expected, rtol=1e-8)


@on_all_ranks
@pytest.mark.parametrize(
    ("shape", "tolerance"), [((900, 500), 1e-4), ((500, 900), 1e-8), ((30, 25), 1e-10)]
)
def test_it_solves_the_programs_own_matrix_and_then_another(attempt, ranks, shape, tolerance):
    matrix = 1e40 * sample(*shape, density=0.02 if min(shape) > 100 else 0.5)
    first, second = outcomes(attempt(matrix, f"-svd_nsv 20 -svd_tol {tolerance} -again", ranks))
    for outcome, scale in ((first, 1), (second, 2)):
        assert outcome["reason"] == "CONVERGED_TOL" and outcome["error"] <= tolerance
        assert_allclose(outcome["values"], scale * spectrum(matrix)[:20], rtol=tolerance)


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("shape", [(400, 250), (250, 400)])
def test_a_matrix_with_a_term_of_rank_one(attempt, ranks, shape):
    matrix = sample(*shape)
    (outcome,) = outcomes(attempt(matrix, "-svd_nsv 8 -shifted", ranks))
    assert outcome["reason"] == "CONVERGED_TOL" and outcome["error"] <= 1e-8
    assert_allclose(outcome["values"], spectrum(matrix + np.arange(shape[1]) / 1e4)[:8], rtol=1e-8)


@pytest.mark.parametrize(("shape", "ranks"), [((400, 250), 1), ((250, 400), 2)])
@pytest.mark.parametrize(
    "types", ["block -then cross", "block -then trlanczos", "trlanczos -then block"]
)
def test_the_type_can_change_after_a_solve(attempt, shape, ranks, types):
    matrix = sample(*shape)
    first, second = outcomes(attempt(matrix, f"-svd_nsv 8 -svd_type {types}", ranks))
    for outcome in (first, second):
        assert outcome["reason"] == "CONVERGED_TOL" and outcome["error"] <= 1e-7
        assert_allclose(outcome["values"], spectrum(matrix)[:8], rtol=1e-8)


def test_slepcs_defaults_and_its_own_options(attempt):
    matrix = sample(700, 400)
    options = "-svd_block_seed 7 -svd_block_double -svd_block_deal always -svd_view -options_left"
    done = attempt(matrix, options, ranks=2)
    assert_allclose(outcomes(done)[0]["values"], spectrum(matrix)[:1], rtol=1e-8)
    assert "seed 7, precision double, dealing always" in done.stdout
    assert "no unused options" in done.stdout


def test_failing_to_converge_is_a_reason_and_no_error(attempt):
    (outcome,) = outcomes(attempt(sample(900, 500), "-svd_nsv 40 -svd_max_it 2"))
    assert (outcome["reason"], outcome["values"]) == ("DIVERGED_ITS", [])
    low = sample(600, 3, 0.5) @ sample(3, 400, 0.5)
    (outcome,) = outcomes(attempt(low, "-svd_nsv 5"))
    assert outcome["reason"] == "DIVERGED_BREAKDOWN"
    assert_allclose(outcome["values"], spectrum(low)[:3], rtol=1e-8)
    assert outcomes(attempt(np.zeros((9, 5)), ""))[0]["values"] == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-svd_smallest", "only the largest"),
        ("-mat_type dense", "needs an AIJ matrix"),
        ("-mat_type baij", "needs an AIJ matrix"),
        ("-svd_conv_abs", "default convergence test"),
    ],
)
@pytest.mark.parametrize("ranks", [1, 2])
def test_what_it_cannot_do_is_a_petsc_error(attempt, options, cause, ranks):
    done = attempt(sample(60, 40, 0.3), options, ranks)
    assert done.returncode != 0 and cause in done.stderr and "SEGV" not in done.stderr


def test_a_value_that_is_not_finite_is_an_error(attempt):
    matrix = sample(60, 40, 0.3)
    matrix[7, 7] = np.nan
    done = attempt(matrix, "")
    assert done.returncode != 0 and "not finite" in done.stderr
