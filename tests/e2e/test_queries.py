"""`query`, and the flags that hold answers to a set."""

import json

import blendspace
import pytest
from harness import SAMPLES, ask, build, labels_of, refused, results, run, write
from serving import serving

EVERYDAY = SAMPLES / "everyday.tsv"
FACTS = {tuple(line.split("\t")[:3]) for line in EVERYDAY.read_text().splitlines()[2:]}


def having(relation, end):
    return {start for start, *rest in FACTS if rest == [relation, end]}


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    path = tmp_path_factory.mktemp("queries") / "learned.h5"
    build(EVERYDAY, "-k", 20, "--learn", output=path)
    return path


def answers(rows, known):
    return {row["bindings"]["x"] for row in rows if row["known"] == known}


def test_known_answers_come_first_and_steps_agree_with_predict(learned):
    rows = results("query", learned, "?x IsA bird . ?x CapableOf fly", "--top", 60)
    assert answers(rows, True) == having("IsA", "bird") & having("CapableOf", "fly")
    order = [(not row["known"], -row["confidence"]) for row in rows]
    assert order == sorted(order)
    best = next(row for row in rows if not row["known"])
    step = next(step for step in best["steps"] if not step["known"])
    asked = results("predict", learned, step["start"], step["relation"], step["end"])[0]
    assert (
        best["confidence"] == pytest.approx(asked["confidence"], abs=1e-4)
        and best["confidence"] > 0.5
    )


def test_chains_and_negations(learned):
    rows = results("query", learned, "?x AtLocation ?y . dog AtLocation ?y.", "--top", 100)
    places = {end for start, relation, end in FACTS if (start, relation) == ("dog", "AtLocation")}
    assert answers(rows, True) == set().union(*(having("AtLocation", place) for place in places))
    assert rows[0]["bindings"]["y"] in places
    rows = results("query", learned, '?x IsA "bird" . NOT ?x CapableOf fly', "--top", 100)
    assert answers(rows, True) == having("IsA", "bird") - having("CapableOf", "fly")
    assert not answers(rows, False) & having("CapableOf", "fly")
    chances = {row["bindings"]["x"]: row["confidence"] for row in rows}
    flies = results("predict", learned, "blackbird", "CapableOf", "fly")[0]["confidence"]
    assert chances["blackbird"] == pytest.approx(1 - flies, abs=1e-4)


@pytest.mark.parametrize(
    ("text", "code", "message"),
    [
        ("?x IsA bird ?x HasA wing", 2, "character 1"),
        ('?x IsA bird . ?x HasA "long tail', 2, "character 23"),
        ("?x IsA bird . . ?x HasA wing", 2, "character 15"),
        ("?x ?r bird", 2, "character 4"),
        ("?x IsA bird . not ?y HasA wing", 2, "?y stands only after"),
        ("dog IsA pet", 2, "no variable"),
        ("?x IsA bird . ?x HasA wign", 1, "character 23"),
        (" . ".join(["?x IsA bird"] * 9), 2, "limit is 8"),
    ],
)
def test_a_faulty_query_names_its_place(learned, text, code, message):
    assert message in refused("query", learned, text, code=code)


def test_a_model_that_has_not_learned_gives_what_is_known():
    build(EVERYDAY, "-k", 5)
    answer = ask("query", "m.h5", "?x IsA pet . ?x HasA fur", "--top", 100)
    assert answers(answer["results"], True) == having("IsA", "pet") & having("HasA", "fur")
    assert "learn" in answer["warnings"][0]


