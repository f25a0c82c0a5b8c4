"""The C++ half. Each function that takes a watcher runs without the interpreter's lock."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._calls import Given
from ._watching import Watcher

version: str
why_only_asking: str | None
# By name: summary, takes_model, takes, on_ranks, and for each of its keywords name, type, values and help.
commands: dict[str, dict[str, Any]]

class Model:
    def __init__(self, path: bytes) -> None: ...
    def method(self) -> str: ...
    def recipe(self) -> str: ...
    def has_relations(self) -> bool: ...
    def vectors(
        self,
        labels: list[str] | None,
        kind: str,
        scale: str,
        source: str,
        aligned: bool,
        watcher: Watcher,
        /,
    ) -> tuple[list[str], NDArray[np.float32]]: ...
    def place_counts(
        self, starts: NDArray[Any], terms: NDArray[Any], counts: NDArray[Any], watcher: Watcher, /
    ) -> NDArray[np.float32]:
        """Places documents, given in CSR form, in a model whose terms are called by their numbers."""

class Frame:
    """input/frame.hpp describes it. A column has bool, int64, uint64, float32, float64 or str."""

    headings: list[str]
    name: str
    format: str
    is_kept: bool
    in_parts: bool
    rank: int | None
    first_row: int
    total_rows: int
    hash: int
    head: list[list[bytes]]
    def __init__(self, columns: list[NDArray[Any]], /) -> None: ...
    def head_rows(self) -> int: ...
    def texts(self, count: int, /) -> list[list[str]]: ...
    def hash_of_rows(self) -> int: ...
    def hold(self) -> HeldFrame: ...

class HeldFrame:
    def path(self) -> str: ...

def named_columns(headings: list[str], has_relation: bool, /) -> list[int] | None:
    """The columns of the start, with `has_relation` the relation, and the end, if they are named."""

def run(
    command: str,
    model: Model | None,
    model_path: bytes,
    words: Sequence[bytes],
    given: Given,
    queries: list[list[str]] | None,
    communicator: int | None,
    watcher: Watcher,
    /,
) -> tuple[dict[str, list[Any]], Any]:
    """The columns of the command's list, and its record; on every rank."""

def gather(mine: str, communicator: int | None, watcher: Watcher, /) -> list[str]:
    """Every rank's string, and then this rank's number."""

def self_communicator() -> int: ...
def factor(
    row_count: int,
    starts: NDArray[Any],
    rows: NDArray[Any],
    values: NDArray[Any],
    rank: int,
    tolerance: float,
    max_iterations: int | None,
    seed: int,
    centres: bool,
    watcher: Watcher,
    /,
) -> tuple[NDArray[np.float64], list[float], NDArray[np.float64]]:
    """U, the singular values and V of a matrix in canonical CSC form."""
