"""The solver by itself."""

from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from . import _native
from ._errors import InputError, UsageError
from ._watching import Watcher

Floats = NDArray[np.floating[Any]]
DEFAULT_TOLERANCE = 1e-4
# The solver's own limits on a tolerance, and on the indices of one process.
_TIGHTEST_TOLERANCE = 1e-12
_MOST_INDICES = 2**31 - 1


def _canonical_columns(matrix: Any) -> Any:
    if not scipy.sparse.issparse(matrix):
        if hasattr(matrix, "matvec"):
            raise UsageError(
                "a LinearOperator has no cells to read; give a sparse matrix or an array"
            )
        matrix = np.asarray(matrix)
    if matrix.ndim != 2 or np.iscomplexobj(matrix):
        raise UsageError("give a matrix of real numbers, with two dimensions")
    columns = scipy.sparse.csc_matrix(matrix, dtype=float, copy=True)
    columns.sum_duplicates()
    columns.eliminate_zeros()
    if max(*columns.shape, columns.nnz) > _MOST_INDICES:
        raise InputError(
            "the matrix is too large for one process; use `blendspace build` under mpirun"
        )
    if not np.isfinite(columns.data).all():
        raise InputError("the matrix has NaN or infinity; replace them")
    return columns


def _completed(vectors: Floats, count: int) -> Floats:
    """Adds orthonormal columns up to `count`, for the singular values that are 0."""
    found = vectors.shape[1]
    if found == count:
        return vectors
    more = np.random.default_rng(0).standard_normal((len(vectors), count - found))
    return np.hstack([vectors, np.linalg.qr(np.hstack([vectors, more]))[0][:, found:]])


def seed_of(random_state: object) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if isinstance(random_state, (np.random.Generator, np.random.SeedSequence)):
        return int(np.random.default_rng(random_state).integers(2**31))
    if random_state is None or (isinstance(random_state, (int, np.integer)) and random_state >= 0):
        return int(random_state or 0)
    raise UsageError(f"{random_state!r} is no seed; give an integer from 0, or a NumPy generator")


def factor(
    matrix: Any, k: int, tol: float, maxiter: int | None, seed: int, centres: bool = False
) -> tuple[Floats, Floats, Floats]:
    """U, s and Vᵀ in float64, of the matrix or with `centres` of its deviations from its column means."""
    columns = _canonical_columns(matrix)
    if not isinstance(k, (int, np.integer)) or not 1 <= k <= min(columns.shape):
        raise UsageError(
            f"k must be an integer from 1 to {min(columns.shape)}, the shorter side, not {k}"
        )
    if not 0 <= tol < 1 or (maxiter is not None and maxiter < 1):
        raise UsageError("tol must be from 0 up to 1, and maxiter at least 1")
    height, width = columns.shape
    is_constant = centres and (columns.max(axis=0) != columns.min(axis=0)).nnz == 0
    if columns.nnz == 0 or is_constant:
        u, values, v = np.zeros((height, 0)), [0.0], np.zeros((width, 0))
    else:
        with Watcher() as watcher:
            tolerance = max(tol, _TIGHTEST_TOLERANCE)
            u, values, v = _native.factor(
                height,
                columns.indptr,
                columns.indices,
                columns.data,
                int(k),
                tolerance,
                maxiter,
                seed,
                centres,
                watcher,
            )
    return _completed(u, k), np.pad(values, (0, k - len(values))), _completed(v, k).T


def svd(
    A: Any,
    k: int = 6,
    ncv: int | None = None,
    tol: float = DEFAULT_TOLERANCE,
    which: str = "LM",
    v0: object = None,
    maxiter: int | None = None,
    return_singular_vectors: bool | str = True,
    solver: str = "arpack",
    rng: object = None,
    options: object = None,
    *,
    random_state: object = None,
) -> Any:
    """The `k` largest singular triplets of a sparse or dense matrix, as `u, s, vt`.

    It stands in for `scipy.sparse.linalg.svds`, but `s` descends, and `k` may be as large as the
    shorter side. Every triplet is checked: ‖A v − s u‖ and ‖Aᵀu − s v‖ are at most `tol` times s.
    Below a `tol` of 1e-5 it works in float64, and takes some times longer; 0 means 1e-12.

    The result is float32 if the matrix is, and otherwise float64. The same call gives the same result.
    `ncv`, `v0`, `solver` and `options` steer SciPy's own solvers, and have no effect here.
    """
    if which != "LM":
        raise UsageError("only the largest singular values can be found; for others use SciPy")
    if return_singular_vectors not in (True, False, "u", "vh"):
        raise UsageError("return_singular_vectors must be True, False, 'u' or 'vh'")
    kind = np.float32 if getattr(A, "dtype", None) == np.float32 else np.float64
    seed = seed_of(random_state if rng is None else rng)
    u, s, vt = (part.astype(kind, copy=False) for part in factor(A, k, tol, maxiter, seed))
    if not return_singular_vectors:
        return s
    return (
        None if return_singular_vectors == "vh" else u,
        s,
        None if return_singular_vectors == "u" else vt,
    )
