"""Descriptions and attributes: how they are read, blended, updated, and used as evidence."""

import collections
import json
import math
import random

import blendspace
import families
import pandas as pd
import pytest
from harness import (
    Stored,
    ask,
    build,
    labels_of,
    log_of,
    on_all_ranks,
    refused,
    results,
    run,
    warnings_in,
    write,
)

FACTS = [("e1", "IsA", "e3"), ("e2", "IsA", "e3"), ("e4", "IsA", "e5"), ("e6", "Near", "e5")]
TEXTS = [
    ("e1", "otter, a river mammal that eats fish"),
    ("e1", "playful swimmer in rivers"),
    ("e2", "heron, a tall bird that eats fish"),
    ("e4", "oak, a tall tree"),
    ("e9", "mink, a river mammal"),
]
XSD = "http://www.w3.org/2001/XMLSchema#"


def description_cells(path="m.h5"):
    roles = [block["role"] for block in ask("info", path)["blocks"]]
    cells = Stored(path).cells(roles.index("descriptions"))
    return {(row, column.split()[-1]): value for (row, column), value in cells.items()}


def pairs_in(group, path="m.h5"):
    stored = Stored(path)
    return list(
        zip(stored.strings(f"{group}/keys"), stored.strings(f"{group}/labels"), strict=True)
    )


def attributes_in(path="m.h5"):
    split = ((label, *value.split("\t")) for label, value in pairs_in("attributes", path))
    return {(label, name): float(number.lstrip("d")) for label, name, number in split}


@on_all_ranks
def test_descriptions_are_weighted_by_tf_idf_and_counted(ranks):
    texts = [("e1", "red red fox"), ("e2", "red hen"), ("e9", "blue hen")]
    info = build(write("f.tsv", FACTS), "--descriptions", write("d.tsv", texts), ranks=ranks)
    assert (info["descriptions"], info["described"], info["described_only"]) == (3, 3, 1)
    holders = collections.Counter(word for _, text in texts for word in set(text.split()))
    expected = {}
    for label, text in texts:
        weights = {
            word: math.log1p(count) * math.log(4 / (holders[word] + 0.5))
            for word, count in collections.Counter(text.split()).items()
        }
        length = math.hypot(*weights.values())
        expected |= {(label, word): weight / length for word, weight in weights.items()}
    assert description_cells() == pytest.approx(expected, rel=1e-5)


def test_similar_finds_a_concept_that_is_only_described():
    build(write("f.tsv", FACTS), "--descriptions", write("d.tsv", TEXTS), "-k", 5)
    assert labels_of("similar", "m.h5", "e9", "--top", 1) == ["e1"]


@pytest.mark.parametrize(
    "name, text",
    [
        (
            "d.csv",
            "\ufeffGlossary\n\nID,Description\n" + "".join(f'{a},"{b}"\r\n' for a, b in TEXTS),
        ),
        ("d.txt", "definition;concept\n" + "".join(f"{b};{a}\n" for a, b in TEXTS)),
        ("d.jsonl", "".join(json.dumps({"id": a, "text": b}) + "\n" for a, b in TEXTS)),
    ],
)
def test_any_layout_gives_the_same_descriptions(name, text):
    build(write("f.tsv", FACTS), "--descriptions", write("d.tsv", TEXTS), output="clean.h5")
    build("f.tsv", "--descriptions", write(name, text))
    assert pairs_in("descriptions") == pairs_in("descriptions", "clean.h5")


def test_running_text_is_stored_only_when_asked_for():
    write("d.tsv", [("e1", "zebra, quietly yodels before eating watermelons near volcanoes")])
    build(write("f.tsv", FACTS), "--descriptions", "d.tsv")
    with open("m.h5", "rb") as file:
        stored = file.read()
    assert b"yodel" in stored and b"quietly yodels" not in stored and b"before eating" not in stored
    build("f.tsv", "--descriptions", "d.tsv", "--keep-text")
    assert "quietly yodels before eating" in pairs_in("descriptions")[0][1]


