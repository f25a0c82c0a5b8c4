"""Numbers that are right, measures that say what they measure, and output that loads."""

import csv
import io
import json
import os
import subprocess
import urllib.parse
from pathlib import Path

import numpy as np
import pytest
from harness import (
    CASES,
    DOCUMENTS,
    SAMPLES,
    SENSE,
    Stored,
    ask,
    build,
    command,
    generate,
    labels_of,
    log_of,
    random_triples,
    refused,
    results,
    run,
    warnings_in,
    write,
    write_documents,
)
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

FAR = {
    "constant": (lambda x: np.c_[x, np.full(len(x), 1.7e12)], "none"),
    "fraction": (lambda x: np.c_[x, np.full(len(x), 1.7e9 + 0.1)], "none"),
    "standard constant": (lambda x: np.c_[x, np.full(len(x), 1.7e9 + 0.1)], "standard"),
    "shifted": (lambda x: x + 1e7, "none"),
    "coordinates": (lambda x: x[:, :3] * [30, 40, 2] + [5e5, 5.4e6, 300], "standard"),
}


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("name", FAR)
def test_pca_far_from_the_origin(name, ranks):
    move, scheme = FAR[name]
    data = move(np.random.default_rng(1).normal(size=(200, 6)))
    write(
        "t.tsv",
        [
            [f"v{j}" for j in range(data.shape[1])],
            *([repr(x) for x in row] for row in data.tolist()),
        ],
    )
    info = build(
        "t.tsv", "--format", "table", "--method", "pca", "--normalize", scheme, "-k", 3, ranks=ranks
    )
    # The peer is given the data less its first row, which leaves a constant exactly 0.
    near = data - data[0]
    peer = PCA(3)
    scores = peer.fit_transform(
        StandardScaler().fit_transform(near) if scheme == "standard" else near
    )
    assert_allclose(info["explained_variance"], peer.explained_variance_, rtol=1e-4)
    assert_allclose(info["explained_variance_ratio"], peer.explained_variance_ratio_, rtol=1e-4)
    assert_allclose(
        np.abs([row["vector"] for row in results("infer", "m.h5", "t.tsv")]),
        np.abs(scores),
        atol=1e-3,
    )


def test_pca_of_documents_whose_counts_are_large():
    counts = np.random.default_rng(1).integers(1, 9, (30, 4)) + 10**8
    write(
        "a.dat",
        "".join("4 " + " ".join(f"{t}:{n}" for t, n in enumerate(row)) + "\n" for row in counts),
    )
    info = build("a.dat", "--method", "pca", "--normalize", "standard", "-k", 2, ranks=2)
    assert_allclose(
        info["explained_variance"],
        PCA(2).fit(StandardScaler().fit_transform(counts - 10**8)).explained_variance_,
        rtol=1e-4,
    )


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("solver", ["trlanczos", "randomized", "cross"])
def test_every_solver_stops_at_the_rank(solver, ranks):
    write("star.tsv", [(f"leaf{i}", "IsA", "hub") for i in range(40)])
    assert "has rank 2" in log_of(
        "star.tsv", "--classic", "-k", 10, "--solver", solver, ranks=ranks
    )


@pytest.mark.parametrize("inference", ["gibbs", "variational"])
@pytest.mark.parametrize("seed", range(1, 5))
def test_two_word_documents_have_two_topics(seed, inference):
    info = build(
        CASES / "two-word-documents.txt",
        "--method",
        "lda",
        "--inference",
        inference,
        "-k",
        2,
        "--seed",
        seed,
    )
    assert min(info["singular_values"]) > 0.2 and info["beta"] < 1


def test_an_empty_topic_gets_a_warning():
    assert "empty" in warnings_in(
        log_of(write("a.txt", "kiln clay\noar keel\n"), "--method", "lda", "-k", 8)
    )


def test_gibbs_models_that_differ_have_different_ids():
    ids = [
        build(DOCUMENTS, "--method", "lda", "-k", 3, ranks=ranks)["model_id"] for ranks in (1, 1, 2)
    ]
    assert ids[0] == ids[1] != ids[2]


def test_a_dry_run_knows_the_solver():
    options = [generate("graph", 200000, 50000), "-k", 60, "--classic", "--tol", 0.1]
    for solver in ("trlanczos", "cross"):
        planned = ask("build", *options, "--solver", solver, "--dry-run")["memory_per_rank"]
        peak = max(phase["peak_memory"] for phase in build(*options, "--solver", solver)["phases"])
        assert "ASAN_OPTIONS" in os.environ or 0.65 < planned / peak < 1.5


