"""The Python package, against the program."""

import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from harness import (
    BUILD,
    DOCUMENTS,
    ROOT,
    SAMPLES,
    SENSE,
    Stored,
    ask,
    build,
    generate,
    launcher,
    random_triples,
    refused,
    results,
    run,
    spectrum,
    write,
)
from manual import blocks
from numpy.testing import assert_allclose

blendspace = pytest.importorskip("blendspace")
COLUMNS = ["start", "relation", "end", "weight"]


def frame_of(triples):
    return pd.DataFrame(triples, columns=COLUMNS)


def assert_as_program(frame, *words):
    pd.testing.assert_frame_equal(frame, pd.DataFrame(results(*words)))


def test_the_manuals_page_runs_and_agrees_with_the_program():
    shutil.copytree(ROOT / "jobs", "jobs")
    names = {}
    exec("".join(blocks("docs/python.md", "python")), names)
    scored, model = names["scored"], names["model"]
    assert len(scored) == 10_000 and scored.confidence.between(0, 1).all()
    by_guessing = max(names["is_animal"].mean(), 1 - names["is_animal"].mean())
    assert names["accuracy"] > by_guessing + 0.2
    asked = write("asked.tsv", scored[COLUMNS[:3]].head(300).to_numpy())
    lines = run("predict", "model.h5", "--batch", asked, "--json").stdout.splitlines()
    assert [json.loads(line)["results"][0]["confidence"] for line in lines] == list(
        scored.confidence[:300]
    )
    assert_as_program(
        model.complete(top=20, relations=["IsA", "HasA"]),
        "complete",
        "model.h5",
        "--top",
        20,
        "--relations",
        "IsA,HasA",
    )
    assert_as_program(model.audit(top=5), "audit", "model.h5", "--top", 5)
    assert_as_program(model.rules(), "info", "model.h5", "--rules")
    links = names["facts"].head(40)
    with pytest.warns(blendspace.BlendspaceWarning):
        figures = model.evaluate(links=links)
    assert (
        figures["mrr"]
        == ask("evaluate", "model.h5", "--links", write("l.tsv", links.to_numpy()))["mrr"]
    )


def test_each_question_gives_the_programs_answer():
    build(SENSE, DOCUMENTS, "--ontology", SAMPLES / "ontology.tsv", "-k", 12)
    model = pickle.loads(pickle.dumps(blendspace.open("m.h5")))
    assert model.info() == ask("info", "m.h5") and "k: 12" in repr(model)
    assert model.recipe() == run("info", "m.h5", "--recipe").stdout
    for frame, words in [
        (model.similar("dog", "cat", not_=["wolf"], top=3), "similar dog cat --not wolf --top 3"),
        (model.related(["kitchen"]), "related kitchen"),
        (model.analogy("dog", "bark", "cat"), "analogy dog bark cat"),
        (model.known("dog"), "known dog"),
        (
            model.predict("finch", "_", "_", new=True, explain=True),
            "predict finch _ _ --new --explain",
        ),
        (model.predict(feature=[("_", "IsA", "bird", -1)]), "predict --feature _ IsA bird -1"),
        (model.axes(count=2), "axes --count 2"),
        (model.search("eggs", ranking="keyword"), "search eggs --ranking keyword"),
        (model.recommend("d1"), "recommend d1"),
        (model.classify(DOCUMENTS, top=2), f"classify {DOCUMENTS} --top 2"),
    ]:
        command, *arguments = words.split()
        assert_as_program(frame, command, "m.h5", *arguments)
    texts = ["boil the eggs", "a trout"] * 6
    new = write("new.tsv", [("id", "text"), *enumerate(texts)])
    assert_as_program(model.infer(texts), "infer", "m.h5", new, "--format", "documents")
    with ThreadPoolExecutor(8) as pool:
        assert all(
            frame.equals(model.similar("dog")) for frame in pool.map(model.similar, ["dog"] * 50)
        )


def test_known_lists_both_ends_and_the_sources():
    first = frame_of(
        [("a", "R", "b", 1), ("c", "S", "a", -5), ("a", "R", "a", 3), ("b", "R", "c", 9)]
    )
    model = blendspace.build({"x": first, "y": first[:1]}, "m.h5", rank=1)
    assert model.known("a").to_numpy().tolist() == [
        ["c", "S", "a", -5, ["x"]],
        ["a", "R", "a", 3, ["x"]],
        ["a", "R", "b", 2, ["x", "y"]],
    ]


