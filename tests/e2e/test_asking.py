import json
import subprocess
from pathlib import Path
from urllib.parse import unquote

import h5py
import numpy as np
import pytest
import scipy.io
from harness import (
    SENSE,
    Stored,
    ask,
    build,
    classic_matrix,
    command,
    labels_of,
    random_triples,
    refused,
    results,
    run,
    write,
)
from numpy.testing import assert_allclose
from scipy.stats import spearmanr

TRIPLES = random_triples(7)


@pytest.fixture
def classic():
    build(write("a.tsv", TRIPLES), "--classic", "-k", 6)
    return Stored()


@pytest.fixture
def sense():
    build(f"sample={SENSE}", "-k", 12)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def classic_score(model, start, relation, end):
    cells = [(start, f"\t{relation}\t{end}"), (end, f"{start}\t{relation}\t")]
    found = [
        model.u[model.rows.index(r)] * model.values @ model.v[model.columns.index(c)]
        for r, c in cells
        if c in model.columns
    ]
    return np.mean(found) if found else np.nan


def test_an_ad_hoc_category_is_a_signed_sum(classic):
    vectors = dict(zip(classic.rows, classic.u * classic.values, strict=True))
    wanted = unit(vectors.pop("c1") + vectors.pop("c2") - vectors.pop("c3"))
    expected = sorted(((unit(v) @ wanted, label) for label, v in vectors.items()), reverse=True)[:5]
    found = results("similar", "m.h5", "c1", "c2", "--not", "c3", "--top", 5)
    assert [r["label"] for r in found] == [label for _, label in expected]
    assert_allclose([r["score"] for r in found], [score for score, _ in expected], atol=1e-5)


@pytest.mark.parametrize("store", ["all", "rows"])
def test_a_search_spans_the_pieces_of_a_file(store):
    parts = {name: random_triples(seed, 5000, 4000) for seed, name in enumerate("ab")}
    options = [
        *(write(f"{name}.tsv", rows) for name, rows in parts.items()),
        "--classic",
        "-k",
        150,
    ]
    build(*options)
    model = Stored()
    with h5py.File("m.h5") as file:
        assert len(file["rows/factors"].attrs["checksums"]) > 40
    build(*options, "--store", store)
    query = unit(model.u[model.rows.index("c0")] * model.values)
    in_b = {label for start, _, end, _ in parts["b"] for label in (start, end)}
    for flags, factors in [
        ([], model.u[[label != "c0" for label in model.rows]]),
        (["--in", "b"], model.u[[label in in_b - {"c0"} for label in model.rows]]),
        (["--kind", "feature"], model.v),
    ]:
        represented = factors[np.linalg.norm(factors, axis=1) >= 1e-4]
        cosines = unit(represented * model.values) @ query
        # So many lines that the later ones are answered from the kept table.
        lines = write("q.txt", "c0\n" * 600)
        asked = ["similar", "m.h5", *flags, "--top", 40]
        kept = json.loads(run(*asked, "--batch", lines, "--json").stdout.splitlines()[-1])
        for found in (results(*asked, "c0"), kept["results"]):
            assert_allclose([r["score"] for r in found], np.sort(cosines)[::-1][:40], atol=1e-3)


def test_classic_predictions_are_cells(classic):
    for row in results("predict", "m.h5", "c1", "_", "_", "--top", 30):
        triple = (row["start"], row["relation"], row["end"])
        assert row["score"] == pytest.approx(classic_score(classic, *triple), abs=1e-6)
        assert row["known"] == (triple in [t[:3] for t in TRIPLES])
    columns = [classic.columns.index(c) for c in ("\tR0\tc0", "c1\tR1\t")]
    expected = classic.product()[:, columns] @ [1, -2]
    found = labels_of(
        "predict", "m.h5", "--feature", "_", "R0", "c0", 1, "--feature", "c1", "R1", "_", -2
    )
    assert found == [classic.rows[i] for i in np.argsort(-expected)[:10]]


