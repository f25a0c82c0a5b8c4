import json

import h5py
import numpy as np
import pytest
from harness import (
    DOCUMENTS,
    SAMPLES,
    SENSE,
    Stored,
    ask,
    build,
    labels_of,
    on_all_ranks,
    refused,
    results,
    run,
    write,
    write_documents,
)
from numpy.testing import assert_allclose

THOMO = dict(
    enumerate(
        [
            "romeo juliet",
            "juliet happy dagger",
            "romeo dagger die",
            "live die free newhampshire",
            "newhampshire",
        ],
        1,
    )
)
PLAIN = ["--stem", "none", "--stopwords", "none", "--normalize", "none"]
ONTOLOGY = ["--ontology", SAMPLES / "ontology.tsv", "-k", 4]


@on_all_ranks
def test_thomos_example(ranks):
    info = build(write_documents("d.jsonl", THOMO), *PLAIN, "-k", 2, ranks=ranks)
    assert_allclose(info["singular_values"], [2.285298, 2.010258], atol=1e-6)
    folded = results("search", "m.h5", "die dagger", "--ranking", "latent")
    as_terms = results("similar", "m.h5", "die", "dagger", "--kind", "document")
    assert [r["id"] for r in folded] == [r["label"] for r in as_terms] == list("31245")
    assert_allclose([r["score"] for r in folded], [0.987, 0.782, 0.741, 0.607, 0.472], atol=1e-3)
    assert_allclose([r["score"] for r in as_terms], [0.984, 0.773, 0.731, 0.619, 0.485], atol=1e-3)


def test_every_corpus_format_gives_one_matrix():
    terms = sorted({w for text in THOMO.values() for w in text.split()})
    bags = [[terms.index(w) for w in text.split()] for text in THOMO.values()]
    vocabulary = ["--vocabulary", write("terms.txt", [[t] for t in terms])]
    for i, text in THOMO.items():
        write(f"folder/{i}.txt", text)
    forms = [
        [write("d.tsv", [("id", "text"), *THOMO.items()])],
        [
            write(
                "d.csv",
                "Text,ID\r\n"
                + "".join(f'"{t.replace(" ", chr(10), 1)}",{i}\r\n' for i, t in THOMO.items()),
            )
        ],
        [write("d.txt", [[t] for t in THOMO.values()]), "--format", "lines"],
        ["folder", "--format", "files"],
        [
            write("d.dat", [[f"{len(b)} " + " ".join(f"{w}:1" for w in b)] for b in bags]),
            *vocabulary,
        ],
        [
            write(
                "docword.txt",
                "5\n8\n13\n"
                + "".join(f"{d} {w + 1} 1\n" for d, b in enumerate(bags, 1) for w in b),
            ),
            *vocabulary,
        ],
    ]
    for form in forms:
        assert_allclose(
            build(*form, *PLAIN, "-k", 2, ranks=2)["singular_values"],
            [2.285298, 2.010258],
            atol=1e-6,
        )
        assert Stored().rows == terms


def test_bm25_and_average_precision():
    build(write_documents("d.jsonl", THOMO), *PLAIN, "-k", 2)
    rarity = np.log(1 + 3.5 / 2.5)
    expected = [rarity * 2.2 / (1 + 1.2 * (0.25 + 0.75 * length / 2.6)) for length in (2, 3)]
    assert_allclose(
        labels_of("search", "m.h5", "romeo", "--ranking", "keyword", key="score"),
        expected,
        rtol=1e-5,
    )
    write("q.tsv", [("q", "die dagger")])
    found = ask(
        "evaluate",
        "m.h5",
        "--queries",
        "q.tsv",
        "--qrels",
        write("r.txt", "q 0 1 1\nq 0 4 1\nq 0 3 0\n"),
        "--ranking",
        "latent",
    )
    assert found["map"] == pytest.approx((1 / 2 + 2 / 4) / 2)
    assert run("search", "m.h5", "--queries", "q.tsv", "--ranking", "latent").stdout.startswith(
        "q Q0 3 1 0.98"
    )


@pytest.mark.parametrize("scheme", ["logentropy", "tfidf", "none"])
def test_a_known_document_folds_in_to_its_own_place(scheme):
    build(DOCUMENTS, "-k", 4, "--normalize", scheme)
    model = Stored()
    run("infer", "m.h5", DOCUMENTS, "-o", "new.h5", ranks=3)
    with h5py.File("new.h5") as file:
        assert_allclose(
            file["vectors"][()],
            (model.v * model.values)[[model.columns.index(f"d{i}") for i in range(1, 13)]],
            atol=1e-4,
        )
    assert "onions" in model.rows and "onion" not in model.rows
    (new,) = results("infer", "m.h5", write_documents("n.jsonl", {"n": "oven quasar quasar"}))
    assert new["unknown"] == ["quasar"] and 0 < new["unexplained"] < 1


