"""`blendspace.svd` against LAPACK, and the estimators against scikit-learn."""

import numpy as np
import pytest
import scipy.sparse
from harness import spectrum
from numpy.testing import assert_allclose
from sklearn import decomposition
from sklearn.model_selection import GridSearchCV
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


def test_svd_takes_scipys_calls():
    matrix = np.random.RandomState(0).poisson(1, (40, 12)).astype(float)
    for arguments, keywords in [
        ((2,), {"v0": np.ones(12)}),
        ((2,), {"rng": 0, "solver": "lobpcg"}),
        ((2,), {"rng": np.random.default_rng(1), "options": {}}),
        ((2, 8, 1e-8, "LM"), {"random_state": 3}),
    ]:
        assert_allclose(
            blendspace.svd(matrix, *arguments, **keywords)[1], spectrum(matrix)[:2], 1e-4
        )


@pytest.mark.parametrize("kind", [np.array, scipy.sparse.csr_matrix])
@pytest.mark.parametrize("wanted", [0.5, 0.95, "mle", 3])
def test_pca_chooses_and_scores_as_scikit_learn_does(kind, wanted):
    random = np.random.default_rng(0)
    data = random.poisson(1, (200, 40)) + random.normal(size=(200, 3)) @ random.normal(size=(3, 40))
    ours = blendspace.PCA(wanted, svd_solver="full", tol=1e-8).fit(kind(data))
    peer = decomposition.PCA(wanted, svd_solver="full").fit(data)
    assert ours.n_components_ == peer.n_components_
    assert ours.noise_variance_ == pytest.approx(peer.noise_variance_)
    assert ours.score(data) == pytest.approx(peer.score(data))
    assert_allclose(ours.get_covariance(), peer.get_covariance(), atol=1e-5)


@pytest.mark.parametrize("name", ["TruncatedSVD", "PCA", "LatentDirichletAllocation"])
def test_all_of_scikit_learns_keywords_are_taken(name):
    counts = np.random.RandomState(0).poisson(1, (40, 12))
    keywords = getattr(decomposition, name)(2).get_params()
    assert getattr(blendspace, name)(**keywords).fit_transform(counts).shape == (40, 2)


def test_topics_are_scored_as_in_scikit_learn():
    random = np.random.default_rng(1)
    words = random.dirichlet([0.2] * 3, 200) @ np.kron(np.eye(3), np.ones(8) / 8)
    counts = np.array([random.multinomial(100, each) for each in words])
    priors = {"doc_topic_prior": 0.2, "topic_word_prior": 0.1}
    ours = blendspace.LatentDirichletAllocation(3, **priors).fit(counts)
    peer = decomposition.LatentDirichletAllocation(3, max_iter=50, random_state=0, **priors)
    peer.fit(counts)
    assert ours.perplexity(counts) == pytest.approx(peer.perplexity(counts), rel=0.01)
    assert ours.score(counts) == pytest.approx(peer.score(counts), rel=0.01)
    search = GridSearchCV(blendspace.LatentDirichletAllocation(), {"n_components": [2, 3]}, cv=2)
    assert search.fit(counts).best_params_ == {"n_components": 3}


def test_a_word_that_no_document_has_leaves_the_score_finite():
    counts = np.random.RandomState(0).poisson(1, (40, 12))
    lda = blendspace.LatentDirichletAllocation(2).fit(counts * (np.arange(12) > 0))
    # Words are equally likely here, so no topics can do much better than one in 12.
    assert 10 < lda.perplexity(counts) < 100