def measured(*words):
    done = run("evaluate", "m.h5", *words, "--json")
    return json.loads(done.stdout), warnings_in(done.stderr)


def test_overlap_is_counted():
    triples = sorted({t[:3] for t in random_triples(1)})
    build(write("a.tsv", triples[10:]), "-k", 4)
    write(
        "t.tsv",
        [
            *((*t, 1 + i % 2) for i, t in enumerate(triples[:14])),
            ("c1", "R1", "nobody", 1),
            ("c1", "R1", "c1", 0),
        ],
    )
    figures, said = measured("--links", "t.tsv")
    assert (figures["overlap"], figures["left_out"], figures["candidates"]) == (
        4,
        1,
        len(Stored().rows),
    )
    assert "overlap" in said and "misses" in said
    figures, said = measured("--ratings", "t.tsv")
    assert (figures["overlap"], figures["left_out"]) == (4, 1) and "overlap" in said
    assert measured("--labelled", "t.tsv", "--dev", "t.tsv")[0]["overlap"] == 4
    figures, said = measured("--links", write("new.tsv", triples[:10]))
    assert figures["overlap"] == 0 and "overlap" not in said


def test_documents_that_the_model_has_seen():
    build(DOCUMENTS, "--method", "lda", "-k", 3, "--ontology", SAMPLES / "ontology.tsv")
    for flag in ("--heldout", "--categories"):
        figures, said = measured(flag, DOCUMENTS)
        assert figures["overlap"] == 12 and "overlap" in said


def test_judgements_of_documents_that_the_model_lacks():
    build(DOCUMENTS, "-k", 3)
    write("q.tsv", [("q1", "owl"), ("q2", "onions")])
    figures, said = measured(
        "--queries", "q.tsv", "--qrels", write("qrels", "q1 0 D2 1\nq3 0 d1 1\n")
    )
    assert (figures["map"], figures["coverage"], figures["left_out"]) == (
        0,
        0,
        2,
    ) and "not in the model" in said


def test_no_measure_depends_on_an_order_that_means_nothing():
    build(
        write_documents("d.jsonl", {"a": "kiln clay", "b": "kiln clay", "c": "oar keel"}), "-k", 2
    )
    write("q.tsv", [("q", "kiln")])
    for wanted in "ab":
        assert (
            measured("--queries", "q.tsv", "--qrels", write("qrels", f"q 0 {wanted} 1\n"))[0]["map"]
            == (1 + 1 / 2) / 2
        )

    write(
        "d.jsonl",
        '{"id": 1, "text": "kiln clay", "label": "x"}\n{"id": 2, "text": "oar keel", "label": "y"}\n',
    )
    build("d.jsonl", "--ontology", write("o.tsv", [("x", "", "Ex"), ("y", "", "Why")]), "-k", 2)
    for labels in (["x", "y"], ["y", "x"]):
        write("t.jsonl", json.dumps({"id": 3, "text": "clay", "labels": labels}) + "\n")
        assert measured("--categories", "t.jsonl")[0]["top1"] == 1
        assert measured("--categories", "t.jsonl", "--first-label")[0]["top1"] == (labels[0] == "x")


def test_translations_say_what_they_are_ranked_among():
    links = write("links.tsv", [("dog", "dog"), ("cat", "cat")])
    build(f"a={SENSE}", f"b={SENSE}", "--bridge", f"a:b={links}", "-k", 8)
    figures, _ = measured("--translations", write("t.tsv", [("dog", "dog"), ("wren", "wren")]))
    assert (figures["candidates"], figures["overlap"]) == (2, 1)
    assert "file's own targets" in " ".join(run("evaluate", "--help").stdout.split())