def test_a_frame_builds_what_its_file_does():
    odd = ['# "a", b', "NA", "007", "é;|", "1,5"]
    triples = [
        *random_triples(1),
        *((label, "R0", "c1", 1.234) for label in odd),
        ("c1", "R9", "c2", 1e-30),
    ]
    frame = frame_of(triples)[["end", "weight", "start", "relation"]]
    model = blendspace.build({"a": frame, "b": Path(SENSE)}, "m.h5", k=8, weight={"b": 0.5})
    expected = {}
    for *triple, weight in triples:
        expected[tuple(triple)] = expected.get(tuple(triple), 0) + weight
    assert Stored().assertions() == expected
    assert "weight = 0.5" in model.recipe() and os.listdir() == ["m.h5"]
    larger = model.update({"a": frame_of([("new", "R0", "c1", 1)])}, "n.h5", keep_axes=True)
    assert np.array_equal(larger.vectors(odd), model.vectors(odd)) and larger.vectors(["new"]).any()


@pytest.mark.parametrize("kind", [np.array, scipy.sparse.csr_matrix, pd.DataFrame])
def test_a_matrixs_rows_come_back_in_its_order(kind):
    matrix = np.random.default_rng(1).random((25, 12)).round(3)
    matrix[11] = matrix[:, 3] = 0
    model = blendspace.build(kind(matrix), "m.h5", rank=11)
    rows, columns = model.vectors(range(25)), model.vectors(range(12), kind="column", scale="none")
    assert_allclose(rows @ columns.T, matrix, atol=1e-5)
    assert_allclose(model.score([(24, 0), (2, 10)]).score, matrix[[24, 2], [0, 10]], atol=1e-5)


def test_texts_and_documents():
    documents = pd.read_json(DOCUMENTS, lines=True)
    expected = build(DOCUMENTS, "-k", 4, output="file.h5")["singular_values"]
    for data, first in [
        (list(documents.text), "0"),
        (documents.set_index("id").text, "d1"),
        (documents[["text"]], "0"),
    ]:
        model = blendspace.build(data, "m.h5", rank=4)
        assert_allclose(model.info()["singular_values"], expected, rtol=1e-6)
        assert model.search(documents.text[0]).id[0] == first


def test_the_other_commands():
    frame = frame_of(random_triples(1, 900))
    assert blendspace.split(frame, "parts", test=0.2)["test"] == len(
        Path("parts/test.tsv").read_text().splitlines()
    )
    sources = {"a": frame, "b": frame_of(random_triples(2))}
    assert list(blendspace.sweep(sources, from_=1, to=4, points=3).weight) == pytest.approx(
        [1, 2, 4]
    )
    assert blendspace.tune(sources, "r.toml", rank=5).score.is_monotonic_decreasing
    assert blendspace.dry_run(frame)["records"] == len(frame)
    links = pd.DataFrame({"a": [f"c{i}" for i in range(20)], "b": [f"c{i}" for i in range(20)]})
    model = blendspace.build({"a": frame, "b": frame}, "m.h5", rank=10, bridge={"a:b": links})
    assert_as_program(model.align("a", "b", top=1), "align", "m.h5", "a", "b", "--top", 1)
    assert np.array_equal(model.vectors(["c30"], in_="b"), model.vectors(["b:c30"]))


def test_exports_keep_the_users_order():
    build(SENSE, "-k", 8)
    stored, wanted = Stored(), ["wren", "dog", "cat", "dog"]
    expected = (stored.u * stored.values)[[stored.rows.index(label) for label in wanted]]
    write("wanted.txt", '\ufeffwren\r\n"dog"\r\n\r\n cat\t\r\ndog')
    run("export", "m.h5", "--format", "npy", "--labels", "wanted.txt", "-o", "v.npy")
    assert_allclose(np.load("v.npy"), expected, rtol=1e-5)
    assert Path("v.npy.rows.txt").read_text().split() == wanted
    words = [
        "export",
        "m.h5",
        "--format",
        "tsv",
        "--labels",
        write("bad.txt", "dog\nzebra\n"),
        "-o",
    ]
    assert "zebra" in refused(*words, "v.tsv") and not Path("v.tsv").exists()
    assert "bad.txt" in refused(*words, "bad.txt", code=2)
    model = blendspace.open("m.h5")
    model.export("w.npy", "npy", labels=wanted)
    assert np.array_equal(model.vectors(wanted), np.load("w.npy"))
    assert_allclose(model.vectors(wanted), expected, rtol=1e-5)


def test_to_gensim():
    pytest.importorskip("gensim")
    build(SENSE, "--classic", "-k", 8)
    model = blendspace.open("m.h5")
    scores = [score for _, score in model.to_gensim().most_similar("knife", topn=5)]
    assert_allclose(scores, model.similar("knife", top=5).score, atol=1e-5)


