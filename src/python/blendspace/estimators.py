"""Stand-ins for scikit-learn's estimators of the same names. Samples are rows.

They take all of scikit-learn's keywords. Those that only steer its own solvers have no effect.
"""

import tempfile
import warnings
from dataclasses import KW_ONLY, dataclass
from functools import partialmethod
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
import scipy.special
from sklearn import base, decomposition
from sklearn.utils import validation
from sklearn.utils.extmath import svd_flip
from sklearn.utils.sparsefuncs import mean_variance_axis

from ._building import build
from ._errors import BlendspaceWarning
from ._factoring import DEFAULT_TOLERANCE, Floats, factor, seed_of
from ._model import Model
from ._ranks import ThisProcess
from ._watching import Watcher

# To explain a share of the variance, PCA finds this many axes, and twice as many until they do.
_FIRST_GUESS = 16


def _validated(estimator: Any, data: Any, fits: bool, least_samples: int = 1) -> Any:
    if not fits:
        validation.check_is_fitted(estimator)
    # It was a method before scikit-learn 1.6.
    validate = getattr(validation, "validate_data", None) or base.BaseEstimator._validate_data
    return validate(
        estimator,
        data,
        reset=fits,
        accept_sparse=["csr", "csc"],
        dtype=[np.float64, np.float32],
        ensure_min_samples=least_samples,
    )


def _moments(data: Any) -> Any:
    """Each column's mean, and its variance about that."""
    if scipy.sparse.issparse(data):
        return mean_variance_axis(data.astype(float, copy=False), axis=0)
    return data.mean(axis=0, dtype=float), data.var(axis=0, dtype=float)


def _axes(estimator: Any, data: Any, count: int, centres: bool = False) -> tuple[Floats, Floats]:
    """The singular values, and the components with scikit-learn's signs."""
    if count > min(data.shape):
        raise ValueError(
            f"n_components={count} is more than n_samples={data.shape[0]} or n_features={data.shape[1]}"
        )
    seed = seed_of(estimator.random_state)
    u, values, vt = factor(data, count, estimator.tol, None, seed, centres)
    return values, svd_flip(u, vt, u_based_decision=False)[1]


class TruncatedSVD(decomposition.TruncatedSVD):  # type: ignore[misc]
    """The top `n_components` axes of the data as it is, to a relative residual of `tol`."""

    __init__ = partialmethod(decomposition.TruncatedSVD.__init__, tol=DEFAULT_TOLERANCE)  # type: ignore[assignment]

    def fit_transform(self, X: Any, y: object = None) -> Floats:
        self._validate_params()
        data = _validated(self, X, fits=True)
        self.singular_values_, self.components_ = (
            part.astype(data.dtype) for part in _axes(self, data, self.n_components)
        )
        scores = np.asarray(data @ self.components_.T)
        self.explained_variance_ = scores.var(axis=0)
        self.explained_variance_ratio_ = self.explained_variance_ / (_moments(data)[1].sum() or 1)
        return scores


class PCA(decomposition.PCA):  # type: ignore[misc]
    """Principal components, to a relative residual of `tol`. Sparse data is centred without being made dense.

    `n_components` is a count, a share of the variance to explain, "mle", or None for all.
    """

    __init__ = partialmethod(decomposition.PCA.__init__, tol=DEFAULT_TOLERANCE)  # type: ignore[assignment]

    def fit(self, X: Any, y: object = None) -> "PCA":
        self._validate_params()
        data = _validated(self, X, fits=True, least_samples=2)
        samples, most, wanted = data.shape[0], min(data.shape), self.n_components
        if wanted == "mle" and samples < data.shape[1]:
            raise ValueError("n_components='mle' needs n_samples >= n_features")
        means, variances = _moments(data)
        total = samples * variances.sum() or 1
        # Taking a large mean off within the products would cancel the digits that matter.
        is_sparse = scipy.sparse.issparse(data)
        matrix = data if is_sparse else data - means
        is_share = isinstance(wanted, (float, np.floating))
        count = min(_FIRST_GUESS, most) if is_share else most if wanted in (None, "mle") else wanted
        values, components = _axes(self, matrix, count, is_sparse)
        while is_share and count < most and np.sum(values**2) <= wanted * total:
            count = min(2 * count, most)
            values, components = _axes(self, matrix, count, is_sparse)
        if is_share:
            count = min(count, 1 + int(np.sum(np.cumsum(values**2) <= wanted * total)))
        elif wanted == "mle":
            count = int(decomposition._pca._infer_dimension(values**2 / (samples - 1), samples))
        self.n_components_, self.n_samples_, self.mean_ = count, samples, means.astype(data.dtype)
        self.components_ = components[:count].astype(data.dtype)
        self.singular_values_ = values[:count].astype(data.dtype)
        self.explained_variance_ = self.singular_values_**2 / (samples - 1)
        self.explained_variance_ratio_ = self.singular_values_**2 / float(total)
        left = max(0, samples * variances.sum() - np.sum(values[:count] ** 2)) / (samples - 1)
        self.noise_variance_ = float(left / (most - count)) if count < most else 0.0
        return self

    def fit_transform(self, X: Any, y: object = None) -> Floats:
        return self.fit(X).transform(X)

    def transform(self, X: Any) -> Floats:
        data = _validated(self, X, fits=False)
        if scipy.sparse.issparse(data):
            scores = np.asarray(data @ self.components_.T - self.mean_ @ self.components_.T)
        else:
            scores = np.asarray((data - self.mean_) @ self.components_.T)
        variances = self.explained_variance_
        if self.whiten:
            scores /= np.sqrt(np.where(variances > 0, variances, 1))
        return scores


