"""An open model, with a method for each command that takes one."""

import html
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _native
from ._calls import PathLike, flattened, is_path, offer_commands, run
from ._errors import UsageError
from ._ranks import Communicator
from ._tables import labels_of, triples_of
from ._watching import Watcher, warn

# A label may be given as a number, as the rows of a matrix are.
Label = str | bytes | int | float
Labels = Label | Iterable[Label]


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

    def info(self, *, verify: bool = False) -> dict[str, Any]:
        """What the model holds and how it was made. `verify` first reads it against its checksums."""
        return dict(run("info", self, verify=verify))

    def recipe(self) -> str:
        """The recipe that made it, as TOML."""
        return self._native.recipe()

    def rules(self, top: int = 20) -> pd.DataFrame:
        """A learned model's most confident rules, in words."""
        return run("info", self, rules=True, top=top)

    def similar(self, *concepts: Labels, top: int = 10, **flags: Any) -> pd.DataFrame:
        return run("similar", self, concepts, top=top, **flags)

    def related(self, *concepts: Labels, top: int = 10, **flags: Any) -> pd.DataFrame:
        return run("related", self, concepts, top=top, **flags)

    def analogy(self, a: Label, b: Label, c: Label, top: int = 10, **flags: Any) -> pd.DataFrame:
        return run("analogy", self, a, b, c, top=top, **flags)

    def known(self, concept: Label, top: int = 10) -> pd.DataFrame:
        return run("known", self, concept, top=top)

    def predict(
        self, *slots: Label, top: int = 10, new: bool = False, explain: bool = False, **flags: Any
    ) -> pd.DataFrame:
        """Fills the slots that "_" leaves open, as in `predict("dog", "CapableOf", "_")`.

        In place of slots it takes `feature`, a list of (start, relation, end, weight).
        """
        return run("predict", self, slots, top=top, new=new, explain=explain, **flags)

    def query(self, conditions: str, top: int = 10, **flags: Any) -> pd.DataFrame:
        """Several conditions at once, as in `query("?x IsA bird . not ?x CapableOf fly")`."""
        return run("query", self, conditions, top=top, **flags)

    def score(
        self, assertions: pd.DataFrame | Iterable[Sequence[Label]], **flags: Any
    ) -> pd.DataFrame:
        """A row for each assertion, in the order given and with the frame's own index.

        It takes the columns start, relation and end, or else the first three; a model of a plain matrix
        takes a row and a column. One that cannot be scored gets NaN, and a warning counts them.
        Flags: evidence, explain.
        """
        asked, queries = triples_of(assertions, self._native.has_relations())
        scored, said = run("predict", self, _queries=queries, **flags)
        _warn_of(said["errors"], "rows have no score")
        _warn_of(list(dict.fromkeys(said["warnings"])), "warnings were given")
        scored = scored.drop(columns=["start", "relation", "end"], errors="ignore")
        return asked.assign(**{"score": np.nan, **{name: scored[name].values for name in scored}})

    def axes(self, count: int | None = None, top: int = 10, **flags: Any) -> pd.DataFrame:
        return run("axes", self, count=count, top=top, **flags)

    def search(self, text: str, top: int = 10, **flags: Any) -> pd.DataFrame:
        if "queries" in flags:
            raise UsageError(
                "search takes one text; call it for each query, or measure them with evaluate"
            )
        return run("search", self, text, top=top, **flags)

    def recommend(self, *liked: Labels, top: int = 10, **flags: Any) -> pd.DataFrame:
        return run("recommend", self, liked, top=top, **flags)

    def infer(self, data: object, top: int = 5, **flags: Any) -> pd.DataFrame:
        """Places new documents, rows or concepts, in the order given. `data` is as a source of `build`."""
        return run("infer", self, data, top=top, **flags)

    def classify(self, documents: object, top: int = 10, **flags: Any) -> pd.DataFrame:
        return run("classify", self, documents, top=top, **flags)

    def evaluate(self, **tests: Any) -> Any:
        """Measures the model, as in `evaluate(links=frame)`. Gives a Series, or with `by` a DataFrame."""
        if isinstance(tests.get("against"), Model):
            tests["against"] = tests["against"].path
        figures = run("evaluate", self, **tests)
        figures.pop("warnings", None)
        groups = f"by_{tests.get('by')}"
        return pd.DataFrame(figures[groups]) if groups in figures else pd.Series(figures)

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
        wanted = None if labels is None else labels_of(flattened([labels]))
        return self._vectors(wanted, kind, scale, in_, aligned)[1]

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
        if flags.get("labels") is not None and not is_path(flags["labels"]):
            flags["labels"] = pd.Series(labels_of(flattened([flags["labels"]])), dtype=object)
        run("export", self, output=output, format=format, **flags)

    def report(self, output: PathLike) -> None:
        run("report", self, output=output)

    def learn(self, output: PathLike, *, comm: Communicator | None = None, **flags: Any) -> "Model":
        """Learns to predict, with a confidence, and opens the new model."""
        run("learn", self, output=output, comm=comm, **flags)
        return Model(output)

    def update(
        self,
        sources: object = None,
        output: PathLike | None = None,
        *,
        comm: Communicator | None = None,
        **flags: Any,
    ) -> "Model":
        """Adds data, and opens the new model. `sources` is as for `build`, or None."""
        if output is None:
            raise UsageError("update needs `output`, the path of the new model")
        run("update", self, sources, output=output, comm=comm, **flags)
        return Model(output)

    def complete(
        self, top: int | None = None, *, comm: Communicator | None = None, **flags: Any
    ) -> pd.DataFrame:
        return run("complete", self, top=top, comm=comm, **flags)

    def audit(
        self, top: int | None = None, *, comm: Communicator | None = None, **flags: Any
    ) -> pd.DataFrame:
        return run("audit", self, top=top, comm=comm, **flags)

    def align(
        self, a: str, b: str, *, comm: Communicator | None = None, **flags: Any
    ) -> pd.DataFrame:
        return run("align", self, a, b, comm=comm, **flags)

    def duplicates(
        self, top: int | None = None, *, comm: Communicator | None = None, **flags: Any
    ) -> pd.DataFrame:
        return run("duplicates", self, top=top, comm=comm, **flags)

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


# A method without a docstring gets its command's summary.
offer_commands(Model, of_model=True)


def _warn_of(messages: Sequence[str], what: str) -> None:
    """One warning for what may have come ten thousand times."""
    count = f"{len(messages):,} {what}; the first: " if len(messages) > 1 else ""
    if messages:
        warn(count + messages[0])
