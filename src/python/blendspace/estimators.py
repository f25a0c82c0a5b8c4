"""Stand-ins for scikit-learn's estimators of the same names. Samples are rows."""

import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
import sklearn.utils.validation
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.extmath import svd_flip
from sklearn.utils.sparsefuncs import mean_variance_axis
from sklearn.utils.validation import check_array, check_is_fitted, check_non_negative

from ._building import build
from ._errors import BlendspaceWarning
from ._factoring import Floats, factor, seed_of
from ._model import Model
from ._ranks import ThisProcess
from ._watching import Watcher


def _moments(data: Any) -> tuple[Floats, Floats]:
    """Each column's mean, and its variance about that."""
    if scipy.sparse.issparse(data):
        means, variances = mean_variance_axis(data, axis=0)
        return means, variances
    return data.mean(axis=0), data.var(axis=0)


class _Decomposition(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """What differs between versions of scikit-learn."""

    components_: Floats
    _takes_counts = False

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _more_tags(self) -> dict[str, Any]:
        return {
            "preserves_dtype": [np.float64, np.float32],
            "requires_positive_X": self._takes_counts,
        }

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = self._takes_counts
        return tags

    def _validated(self, data: Any, fits: bool, least_samples: int = 1) -> Any:
        if not fits:
            check_is_fitted(self)
        validate = (
            getattr(sklearn.utils.validation, "validate_data", None) or BaseEstimator._validate_data
        )
        data = validate(
            self,
            data,
            reset=fits,
            accept_sparse=["csr", "csc"],
            dtype=[np.float64, np.float32],
            ensure_min_samples=least_samples,
        )
        if self._takes_counts:
            check_non_negative(data, type(self).__name__)
        return data

    def _keep_axes(self, u: Floats, values: Floats, vt: Floats, kind: Any) -> None:
        self.components_ = svd_flip(u, vt, u_based_decision=False)[1].astype(kind)
        self.singular_values_ = values.astype(kind)


class TruncatedSVD(_Decomposition):
    """The top `n_components` axes of the data as it is, to a relative residual of `tol`.

    After `fit` it has components_, singular_values_, explained_variance_ and explained_variance_ratio_.
    """

    def __init__(
        self, n_components: int = 2, *, tol: float = 1e-4, random_state: object = None
    ) -> None:
        self.n_components = n_components
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Any, y: object = None) -> "TruncatedSVD":
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: object = None) -> Floats:
        data = self._validated(X, fits=True)
        if self.n_components > min(data.shape):
            raise ValueError(
                f"n_components={self.n_components} is more than n_samples={data.shape[0]} or n_features={data.shape[1]}"
            )
        self._keep_axes(
            *factor(data, self.n_components, self.tol, None, seed_of(self.random_state)), data.dtype
        )
        scores = np.asarray(data @ self.components_.T)
        self.explained_variance_ = scores.var(axis=0)
        self.explained_variance_ratio_ = self.explained_variance_ / (_moments(data)[1].sum() or 1)
        return scores

    def transform(self, X: Any) -> Floats:
        data = self._validated(X, fits=False)
        return np.asarray(data @ self.components_.T)

    def inverse_transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        return np.asarray(check_array(X) @ self.components_)


class PCA(_Decomposition):
    """Principal components. Sparse data is centred without being made dense.

    Without `n_components` it finds all. After `fit` it has components_, mean_, singular_values_,
    explained_variance_, explained_variance_ratio_ and n_components_.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        whiten: bool = False,
        tol: float = 1e-4,
        random_state: object = None,
    ) -> None:
        self.n_components = n_components
        self.whiten = whiten
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Any, y: object = None) -> "PCA":
        data = self._validated(X, fits=True, least_samples=2)
        self.n_components_ = min(data.shape) if self.n_components is None else self.n_components
        if self.n_components_ > min(data.shape):
            raise ValueError(
                f"n_components={self.n_components} is more than n_samples={data.shape[0]} or n_features={data.shape[1]}"
            )
        means, variances = _moments(data.astype(float, copy=False))
        # Taking a large mean off within the products would cancel the digits that matter.
        is_sparse = scipy.sparse.issparse(data)
        axes = factor(
            data if is_sparse else data - means,
            self.n_components_,
            self.tol,
            None,
            seed_of(self.random_state),
            centres=is_sparse,
        )
        self._keep_axes(*axes, data.dtype)
        self.mean_ = means.astype(data.dtype)
        samples = data.shape[0]
        self.explained_variance_ = self.singular_values_**2 / (samples - 1)
        self.explained_variance_ratio_ = self.singular_values_**2 / (samples * variances.sum() or 1)
        return self

    def _scales(self) -> Floats | int:
        return (
            np.sqrt(np.where(self.explained_variance_ > 0, self.explained_variance_, 1))
            if self.whiten
            else 1
        )

    def transform(self, X: Any) -> Floats:
        data = self._validated(X, fits=False)
        if scipy.sparse.issparse(data):
            return np.asarray(
                (data @ self.components_.T - self.mean_ @ self.components_.T) / self._scales()
            )
        return np.asarray((data - self.mean_) @ self.components_.T / self._scales())

    def inverse_transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        return np.asarray(check_array(X) * self._scales() @ self.components_ + self.mean_)


class LatentDirichletAllocation(_Decomposition):
    """Topics of a matrix of counts, with a row for each document.

    `inference` is "variational" or "gibbs", which is slower, better, and needs whole counts. A prior that
    is None is learned. After `fit`, a row of components_ has a topic's expected count of each word.
    """

    _takes_counts = True

    def __init__(
        self,
        n_components: int = 10,
        *,
        doc_topic_prior: float | None = None,
        topic_word_prior: float | None = None,
        inference: str = "variational",
        max_iter: int | None = None,
        random_state: object = None,
    ) -> None:
        self.n_components = n_components
        self.doc_topic_prior = doc_topic_prior
        self.topic_word_prior = topic_word_prior
        self.inference = inference
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: object = None) -> "LatentDirichletAllocation":
        counts = self._validated(X, fits=True)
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
            self.n_iter_ = model.info()["iterations"]
            self.components_ = (model.vectors(range(counts.shape[1])).T * counts.sum()).astype(
                counts.dtype
            )
        return self

    def transform(self, X: Any) -> Floats:
        """Each document's topic proportions."""
        counts = scipy.sparse.csr_matrix(self._validated(X, fits=False))
        with tempfile.NamedTemporaryFile(suffix=".h5") as file, Watcher() as watcher:
            file.write(self.model_bytes_)
            file.flush()
            placed = Model(file.name)._native.place_counts(
                counts.indptr, counts.indices, counts.data, watcher
            )
        return placed.astype(counts.dtype)
