"""The commands that start from sources."""

from typing import Any

import pandas as pd

from ._calls import PathLike, run
from ._errors import UsageError
from ._model import Model
from ._ranks import Communicator


def build(
    sources: object, output: PathLike, *, comm: Communicator | None = None, **flags: Any
) -> Model:
    """Builds a model, writes it to `output`, and opens it.

    `sources` is one source, or a dict of them by name. A source is one of these:

    - a path, a folder or a glob, or a list of `pathlib.Path`;
    - a DataFrame of assertions (start, relation, end, and perhaps weight), of cells (row, column,
      value), of documents (text, and perhaps id, title and labels), or of numbers alone;
    - a SciPy or NumPy matrix, whose rows and columns are called by their positions from 0;
    - a list of texts, called likewise, or a Series of them.

    Keywords are the flags of `blendspace build`, as in `rank=100, learn=True`. One that is for a source
    may be a dict, as in `weight={"mine": 0.5}`.

    Under mpirun every rank of `comm`, or else of the whole job, makes the same call. Data in memory is
    then that rank's own part.
    """
    if flags.get("dry_run"):
        raise UsageError("a dry run gives no model; call blendspace.dry_run")
    run("build", None, sources, comm=comm, output=output, **flags)
    return Model(output)


def dry_run(sources: object, *, comm: Communicator | None = None, **flags: Any) -> dict[str, Any]:
    """What that build would need: its shape, memory and disk, and an #SBATCH header."""
    return dict(run("build", None, sources, comm=comm, dry_run=True, **flags))


def split(
    sources: object, output: PathLike, *, comm: Communicator | None = None, **flags: Any
) -> pd.Series:
    """Writes train.tsv, valid.tsv and test.tsv in the folder `output`, and counts them."""
    return pd.Series(run("split", None, sources, comm=comm, output=output, **flags))


def tune(
    sources: object, output: PathLike, *, comm: Communicator | None = None, **flags: Any
) -> pd.DataFrame:
    """Chooses weights or k on held-out data, and writes the recipe to `output`. Gives the trials, best first."""
    trials = pd.json_normalize(
        run("tune", None, sources, comm=comm, output=output, **flags)["trials"]
    )
    return trials.sort_values("score", ascending=False, kind="stable")


def sweep(sources: object, *, comm: Communicator | None = None, **flags: Any) -> pd.DataFrame:
    """A blend's top singular values as one weight varies."""
    return pd.DataFrame(run("sweep", None, sources, comm=comm, **flags)["points"])
