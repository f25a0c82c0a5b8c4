"""What a reader is shown of documents, topics and categories."""

import json
from pathlib import Path

import numpy as np
import pytest
from harness import (
    ROOT,
    SAMPLES,
    Stored,
    ask,
    build,
    labels_of,
    log_of,
    on_all_ranks,
    refused,
    results,
    run,
    write,
    write_documents,
)
from sklearn.metrics import f1_score, ndcg_score
from sklearn.preprocessing import MultiLabelBinarizer

NOTES = SAMPLES / "notes.jsonl"


def write_lines(name, rows):
    return write(name, "".join(json.dumps(row) + "\n" for row in rows))


def filler(random, count):
    return " ".join(f"w{i}" for i in random.integers(0, 2000, count))


@on_all_ranks
def test_every_kept_text_comes_back_from_many_blocks(ranks):
    random = np.random.default_rng(1)
    rows = [
        {
            "id": f"d{i}",
            "title": f"Título\n{i}",
            "text": f"{filler(random, 900)}. Then\ta  needle{i} lay, {filler(random, 40)}",
        }
        for i in range(250)
    ]
    build(write_lines("d.jsonl", rows), "--keep-text", "-k", 2, ranks=ranks)
    model = Stored()
    assert len(model["text/0/block_offsets"]) > 4
    assert len(model["text/0/blocks/bytes"]) < 0.5 * sum(len(row["text"]) for row in rows)
    asked = write("asked.tsv", [[f"needle{i}"] for i in range(250)])
    lines = run("search", "m.h5", "--batch", asked, "--top", 1, "--json").stdout.splitlines()
    for i, line in enumerate(lines):
        (found,) = json.loads(line)["results"]
        assert (found["id"], found["title"], found["matched"]) == (
            f"d{i}",
            f"Título {i}",
            [f"needle{i}"],
        )
        assert found["snippet"].startswith(f"…Then a needle{i} lay, ") and found[
            "snippet"
        ].endswith("…")
    assert len(lines) == 250


def test_a_snippet_is_where_most_words_meet_and_stays_short():
    texts = {
        "a": "Boats. " + "x " * 99 + "y. The boat's sails tore. " + "z " * 99,
        "b": "sail " + "é" * 9000,
        "c": "",
    }
    build(write_documents("d.jsonl", texts), "--keep-text", "-k", 2)
    found = {row["id"]: row for row in results("search", "m.h5", "sailing boat")}
    assert found["a"]["snippet"].startswith("…The boat's sails tore.")
    assert found["a"]["matched"] == ["boat's", "sails"] and found["a"]["title"] == ""
    assert len(found["b"]["snippet"]) < 400 and found["b"]["snippet"].endswith("é…")


def test_text_lasts_through_an_update_and_into_a_slim_copy():
    build(NOTES, "--keep-text", "-k", 6, ranks=2)
    new = write("new.csv", 'ID,Title,Text\nn26,"Cards, again",A credit card has a quokka on it.\n')
    run("update", "m.h5", new, "--remove", new, "-o", "n.h5", ranks=3)
    run("export", "n.h5", "--format", "model", "-o", "slim.h5")
    assert labels_of("search", "n.h5", "quokka", key="title")[0] == "Cards, again"
    titles = {row["id"]: row["title"] for row in map(json.loads, NOTES.read_text().splitlines())}
    liked = results("recommend", "slim.h5", "n26", "--top", 99)
    assert len(liked) == 35 and all(row["title"] == titles[row["id"]] for row in liked)
    assert run("search", "n.h5", "quokka", "--header").stdout.startswith(
        "id\tscore\ttitle\tsnippet\nn26\t"
    )


def test_text_is_kept_only_where_asked():
    build(NOTES, "-k", 4)
    assert list(results("search", "m.h5", "soil")[0]) == ["id", "score"]
    assert b"Planting tomatoes" not in Path("m.h5").read_bytes()
    assert "--keep-text is for text" in log_of(SAMPLES / "tasks.tsv", "--keep-text", "-k", 2)


