"""Blends large, noisy knowledge into a space that one can reason in.

    model = blendspace.build({"mine": frame}, "model.h5", rank=100)
    model.similar("dog", top=5)

`build` and `open` give a `Model`, whose methods are the program's commands. `svd` is the solver by
itself. `TruncatedSVD`, `PCA` and `LatentDirichletAllocation` need scikit-learn.

`can_build` is False where only the half that asks was installed, for want of PETSc.
"""

import importlib.util
import sys
from typing import TYPE_CHECKING

# NumPy is loaded before the compiled module, which then shares its OpenBLAS. In the other order, a conda
# environment's OpenBLAS is bound to parts of the system's, and NumPy crashes on its first product.
import numpy  # noqa: F401

if importlib.util.find_spec("._native", __name__) is None:
    raise ImportError(
        "the compiled half of blendspace is missing, or is for another version of Python; build it "
        "with `cmake --build build --target python_package`, and use the Python that CMake found"
    )

from . import _native
from ._building import build, dry_run, split, sweep, tune
from ._calls import PathLike, offer_commands
from ._errors import BlendspaceWarning, Error, InputError, Interrupted, NotConverged, UsageError
from ._factoring import svd
from ._model import Model

__version__: str = _native.version
can_build: bool = _native.why_only_asking is None
offer_commands(sys.modules[__name__], of_model=False)

# `open` is left out, so that importing * does not hide Python's own.
__all__ = [
    "BlendspaceWarning",
    "Error",
    "InputError",
    "Interrupted",
    "Model",
    "NotConverged",
    "UsageError",
    "build",
    "can_build",
    "dry_run",
    "split",
    "svd",
    "sweep",
    "tune",
]


def open(path: PathLike) -> Model:
    """Opens a model file. That needs no MPI."""
    return Model(path)


if TYPE_CHECKING:
    from .estimators import PCA as PCA
    from .estimators import LatentDirichletAllocation as LatentDirichletAllocation
    from .estimators import TruncatedSVD as TruncatedSVD
else:

    def __getattr__(name: str) -> object:
        """Imports scikit-learn only for those who use an estimator."""
        if name not in ("TruncatedSVD", "PCA", "LatentDirichletAllocation"):
            raise AttributeError(f"module 'blendspace' has no attribute '{name}'")
        from . import estimators

        return getattr(estimators, name)
