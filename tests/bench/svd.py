"""The solver beside SLEPc's, SciPy's and scikit-learn's.

svd.py conceptnet|two|three K [PEER...]
svd.py shapes|twins

The peers are cross, cross2 (on two ranks), job, arpack, propack, propack64 and randomized. `cross`
runs in a plain SLEPc program, and so does the plug-in beside it.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse
from common import (
    BLENDS,
    BUILD,
    DATA,
    ROOT,
    blendspace,
    build,
    in_scratch_folder,
    median_build,
    peer,
    show,
)

sys.path.append(str(ROOT / "tests/e2e"))
from petsc_files import write_petsc_matrix

os.environ["SCIPY_USE_PROPACK"] = "1"
SOLVERS = ("arpack", "propack", "propack64", "randomized")


def show_build(name, info, ours):
    show(
        name,
        info["seconds"]["factor"],
        ours["seconds"]["factor"],
        info["memory"],
        residual=info["max_residual"],
    )


def plain_slepc(solver, rank, ranks, tolerance=1e-4):
    launch = ["mpirun", "--oversubscribe", "-n", ranks] if ranks > 1 else []
    options = f"-file m.petsc -svd_type {solver} -svd_nsv {rank} -svd_tol {tolerance}".split()
    plugin = ["-dll_append", BUILD / "libsvdblock.so"] if solver == "block" else []
    line = [
        "time",
        "-f",
        "%M",
        "-o",
        "peak.txt",
        *launch,
        BUILD / "tests/plugin/plain_svd",
        *plugin,
        *options,
    ]
    result = json.loads(subprocess.check_output(list(map(str, line))))
    assert result["reason"] == "CONVERGED_TOL"
    memory = 1024 * int(Path("peak.txt").read_text())
    return {"seconds": result["seconds"], "memory": memory, "residual": result["error"]}


def blend(name, rank, *peers):
    folders = [DATA / source for source in BLENDS[name]]
    options = [*folders, "--classic", "-k", rank]
    peers = peers or ("cross", "cross2", "job", *SOLVERS)
    build(*options, ranks=2)
    blendspace("export", "m.h5", "--format", "mtx", "-o", "m.mtx")
    matrix = scipy.io.mmread("m.mtx").tocsr()
    scipy.sparse.save_npz("m.npz", matrix, compressed=False)
    write_petsc_matrix("m.petsc", matrix)
    for ranks, cross in ((2, "cross2"), (1, "cross")):
        ours = median_build(*options, ranks=ranks)
        show_build(f"block, {ranks} ranks", ours, ours)
        show(f"  whole command, {ranks} ranks", ours["wall"], ours["wall"], ours["memory"])
        for solver in ("block", "cross") if cross in peers else ():
            label = f"plain SLEPc, {solver}, {ranks} ranks"
            show(label, ours=ours["seconds"]["factor"], **plain_slepc(solver, rank, ranks))
    if "job" in peers:
        show("pandas + SciPy + h5py", ours=ours["wall"], **peer("whole_job", folders, int(rank)))
    for solver in (solver for solver in SOLVERS if solver in peers):
        show(solver, ours=ours["seconds"]["factor"], **peer("svd", solver, "m.npz", int(rank)))


def shapes():
    random = np.random.default_rng(1)
    for name, shape, cells in [
        ("tall", (200000, 3000), 600000),
        ("wide", (3000, 200000), 600000),
        ("dense", (1500, 1500), 700000),
        ("square", (4000, 6000), 60000),
    ]:
        places = tuple((size * random.random(cells) ** 2).astype(int) for size in shape)
        scipy.io.mmwrite(name, scipy.sparse.coo_matrix((random.random(cells), places), shape))
    cases = {name: [f"{name}.mtx", "-k", 50] for name in ("tall", "wide", "dense")}
    cases["raw counts"] = [DATA / "text/ap/ap.dat.gz", "--normalize", "none", "-k", 100]
    cases["k = 2"] = [DATA / "conceptnet4-en", "--classic", "-k", 2]
    cases["k = 1000"] = ["square.mtx", "-k", 1000]
    for name, options in cases.items():
        ours = build(*options)
        show_build(f"{name}: auto", ours, ours)
        for solver in ("cross", "trlanczos"):
            show_build(f"{name}: {solver}", build(*options, "--solver", solver), ours)


def twins():
    """The search's cost on matrices without twins. Equal values leave it the most candidates."""
    random = np.random.default_rng(1)
    lines, coordinates, cells = 500000, 150000, 1800000
    places = random.integers(lines, size=cells), (coordinates * random.random(cells) ** 2)
    for name, values in (("random", random.random(cells)), ("equal", np.ones(cells))):
        matrix = scipy.sparse.coo_matrix((values, (places[0], places[1].astype(int))))
        scales = scipy.sparse.diags(np.maximum(matrix.getnnz(axis=0), 1) ** -0.4)
        write_petsc_matrix("m.petsc", matrix @ scales)
        print(name, "values", flush=True)
        for launch in ([], ["mpirun", "--oversubscribe", "-n", "2"]):
            program = BUILD / "tests/bench/twin_search"
            subprocess.run([*launch, program, "m.petsc", "17", "100"], check=True)


if __name__ == "__main__":
    suites = {"shapes": shapes, "twins": twins}
    in_scratch_folder(suites.get(sys.argv[1], lambda: blend(*sys.argv[1:])))