def test_a_filter_gives_a_full_list_with_the_same_scores(learned):
    tools = having("IsA", "tool")
    assert set(labels_of("similar", learned, "dog", "--type", "tool", "--top", 100)) == tools
    held = results("predict", learned, "_", "CapableOf", "fly", "--type", "tool", "--top", 100)
    assert {row["start"] for row in held} == tools
    whole = results("predict", learned, held[0]["start"], "CapableOf", "fly")[0]
    assert held[0]["score"] == pytest.approx(whole["score"], abs=1e-3)
    assert {label[:2] for label in labels_of("similar", learned, "dog", "--prefix", "ha")} == {"ha"}
    listed = write("among.csv", "\ufeffLabel,note\r\nCat,x\r\n\r\nwolf,y\r\nnosuch,z\r\n")
    answer = ask("similar", learned, "dog", "--among", listed)
    assert {row["label"] for row in answer["results"]} == {"cat", "wolf"}
    assert "among.csv:5" in answer["warnings"][0]
    rows = results("complete", learned, "--type", "tool", "--top", 30, ranks=2)
    assert len(rows) == 30 and all({row["start"], row["end"]} & tools for row in rows)
    test = write("test.tsv", [("blackbird", "CapableOf", "fly"), ("hammer", "HasA", "paw")])
    figures = ask("evaluate", learned, "--links", test, "--among", write("one.txt", "blackbird\n"))
    assert (figures["queries"], figures["candidates"], figures["mrr"], figures["left_out"]) == (
        1,
        1,
        1,
        1,
    )
    assert "did you mean 'tool'" in refused("similar", learned, "dog", "--type", "toool")


def test_a_type_has_the_members_of_its_subclasses_and_a_prefix_looks_at_ids():
    rows = [
        ("Q1", "P31", "Q10"),
        ("Q2", "P31", "Q11"),
        ("Q11", "P279", "Q10"),
        ("Q10", "P31", "Q12"),
        ("X3", "kind", "Q10"),
    ]
    rows += [(each, "near", "Q9") for each in ("Q1", "Q2", "X3", "Q4")]
    names = write("names.tsv", [("Q1", "ada"), ("Q2", "bo"), ("Q10", "person"), ("X3", "cy")])
    build(write("w.tsv", rows), "--names", names, "-k", 3)
    asked = ["query", "m.h5", "?x near Q9"]
    assert answers(results(*asked, "--type", "Q10"), True) == {"ada", "bo"}
    assert answers(results(*asked, "--type", "Q12"), True) == set()
    assert answers(results(*asked, "--prefix", "X"), True) == {"cy"}
    build("w.tsv", "--names", names, "--type-relations", "kind", "-k", 3)
    assert results(*asked, "--type", "person")[0]["ids"] == {"x": "X3"}


@pytest.mark.parametrize("options", [[], ["--classic"]])
def test_a_concept_that_the_axes_miss_is_compared_by_its_assertions(options):
    build(
        EVERYDAY,
        write("far.tsv", [("zig", "IsA", "zag"), ("zog", "IsA", "zag", 0.01)]),
        "--weight",
        "far=1e-6",
        "-k",
        2,
        *options,
    )
    answer = ask("similar", "m.h5", "zig")
    assert "zog" in [row["label"] for row in answer["results"]] and "alone" in answer["warnings"][0]


def test_batches_python_and_the_server_agree(learned):
    text = "?x HasA fur . ?x AtLocation house"
    expected = results("query", learned, text, "--type", "pet")
    lines = run(
        "query", learned, "--batch", write("q.txt", f"{text}\t--type\tpet\n{text}\n"), "--json"
    ).stdout
    assert (
        json.loads(lines.splitlines()[0])["results"]
        == expected
        != json.loads(lines.splitlines()[1])["results"]
    )
    model = blendspace.open(learned)
    assert model.query(text, type="pet").to_dict("records") == expected
    assert set(model.similar("dog", among=["cat", "oak"]).label) == {"cat", "oak"}
    with serving(learned) as server:
        assert server.get("query", text, type="pet")[1]["results"] == expected
        status, answer = server.request(
            "/v1/similar", json.dumps({"arg": ["dog"], "among": ["oak"]})
        )
        assert (status, [row["label"] for row in answer["results"]]) == (200, ["oak"])
        assert server.get("similar", "dog", among="/etc/passwd")[0] == 400
