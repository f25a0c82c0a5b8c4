"""Hands Python's values to a command, as that command describes its arguments."""

import inspect
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np
import pandas as pd
import scipy.sparse

from . import _native
from ._errors import UsageError
from ._ranks import Communicator, MpiRanks, Ranks
from ._tables import Frames, is_in_memory, label_of
from ._watching import Watcher

PathLike = str | os.PathLike[str]
Given = dict[str, list[bool | int | float | bytes]]
_OTHER_KEYWORDS = {"k": "rank", "in": "in_", "not": "not_", "from": "from_"}


def is_path(value: object) -> TypeGuard[PathLike]:
    return isinstance(value, (str, os.PathLike))


def flattened(values: Iterable[Any]) -> list[Any]:
    """Takes `"dog", "cat"` and `["dog", "cat"]` alike."""
    return [
        item
        for each in values
        for item in (
            flattened(each)
            if isinstance(each, Iterable) and not isinstance(each, (str, bytes))
            else [each]
        )
    ]


def _text(value: object) -> str:
    if isinstance(value, (bool, np.bool_)):
        return str(value).lower()
    return os.fspath(value) if is_path(value) else label_of(value)


def _is_table(value: object) -> bool:
    """As against a path, or a list of paths or tables."""
    if isinstance(value, list):
        return bool(value) and all(isinstance(each, tuple) for each in value)
    if is_path(value):
        return is_in_memory(value)
    return isinstance(value, (pd.DataFrame, pd.Series, np.ndarray))


def _texts(
    argument: Mapping[str, str], value: object, key: str | None, frames: Frames
) -> list[str]:
    name = argument["name"]
    if name == "among" and isinstance(value, (list, tuple, set, frozenset)):
        value = pd.Series(sorted(map(label_of, flattened(value))), dtype=object)
    if argument["type"] == "file" and name != "output" and _is_table(value):
        return [
            frames.source(name, value, {}) if name == "remove" else frames.file(name, value, key)
        ]
    if isinstance(value, (str, bytes)) or not isinstance(value, Iterable):
        return [_text(value)]
    texts = [text for each in value for text in _texts(argument, each, key, frames)]
    return [",".join(texts)] if "," in argument["values"] else texts


def _values(argument: Mapping[str, str], value: object, frames: Frames) -> list[Any]:
    """A dict gives `NAME=VALUE` for each item."""
    if isinstance(value, Mapping):
        return [
            os.fsencode(f"{key}={text}")
            for key, each in value.items()
            for text in _texts(argument, each, key, frames)
        ]
    if argument["type"] == "flag" and not argument["values"] and value in (False, True):
        # False is as if it were not given, so a recipe or a model keeps its own setting.
        return [True] if value else []
    is_number = isinstance(value, (int, float)) and abs(value) < 2**63
    if argument["type"] in ("integer", "real") and is_number:
        return [value]
    return [os.fsencode(text) for text in _texts(argument, value, None, frames)]


def _arguments(command: str, keywords: Mapping[str, Any], frames: Frames) -> Given:
    """Tables among them are held by `frames`. `quiet` is the caller's business."""
    known = _native.commands[command]["keywords"]
    given: Given = {}
    for keyword, value in keywords.items():
        argument = known.get(_OTHER_KEYWORDS.get(keyword, keyword).replace("-", "_"))
        if argument is None and keyword != "quiet":
            raise UsageError(f"{command} has no keyword '{keyword}'; it takes {', '.join(known)}")
        if argument is not None and value is not None:
            given.setdefault(argument["name"], []).extend(_values(argument, value, frames))
    return given


def _source(
    name: str | None, data: object, keywords: Mapping[str, Any], frames: Frames
) -> list[str]:
    """`[NAME=]PATH` for each part of one source."""
    options = {
        key: value.get(name) if isinstance(value, Mapping) else value
        for key, value in keywords.items()
    }
    are_shards = isinstance(data, list) and data and all(isinstance(p, os.PathLike) for p in data)
    return [
        ("" if name is None else f"{name}=")
        + (frames.source(name, part, options) if is_in_memory(part) else _text(part))
        for part in (data if are_shards and isinstance(data, list) else [data])
    ]


def _named(sources: object, is_new: bool) -> list[tuple[str | None, object]]:
    """A new model needs a name for data in memory, where an update finds the source itself."""
    # SciPy's dok matrices are dicts too.
    if isinstance(sources, Mapping) and not scipy.sparse.issparse(sources):
        return [(str(name), data) for name, data in sources.items()]
    if is_path(sources):
        return [(Path(sources).stem if is_new and is_in_memory(sources) else None, sources)]
    if (
        isinstance(sources, list)
        and sources
        and all(is_path(p) and os.path.exists(p) for p in sources)
    ):
        return [named for path in sources for named in _named(path, is_new)]
    return [] if sources is None else [("data" if is_new else None, sources)]


def run(
    command: str,
    model: Any,
    /,
    *operands: Any,
    comm: Communicator | None = None,
    _queries: list[list[str]] | None = None,
    **keywords: Any,
) -> Any:
    """Gives a DataFrame for a list, a dict for a record, and None if the command only writes a file.

    `model` is a Model or None. `_queries` gives the first result of each, and their errors and warnings.
    """
    if command not in _native.commands:
        raise UsageError(_native.why_only_asking)
    takes = _native.commands[command]["takes"]
    ranks = MpiRanks(comm) if _native.commands[command]["on_ranks"] else Ranks()
    with Frames(ranks) as frames, Watcher(bool(keywords.get("quiet"))) as watcher:
        given = _arguments(command, keywords, frames)
        if takes in ("files", "sources"):
            options = {"method": model._native.method(), **keywords} if model else keywords
            words = [
                word
                for each in operands
                for name, data in (
                    _named(each, not model) if takes == "sources" else [(None, each)]
                )
                for word in _source(name, data, options, frames)
            ]
        else:
            words = [label_of(each) for each in flattened(operands)]
        opened, path = (model._native, os.fsencode(model.path)) if model else (None, b"")
        encoded = [os.fsencode(word) for word in words]
        columns, record = _native.run(
            command, opened, path, encoded, given, _queries, ranks.handle, watcher
        )
    if _queries is not None:
        return pd.DataFrame(columns), record
    if record is not None or not columns:
        return record
    return pd.DataFrame(columns) if any(columns.values()) else pd.DataFrame(columns=list(columns))


def offer_commands(owner: object, of_model: bool) -> None:
    """Gives `owner` a function for each command that it lacks, and each function the help of its keywords."""

    def function_for(name: str) -> Any:
        def function(*operands: Any, **keywords: Any) -> Any:
            return run(name, *(operands if of_model else (None, *operands)), **keywords)

        function.__name__ = name
        return function

    for name, command in _native.commands.items():
        if command["takes_model"] != of_model:
            continue
        function = getattr(owner, name, None) or function_for(name)
        listed = "".join(
            f"\n    {key}: {each['help']}" for key, each in command["keywords"].items()
        )
        summary = inspect.getdoc(function) or command["summary"]
        function.__doc__ = f"{summary}\n\nKeywords, from the flags:{listed}"
        setattr(owner, name, function)