def test_errors_and_warnings_are_pythons():
    model = blendspace.build(SENSE, "m.h5", rank=8)
    with pytest.raises(blendspace.InputError, match="dog"):
        model.similar("dgo")
    with pytest.raises(blendspace.UsageError, match="no keyword 'tpo'"):
        model.similar("dog", tpo=3)
    with pytest.raises(blendspace.InputError, match="'mine', row 1: "):
        blendspace.build({"mine": frame_of([("a", "R", "b", 1), ("a", "R", None, 1)])}, "n.h5")
    with pytest.raises(blendspace.NotConverged):
        blendspace.build(frame_of(random_triples(1, 6000, 900)), "n.h5", rank=10, iterations=2)
    with pytest.warns(blendspace.BlendspaceWarning, match="dogs") as caught:
        model.similar("dogs")
    assert caught[0].filename == __file__
    asked = pd.DataFrame([("dgo", "IsA", "pet"), ("dog", "IsA", "pet")], index=[7, 3])
    with pytest.warns(blendspace.BlendspaceWarning, match="dgo"):
        assert model.score(asked).score.isna().to_dict() == {7: True, 3: False}
    assert model.score(asked[:0]).empty and os.listdir() == ["m.h5"]


STOPPING = """
import logging, os, threading, time, blendspace
logging.basicConfig(level=logging.INFO)
ticks = []
threading.Thread(target=lambda: [ticks.append(time.sleep(0.01)) for _ in range(10**6)], daemon=True).start()
try:
    blendspace.build("graph", "m.h5", rank=8, %s)
except KeyboardInterrupt:
    print(len(ticks) > 20, os.listdir(), blendspace.svd([[3, 0], [0, 2]], 1)[1])
"""


@pytest.mark.parametrize(
    "endless", ["learn=True, passes=10**6", "method='cmf', tol=1e-14, iterations=10**7"]
)
def test_long_work_shows_progress_lets_threads_run_and_stops_on_ctrl_c(endless):
    generate("graph", 100000, 20000)
    line = [sys.executable, "-c", STOPPING % endless]
    default_sigint = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, preexec_fn=default_sigint
    ) as job:
        assert any(line.endswith("%\n") for line in job.stderr)
        job.send_signal(signal.SIGINT)
        assert job.communicate(timeout=120)[0] == "True ['graph'] [3.]\n"


PARTS = """
from mpi4py import MPI
import blendspace, numpy as np, pandas as pd, pytest
world = MPI.COMM_WORLD
frame = pd.read_csv("a.tsv", sep="\\t", names=["start", "relation", "end", "weight"])
mine = frame[:0] if world.rank == 1 else frame[world.rank // 2 :: 2]
assert blendspace.build({"a": mine}, "m.h5", rank=8).info()["ranks"] == 3
blendspace.build(np.array_split(np.load("x.npy"), 3)[world.rank], "x.h5", rank=4)
assert blendspace.build(frame, f"own{world.rank}.h5", rank=8, comm=MPI.COMM_SELF).info()["ranks"] == 1
with pytest.raises(blendspace.Error, match="cannot read a int"):
    blendspace.build({"a": 5 if world.rank == 2 else mine}, "never.h5")
"""


def test_each_rank_brings_its_own_part():
    pytest.importorskip("mpi4py")
    expected = build(write("a.tsv", random_triples(1)), "-k", 8, output="file.h5")[
        "singular_values"
    ]
    matrix = np.random.default_rng(1).random((14, 4))
    np.save("x.npy", matrix)
    subprocess.run(
        [*launcher(3), sys.executable, "-m", "mpi4py", "-c", PARTS], check=True, timeout=300
    )
    for name in ("m.h5", "own2.h5"):
        assert_allclose(Stored(name).values, expected, rtol=1e-5)
    rows = blendspace.open("x.h5").vectors(range(14))
    assert_allclose(rows @ rows.T, matrix @ matrix.T, atol=1e-4)
    assert_allclose(Stored("x.h5").values, spectrum(matrix), rtol=1e-5)
    assert not list(Path().glob(".blendspace*"))


def test_it_is_installed_and_lives_with_h5py():
    subprocess.run(
        ["cmake", "--install", BUILD, "--prefix", "prefix"], check=True, capture_output=True
    )
    (marker,) = Path("prefix").resolve().rglob("py.typed")
    for imports in ("h5py, blendspace", "blendspace, h5py"):
        script = f"""import {imports}
model = blendspace.build({str(SENSE)!r}, "m.h5", rank=4)
with h5py.File("m.h5") as file:
    assert list(file["singular_values"]) == model.info(verify=True)["singular_values"]
print(blendspace.__file__)"""
        environment = os.environ | {"PYTHONPATH": str(marker.parents[1])}
        printed = subprocess.check_output(
            [sys.executable, "-c", script], env=environment, text=True
        )
        assert printed.startswith(str(marker.parent))