def test_measures_equal_their_definitions(classic):
    random = np.random.default_rng(1)
    pairs = [
        (*random.choice(classic.rows, 2, replace=False), random.integers(9)) for _ in range(39)
    ]
    vectors = dict(zip(classic.rows, unit(classic.u * classic.values), strict=True))
    found = ask("evaluate", "m.h5", "--similarity", write("p.tsv", [*pairs, ("c1", "zzqx", 3)]))
    expected = spearmanr([vectors[a] @ vectors[b] for a, b, _ in pairs], [p[2] for p in pairs])[0]
    assert (found["spearman"], found["coverage"]) == pytest.approx((expected, 39 / 40), abs=1e-4)

    known = {t[:3] for t in TRIPLES}
    test = sorted({t[:3] for t in random_triples(8, 20, 10)} - known)
    reciprocals = [0, 0]
    for triple in test:
        for side in (0, 2):
            rivals = [(*triple[:side], c, *triple[side + 1 :]) for c in classic.rows]
            scores = np.array(
                [classic_score(classic, *r) for r in rivals if r not in known and r not in test]
            )
            reciprocals.append(1 / (1 + np.sum(scores > classic_score(classic, *triple))))
    found = ask("evaluate", "m.h5", "--links", write("t.tsv", [*test, ("zzqx", "R0", "c1")]))
    assert found["mrr"] == pytest.approx(np.mean(reciprocals), abs=1e-6)


def test_other_spellings():
    build(
        write("a.tsv", [(f"/c/en/{a}", "IsA", "/c/en/shoe") for a in ("rain_boot", "sandal")]),
        "-k",
        2,
    )
    assert labels_of("similar", "m.h5", "Rain boot", "--ranking", "cosine")[0] == "/c/en/sandal"
    assert "did you mean '/c/en/rain_boot'" in refused("similar", "m.h5", "rain_bot")
    assert "zzqx" in refused("similar", "m.h5", "zzqx")


@pytest.mark.parametrize("mode", [[], ["--classic"]])
def test_a_finch_can_sing(mode):
    shared = [
        (bird, *feature)
        for bird in ("wren", "finch")
        for feature in [("IsA", "bird"), ("HasA", "wing"), ("AtLocation", "tree")]
    ]
    build(f"birds={write('a.tsv', [*shared, ('wren', 'CapableOf', 'sing')])}", "-k", 1, *mode)
    best = results("predict", "m.h5", "--new", "--explain", "finch", "_", "_")[0]
    assert (best["relation"], best["end"], best["known"]) == ("CapableOf", "sing", False)
    assert (best["support"][0]["start"], best["support"][0]["sources"]) == ("wren", ["birds"])


def test_common_sense(sense):
    assert set(labels_of("similar", "m.h5", "wren")[:2]) < {"robin", "finch", "owl"}
    assert {"knife", "spoon"} <= set(labels_of("related", "m.h5", "kitchen"))
    assert "purr" in labels_of("analogy", "m.h5", "dog", "bark", "cat")[:3]
    assert "swim" in labels_of("predict", "m.h5", "trout", "CapableOf", "_", key="end")[:1]
    flies = [
        results("predict", "m.h5", bird, "CapableOf", "fly")[0]["score"]
        for bird in ("owl", "finch", "penguin")
    ]
    assert flies == sorted(flies, reverse=True)
    write(
        "new.tsv",
        [("lark", "HasA", "wing"), ("lark", "CapableOf", "sing"), ("lark", "HasA", "crest")],
    )
    (lark,) = results("infer", "m.h5", "new.tsv")
    assert lark["similar"][0]["label"] in ("wren", "robin") and lark["unknown"] == ["_ HasA crest"]
    assert len(results("axes", "m.h5")) == 12


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_batch_goes_on_after_a_failure(sense, ranks):
    write("q.txt", "\ufeffdog\r\nzzqx\n\ndog\tcat\t--not\twolf\n" + "wren\n" * 900)
    answers = [
        json.loads(line)
        for line in run(
            "similar", "m.h5", "--batch", "q.txt", "--json", ranks=ranks
        ).stdout.splitlines()
    ]
    assert len(answers) == 903 and "zzqx" in answers[1]["error"]
    for answer, words in [
        (answers[0], ["dog"]),
        (answers[2], ["dog", "cat", "--not", "wolf"]),
        (answers[-1], ["wren"]),
    ]:
        assert_allclose(
            [r["score"] for r in answer["results"]],
            labels_of("similar", "m.h5", *words, key="score"),
            atol=1e-5,
        )


