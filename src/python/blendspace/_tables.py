"""Data in memory as the typed columns that the program's readers take."""

import datetime
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray

from . import _native
from ._errors import InputError, UsageError
from ._ranks import Ranks
from ._watching import warn

# A frame of numbers alone is a matrix, unless it has such columns, which then hold ids.
_ID_COLUMNS = (
    {"start", "end"},
    {"head", "tail"},
    {"subject", "object"},
    {"row", "column"},
    {"user", "item"},
)
# Other headings of ids, such as `source` and `target`, may be chance in a wider table of counts.
_WIDEST_TABLE_OF_IDS = 6
_WORD_LISTS = {"stopwords", "vocabulary", "row_labels", "column_labels", "labels", "among"}
# These may be as large as a source, so each rank reads a part. It reads the others whole.
_READ_IN_PARTS = {"bridge", "names", "descriptions", "attributes"}
_QRELS = ("q(uery)?(id)?|topic", "(doc(ument)?|corpus)(id|no)?", "rel(evance)?|score|label")
_WIDEST_TYPES = {"b": np.bool_, "i": np.int64, "u": np.uint64, "f": np.float64}


def label_of(value: Any) -> str:
    """A value as the readers spell it. A missing one is empty."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, (list, set, frozenset, np.ndarray)):
        return ";".join(sorted(map(label_of, value)))  # The labels of a document.
    if pd.isna(value) is True:
        return ""
    if isinstance(value, (float, np.floating)):
        return str(int(value)) if value.is_integer() else repr(float(str(value)))
    if isinstance(value, (datetime.datetime, np.datetime64)):
        return str(pd.Timestamp(value)).removesuffix(" 00:00:00")
    return str(value)


def _column(values: pd.Series | pd.Index) -> NDArray[Any]:
    """An array of one of the readers' types of number, or else of strings."""
    # Nullable and Arrow columns say which of NumPy's types they hold.
    dtype = getattr(values.dtype, "numpy_dtype", getattr(values.dtype, "subtype", values.dtype))
    kind = dtype.kind if isinstance(dtype, np.dtype) else "O"
    if kind == "c":
        raise UsageError("complex numbers cannot be read; give their real parts or their moduli")
    if kind == "f" or (kind in _WIDEST_TYPES and not values.hasnans):
        wanted = np.float32 if dtype == np.float32 else _WIDEST_TYPES[kind]
        missing = {"na_value": np.nan} if values.hasnans else {}
        return np.ascontiguousarray(values.to_numpy(wanted, **missing))
    objects = np.asarray(values.astype(object))
    if pd.api.types.infer_dtype(objects, skipna=False) == "string":
        return objects
    return np.array([label_of(value) for value in objects], dtype=object)


def labels_of(values: Iterable[Any]) -> list[str]:
    return [label_of(value) for value in values]


@dataclass
class _Table:
    columns: list[NDArray[Any]]
    # Empty if the columns have only numbers.
    headings: list[str]
    format: str = "auto"
    # A column that holds positions, and how many of them this rank has used.
    numbered: list[int] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def select(self, positions: Iterable[int]) -> None:
        chosen = [(self.columns[j], self.headings[j]) for j in positions]
        self.columns, self.headings = [pair[0] for pair in chosen], [pair[1] for pair in chosen]


def _headings(frame: pd.DataFrame) -> list[str]:
    is_numbered = all(isinstance(name, (int, np.integer)) for name in frame.columns)
    return [] if is_numbered else labels_of(frame.columns)


def _columns(frame: pd.DataFrame) -> list[NDArray[Any]]:
    return [_column(values) for _, values in frame.items()]


def _id_columns(headings: list[str]) -> list[int]:
    """Those that are named as the parts of triples or cells, unless that may well be chance."""
    if len(headings) > _WIDEST_TABLE_OF_IDS:
        return []
    # One letter names a variable as often as an id, as in the s, i and r of an epidemic.
    is_triple = any(set(letters) <= set(headings) for letters in ("hrt", "spo"))
    sure = [heading if len(heading) > 1 or is_triple else "" for heading in headings]
    # With two more columns left over, none is taken for the one that has no known name.
    sure += ["", ""]
    return _native.named_columns(sure, True) or _native.named_columns(sure, False) or []


