"""Turns Python's arguments into a command's, and runs it."""

import csv
import json
import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeGuard

import pandas as pd

from . import _native
from ._errors import Error, UsageError
from ._ranks import Communicator, MpiRanks, Ranks
from ._tables import Table, table_of
from ._watching import Watcher

PathLike = str | os.PathLike[str]
_OTHER_NAMES = {"k": "rank"}
_ON_RANKS = {"build", "learn", "update", "tune", "sweep", "split", "complete", "audit", "align"}
_FILE_WORDS = re.compile("FILE|PATH")


def is_path(value: object) -> TypeGuard[PathLike]:
    return isinstance(value, (str, os.PathLike))


def _is_in_memory(value: object) -> bool:
    return not is_path(value) or os.fspath(value).endswith(".parquet")


def _word(value: object) -> str:
    if is_path(value):
        return os.fspath(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _guarded(frame: pd.DataFrame) -> pd.DataFrame:
    """The readers drop an apostrophe before =, +, - or @, so a label that has one needs two."""
    if all(pd.api.types.is_numeric_dtype(dtype) for dtype in frame.dtypes):
        return frame
    guarded = frame.copy()
    for position, dtype in enumerate(frame.dtypes):
        column = frame.iloc[:, position]
        if pd.api.types.is_numeric_dtype(dtype):
            continue
        needs_guard = column.astype(str).str.match(r"'+[=+\-@]")
        if needs_guard.any():
            guarded.isetitem(
                position, column.astype(object).mask(needs_guard, "'" + column.astype(str))
            )
    return guarded


class Call:
    """One command. Data in memory is handed to it in files, which last as long as the `with` block.

    The files lie in `beside`'s folder, if there is one, since all ranks must see them.
    """

    def __init__(
        self, command: str, comm: Communicator | None = None, beside: PathLike | None = None
    ) -> None:
        self.words: list[str] = []
        self._command = command
        self._known_flags = _native.flags_of(command)
        self._flags: dict[str, list[str]] = {}
        self._ranks = MpiRanks(comm) if command in _ON_RANKS else Ranks()
        self._beside = None if beside is None else Path(beside).absolute().parent
        self._folder: Path | None = None
        self._on_signal: list[_native.RemovedOnSignal] = []
        self._written = 0
        self._quiet = False

    def __enter__(self) -> "Call":
        return self

    def __exit__(self, *_: object) -> None:
        if self._folder is not None and self._ranks.rank == 0:
            shutil.rmtree(self._folder, ignore_errors=True)
        self._on_signal.clear()

    def add_source(self, name: str | None, data: object, keywords: Mapping[str, Any]) -> None:
        """A source, or some of it. What is in memory must have a name."""
        prefix = "" if name is None else f"{name}="
        is_shards = (
            isinstance(data, list) and data and all(isinstance(each, os.PathLike) for each in data)
        )
        for part in data if is_shards and isinstance(data, list) else [data]:
            if not _is_in_memory(part):
                self.words.append(prefix + _word(part))
                continue
            options = {
                key: value.get(name) if isinstance(value, Mapping) else value
                for key, value in keywords.items()
            }
            table = self._table_of(
                part, {key: value for key, value in options.items() if value is not None}
            )
            self.words.append(prefix + self._write(name or "data", table, "csv"))
            for flag, value in {
                "separator": "comma",
                "first-row": "header",
                **table.options,
            }.items():
                if options.get(flag.replace("-", "_")) is None:
                    self._flags.setdefault(flag, []).append(prefix + value)

    def add_keywords(self, keywords: Mapping[str, Any]) -> None:
        """`in_` is --in, `per_concept` is --per-concept, and a dict gives `NAME=VALUE` for each item."""
        for keyword, value in keywords.items():
            flag = _OTHER_NAMES.get(keyword, keyword).rstrip("_").replace("_", "-")
            if flag == "quiet":
                self._quiet = bool(value)
            elif flag not in self._known_flags:
                known = ", ".join(name.replace("-", "_") for name in self._known_flags)
                raise UsageError(f"{self._command} has no keyword '{keyword}'; it takes {known}")
            elif isinstance(value, Mapping):
                for name, each in value.items():
                    self._flags.setdefault(flag, []).extend(
                        f"{name}={word}" for word in self._words_for(flag, each)
                    )
            elif value is not None:
                self._flags.setdefault(flag, []).extend(self._words_for(flag, value))

    def run(
        self, model: _native.Model | None = None, queries: list[list[str]] | None = None
    ) -> list[Any]:
        """Each line of JSON that the command prints."""
        words = [os.fsencode(word) for word in self.words]
        flags = {
            flag: [os.fsencode(word) for word in values]
            for flag, values in self._flags.items()
            if values
        }
        with Watcher(self._quiet, self._reword) as watcher:
            try:
                printed = _native.run(
                    self._command, words, flags, model, queries, self._ranks.handle, watcher
                )
            except Error as error:
                raise type(error)(self._reword(str(error))) from None
        return [json.loads(line) for line in printed.splitlines()]

    def _words_for(self, flag: str, value: object) -> list[str]:
        takes = self._known_flags[flag]
        if isinstance(value, (pd.DataFrame, pd.Series)) and _FILE_WORDS.search(takes):
            return [self._write(flag, Table(pd.DataFrame(value)), "tsv")]
        if is_path(value) or not hasattr(value, "__iter__"):
            return [_word(value)]
        words = [word for each in value for word in self._words_for(flag, each)]
        return [",".join(words)] if "," in takes else words

    def _table_of(self, data: object, options: Mapping[str, object]) -> Table:
        def convert() -> Table:
            if not is_path(data):
                return table_of(data, options)
            frame = pd.read_parquet(data)
            return table_of(frame[self._ranks.rank :: self._ranks.size], options)

        table = self._ranks.agree(convert)
        # Each rank's part goes on counting from those before it.
        earlier = self._ranks.gather(table.numbered)[: self._ranks.rank]
        for column in table.numbered:
            table.frame[column] += sum(counts.get(column, 0) for counts in earlier)
        return table

    def _write(self, name: str, table: Table, suffix: str) -> str:
        """Collective. Returns a path that stands for every rank's part."""
        if self._folder is None:
            folder = self._beside or (Path.cwd() if self._ranks.size > 1 else None)
            made = self._ranks.agree(
                lambda: (
                    tempfile.mkdtemp(prefix=".blendspace-", dir=folder)
                    if self._ranks.rank == 0
                    else ""
                )
            )
            self._folder = Path(self._ranks.gather(made)[0])
        self._written += 1
        stem = f"{self._written}-{re.sub('[^A-Za-z0-9_-]', '_', name)}"
        is_shared = self._ranks.size > 1 and suffix == "csv"
        path = self._folder / (
            f"{stem}/{self._ranks.rank}.csv" if is_shared else f"{stem}.{suffix}"
        )
        self._on_signal += [
            _native.RemovedOnSignal(os.fsencode(each)) for each in {self._folder, path.parent, path}
        ]

        def write() -> None:
            path.parent.mkdir(exist_ok=True)
            if is_shared or self._ranks.rank == 0:
                _guarded(table.frame).to_csv(
                    path,
                    sep="," if suffix == "csv" else "\t",
                    index=False,
                    header=suffix == "csv",
                    quoting=csv.QUOTE_NONNUMERIC,
                )

        self._ranks.agree(write)
        return str(path.parent if is_shared else path)

    def _reword(self, message: str) -> str:
        """Speaks of the data that was given, and of its rows from 0, in place of files and lines."""
        if self._folder is None:
            return message

        def place(found: re.Match[str]) -> str:
            name, rank, suffix, line = found.groups()
            row = "" if line is None else f", row {int(line) - (2 if suffix == 'csv' else 1)}"
            return f"'{name}'{'' if rank is None else ' of rank ' + rank}{row}"

        files = (
            re.escape(str(self._folder)) + r"/\d+-([\w-]+)(?:/(\d+))?(?:\.(csv|tsv))?(?::(\d+))?"
        )
        return re.sub(files, place, message)