def test_other_languages_and_empty_documents():
    texts = {
        "ja": "犬が公園を走る",
        "fr": "L'été, les ÉLÈVES chantaient",
        "empty": "",
        "stop": "le la les",
    }
    assert build(write_documents("d.jsonl", texts), "--stem", "french", "-k", 2)["columns"] == 4
    assert labels_of("search", "m.h5", "公園", key="id")[0] == "ja"
    assert labels_of("search", "m.h5", "élève", key="id")[0] == "fr"
    assert "nothing is known" in refused("similar", "m.h5", "stop")
    assert "zzqx" in refused("search", "m.h5", "zzqx")
    write("twice.jsonl", '{"id": "a", "text": "x"}\n{"id": "a", "text": "y"}\n')
    assert "'a'" in refused("build", "twice.jsonl", "-o", "m.h5", ranks=2)


def test_knowledge_finds_a_document_without_a_shared_word():
    texts = {
        "birds": "a wren and a robin",
        "tools": "a knife and a spoon",
        "cars": "a bus and a bicycle",
    }
    build(write_documents("d.jsonl", texts), SENSE, "-k", 8)
    assert labels_of("search", "m.h5", "finch", key="id")[0] == "birds"
    assert labels_of("search", "m.h5", "fork", "--not", "owl", key="id")[::2] == ["tools", "birds"]


@on_all_ranks
def test_conceptual_search(ranks):
    build(DOCUMENTS, *ONTOLOGY, ranks=ranks)
    new = write(
        "n.jsonl",
        json.dumps({"id": "n", "text": "dough and flour in the oven", "label": "baking"}) + "\n",
    )
    weights = {
        row["category"]: row["weight"] for row in results("classify", "m.h5", new)[0]["categories"]
    }
    assert list(weights)[:2] == ["cooking", "baking"]
    assert weights["cooking"] == pytest.approx(weights["baking"] + weights["soups"])
    assert weights["cooking"] + weights["animals"] == pytest.approx(1)
    assert ask("evaluate", "m.h5", "--categories", new, "--level", 2)["top1"] == 1
    assert set(labels_of("recommend", "m.h5", "d10", key="id")[:2]) == {"d11", "d12"}
    assert set(labels_of("search", "m.h5", "wren", "--ranking", "conceptual", key="id")[:3]) == {
        "d1",
        "d2",
        "d3",
    }
    assert labels_of("search", "m.h5", "eggs", "--category", "Cooking", key="id")[0] == "d8"


def test_one_corpus_trains_and_another_is_indexed():
    build(
        f"known={DOCUMENTS}",
        write_documents("new.jsonl", {"a": "a robin sings", "b": "simmer the broth"}),
        *ONTOLOGY,
        "--train",
        "known",
        "--depth",
        1,
    )
    assert labels_of("search", "m.h5", "dog", "--ranking", "conceptual", key="id") == ["a", "b"]


def test_skos_with_two_parents_and_faults():
    head = "@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n"
    write(
        "o.ttl",
        head
        + '<urn:b> s:broader <urn:x>, <urn:y>; s:prefLabel "birds"@en . <urn:y> s:narrower <urn:p> . <urn:p> s:prefLabel "pets" .\n',
    )
    assert (
        "not in the ontology"
        in run("build", DOCUMENTS, "--ontology", "o.ttl", "-k", 2, "-o", "m.h5").stderr
    )
    weights = {
        row["category"]: row["weight"]
        for row in results("classify", "m.h5", DOCUMENTS)[0]["categories"]
    }
    assert weights["urn:x"] == weights["urn:b"] > 0.9 and weights["urn:y"] == pytest.approx(1)
    write("o.tsv", [("birds", "a", "Birds"), ("a", "b", "A"), ("b", "a", "B")])
    message = refused("build", DOCUMENTS, "--ontology", "o.tsv", "-o", "m.h5", ranks=2)
    assert "a -> b -> a" in message or "b -> a -> b" in message


def test_max_share_drops_common_terms():
    write_documents("a.jsonl", {"a": "fish boat", "b": "fish net", "c": "fish boat", "d": "oar"})
    build("a.jsonl", "--max-share", 0.5, "--min-degree", 1, "-k", 2)
    assert Stored().rows == ["boat", "net", "oar"]