def test_rdf_gives_descriptions_by_predicate_and_typed_literals_as_attributes():
    lines = [
        "<x:a> <x:knows> <x:b>",
        '<x:a> <http://www.w3.org/2000/01/rdf-schema#comment> "a tall heron"@en',
        f'<x:a> <x:born> "1950-07-02"^^<{XSD}date>',
        f'<x:b> <x:height> "1.5e0"^^<{XSD}double>',
        f'<x:b> <x:alive> "true"^^<{XSD}boolean>',
    ]
    write("g.nt", "".join(line + " .\n" for line in lines))
    build("g.nt", "--descriptions", "rdfs:comment")
    assert Stored().rows == ["true", "x:a", "x:b"]
    assert set(description_cells()) == {("x:a", "tall"), ("x:a", "heron")}
    born = 1950 + 182 / 365
    assert attributes_in() == pytest.approx({("x:a", "x:born"): born, ("x:b", "x:height"): 1.5})
    build("g.nt", "--literals", "keep")
    assert "1950-07-02" in Stored().rows
    write("bad.nt", f'<x:a> <x:knows> <x:b> .\n<x:a> <x:age> "old"^^<{XSD}integer> .\n')
    assert "bad.nt:2: 'old'" in refused("build", "bad.nt", "-o", "m.h5")
    assert "describes nothing" in refused("build", "g.nt", "--descriptions", "gloss", "-o", "m.h5")


def test_numbers_and_dates_are_read_as_people_write_them():
    march_4 = 1952 + 63 / 366
    rows = {
        "1952-03-04": march_4,
        "4.3.1952": march_4,
        "4 March 1952": march_4,
        "Mar 4, 1952": march_4,
        "4/3/1952": march_4,
        "31/12/1951": 1951 + 364 / 365,
        "1952-03-04T13:00:00+01:00": march_4 + 0.5 / 366,
        "1,5": 1.5,
        "\u22127": -7,
    }
    table = [("e1", f"a{i}", text) for i, text in enumerate(rows)] + [("e2", "a0", "NA")]
    build(write("f.tsv", FACTS), "--attributes", write("n.tsv", table))
    expected = {("e1", f"a{i}"): value for i, value in enumerate(rows.values())}
    assert attributes_in() == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    "value, cause", [("12 kg", "neither a number"), ("3/4/1950", "could be"), ("1950-02-30", "")]
)
def test_a_number_that_cannot_be_read_is_named_with_its_line(value, cause):
    write("n.tsv", [("e1", "size", 1), ("e2", "size", value)])
    message = refused(
        "build", write("f.tsv", FACTS), "--attributes", "n.tsv", "-o", "m.h5", ranks=2
    )
    assert f"n.tsv:2: '{value}'" in message and cause in message


def test_details_follow_names_and_go_to_the_source_that_has_their_concept():
    write("names.tsv", [("e1", "otter"), ("e9", "mink")])
    sources = [f"a={write('a.tsv', FACTS[:2])}", f"b={write('b.tsv', FACTS[2:])}"]
    build(*sources, "--names", "a=names.tsv", "--descriptions", write("d.tsv", TEXTS))
    assert {label for label, _ in pairs_in("descriptions")} == {"otter", "e2", "e4", "mink"}
    assert "e1" not in Stored().rows
    strangers = write("s.tsv", [("nobody", "a tall tale")])
    assert "no described concept" in warnings_in(log_of("a.tsv", "--descriptions", strangers))


