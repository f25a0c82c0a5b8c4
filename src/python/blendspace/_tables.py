"""Data in memory as the tables that the program's readers take."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse

from ._errors import UsageError

# A frame of numbers alone is a matrix, unless it has such columns, which then hold ids.
_ID_COLUMNS = (
    {"start", "end"},
    {"head", "tail"},
    {"subject", "object"},
    {"row", "column"},
    {"user", "item"},
)


@dataclass
class Table:
    frame: pd.DataFrame
    # How to read it, as flags.
    options: dict[str, str] = field(default_factory=dict)
    # The columns that hold positions, each with how many this rank has used.
    numbered: dict[str, int] = field(default_factory=dict)


def is_matrix(data: object) -> bool:
    return bool(scipy.sparse.issparse(data)) or (
        isinstance(data, np.ndarray) and data.dtype.kind in "biuf"
    )


def _cells(matrix: Any, transposed: bool) -> Table:
    """Rows and columns are called by their positions. One without cells gets a zero, so that it stays."""
    if matrix.ndim != 2:
        raise UsageError(f"a matrix has two dimensions, not {matrix.ndim}; reshape it")
    cells = scipy.sparse.coo_matrix(matrix, dtype=float)
    height, width = cells.shape
    empty_rows = np.setdiff1d(np.arange(height), cells.row)
    empty_columns = np.setdiff1d(np.arange(width if height else 0), cells.col)
    rows = np.concatenate([cells.row, empty_rows, np.zeros_like(empty_columns)])
    columns = np.concatenate([cells.col, np.zeros_like(empty_rows), empty_columns])
    values = np.concatenate([cells.data, np.zeros(len(rows) - cells.nnz)])
    frame = pd.DataFrame(
        {
            "row": columns if transposed else rows,
            "column": rows if transposed else columns,
            "value": values,
        }
    )
    return Table(frame, {"format": "cells"}, {"column" if transposed else "row": height})


def _of_frame(frame: pd.DataFrame, options: Mapping[str, object]) -> Table:
    names = {str(name).lower() for name in frame.columns}
    if "text" in names and "id" not in names and "columns" not in options:
        return Table(frame.assign(id=frame.index), {"format": "documents"})
    is_numeric = all(pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes)
    has_ids = "columns" in options or any(pair <= names for pair in _ID_COLUMNS)
    if options.get("format", "table" if is_numeric and not has_ids else "auto") != "table":
        return Table(frame)
    named = frame.copy()
    named.insert(0, "name", frame.index, allow_duplicates=True)
    return Table(named, {"format": "table", "first-column": "names"})


def table_of(data: object, options: Mapping[str, object]) -> Table:
    """`options` are the user's own for this data."""
    if isinstance(data, pd.DataFrame):
        return _of_frame(data, options)
    if is_matrix(data):
        # Topic models have their documents as columns, and scikit-learn's users have them as rows.
        return _cells(data, transposed=options.get("method") in ("lda", "plsa"))
    if isinstance(data, (pd.Series, Mapping)):
        texts = pd.Series(data, dtype=object)
        return Table(
            pd.DataFrame({"id": texts.index, "text": texts.to_numpy()}), {"format": "documents"}
        )
    if not isinstance(data, Iterable):
        raise UsageError(
            f"cannot read a {type(data).__name__}; give a path, a DataFrame, a matrix or a list of texts"
        )
    items = list(data)
    if all(isinstance(item, str) for item in items):
        return Table(
            pd.DataFrame({"id": range(len(items)), "text": items}),
            {"format": "documents"},
            {"id": len(items)},
        )
    if all(isinstance(item, tuple) and len(item) == len(items[0]) in (3, 4) for item in items):
        return Table(
            pd.DataFrame(items, columns=["start", "relation", "end", "weight"][: len(items[0])])
        )
    raise UsageError(
        "a list must hold texts alone, or tuples of start, relation and end; or give a DataFrame or an array"
    )