def rows_of(text):
    rows = list(csv.reader(io.StringIO(text), delimiter="\t"))
    assert len(set(map(len, rows))) == 1
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("more", [[], ["--explain"]])
def test_a_header_gives_fixed_columns(more, ranks):
    build(
        write("a.tsv", [*random_triples(1), ("c1", "R1", '"odd', -1), ("c2", "R1", '"odd', 1)]),
        "-k",
        4,
    )
    write("q.tsv", [("c1", "R1", '"odd'), ("c2", "R1", "_"), ("nobody", "R1", "_")])
    done = run("predict", "m.h5", "--batch", "q.tsv", "--header", *more, ranks=ranks)
    rows = rows_of(done.stdout)
    assert (rows[0]["end"], rows[0]["denied"], rows[-1]["denied"]) == ('"odd', "true", "false")
    assert all(np.isfinite(float(row["score"])) for row in rows)
    assert "1 of 3 queries failed" in done.stderr and "nobody" in done.stderr


def test_every_table_can_have_a_header():
    build(DOCUMENTS, SENSE, "--ontology", SAMPLES / "ontology.tsv", "-k", 4)
    questions = [
        ["similar", "dog"],
        ["related", "dog"],
        ["analogy", "dog", "bark", "cat"],
        ["axes"],
        ["search", "owl"],
        ["recommend", "d1"],
        ["classify", DOCUMENTS],
        ["infer", DOCUMENTS],
        ["info"],
        ["evaluate", "--links", SENSE],
    ]
    for verb, *words in questions:
        rows = rows_of(run(verb, "m.h5", *words, "--header").stdout)
        assert all(any(row[column] for row in rows) for column in rows[0] if column != "unknown"), (
            verb
        )


def test_a_slim_copy_cannot_tell_what_is_new():
    build(DOCUMENTS, "-k", 3)
    run("export", "m.h5", "--format", "model", "-o", "slim.h5")
    assert "slim" in refused("predict", "slim.h5", "_", "d1", "--new")


def test_controls_are_escaped_wherever_they_are_shown():
    odd = ["a\u009bb", "c\u0085d", "e\u00a0f", "g\u2028h"]
    build(
        write("a.tsv", [(label, "IsA", "thing") for label in ["plain", *odd]]), "--classic", "-k", 2
    )
    for flags in ([], ["--json"]):
        assert not set(run("similar", "m.h5", "plain", *flags).stdout) & set("\u009b\u0085\u2028")
    assert set(odd) <= set(labels_of("similar", "m.h5", "plain"))
    assert "plain" in labels_of("similar", "m.h5", "a\\u009bb")
    run("export", "m.h5", "--format", "word2vec", "-o", "v.txt")
    rows = [line.split() for line in Path("v.txt").read_text().splitlines()[1:]]
    assert {len(row) for row in rows} == {3} and set(odd) <= {
        urllib.parse.unquote(row[0]) for row in rows
    }
    assert "\x1b" not in run("build", "no\x1b[2Jwhere", "-o", "m.h5", code=1).stderr


def test_a_closed_standard_input_is_an_error():
    build(SENSE, "-k", 2)
    done = subprocess.run(
        ["sh", "-c", '"$@" <&-', "sh", *command("similar", "m.h5", "--batch", "-")],
        capture_output=True,
        timeout=60,
    )
    assert (done.returncode, done.stdout) == (1, b"") and b"closed" in done.stderr


def test_stems():
    build(SENSE, "-k", 8)
    answer = ask("similar", "m.h5", "dogs")
    assert (
        answer["results"] == results("similar", "m.h5", "dog") and "'dog'" in answer["warnings"][0]
    )
    build(DOCUMENTS, "--stem", "eng", "-k", 2)
    build(DOCUMENTS, "-k", 2, output="english.h5")
    assert Stored().rows == Stored("english.h5").rows


def test_aligned_exports_stay_where_they_were():
    def vectors(model, *flags):
        run("export", model, "--format", "npy", *flags, "-o", "v.npy")
        return np.load("v.npy")

    build(write("a.tsv", random_triples(1, 3000)), "-k", 20, output="0.h5")
    assert "no rotation" in refused("export", "0.h5", "--format", "npy", "--aligned", "-o", "v.npy")
    for week in (1, 2):
        run(
            "update",
            f"{week - 1}.h5",
            write(f"{week}.tsv", random_triples(1 + week, 30)),
            "-o",
            f"{week}.h5",
        )
    first = Stored("1.h5")
    assert_allclose(
        vectors("1.h5", "--aligned"),
        first.u * first.values @ first["alignment/rotation"],
        atol=1e-5,
    )
    moved, turned = (
        np.linalg.norm(vectors("2.h5", *flags) - vectors("0.h5")) for flags in ([], ["--aligned"])
    )
    assert turned < moved / 2
