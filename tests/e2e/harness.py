"""Runs the program as a user does, and reads its files without it."""

import json
import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BLENDSPACE_BUILD", ROOT / "build"))
PROGRAM = BUILD / "blendspace"
DATA = Path(os.environ.get("BLENDSPACE_DATA", ROOT.parent / "shared/data"))
SAMPLES = ROOT / "jobs/samples"
SENSE = SAMPLES / "common-sense.tsv"
DOCUMENTS = SAMPLES / "documents.jsonl"
CASES = ROOT / "tests/fixtures/cases"
RAW = ["--format", "cells", "--classic", "--normalize", "none"]

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="BLENDSPACE_DATA holds no data")
on_all_ranks = pytest.mark.parametrize("ranks", [1, 2, 3, 4])


def launcher(ranks):
    mpirun = os.environ.get("BLENDSPACE_MPIRUN", "mpirun --oversubscribe --bind-to none")
    return [*mpirun.split(), "-n", str(ranks)] if ranks > 1 else []


def command(*words, ranks=1):
    return [*launcher(ranks), str(PROGRAM), *map(str, words)]


def run(*words, ranks=1, code=0, timeout=600, **options):
    done = subprocess.run(
        command(*words, ranks=ranks),
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
        **options,
    )
    assert done.returncode == code, done.stderr
    return done


def refused(*words, code=1, **options):
    """The one message of a command that must fail."""
    errors = run(*words, code=code, **options).stderr
    assert errors.count("blendspace: error:") == 1, errors
    return errors[errors.index("blendspace: error:") :].splitlines()[0]


def ask(*words, **options):
    return json.loads(run(words[0], "--json", *words[1:], **options).stdout)


def results(*words, **options):
    return ask(*words, **options)["results"]


def labels_of(*words, key="label"):
    return [row[key] for row in results(*words)]


def build(*words, output="m.h5", **options):
    """Returns what `info --json` says of the model."""
    return ask("build", *words, "-o", output, **options)


def log_of(*words, **options):
    """Builds m.h5, and returns what the build says."""
    return run("build", *words, "-o", "m.h5", **options).stderr


def warnings_in(log):
    return "\n".join(line for line in log.splitlines() if "warning:" in line)


def assertions(*words, **options):
    build(*words, "-k", 1, **options)
    return Stored().assertions()


def write(name, rows):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    text = rows if isinstance(rows, str) else "".join("\t".join(map(str, r)) + "\n" for r in rows)
    Path(name).write_text(text, encoding="utf-8", newline="")
    return name


def write_matrix(name, matrix, rows="r", columns="c", zeros=False):
    cells = np.ndenumerate(np.asarray(matrix, float))
    return write(
        name, [(f"{rows}{i:05}", f"{columns}{j:05}", x) for (i, j), x in cells if x or zeros]
    )


def write_documents(name, texts):
    return write(name, "".join(json.dumps({"id": i, "text": t}) + "\n" for i, t in texts.items()))


def random_triples(seed, count=600, concepts=60):
    random = np.random.default_rng(seed)
    ends = (concepts * random.random((count, 2)) ** 2).astype(int)
    return [
        (f"c{a}", f"R{random.integers(3)}", f"c{b}", random.integers(1, 4))
        for a, b in ends
        if a != b
    ]


def generate(folder, *numbers):
    subprocess.run([BUILD / "tests/bench/generate", folder, *map(str, numbers)], check=True)
    return folder


class Stored:
    def __init__(self, path="m.h5"):
        self.arrays = {}
        with h5py.File(path, "r") as file:
            file.visititems(self._keep)
        self.values = self["singular_values"]
        self.rows = self.strings("rows/labels")
        self.u = self["rows/factors"].astype(float)
        if "columns/factors" in self.arrays:
            self.columns = self.strings("columns/labels")
            self.v = self["columns/factors"].astype(float)

    def _keep(self, name, item):
        if isinstance(item, h5py.Dataset):
            self.arrays[name] = item[()]

    def __getitem__(self, name):
        return self.arrays[name]

    def strings(self, group):
        data, offsets = self[f"{group}/bytes"].tobytes(), self[f"{group}/offsets"]
        return [data[a:b].decode() for a, b in zip(offsets[:-1], offsets[1:], strict=True)]

    def product(self):
        return self.u * self.values @ self.v.T

    def cells(self, block=0):
        """The raw cells by row and column label."""
        columns, starts, rows, values = (
            self[f"blocks/{block}/{name}"] for name in ("columns", "starts", "rows", "values")
        )
        return {
            (self.rows[rows[i]], self.columns[column]): values[i]
            for column, a, b in zip(columns, starts[:-1], starts[1:], strict=True)
            for i in range(a, b)
        }

    def assertions(self, block=0):
        cells = self.cells(block).items()
        return {
            (row, *column.split("\t")[1:]): x for (row, column), x in cells if column[0] == "\t"
        }


def classic_matrix(triples, rows, columns):
    """AnalogySpace's normalised matrix, on the given axes."""
    matrix = np.zeros((len(rows), len(columns)))
    for start, relation, end, weight in triples:
        matrix[rows.index(start), columns.index(f"\t{relation}\t{end}")] += weight
        matrix[rows.index(end), columns.index(f"{start}\t{relation}\t")] += weight
    scale = np.sqrt(np.outer(np.linalg.norm(matrix, axis=1), np.linalg.norm(matrix, axis=0)))
    return np.divide(matrix, scale, where=scale > 0, out=matrix)


def spectrum(matrix):
    return np.linalg.svd(matrix, compute_uv=False)