@pytest.mark.parametrize("ranks", [1, 3])
def test_an_update_of_details_equals_a_rebuild_and_its_recipe_does_too(ranks):
    numbers = [("e1", "size", 1), ("e2", "size", 2), ("e4", "born", "1950-03-04")]
    details = ["--descriptions", write("d1.tsv", TEXTS[:3])]
    details += ["--attributes", write("n1.tsv", numbers[:2])]
    build(write("f.tsv", FACTS), *details, output="1.h5")
    more = [
        "--descriptions",
        write("d2.tsv", TEXTS[3:]),
        "--attributes",
        write("n2.tsv", numbers[2:]),
    ]
    run("update", "1.h5", *more, "-o", "2.h5", ranks=ranks)
    gone = ["--remove", write("d3.tsv", TEXTS[1:3]), "--remove", write("n3.tsv", numbers[:1])]
    run("update", "2.h5", *gone, "-o", "3.h5", ranks=ranks)

    left = ["--descriptions", write("d.tsv", [TEXTS[0], *TEXTS[3:]])]
    build("f.tsv", *left, "--attributes", write("n.tsv", numbers[1:]))
    write("r.toml", run("info", "3.h5", "--recipe").stdout)
    build("--recipe", "r.toml", output="4.h5")
    for model in ("3.h5", "4.h5"):
        assert (Stored(model).rows, Stored(model).columns) == (Stored().rows, Stored().columns)
        assert description_cells(model) == pytest.approx(description_cells())
        assert attributes_in(model) == attributes_in()


def test_frames_serve_as_details():
    facts = pd.DataFrame(FACTS, columns=["start", "relation", "end"])
    texts = pd.DataFrame(TEXTS, columns=["label", "text"])
    numbers = pd.DataFrame({"label": ["e1"], "attribute": ["size"], "value": [2.5]})
    blendspace.build(facts, "frames.h5", descriptions=texts, attributes=numbers)
    build(write("f.tsv", FACTS), "--descriptions", write("d.tsv", TEXTS))
    assert pairs_in("descriptions", "frames.h5") == pairs_in("descriptions")
    assert attributes_in("frames.h5") == {("e1", "size"): 2.5}
    with open("frames.h5", "rb") as file:
        assert b"that eats fish" not in file.read()


def catalogue(seed=1, parts=900, kinds=60):
    """Parts whose descriptions mention their kind, in words of no language. The rest is noise."""
    draws = random.Random(seed)

    def word():
        return "".join(draws.choice("бвгджзклмн") + draws.choice("аеиоу") for _ in range(4))

    names = [word() for _ in range(kinds)]
    texts = [(f"k{k}", f"{name}, {word()}") for k, name in enumerate(names)]
    links, noise = [], []
    for p in range(parts):
        kind = draws.randrange(kinds)
        texts.append((f"p{p}", f"{word()}, {names[kind]} {word()} {word()}"))
        links.append((f"p{p}", "IsA", f"k{kind}"))
        noise.append((f"p{p}", "Near", f"p{draws.randrange(parts)}"))
    write("train.tsv", links[100:] + noise[20:])
    write("test.tsv", links[:100])
    return texts, links, names


def mrr_of_ends(model):
    return ask("evaluate", model, "--links", "test.tsv", "--by", "direction")["by_direction"][1]


def test_text_in_any_language_is_evidence_and_shuffled_text_is_none():
    texts, links, names = catalogue()
    build("train.tsv", "--descriptions", write("d.tsv", texts), "-k", 20, "--learn", ranks=2)
    found = mrr_of_ends("m.h5")
    assert found["direction"] == "end" and found["coverage"] == 1 and found["mrr"] > 0.95

    start, _, end = links[0]
    best = results("predict", "m.h5", start, "IsA", "_", "--explain", "--top", 1)[0]
    assert best["end"] == end and best["evidence"][0]["kind"] == "text"
    assert f"{start} (has a description that mentions) {end}" in best["evidence"][0]["because"]
    assert sum(part["contribution"] for part in best["evidence"]) == pytest.approx(
        best["score"], abs=1e-3
    )
    from_the_end = results("predict", "m.h5", "_", "IsA", end, "--top", 100)
    assert [row["score"] for row in from_the_end if row["start"] == start] == pytest.approx(
        [best["score"]], abs=1e-3
    )
    completed = {
        (row["start"], "IsA", row["end"]) for row in results("complete", "m.h5", "--top", 150)
    }
    assert len(completed & set(links[:100])) >= 90

    write("new.tsv", [("newcomer 7", f"нечто, {names[5]} иное")])
    asked = ["predict", "m.h5", "newcomer 7", "IsA", "_", "--given-text", "new.tsv"]
    assert labels_of(*asked, key="end")[0] == "k5"

    words = [text for _, text in texts]
    random.Random(1).shuffle(words)
    write("d.tsv", zip((label for label, _ in texts), words, strict=True))
    build("train.tsv", "--descriptions", "d.tsv", "-k", 20, "--learn")
    assert mrr_of_ends("m.h5")["mrr"] < 0.2
    missing = results("complete", "m.h5", "--top", 5)
    assert max(row["confidence"] for row in missing) < 0.3