@dataclass(eq=False, repr=False)
class LatentDirichletAllocation(decomposition.LatentDirichletAllocation):  # type: ignore[misc]
    """Topics of a matrix of counts, with a row for each document.

    `inference` is "variational" or "gibbs", which is slower, better, and needs whole counts. A prior that
    is None is learned. After `fit`, a row of components_ has a topic's expected count of each word.
    `score` and `perplexity` are scikit-learn's variational bound, for these topics.
    """

    n_components: int = 10
    _: KW_ONLY
    doc_topic_prior: float | None = None
    topic_word_prior: float | None = None
    inference: str = "variational"
    max_iter: int | None = None
    random_state: object = None
    learning_method: str = "batch"
    learning_decay: float = 0.7
    learning_offset: float = 10.0
    batch_size: int = 128
    evaluate_every: int = -1
    total_samples: float = 1e6
    perp_tol: float = 0.1
    mean_change_tol: float = 1e-3
    max_doc_update_iter: int = 100
    n_jobs: int | None = None
    verbose: int = 0

    @property
    def partial_fit(self) -> None:
        raise AttributeError("there is no partial_fit; fit all documents at once")

    def _counts(self, X: Any, fits: bool) -> Any:
        counts = _validated(self, X, fits)
        validation.check_non_negative(counts, type(self).__name__)
        return counts

    def fit(self, X: Any, y: object = None) -> "LatentDirichletAllocation":
        counts = self._counts(X, fits=True)
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
            # scikit-learn's users expect empty documents and unused words to pass without remark.
            warnings.simplefilter("ignore", BlendspaceWarning)
            model = build(
                counts,
                Path(folder) / "topics.h5",
                comm=ThisProcess(),
                method="lda",
                rank=self.n_components,
                alpha=self.doc_topic_prior,
                beta=self.topic_word_prior,
                inference=self.inference,
                iterations=self.max_iter,
                seed=seed_of(self.random_state),
                store="rows",
            )
            # The file itself is the fitted state, so that the estimator can be pickled.
            self.model_bytes_ = model.path.read_bytes()
            info = model.info()
            topics = model.vectors(range(counts.shape[1])).T * float(counts.sum())
        self.n_iter_ = info["iterations"]
        self.doc_topic_prior_, self.topic_word_prior_ = info["alpha"], info["beta"]
        self.components_ = topics.astype(counts.dtype)
        self.random_state_ = np.random.RandomState(0)
        digamma = scipy.special.digamma
        self.exp_dirichlet_component_ = np.exp(
            digamma(topics) - digamma(topics.sum(axis=1, keepdims=True))
        ).astype(counts.dtype)
        return self

    def fit_transform(self, X: Any, y: object = None) -> Floats:
        return self.fit(X).transform(X)

    def transform(self, X: Any) -> Floats:
        """Each document's topic proportions."""
        counts = scipy.sparse.csr_matrix(self._counts(X, fits=False))
        with tempfile.NamedTemporaryFile(suffix=".h5") as file, Watcher() as watcher:
            file.write(self.model_bytes_)
            file.flush()
            placed = Model(file.name)._native.place_counts(
                counts.indptr, counts.indices, counts.data, watcher
            )
        return placed.astype(counts.dtype)