def test_names_with_signs_stay_apart():
    texts = {
        "plus": "I write C++17 and (C++).",
        "sharp": "I write C#, or F#",
        "plain": "I write C at page#top: a++b",
    }
    build(write_documents("d.jsonl", texts), "-k", 2)
    assert set(Stored().rows) == {"write", "c++", "17", "c#", "f#", "c", "page", "top", "b"}
    for word, document in (("c++", "plus"), ("C#", "sharp"), ("C", "plain")):
        assert labels_of("search", "m.h5", word, "--ranking", "keyword", key="id") == [document]
    # Release 1 dropped the signs from its documents, and so must from a query.
    old = ROOT / "tests/fixtures/format-1/lda.h5"
    assert results("search", old, "dog++") == results("search", old, "dog")


@pytest.mark.parametrize("seed", range(3))
def test_ndcg_is_scikit_learns(seed):
    random = np.random.default_rng(seed)
    texts = {
        f"d{i}": "boat " * random.integers(1, 4) + "oar " * random.integers(0, 3) for i in range(30)
    }
    build(write_documents("d.jsonl", texts), "-k", 1)
    gains = dict(zip(texts, random.integers(0, 4, 30), strict=True))
    write("qrels.txt", [("q", 0, *judged) for judged in gains.items()])
    ranked = results("search", "m.h5", "boat", "--ranking", "keyword", "--top", 30)
    expected = ndcg_score(
        [[gains[row["id"]] for row in ranked]], [[row["score"] for row in ranked]], k=10
    )
    found = ask(
        "evaluate",
        "m.h5",
        "--queries",
        write("q.tsv", [("q", "boat")]),
        "--qrels",
        "qrels.txt",
        "--ranking",
        "keyword",
    )
    assert found["ndcg10"] == pytest.approx(expected)


def test_a_bad_first_judgement_is_no_header():
    build(NOTES, "-k", 2)
    write("qrels.tsv", [("query-id", "corpus-id", "score"), ("q", "n1", "n/a"), ("q", "n2", 1)])
    assert "qrels.tsv:2" in refused(
        "evaluate", "m.h5", "--queries", write("q.tsv", [("q", "soil")]), "--qrels", "qrels.tsv"
    )


def planted_news():
    """Three subjects, each with its phrase. Every story has 'said' more than any other word."""
    random = np.random.default_rng(1)
    phrases = ["Interest Rates", "crude oil", "winter wheat harvest"]
    stories = {}
    for d in range(150):
        words = [f"{'bow'[d % 3]}x{i}" for i in random.integers(0, 12, 30)]
        parts = [*words, *["said"] * 8, *[phrases[d % 3]] * 2, "bank of england"]
        stories[f"d{d}"] = ", ".join(random.permutation(parts))
    return write_documents("news.jsonl", stories)


@on_all_ranks
def test_topics_are_shown_by_what_belongs_to_them(ranks):
    build(planted_news(), "--method", "lda", "--inference", "variational", "-k", 3, ranks=ranks)
    topics, model = results("axes", "m.h5"), Stored()
    plain = results("axes", "m.h5", "--ranking", "probability")
    assert all(topic["words"][0]["label"] == "said" for topic in plain)
    shown = {topic["phrases"][0]["label"]: topic for topic in topics}
    assert set(shown) == {"interest rates", "crude oil", "winter wheat harvest"}
    assert "bank england" not in model.strings("topics/phrases/keys")
    for subject, phrase in enumerate(["interest rates", "crude oil", "winter wheat harvest"]):
        topic = shown[phrase]
        assert (
            topic["phrases"][0]["score"] == pytest.approx(100, rel=0.02)
            and len(topic["phrases"]) == 1
        )
        assert {int(row["id"][1:]) % 3 for row in topic["documents"]} == {subject}
        for word in topic["words"]:
            assert word["label"] != "said"
            assert word["score"] == pytest.approx(
                model.u[model.rows.index(word["label"]), topic["axis"] - 1]
            )


def test_phrases_follow_an_update():
    options = ["--method", "plsa", "-k", 4]
    lines = NOTES.read_text().splitlines(keepends=True)
    build(NOTES, *options, output="whole.h5")
    build(write("a.jsonl", "".join(lines[::2])), *options)
    run("update", "m.h5", write("b.jsonl", "".join(lines[1::2])), "-o", "n.h5", ranks=2)
    for part in ("topics/phrases/keys", "topics/phrases/labels", "categories/ids"):
        assert Stored("n.h5").strings(part) == Stored("whole.h5").strings(part) != []


