import os

import numpy as np
import pytest
from harness import (
    RAW,
    SENSE,
    Stored,
    build,
    labels_of,
    on_all_ranks,
    random_triples,
    refused,
    write,
    write_matrix,
)
from numpy.testing import assert_allclose

CMF = ["--method", "cmf"]


def low_rank(seed, rows, columns, rank=3):
    random = np.random.default_rng(seed)
    return random.normal(size=(rows, rank)) @ random.normal(size=(rank, columns))


@on_all_ranks
def test_uniform_squared_loss_reaches_the_svd(ranks):
    x, y = low_rank(1, 30, 20, 4), low_rank(2, 40, 15, 4)
    info = build(
        write_matrix("x.tsv", x),
        write_matrix("y.tsv", y, columns="d"),
        *RAW,
        "--balance",
        "none",
        *CMF,
        "--start",
        "random",
        "--tol",
        1e-7,
        "-k",
        3,
        ranks=ranks,
    )
    u, values, _ = np.linalg.svd(np.hstack([np.vstack([x, np.zeros((10, 20))]), y]))
    assert info["loss"] == pytest.approx(np.sum(values[3:] ** 2), rel=1e-4)
    assert np.linalg.svd(u[:, :3].T @ Stored().u)[1].min() > 0.999
    assert info["loss"] == pytest.approx(info["loss_x"] + info["loss_y"] + info["padding_loss"])
    assert np.diff(Stored()["convergence"][:, 1]).max() <= 0


def test_ranks_agree_with_ties_and_penalties():
    write("a.tsv", random_triples(1, 2000, 150))
    products = []
    for ranks in (1, 2, 3, 4):
        build("a.tsv", *CMF, "-k", 5, "--iterations", 5, ranks=ranks)
        products.append(Stored().product())
        assert_allclose(products[-1], products[0], atol=2e-3 * abs(products[0]).max())


def test_an_empty_corner_is_recovered_when_left_out_of_the_loss():
    whole = low_rank(3, 60, 50)
    lower = whole.copy()
    lower[:30] = lower[:, :25] = 0
    sources = [
        write_matrix("top.tsv", whole[:30]),
        write_matrix("right.tsv", lower),
        *RAW,
        "--balance",
        "none",
        "-k",
        3,
    ]
    errors = []
    for method in ([], [*CMF, "--padding", 0]):
        build(*sources, *method, ranks=2)
        errors.append(
            np.linalg.norm((Stored().product() - whole)[30:, :25]) / np.linalg.norm(whole[30:, :25])
        )
    assert errors[0] > 0.4 and errors[1] < 0.02


@pytest.mark.parametrize(
    ("loss", "link"), [("logistic", lambda x: 1 / (1 + np.exp(-x))), ("poisson", np.exp)]
)
def test_other_losses_recover_their_parameters_from_half_the_cells(loss, link):
    natural = low_rank(4, 50, 40, 2) / 2
    seen = np.random.default_rng(1).random(natural.shape) < 0.5
    build(
        write_matrix("a.tsv", link(natural) * seen),
        *RAW,
        *CMF,
        "--loss",
        loss,
        "--unobserved",
        0,
        "-k",
        2,
        ranks=2,
    )
    assert_allclose(Stored().product(), natural, atol=0.05)


def test_validation_stops_it_and_the_model_answers():
    triples = random_triples(1, 2000, 150)
    info = build(
        write("a.tsv", triples[200:]),
        *CMF,
        "-k",
        20,
        "--validation",
        write("v.tsv", triples[:200]),
        "--iterations",
        100,
        "--tol",
        1e-9,
        ranks=2,
    )
    assert info["iterations"] < 100 and 0 < info["validation_mrr"] < 1
    build(SENSE, *CMF, "-k", 8)
    assert set(labels_of("similar", "m.h5", "wren")[:2]) < {"robin", "finch", "owl"}


@pytest.mark.parametrize(
    ("loss", "value", "code", "cause"),
    [("logistic", 2, 1, "'b'"), ("poisson", -1, 1, "'b'"), ("poisson", 1e200, 3, "diverges")],
)
def test_unfit_values_leave_no_output(loss, value, code, cause):
    write("a.tsv", [("a", "x", 1), ("b", "x", value), ("b", "y", 1)])
    assert cause in refused(
        "build", "a.tsv", *RAW, *CMF, "--loss", loss, "-k", 1, "-o", "m.h5", code=code, ranks=2
    )
    assert os.listdir() == ["a.tsv"]


def test_the_penalty_shrinks_each_value_by_its_ratio_to_the_loss_weight():
    x = low_rank(1, 30, 20)
    x /= np.sqrt(np.mean(x**2))
    options = [write_matrix("x.tsv", x), *RAW, *CMF, "--tol", 1e-8, "-k", 3]
    build(*options, "--regularization", 6, "--loss-weight", 2)
    assert_allclose(Stored().values, np.linalg.svd(x)[1][:3] - 6 / 2, rtol=1e-3)


def test_a_firm_tie_makes_features_follow_their_concepts():
    write("a.tsv", random_triples(1, 2000, 150))
    misfits = []
    for tie in (0, 30):
        build("a.tsv", *CMF, "-k", 5, "--tie", tie, "--neighbours", 0)
        model = Stored()
        features = [j for j, label in enumerate(model.columns) if label.startswith("\tR0\t")]
        q, p = model.v[features], model.u[model["columns/named_rows"][features]]
        misfits.append(np.linalg.lstsq(p, q, rcond=None)[1].sum() / np.sum(q**2))
    assert misfits[1] < misfits[0] / 4
