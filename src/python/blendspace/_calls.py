"""Turns Python's arguments into a command's, and runs it."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any, TypeGuard

import numpy as np
import pandas as pd

from . import _native
from ._errors import UsageError
from ._ranks import Communicator, MpiRanks, Ranks
from ._tables import Frames, is_in_memory
from ._watching import Watcher

PathLike = str | os.PathLike[str]
_OTHER_NAMES = {"k": "rank"}
_ON_RANKS = {"build", "learn", "update", "tune", "sweep", "split", "complete", "audit", "align"}
_FILE_WORDS = re.compile("FILE|PATH")


def is_path(value: object) -> TypeGuard[PathLike]:
    return isinstance(value, (str, os.PathLike))


def _word(value: object) -> str:
    if is_path(value):
        return os.fspath(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _is_table(value: object) -> bool:
    """As against a path, or a list of paths or tables."""
    if isinstance(value, list):
        return bool(value) and all(isinstance(each, tuple) for each in value)
    if is_path(value):
        return is_in_memory(value)
    return isinstance(value, (pd.DataFrame, pd.Series, np.ndarray))


class Call:
    """One command. The readers find its data in memory for as long as the `with` block lasts."""

    def __init__(
        self, command: str, comm: Communicator | None = None, beside: PathLike | None = None
    ) -> None:
        self.words: list[str] = []
        self._command = command
        self._known_flags = _native.flags_of(command)
        self._flags: dict[str, list[str]] = {}
        self._ranks = MpiRanks(comm) if command in _ON_RANKS else Ranks()
        self._frames = Frames(self._ranks)
        self._quiet = False

    def __enter__(self) -> "Call":
        return self

    def __exit__(self, *_: object) -> None:
        self._frames.__exit__()

    def add_source(self, name: str | None, data: object, keywords: Mapping[str, Any]) -> None:
        """A source, or some of it. What is in memory must have a name."""
        prefix = "" if name is None else f"{name}="
        is_shards = (
            isinstance(data, list) and data and all(isinstance(each, os.PathLike) for each in data)
        )
        for part in data if is_shards and isinstance(data, list) else [data]:
            if not is_in_memory(part):
                self.words.append(prefix + _word(part))
                continue
            options = {
                key: value.get(name) if isinstance(value, Mapping) else value
                for key, value in keywords.items()
            }
            self.words.append(prefix + self._frames.source(name, part, options))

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
                        f"{name}={word}" for word in self._words_for(flag, each, name)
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
        with Watcher(self._quiet) as watcher:
            printed = _native.run(
                self._command, words, flags, model, queries, self._ranks.handle, watcher
            )
        return [json.loads(line) for line in printed.splitlines()]

    def _words_for(self, flag: str, value: object, key: str | None = None) -> list[str]:
        takes = self._known_flags[flag]
        if _FILE_WORDS.search(takes) and flag != "output" and _is_table(value):
            if flag == "remove":
                return [self._frames.source(flag, value, {})]
            return [self._frames.file(flag, value, key)]
        if is_path(value) or not hasattr(value, "__iter__"):
            return [_word(value)]
        words = [word for each in value for word in self._words_for(flag, each, key)]
        return [",".join(words)] if "," in takes else words