def test_tune_finds_the_planted_number_of_topics_on_any_ranks():
    words = [
        "tune",
        planted_news(),
        "--method",
        "lda",
        "--inference",
        "variational",
        "-k",
        "1,2,3",
    ]
    done = run(*words, "--json", "-o", "best.toml")
    found = json.loads(done.stdout)
    assert found["rank"] == 3 and "rank = 3" in Path("best.toml").read_text()
    assert done.stderr.count("reading") == 1
    one, _, three = found["trials"]
    assert three["perplexity"] < 0.6 * one["perplexity"]
    shared = ask(*words, ranks=3)["trials"]
    assert [trial["perplexity"] for trial in shared] == pytest.approx(
        [trial["perplexity"] for trial in found["trials"]], rel=1e-3
    )
    # Fewer topics mix the subjects, and which words of equal counts come first is then up to rounding.
    assert shared[2]["coherence"] == pytest.approx(three["coherence"], abs=1e-3)
    assert sorted(path.name for path in Path().iterdir()) == ["best.toml", "news.jsonl"]
    assert "10,20,40" in refused(*words[:-1], "3,x", code=2)


@on_all_ranks
def test_labels_need_no_ontology_and_a_stranger_gets_none(ranks):
    assert build(NOTES, "-k", 4, ranks=ranks)["categories"] == 4
    texts = {
        "both": "Grow the herbs in good soil, then fry the leaves in olive oil with salt.",
        "one": "Which planet has the largest moon?",
        "none": "The striker scored twice in the second half, and the keeper saved a late penalty.",
    }
    answer = ask("classify", "m.h5", write_documents("new.jsonl", texts), ranks=ranks)
    assert [sorted(row["labels"]) for row in answer["results"]] == [
        ["cooking", "garden"],
        ["sky"],
        [],
    ]
    assert (
        answer["results"][2]["categories"] == []
        and "none fits no category" in answer["warnings"][0]
    )
    closest = results("classify", "m.h5", "new.jsonl", "--closest")[2]
    assert len(closest["categories"]) == 4 and closest["labels"] == []


def test_a_stranger_is_indexed_in_no_category():
    others = {
        "soup": "Simmer onions in butter",
        "match": "The striker scored twice, and the keeper saved a late penalty.",
    }
    build(f"known={NOTES}", write_documents("others.jsonl", others), "--train", "known", "-k", 4)
    for category in ("cooking", "garden", "money", "sky"):
        found = labels_of("search", "m.h5", "onions striker", "--category", category, key="id")
        assert found == (["soup"] if category == "cooking" else [])


def test_f1_is_scikit_learns():
    rows = [json.loads(line) for line in NOTES.read_text().splitlines()]
    build(write_lines("train.jsonl", rows[::3]), "-k", 2)
    rows[1]["labels"] += ["unheard of"]
    test = write_lines("test.jsonl", rows[1::3] + rows[2::3])
    given = labels_of("classify", "m.h5", test, key="labels")
    right = [row["labels"] for row in rows[1::3] + rows[2::3]]
    coded = MultiLabelBinarizer().fit(given + right).transform
    found = ask("evaluate", "m.h5", "--categories", test)
    for average in ("micro", "macro"):
        assert found[f"{average}_f1"] == pytest.approx(
            f1_score(coded(right), coded(given), average=average)
        )
    assert found["macro_f1"] < found["micro_f1"] < 1


def test_which_labels_become_categories():
    assert "categories" not in build(NOTES, "--ontology", "none", "-k", 2)
    write("d.csv", "id,text,labels\na,boat oar,sea; sport\nb,ball goal,sport|news\n")
    build("d.csv", "-k", 1)
    assert Stored().strings("categories/ids") == ["news", "sea", "sport"]
    assert "taken as lists" in log_of(
        write("e.csv", 'id,text,label\na,boat,"Sea, sport"\n'), "-k", 1
    )
    assert "no categoriser" in log_of(write("f.csv", "id,text,label\na,boat,sea\n"), "-k", 1)
    unlabelled = write_documents("d.jsonl", {"a": "boat"})
    assert "no training document has a label" in refused(
        "build", unlabelled, "--ontology", "labels", "-o", "m.h5", ranks=2
    )
