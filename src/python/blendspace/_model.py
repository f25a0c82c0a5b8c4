"""An open model, with a method for each command that takes one."""

import html
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _native
from ._calls import Call, PathLike, is_path
from ._errors import UsageError
from ._ranks import Communicator
from ._tables import label_of, triples_of
from ._watching import Watcher, warn

# A label may be given as a number, as the rows of a matrix are.
Label = str | bytes | int | float
_TRIPLE = ["start", "relation", "end"]


def _words(labels: Iterable[Label | Iterable[Label]]) -> list[str]:
    """Takes `"dog", "cat"` and `["dog", "cat"]` alike."""
    return [
        label_of(word)
        for each in labels
        for word in (
            each if isinstance(each, Iterable) and not isinstance(each, (str, bytes)) else [each]
        )
    ]


def _frame(answer: Mapping[str, Any], columns: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(answer["results"], columns=None if answer["results"] else columns)


def add_sources(
    call: Call, sources: object, keywords: Mapping[str, Any], unnamed: str | None
) -> None:
    """Data in memory that has no name of its own gets `unnamed`."""
    if isinstance(sources, Mapping):
        for name, data in sources.items():
            call.add_source(str(name), data, keywords)
    elif is_path(sources):
        call.add_source(
            Path(sources).stem
            if os.fspath(sources).endswith(".parquet") and unnamed == "data"
            else None,
            sources,
            keywords,
        )
    elif (
        isinstance(sources, list)
        and sources
        and all(is_path(each) and os.path.exists(each) for each in sources)
    ):
        for path in sources:
            add_sources(call, path, keywords, unnamed)
    elif sources is not None:
        call.add_source(unnamed, sources, keywords)


class Model:
    """A model file, read as far as it is asked. Any number of threads may ask it at once.

    Methods are named as the commands, and keywords as their flags: `per_concept` is --per-concept,
    `in_` is --in and `not_` is --not. A DataFrame has the columns of the command's --json. Where a
    flag takes a file, a DataFrame with the file's columns will do.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).absolute()
        self._native = _native.Model(os.fsencode(self.path))

    def __reduce__(self) -> tuple[type["Model"], tuple[Path]]:
        return Model, (self.path,)

    def _run(
        self,
        command: str,
        words: Iterable[str],
        keywords: Mapping[str, Any],
        comm: Communicator | None = None,
    ) -> Any:
        with Call(command, comm, keywords.get("output")) as call:
            call.words += [str(self.path), *words]
            call.add_keywords(keywords)
            return next(iter(call.run(self._native)), None)

    def info(self, *, verify: bool = False) -> dict[str, Any]:
        """What the model holds and how it was made. `verify` first reads it against its checksums."""
        return dict(self._run("info", [], {"verify": verify}))

    def recipe(self) -> str:
        """The recipe that made it, as TOML."""
        return self._native.recipe()

    def rules(self, top: int = 20) -> pd.DataFrame:
        """A learned model's most confident rules, in words."""
        return _frame(
            self._run("info", [], {"rules": True, "top": top}),
            ["kind", "confidence", "right", "reached", "rule"],
        )

    def similar(
        self, *concepts: Label | Iterable[Label], top: int = 10, **flags: Any
    ) -> pd.DataFrame:
        """The neighbours of a concept, or of several added up. Flags: not_, in_, kind, ranking, senses_of."""
        return _frame(
            self._run("similar", _words(concepts), {"top": top, **flags}), ["label", "score"]
        )

    def related(
        self, *concepts: Label | Iterable[Label], top: int = 10, **flags: Any
    ) -> pd.DataFrame:
        """What activation reaches as it spreads from the concepts. Flags: not_, in_, kind."""
        return _frame(
            self._run("related", _words(concepts), {"top": top, **flags}), ["label", "score"]
        )

    def analogy(self, a: Label, b: Label, c: Label, top: int = 10, **flags: Any) -> pd.DataFrame:
        """`a` is to `b` as `c` is to what? Flags: in_, ranking."""
        return _frame(
            self._run("analogy", _words([a, b, c]), {"top": top, **flags}), ["label", "score"]
        )

    def known(self, concept: Label, top: int = 10) -> pd.DataFrame:
        """What the sources say of a concept, the heaviest first."""
        return _frame(
            self._run("known", [label_of(concept)], {"top": top}), [*_TRIPLE, "weight", "sources"]
        )

    def predict(
        self, *slots: Label, top: int = 10, new: bool = False, explain: bool = False, **flags: Any
    ) -> pd.DataFrame:
        """Fills the slots that "_" leaves open, as in `predict("dog", "CapableOf", "_")`.

        `new` leaves out what the sources say, and `explain` adds the evidence. Flags: evidence, in_,
        and in place of slots `feature`, a list of (start, relation, end, weight).
        """
        answer = self._run(
            "predict", _words(slots), {"top": top, "new": new, "explain": explain, **flags}
        )
        return _frame(answer, [*_TRIPLE, "score", "known"] if slots else ["label", "score"])

    def score(
        self, assertions: pd.DataFrame | Iterable[Sequence[Label]], **flags: Any
    ) -> pd.DataFrame:
        """A row for each assertion, in the order given and with the frame's own index.

        It takes the columns start, relation and end, or else the first three; a model of a plain matrix
        takes a row and a column. One that cannot be scored gets NaN, and a warning counts them.
        Flags: evidence, explain.
        """
        asked, queries = triples_of(assertions, self._native.has_relations())
        with Call("predict") as call:
            call.words.append(str(self.path))
            call.add_keywords(flags)
            answers = call.run(self._native, queries)
        _warn_of([answer["error"] for answer in answers if "error" in answer], "rows have no score")
        _warn_of(
            list(dict.fromkeys(text for answer in answers for text in answer["warnings"])),
            "warnings were given",
        )
        scored = pd.DataFrame(
            [next(iter(answer["results"]), {}) for answer in answers], index=asked.index
        )
        results = scored.drop(columns=_TRIPLE, errors="ignore")
        return asked.assign(
            **{"score": np.nan, **{name: column.to_numpy() for name, column in results.items()}}
        )

    def axes(self, count: int | None = None, top: int = 10, **flags: Any) -> pd.DataFrame:
        """The ends of each axis, or each topic's words, phrases and documents. Flags: ranking, documents."""
        return _frame(
            self._run("axes", [], {"count": count, "top": top, **flags}), ["axis", "value"]
        )

    def search(self, text: str, top: int = 10, **flags: Any) -> pd.DataFrame:
        """Ranks documents for a query. Flags: ranking, not_, category, in_."""
        if "queries" in flags:
            raise UsageError(
                "search takes one text; call it for each query, or measure them with evaluate"
            )
        return _frame(self._run("search", [text], {"top": top, **flags}), ["id", "score"])

    def recommend(
        self, *liked: Label | Iterable[Label], top: int = 10, **flags: Any
    ) -> pd.DataFrame:
        """Ranks documents for a reader who liked these. Flags: ranking, category, in_."""
        return _frame(self._run("recommend", _words(liked), {"top": top, **flags}), ["id", "score"])

    def _read_new(self, command: str, data: object, flags: Mapping[str, Any]) -> Any:
        with Call(command) as call:
            call.words.append(str(self.path))
            call.add_source(None, data, {"method": self.info()["method"], **flags})
            call.add_keywords(flags)
            return next(iter(call.run(self._native)), {"results": []})

    def infer(self, data: object, top: int = 5, **flags: Any) -> pd.DataFrame:
        """Places new documents, rows or concepts, in the order given. `data` is as a source of `build`."""
        return _frame(
            self._read_new("infer", data, {"top": top, **flags}),
            ["label", "unexplained", "unknown", "vector", "similar"],
        )

    def classify(self, documents: object, top: int = 10, **flags: Any) -> pd.DataFrame:
        """Each document's labels and its tree of categories, in the order given. Flags: closest."""
        return _frame(
            self._read_new("classify", documents, {"top": top, **flags}),
            ["id", "labels", "categories"],
        )

    def evaluate(self, **tests: Any) -> Any:
        """Measures the model, as in `evaluate(links=frame)`. Gives a Series, or with `by` a DataFrame."""
        if isinstance(tests.get("against"), Model):
            tests["against"] = tests["against"].path
        figures = self._run("evaluate", [], tests)
        figures.pop("warnings", None)
        return (
            pd.DataFrame(figures["by_relation"]) if "by_relation" in figures else pd.Series(figures)
        )

    def _vectors(
        self, labels: list[str] | None, kind: str | None, scale: str, in_: str | None, aligned: bool
    ) -> tuple[list[str], NDArray[np.float32]]:
        with Watcher() as watcher:
            return self._native.vectors(
                labels, kind or "concept", scale, in_ or "", aligned, watcher
            )

    def vectors(
        self,
        labels: Iterable[Label] | None = None,
        *,
        kind: str | None = None,
        scale: str = "sigma",
        in_: str | None = None,
        aligned: bool = False,
    ) -> NDArray[np.float32]:
        """A row for each label, in the order given; without labels, in that of `labels()`.

        `kind` is concept, feature, document or column. `scale` is sigma (times the singular values),
        none or unit. `aligned` turns them onto the axes of the first model in a line of updates.
        """
        return self._vectors(
            None if labels is None else _words([labels]), kind, scale, in_, aligned
        )[1]

    def labels(self, *, kind: str | None = None, in_: str | None = None) -> list[str]:
        """All labels of a kind, sorted as text."""
        return self._vectors(None, kind, "none", in_, False)[0]

    def to_gensim(
        self, *, kind: str | None = None, scale: str = "sigma", in_: str | None = None
    ) -> Any:
        """The vectors as gensim's KeyedVectors, without those that are not represented."""
        from gensim.models import KeyedVectors

        labels, vectors = self._vectors(None, kind, scale, in_, False)
        is_represented = self._vectors(None, kind, "unit", in_, False)[1].any(axis=1)
        keyed = KeyedVectors(vectors.shape[1])
        keyed.add_vectors(
            [label for label, kept in zip(labels, is_represented, strict=True) if kept],
            vectors[is_represented],
        )
        return keyed

    def export(self, output: PathLike, format: str, **flags: Any) -> None:
        """Writes word2vec, tsv, npy, mtx or a slim model. Flags: kind, scale, in_, aligned, labels."""
        if flags.get("labels") is not None and not is_path(flags["labels"]):
            flags["labels"] = pd.Series(_words([flags["labels"]]), dtype=object)
        self._run("export", [], {"output": output, "format": format, **flags})

    def report(self, output: PathLike) -> None:
        """Draws the model in one HTML page."""
        self._run("report", [], {"output": output})

    def learn(self, output: PathLike, *, comm: Communicator | None = None, **flags: Any) -> "Model":
        """Learns to predict, with a confidence, and opens the new model. Flags: validation, judged and others."""
        self._run("learn", [], {"output": output, **flags}, comm)
        return Model(output)

    def update(
        self, sources: object, output: PathLike, *, comm: Communicator | None = None, **flags: Any
    ) -> "Model":
        """Adds data, and opens the new model. `sources` is as for `build`, or None. Flags: remove, keep_axes and others."""
        with Call("update", comm, output) as call:
            call.words.append(str(self.path))
            add_sources(call, sources, {"method": self.info()["method"], **flags}, None)
            call.add_keywords({"output": output, **flags})
            call.run()
        return Model(output)

    def complete(
        self, top: int | None = None, *, comm: Communicator | None = None, **flags: Any
    ) -> pd.DataFrame:
        """The likeliest missing assertions of the whole base. Flags: relations, per_concept, unlinked, min_confidence."""
        return _frame(
            self._run("complete", [], {"top": top, **flags}, comm),
            [*_TRIPLE, "score", "confidence"],
        )

    def audit(
        self, top: int | None = None, *, comm: Communicator | None = None, **flags: Any
    ) -> pd.DataFrame:
        """The stored assertions that the rest supports least, worst first."""
        return _frame(
            self._run("audit", [], {"top": top, **flags}, comm),
            [*_TRIPLE, "score", "source", "denied_by"],
        )

    def align(
        self, a: str, b: str, *, comm: Communicator | None = None, **flags: Any
    ) -> pd.DataFrame:
        """Matches the unlinked concepts of source `a` with those of `b`. Flags: spelling, top, min_confidence."""
        return _frame(self._run("align", [a, b], flags, comm), ["left", "right", "confidence"])

    def _facts(self) -> dict[str, str]:
        info = self.info()
        return {
            "method": f"{info['method']}{', learned' if info['learned'] else ''}",
            "k": str(info["rank"]),
            "matrix": f"{info['rows']:,} by {info['columns']:,}",
            "sources": " + ".join(source["name"] for source in info["sources"]),
        }

    def __repr__(self) -> str:
        facts = "; ".join(f"{name}: {value}" for name, value in self._facts().items())
        return f"<blendspace.Model {self.path.name}; {facts}>"

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{name}</th><td>{html.escape(value)}</td></tr>"
            for name, value in self._facts().items()
        )
        return f"<table><caption>{html.escape(self.path.name)}</caption>{rows}</table>"


def _warn_of(messages: Sequence[str], what: str) -> None:
    """One warning for what may have come ten thousand times."""
    if messages:
        warn(
            messages[0]
            if len(messages) == 1
            else f"{len(messages):,} {what}; the first: {messages[0]}"
        )
