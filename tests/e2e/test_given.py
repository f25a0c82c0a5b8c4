"""Questions that bring assertions of their own, and the cold splits that test them."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import blendspace
import families
import pandas as pd
import pytest
from harness import SAMPLES, ask, build, labels_of, on_all_ranks, refused, results, run, write
from serving import serving

EVERYDAY = SAMPLES / "everyday.tsv"
SISKIN = [
    ("siskin", "IsA", "bird"),
    ("siskin", "CapableOf", "build a nest"),
    ("siskin", "AtLocation", "garden"),
]
QUESTION = ["siskin", "CapableOf", "_"]


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    path = tmp_path_factory.mktemp("given") / "learned.h5"
    build(EVERYDAY, "-k", 20, "--learn", output=path)
    return path


def rows_in(path):
    lines = Path(path).read_text().splitlines()
    return [
        tuple(line.split("\t")[:3])
        for line in lines
        if "\t" in line and line != "start\trelation\tend"
    ]


def test_a_new_concept_is_answered_with_confidence_and_reasons(learned):
    before = learned.read_bytes()
    given = ["--given", write("g.tsv", SISKIN)]
    answers = results("predict", learned, *QUESTION, *given, "--new", "--explain", "--top", 3)
    assert {"fly", "sing"} <= {row["end"] for row in answers}
    assert all(0.3 < row["confidence"] <= 1 for row in answers[:2])
    assert ["given"] in [ground["sources"] for ground in answers[0]["support"]]
    assert results("predict", learned, *SISKIN[0], *given)[0]["known"]
    assert "siskin" in labels_of(
        "predict", learned, "_", "CapableOf", "sing", *given, "--new", key="start"
    )
    assert learned.read_bytes() == before
    assert "no concept 'siskin'" in refused("predict", learned, *QUESTION)


def test_a_given_denial_and_assertion_overrule_the_model(learned):
    write(
        "g.tsv",
        [(*SISKIN[0], 1), ("siskin", "CapableOf", "fly", -1), ("wren", "CapableOf", "sing", -1)],
    )
    assert "fly" not in labels_of("predict", learned, *QUESTION, "--given", "g.tsv", key="end")
    denied = results("predict", learned, "wren", "CapableOf", "sing", "--given", "g.tsv")[0]
    assert denied["denied"] and denied["confidence"] == 0


@pytest.mark.parametrize("flags", [[], ["--learn"]])
def test_similar_and_predict_take_given_concepts_in_any_model(flags):
    build(EVERYDAY, "-k", 20, *flags)
    birds = {
        start for start, relation, end in rows_in(EVERYDAY) if (relation, end) == ("IsA", "bird")
    }
    twins = [*SISKIN, *(("serin", *row[1:]) for row in SISKIN)]
    near = labels_of("similar", "m.h5", "siskin", "--given", write("g.tsv", twins), "--top", 5)
    assert "serin" in near and set(near) <= birds | {"serin"}
    assert "fly" in labels_of(
        "predict", "m.h5", *QUESTION, "--given", "g.tsv", "--top", 4, key="end"
    )


def test_what_cannot_be_given_is_named(learned):
    asked = ["predict", learned, *QUESTION, "--given"]
    assert "no relation 'Chirps'" in refused(*asked, write("a.tsv", [("siskin", "Chirps", "x")]))
    warnings = ask(*asked, write("b.tsv", [*SISKIN, ("siskin", "Chirps", "x")]))["warnings"]
    assert "'Chirps'" in warnings[0]
    assert "c.tsv:4" in refused(*asked, write("c.tsv", [*SISKIN, ("siskin", "IsA")]))
    assert "--descriptions" in refused(
        *asked[:-1], "--given-text", write("d.tsv", [("siskin", "a finch")])
    )


def test_python_the_server_and_a_batch_agree_and_threads_see_only_their_own(learned):
    expected = results("predict", learned, *QUESTION, "--given", write("g.tsv", SISKIN))
    batch = run(
        "predict", learned, "--batch", write("q.tsv", [QUESTION]), "--given", "g.tsv", "--json"
    )
    assert json.loads(batch.stdout)["results"] == expected

    model = blendspace.Model(learned)
    frame = pd.DataFrame(SISKIN, columns=["start", "relation", "end"])

    def singers(turn):
        given = {"given": frame} if turn % 2 else {}
        return "siskin" in set(model.predict("_", "CapableOf", "sing", top=100, **given).start)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(singers, range(12))) == [False, True] * 6
    assert list(model.predict(*QUESTION, given=frame).end) == [row["end"] for row in expected]

    shutil.copy(learned, "m.h5")
    with serving() as server:
        for rows in (SISKIN, frame.to_dict("records")):
            status, body = server.request(
                "/v1/predict", json.dumps({"arg": QUESTION, "given": rows})
            )
            assert (status, body["results"]) == (200, expected)
        assert server.get("predict", *QUESTION, given="g.tsv")[0] == 400
        assert (
            server.request("/v1/predict", json.dumps({"arg": QUESTION, "given": "g.tsv"}))[0] == 400
        )
        assert server.get("predict", *QUESTION)[0] != 200


def test_a_whole_new_graph_is_answered_from_its_own_concepts():
    build(write("old.tsv", families.Tree(200, 4).assertions), "-k", 10, "--learn")
    known, test, _ = families.Tree(100, 4, seed=2).spoilt_and_split(wrong_share=0)
    given = ["--given", write("given.tsv", known)]
    found = ask("evaluate", "m.h5", "--links", write("test.tsv", test), *given)
    assert found["mrr"] > 0.75
    assert found["candidates"] == len({end for row in known for end in (row[0], row[2])})


@on_all_ranks
def test_a_cold_split_holds_out_whole_concepts(ranks):
    counts = ask("split", EVERYDAY, "--cold", "-o", "cold", ranks=ranks)
    parts = {name: rows_in(f"cold/{name}.tsv") for name in ("train", "given", "valid", "test")}
    assert {name: counts[name] for name in parts} == {
        name: len(rows) for name, rows in parts.items()
    }
    assert sorted(row for rows in parts.values() for row in rows) == sorted(set(rows_in(EVERYDAY)))
    trained, given = (
        {end for row in parts[name] for end in row[::2]} for name in ("train", "given")
    )
    for row in parts["valid"] + parts["test"]:
        assert not set(row[::2]) <= trained and set(row[::2]) <= trained | given
    run("split", EVERYDAY, "--cold", "-o", "alone")
    assert rows_in("alone/test.tsv") == parts["test"]


def test_given_does_about_as_well_as_an_update_on_a_cold_split():
    run("split", EVERYDAY, "--cold", "--valid", 0.02, "-o", "cold")
    build("cold/train.tsv", "-k", 20, "--learn", "--validation", "cold/valid.tsv")
    run("update", "m.h5", "cold/given.tsv", "-o", "updated.h5")
    test = ["--links", "cold/test.tsv", "--known", "cold/valid.tsv"]
    given = ask("evaluate", "m.h5", *test, "--given", "cold/given.tsv")
    assert given["coverage"] == 1
    assert given["mrr"] > ask("evaluate", "updated.h5", *test)["mrr"] - 0.06


def test_analogy_finds_the_relation_of_a_pair_that_the_model_lacks():
    known, test, _ = families.Tree(200, 4).spoilt_and_split(wrong_share=0)
    build(write("t.tsv", known), "-k", 20, "--learn")
    with_parent = {start for start, relation, _ in known if relation == "HasParent"}
    test = [row for row in test if row[0] in with_parent][:21]
    hits = [
        d in labels_of("analogy", "m.h5", a, b, c, "--top", 3)
        for (a, _, b), (c, _, d) in zip(test, test[1:], strict=False)
    ]
    assert sum(hits) >= 17