def test_names_count_as_text_without_being_asked():
    texts, _, _ = catalogue()
    names = [
        (label, " ".join(text.replace(",", "").split()[: 1 + label.startswith("p")]))
        for label, text in texts
    ]
    names = [(label, name.replace(" ", "/")) for label, name in names]
    build("train.tsv", "--names", write("names.tsv", names), "-k", 20, "--learn")
    by_degree = ask("evaluate", "m.h5", "--links", "test.tsv", "--by", "degree")["by_degree"]
    assert [row["degree"] for row in by_degree][:3] == ["0", "1", "2-3"]
    assert sum(row["queries"] for row in by_degree) == 200
    assert by_degree[1]["mrr"] > 0.8


def test_align_matches_by_descriptions_where_the_graphs_say_nothing():
    texts, _, _ = catalogue(parts=300)
    parts = [each for each in texts if each[0].startswith("p")]
    sources = []
    for side in "ab":
        draws = random.Random(side)
        rows = [(f"{side}{label}", "Near", f"{side}{draws.choice(parts)[0]}") for label, _ in parts]
        sources.append(f"{side}={write(f'{side}.tsv', rows)}")
    write("d.tsv", [(f"{side}{label}", text) for side in "ab" for label, text in parts])
    write("links.tsv", [(f"a{label}", f"b{label}") for label, _ in parts[:100]])
    build(*sources, "--bridge", "a:b=links.tsv", "--descriptions", "d.tsv", "-k", 10)
    matches = results("align", "m.h5", "a", "b", ranks=2)
    assert sum(row["left"][1:] == row["right"][1:] for row in matches) >= 195


def test_years_of_birth_help_audit_and_are_shown_as_reasons():
    tree = families.Tree(founders=300, generations=5)
    known, _, wrong = tree.spoilt_and_split()
    write("train.tsv", known)
    aucs = []
    for words in ([], ["--attributes", write("born.tsv", tree.births())]):
        build("train.tsv", *words, "-k", 20, "--learn")
        aucs.append(families.auc_of(results("audit", "m.h5", "--top", len(known)), wrong))
    assert aucs[1] > aucs[0]
    child, relation, parent = min(wrong, key=lambda row: tree.born[row[0]] - tree.born[row[2]])
    reasons = results("predict", "m.h5", child, relation, parent, "--explain")[0]["evidence"]
    numbers = next(reason for reason in reasons if reason["kind"] == "attributes")
    assert (
        numbers["contribution"] < 0 and f"{parent} born {tree.born[parent]}" in numbers["because"]
    )


def test_random_numbers_give_no_comparison():
    tree = families.Tree(founders=300, generations=4)
    draws = random.Random(1)
    numbers = [(person, name, draws.gauss(0, 1)) for person in tree.born for name in "abc"]
    words = [write("t.tsv", tree.assertions), "--attributes", write("n.tsv", numbers), "--learn"]
    assert "found 0 comparisons" in log_of(*words, "-k", 10, ranks=3)