def _with_index(frame: pd.DataFrame, wanted: Iterable[str] = ()) -> pd.DataFrame:
    """A named index counts as columns where the columns lack what it has."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    own, more = labels_of(frame.columns), labels_of(levels)
    adds_role = len(_id_columns(more + own)) > len(_id_columns(own))
    is_grouped = len(levels) > 1 and len(own) == 1 and own != ["text"]
    is_needed = adds_role or is_grouped or set(more) & set(wanted)
    return frame.reset_index(levels) if is_needed else frame


def _as_frame(data: Any) -> pd.DataFrame:
    """Takes whatever has rows and columns."""
    if isinstance(data, (str, os.PathLike)):
        # Otherwise integers with a gap among them would be rounded to floats.
        if pd.__version__.startswith("1."):
            return pd.read_parquet(data, use_nullable_dtypes=True)
        return pd.read_parquet(data, dtype_backend="numpy_nullable")
    if hasattr(data, "to_pandas"):
        data = data.to_pandas(integer_object_nulls=True)
    if isinstance(data, Mapping):
        data = pd.Series(data, dtype=object)
    if isinstance(data, pd.Series):
        rows = data.to_frame().reset_index(allow_duplicates=True)
        return rows if None not in data.index.names else rows.set_axis(range(rows.shape[1]), axis=1)
    if isinstance(data, (pd.DataFrame, np.ndarray)):
        return pd.DataFrame(data)
    if not isinstance(data, Iterable):
        raise UsageError(
            f"cannot read a {type(data).__name__}; give a path, a DataFrame, a matrix or a list of texts"
        )
    items = list(data)
    kinds = (tuple, list, np.ndarray, Mapping)
    if not all(isinstance(item, kinds) and len(item) == len(items[0]) for item in items):
        raise UsageError(
            "a list must hold texts alone, or tuples of one length; or give a DataFrame or an array"
        )
    # Left to itself, pandas would round large integers that have a None or a float among them.
    return pd.DataFrame(items, dtype=object)


def _cells(matrix: Any, transposed: bool) -> _Table:
    """Rows and columns are called by their positions. One without cells gets a zero, so that it stays."""
    if matrix.ndim != 2 or matrix.dtype.kind == "c":
        raise UsageError("give a matrix of real numbers, with two dimensions")
    if isinstance(matrix, np.ma.MaskedArray) and matrix.mask.any():
        raise InputError("the matrix has masked values; fill them in")
    cells = scipy.sparse.coo_matrix(matrix.astype(float, copy=False))
    height, width = cells.shape
    empty_rows = np.setdiff1d(np.arange(height), cells.row)
    empty_columns = np.setdiff1d(np.arange(width if height else 0), cells.col)
    rows = np.concatenate([cells.row, empty_rows, np.zeros_like(empty_columns)])
    columns = np.concatenate([cells.col, np.zeros_like(empty_rows), empty_columns])
    values = np.concatenate([cells.data, np.zeros(len(rows) - cells.nnz)])
    for i in np.flatnonzero(~np.isfinite(values))[:1]:
        raise InputError(f"the matrix has {values[i]} at [{rows[i]}, {columns[i]}]; replace it")
    ends = [columns, rows] if transposed else [rows, columns]
    return _Table([*ends, values], ["row", "column", "value"], "cells", [int(transposed), height])


def _is_matrix_of_numbers(frame: pd.DataFrame) -> bool:
    types = pd.api.types
    if not all(types.is_numeric_dtype(kind) or types.is_bool_dtype(kind) for kind in frame.dtypes):
        return False
    headings = _headings(frame)
    if any(pair <= {heading.lower() for heading in headings} for pair in _ID_COLUMNS):
        return False
    ids = [frame.iloc[:, j] for j in _id_columns(headings)[:2]]
    return not ids or any(types.is_bool_dtype(each) or (each % 1 > 0).any() for each in ids)


def _of_frame(frame: pd.DataFrame, options: Mapping[str, Any]) -> _Table:
    wanted = options.get("columns") or []
    format_ = options.get("format", "auto")
    if format_ != "table":
        frame = _with_index(frame, wanted.split(",") if isinstance(wanted, str) else wanted)
    headings = _headings(frame)
    names = {heading.lower() for heading in headings}
    if "text" in names and not names & {"id", "relation", "predicate"} and not wanted:
        return _Table([_column(frame.index), *_columns(frame)], ["id", *headings], "documents")
    if format_ != "table" and (format_ != "auto" or wanted or not _is_matrix_of_numbers(frame)):
        return _Table(_columns(frame), headings)
    if options.get("first_column") == "names":
        return _Table(_columns(frame), labels_of(frame.columns), "table")
    return _Table(
        [_column(frame.index), *_columns(frame)], ["", *labels_of(frame.columns)], "table"
    )


def _source_table(data: Any, options: Mapping[str, Any]) -> _Table:
    has_numbers = isinstance(data, np.ndarray) and data.dtype.kind in "biufc"
    if scipy.sparse.issparse(data) or (
        has_numbers and options.get("format") not in ("triples", "edges")
    ):
        # Topic models have their documents as columns, and scikit-learn's users have them as rows.
        return _cells(data, transposed=options.get("method") in ("lda", "plsa"))
    if isinstance(data, Mapping) or (isinstance(data, pd.Series) and data.index.nlevels == 1):
        return _of_frame(pd.Series(data, dtype=object).rename_axis(None).to_frame("text"), {})
    is_list = not isinstance(data, (pd.DataFrame, pd.Series)) and not hasattr(data, "to_pandas")
    if is_list and isinstance(data, Iterable) and getattr(data, "ndim", 1) == 1:
        data = data if isinstance(data, np.ndarray) else list(data)
        if all(isinstance(item, (str, bytes)) for item in data):
            columns = [np.arange(len(data)), np.array(labels_of(data), dtype=object)]
            return _Table(columns, ["id", "text"], "documents", [0, len(data)])
        if isinstance(data[0], (list, np.ndarray)) and np.asarray(data[0]).dtype.kind in "biuf":
            raise UsageError("give a matrix as a NumPy array, and triples of ids as tuples")
    return _of_frame(_as_frame(data), options)


def _flag_table(flag: str, data: Any, key: str | None) -> _Table:
    if flag in _WORD_LISTS and not isinstance(data, pd.DataFrame):
        return _Table([np.array(labels_of(data), dtype=object)], [])
    table = _of_frame(_as_frame(data), {"format": "triples"})
    sides = (key or "").split(":")
    if flag == "bridge" and set(sides) <= set(table.headings):
        renamed = dict(zip(sides, ("left", "right"), strict=True))
        table.headings = [renamed.get(heading, heading) for heading in table.headings]
    if flag == "qrels":
        plain = [re.sub("[ _-]", "", heading.lower()) for heading in table.headings]
        found = [[j for j, name in enumerate(plain) if re.fullmatch(role, name)] for role in _QRELS]
        if all(found):
            table.select(positions[0] for positions in found)
    return table


def triples_of(data: Any, has_relations: bool) -> tuple[pd.DataFrame, list[list[str]]]:
    """The columns start, relation and end, or without relations start and end; and their labels."""
    given = _as_frame(data)
    frame = _with_index(given).set_axis(given.index)
    names = ["start", "relation", "end"] if has_relations else ["start", "end"]
    if frame.shape[1] < len(names):
        if len(frame):
            raise UsageError(f"score needs the columns {', '.join(names)}")
        return pd.DataFrame(columns=names), []
    positions = _native.named_columns(_headings(frame), has_relations) or range(len(names))
    slots = frame.iloc[:, list(positions[: len(names)])].set_axis(names, axis=1)
    labels = _native.Frame(_columns(slots)).texts(len(slots))
    if any(label in ("_", "") for row in labels for label in row):
        raise UsageError(
            "score takes whole assertions; drop those with a missing label, or ask predict to fill it"
        )
    return slots, labels


def is_in_memory(value: object) -> bool:
    """pandas reads a Parquet file, so that counts too."""
    return not isinstance(value, (str, os.PathLike)) or os.fspath(value).endswith(".parquet")


class Frames:
    """Lets the readers take data in memory, on this thread and as long as the `with` block lasts.

    `source` and `file` are collective. Each gives a path that stands for all ranks' parts.
    """

    def __init__(self, ranks: Ranks) -> None:
        self._ranks = ranks
        self._held: list[_native.HeldFrame] = []

    def __enter__(self) -> "Frames":
        return self

    def __exit__(self, *_: object) -> None:
        self._held.clear()

    def source(self, name: str | None, data: object, options: Mapping[str, Any]) -> str:
        """`options` are the user's own for this data."""
        name = name or "data"
        given = {option: value for option, value in options.items() if value is not None}
        is_file = isinstance(data, (str, os.PathLike))
        table = self._agreed(lambda: _source_table(_as_frame(data) if is_file else data, given))
        if not is_file and self._is_everywhere(table) and len(table) > 0:
            warn(f"all ranks gave the same '{name}', so it counts once for each; give each a part")
        return self._hold(name, self._share_of(table) if is_file else table, True)

    def file(self, flag: str, data: object, key: str | None = None) -> str:
        """For a flag that takes a file. `key` is the source or the bridge that it is for."""
        flag = flag.replace("-", "_")
        if flag == "heldout":
            return self.source(flag, data, {"method": "lda"})
        table = self._agreed(lambda: _flag_table(flag, data, key))
        in_parts = flag in _READ_IN_PARTS
        if self._is_everywhere(table):
            table = self._share_of(table) if in_parts else table
        elif self._ranks.size > 1 and not in_parts:
            parts = self._ranks.gather(_native.Frame(table.columns).texts(len(table)))
            table.columns = _columns(pd.DataFrame([row for part in parts for row in part]))
        # A model stores what it needs of its details, and their running text only if it is asked to.
        return self._hold(flag, table, in_parts, is_kept=flag not in ("descriptions", "attributes"))

    def _is_everywhere(self, table: _Table) -> bool:
        """Whether there are several ranks, and each gave the same table."""
        if self._ranks.size == 1:
            return False
        return len(set(self._ranks.gather(_native.Frame(table.columns).hash_of_rows()))) == 1

    def _share_of(self, table: _Table) -> _Table:
        rank, size = self._ranks.rank, self._ranks.size
        table.columns = [np.array_split(column, size)[rank] for column in table.columns]
        return table

    def _agreed(self, convert: Callable[[], _Table]) -> _Table:
        """This rank's part, with the columns of the first that has rows."""
        table = self._ranks.agree(convert)
        shapes = self._ranks.gather([len(table), table.format, len(table.columns), table.headings])
        filled = [shape[1:] for shape in shapes if shape[0] > 0]
        if len({(kind, width, *sorted(names)) for kind, width, names in filled}) > 1:
            raise InputError(
                "the ranks' parts differ in their columns, or in being a table of numbers; give "
                "all the same columns, or say what they are with format="
            )
        if filled and len(table) == 0:
            table.format, width, table.headings = filled[0]
            table.columns, table.numbered = [np.empty(0, np.int64)] * width, []
        elif filled and table.headings != filled[0][2]:
            table.select(map(table.headings.index, filled[0][2]))
        # Each rank's positions go on from those of the ranks before it.
        earlier = self._ranks.gather(table.numbered)[: self._ranks.rank]
        if table.numbered:
            table.columns[table.numbered[0]] += sum(used[1] for used in earlier if used)
        return table

    def _hold(self, name: str, table: _Table, in_parts: bool, is_kept: bool = False) -> str:
        ranks = self._ranks if in_parts else Ranks()
        frame = _native.Frame(table.columns)
        frame.name = re.sub("[^A-Za-z0-9_-]", "_", name)
        frame.headings, frame.format, frame.is_kept = table.headings, table.format, is_kept
        frame.in_parts, frame.rank = in_parts, ranks.rank if ranks.size > 1 else None
        counts = ranks.gather(len(table))
        frame.first_row, frame.total_rows = sum(counts[: ranks.rank]), sum(counts)
        frame.hash = sum(ranks.gather(frame.hash_of_rows())) % 2**64
        heads = ranks.gather(frame.texts(frame.head_rows() - frame.first_row))
        frame.head = [
            [each.encode(errors="replace") for each in row] for part in heads for row in part
        ]
        self._held.append(frame.hold())
        return self._held[-1].path()