def test_a_batch_answers_each_line_as_it_comes(sense):
    with subprocess.Popen(
        command("similar", "m.h5", "--batch", "-", "--json"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        for word in ("dog", "cat"):
            print(word, file=server.stdin, flush=True)
            assert json.loads(server.stdout.readline())["query"] == [word]


def test_exports_load_elsewhere():
    triples = [*TRIPLES, ("=1+1", "R0", "c0", 1), ("50% a b", "R0", "c0", 1)]
    build(write("a.tsv", triples), "--classic", "-k", 6)
    model = Stored()
    for kind in ("word2vec", "tsv", "npy", "mtx"):
        run("export", "m.h5", "--format", kind, "-o", f"x.{kind}")
    fields = [line.split("\t") for line in Path("x.tsv").read_text().splitlines()]
    assert [unquote(f[0]) for f in fields] == model.rows and not any(f[0][0] == "=" for f in fields)
    for loaded in (np.load("x.npy"), np.array([f[1:] for f in fields], float)):
        assert_allclose(loaded, model.u * model.values, atol=1e-6)
    assert Path("x.npy.rows.txt").read_text().splitlines() == model.rows
    assert_allclose(
        scipy.io.mmread("x.mtx").toarray(),
        classic_matrix(triples, model.rows, model.columns),
        atol=1e-12,
    )
    vectors = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format("x.word2vec")
    assert [unquote(key) for key in vectors.index_to_key] == model.rows
    assert_allclose(vectors.vectors, model.u * model.values, atol=1e-6)


def test_a_slim_copy_maps_into_memory(classic):
    run("export", "m.h5", "--format", "model", "-o", "slim.h5")
    with h5py.File("slim.h5") as file:
        offset = file["rows/factors"].id.get_offset()
    mapped = np.memmap("slim.h5", "f4", "r+", offset, classic.u.shape)
    assert np.array_equal(mapped, classic.u)
    assert results("similar", "slim.h5", "c1") == results("similar", "m.h5", "c1")
    assert "slim" in refused("predict", "slim.h5", "c1", "R0", "_")
    mapped[3, 3] += 1
    mapped.flush()
    assert "damaged" in refused("similar", "slim.h5", "c1")


def test_without_the_column_factor(classic):
    build("a.tsv", "--classic", "-k", 6, "--store", "rows", output="rows.h5")
    scores = [
        labels_of("predict", path, "c1", "R0", "_", key="score") for path in ("m.h5", "rows.h5")
    ]
    assert_allclose(*scores, atol=1e-5)


def test_damaged_files_never_give_a_wrong_answer(classic):
    whole = Path("m.h5").read_bytes()
    right = run("predict", "m.h5", "c1", "R0", "_").stdout
    for place in np.random.default_rng(1).integers(len(whole), size=40):
        Path("bad.h5").write_bytes(whole[:place] + bytes([whole[place] ^ 16]) + whole[place + 1 :])
        done = subprocess.run(
            command("predict", "bad.h5", "c1", "R0", "_"),
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert (done.returncode, done.stdout) in [(0, right), (1, "")]
    Path("bad.h5").write_bytes(whole[: len(whole) // 2])
    assert "truncated" in refused("info", "bad.h5")
    assert "not a Blendspace model" in refused("info", "a.tsv")
    with h5py.File("m.h5", "r+") as file:
        file.attrs["format_version"] = 99
    assert "newer" in refused("info", "m.h5")


def test_judged_assertions_equal_their_definitions(classic):
    triples = sorted({t[:3] for t in random_triples(9, 80, 10)})
    scores = np.array([classic_score(classic, *triple) for triple in triples])
    truth = scores > np.median(scores)
    dev = write("dev.tsv", [(*t, int(true)) for t, true in zip(triples, truth, strict=True)])
    # Five verdicts are turned round, and one assertion cannot be answered.
    truth[:5] ^= True
    rows = [(*t, int(true)) for t, true in zip(triples, truth, strict=True)]
    judged = write("test.tsv", [*rows, ("zzqx", "R0", "zzqy", 1)])
    found = ask("evaluate", "m.h5", "--labelled", judged, "--dev", dev)
    assert found["accuracy"] == pytest.approx((len(rows) - 5) / (len(rows) + 1))
    found = ask("evaluate", "m.h5", "--ratings", judged)
    assert found["agreement"] == pytest.approx(np.mean(scores[truth, None] > scores[~truth]))


def test_known_triples_are_no_rivals(classic):
    triple = next(t[:3] for t in random_triples(8, 20, 10) if t[:3] not in {u[:3] for u in TRIPLES})
    rivals = [(*triple[:side], c, *triple[side + 1 :]) for side in (0, 2) for c in classic.rows]
    links = ["--links", write("t.tsv", [triple])]
    assert ask("evaluate", "m.h5", *links)["mrr"] < 1
    assert ask("evaluate", "m.h5", *links, "--known", write("k.tsv", rivals))["mrr"] == 1


def test_export_scales(classic):
    vectors = classic.u * classic.values
    for scale, expected in {"sigma": vectors, "none": classic.u, "unit": unit(vectors)}.items():
        run("export", "m.h5", "--format", "npy", "--scale", scale, "-o", "v.npy")
        assert_allclose(np.load("v.npy"), expected, atol=1e-6)
