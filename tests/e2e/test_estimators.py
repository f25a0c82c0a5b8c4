"""`blendspace.svd` against LAPACK, and the estimators against scikit-learn."""

import numpy as np
import pytest
import scipy.sparse
from harness import spectrum
from numpy.testing import assert_allclose
from sklearn import decomposition
from sklearn.utils.estimator_checks import check_estimator

blendspace = pytest.importorskip("blendspace")


@pytest.mark.parametrize("shape", [(700, 400), (400, 700), (12, 9)])
@pytest.mark.parametrize(("kind", "tolerance"), [(np.float32, 1e-4), (np.float64, 1e-10)])
def test_svd(shape, kind, tolerance):
    matrix = scipy.sparse.random(
        *shape, 40 / max(shape) if shape[0] > 50 else 0.7, random_state=1, dtype=kind
    )
    u, s, vt = blendspace.svd(matrix, k=9, tol=tolerance)
    assert (u.dtype, u.shape, vt.shape) == (kind, (shape[0], 9), (9, shape[1]))
    assert_allclose(s, spectrum(matrix.toarray())[:9], rtol=tolerance)
    assert np.linalg.norm(matrix @ vt.T / s - u, axis=0).max() <= tolerance
    assert np.linalg.norm(matrix.T @ u / s - vt.T, axis=0).max() <= tolerance


def test_svd_of_repeats_low_rank_and_what_it_refuses():
    repeated = scipy.sparse.coo_matrix(([1, 2, 5], ([0, 0, 2], [1, 1, 0])), shape=(4, 3))
    u, s, vt = blendspace.svd(repeated, 3)
    assert_allclose(s, [5, 3, 0], atol=1e-6)
    assert_allclose(np.hstack([u.T @ u, vt @ vt.T]), np.hstack([np.eye(3)] * 2), atol=1e-6)
    assert list(blendspace.svd(np.zeros((3, 3)), 2, return_singular_vectors=False)) == [0, 0]
    for matrix, options in [
        (repeated, {"k": 4}),
        (repeated, {"k": 1, "which": "SM"}),
        ([[np.nan]], {"k": 1}),
        ([[1j]], {"k": 1}),
    ]:
        with pytest.raises(ValueError):
            blendspace.svd(matrix, **options)


@pytest.mark.parametrize("name", ["TruncatedSVD", "PCA", "LatentDirichletAllocation"])
def test_scikit_learns_own_checks(name):
    check_estimator(getattr(blendspace, name)())


@pytest.mark.parametrize("kind", [np.array, scipy.sparse.csr_matrix])
def test_the_axes_are_scikit_learns(kind):
    data = scipy.sparse.random(300, 40, 0.3, random_state=1).toarray() * 0.8 ** np.arange(40)
    for ours, peer in [
        (blendspace.PCA(5, whiten=True), decomposition.PCA(5, whiten=True, svd_solver="full")),
        (blendspace.TruncatedSVD(5), decomposition.TruncatedSVD(5, algorithm="arpack")),
    ]:
        scores, expected = ours.fit_transform(kind(data)), peer.fit_transform(data)
        assert_allclose(np.abs(scores), np.abs(expected), atol=1e-4)
        assert_allclose(ours.explained_variance_ratio_, peer.explained_variance_ratio_, rtol=1e-4)
        assert_allclose(ours.inverse_transform(scores), peer.inverse_transform(expected), atol=1e-4)


@pytest.mark.parametrize("inference", ["variational", "gibbs"])
def test_planted_topics_are_found(inference):
    random = np.random.default_rng(1)
    topics = np.kron(np.eye(3), np.ones(8) / 8)
    mixtures = random.dirichlet([0.2] * 3, 300)
    counts = np.array([random.multinomial(200, words) for words in mixtures @ topics])
    lda = blendspace.LatentDirichletAllocation(3, inference=inference).fit(counts)
    order = np.argsort(lda.components_.argmax(axis=1))
    assert_allclose(
        (lda.components_ / lda.components_.sum(axis=1, keepdims=True))[order], topics, atol=0.02
    )
    assert np.abs(lda.transform(counts)[:, order] - mixtures).mean() < 0.03
    assert lda.components_.sum() == pytest.approx(counts.sum(), rel=0.01)
