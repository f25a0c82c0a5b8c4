"""`duplicates`, and --same, which merges what it finds."""

import collections
import math
import random
from pathlib import Path

import blendspace
import doubles
import pandas as pd
import pytest
import scipy.sparse.csgraph
from harness import (
    SAMPLES,
    Stored,
    ask,
    assertions,
    build,
    labels_of,
    on_all_ranks,
    refused,
    results,
    run,
    write,
)

EVERYDAY = SAMPLES / "everyday.tsv"


def pairs_in(rows):
    return [frozenset((row["left"], row["right"])) for row in rows]


def films(count=400, seed=1):
    """Films of one studio are siblings: they draw on the same few actors."""
    draws = random.Random(seed)
    rows = []
    for film in range(count):
        studio = film % 20
        rows += [
            (f"f{film}", "madeBy", f"s{studio}"),
            (f"f{film}", "year", f"y{draws.randrange(30)}"),
        ]
        rows += [(f"f{film}", "stars", f"a{studio}-{n}") for n in draws.sample(range(40), 12)]
        rows += [(f"f{film}", "keyword", f"k{n}") for n in draws.sample(range(1500), 14)]
    return rows


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    rows, pairs = doubles.with_doubles(films(), 40, least_degree=28)
    build(write(folder / "films.tsv", rows), "-k", 5, output=folder / "m.h5")
    return folder / "m.h5", pairs, results("duplicates", folder / "m.h5", "--top", 200)


def test_planted_doubles_come_first_and_siblings_get_no_confidence(planted):
    _, pairs, rows = planted
    assert len(pairs & set(pairs_in(rows[:40]))) >= 33
    likely = [row for row in rows if row["confidence"] > 0.25]
    assert len(likely) >= 12 and len(set(pairs_in(likely)) - pairs) <= len(likely) / 5


@pytest.mark.parametrize("ranks", [2, 3, 4])
def test_the_list_is_the_same_on_any_ranks(planted, ranks):
    assert results("duplicates", planted[0], "--top", 200, ranks=ranks) == planted[2]


def test_reasons_add_up_and_show_what_both_have(planted):
    model, _, rows = planted
    explained = results("duplicates", model, "--top", 3, "--explain")
    assert pairs_in(explained) == pairs_in(rows[:3])
    odds = math.exp(sum(reason["contribution"] for reason in explained[2]["evidence"]))
    assert odds / (1 + odds) == pytest.approx(explained[2]["confidence"], abs=1e-4)
    first, second, *_ = explained[0]["evidence"][0]["assertions"]
    assert first["relation"] == second["relation"] and first != second
    among = write("among.txt", [[label] for pair in pairs_in(rows[:5]) for label in pair])
    assert set(pairs_in(results("duplicates", model, "--among", among, "--top", 5))) == set(
        pairs_in(rows[:5])
    )


@pytest.mark.parametrize("count", [1500, 12_000])
def test_noise_has_no_confident_pair(count):
    build(write("noise.tsv", doubles.random_graph(500, count, relations=2)), "-k", 2)
    assert results("duplicates", "m.h5", "--min-confidence", 0.2) == []


def test_papers_that_cite_one_gene_are_no_duplicates():
    citing = [(f"p{n}", "cites", f"g{n // 2}") for n in range(300)]
    build(write("papers.tsv", citing + films(60)), "-k", 2)
    assert not [row for row in results("duplicates", "m.h5") if row["left"].startswith("p")]


def test_names_count_but_not_for_opposites():
    facts = [line.split("\t") for line in EVERYDAY.read_text().splitlines()[2:]]
    of_hamster = [row[1:3] for row in facts if row[0] == "hamster"]
    more = [
        (name, *fact) for name in ("Hamster", "hamsters", "not hamster") for fact in of_hamster[:4]
    ]
    build(EVERYDAY, write("more.tsv", more), "-k", 5)
    rows = results("duplicates", "m.h5")
    assert pairs_in(rows)[0] == {"Hamster", "hamsters"} and rows[0]["confidence"] > 0.5
    assert {"hamster", "not hamster"} not in pairs_in(rows)
    assert all("hamster" in row["left"].lower() for row in rows if row["confidence"] > 0.5)


def test_three_entries_for_one_thing_make_one_cluster():
    rows = [row for row in films(200) if row[0] != "f7"]
    own = [row[1:] for row in films(200) if row[0] == "f7"]
    names = ["The Long Night", "the long night", "The Long Nights"]
    build(write("f.tsv", rows + [(name, *each) for name in names for each in own]), "-k", 2)
    found = results("duplicates", "m.h5", "--top", 4)
    assert set().union(*pairs_in(found[:3])) == set(names)
    assert [row["cluster"] for row in found] == [1, 1, 1, 2]


def test_relations_are_found_and_merged():
    draws = random.Random(2)
    rows = [
        (start, name, end)
        for start, relation, end in films()
        for name in (
            draws.choice([["stars"], ["cast"], ["stars", "cast"]])
            if relation == "stars"
            else [relation]
        )
    ]
    build(write("films.tsv", rows), "-k", 2)
    run("duplicates", "m.h5", "--of", "relations", "--min-confidence", 0.1, "-o", "pairs.tsv")
    assert pairs_in(pd.read_csv("pairs.tsv", sep="\t").to_dict("records")) == [{"stars", "cast"}]
    run("update", "m.h5", "--same", "pairs.tsv", "-o", "next.h5")
    assert len(Stored("next.h5").strings("relations")) == 4


FACTS = [
    ("colour", "IsA", "property"),
    ("color", "IsA", "property"),
    ("red", "IsA", "color"),
    ("hue", "IsA", "quality"),
    ("colour", "Synonym", "color"),
    ("tint", "IsA", "quality"),
]
MERGED = {
    ("colour", "IsA", "property"): 2,
    ("red", "IsA", "colour"): 1,
    ("colour", "IsA", "quality"): 1,
    ("tint", "IsA", "quality"): 1,
}
LISTS = {
    "bare": "colour\tcolor\ncolor\thue\n",
    "printed": "colour\tcolor\t0.93\t1\ncolor\thue\t0.6\t1\n",
    "with ids": "colour\tcolor\t0.93\t1\t17\t4\ncolor\thue\t0.6\t1\t4\t9\n",
    "marked": "colour\tcolor\t0.93\t1\t1\ncolor\thue\t0.6\t1\tTRUE\nhue\ttint\t0.5\t2\t0\nred\thue\t0.4\t3\t\n",
    "spreadsheet": "\ufeffPairs\r\nLeft;Right;Confidence;Cluster;Verdict\r\ncolour;color;0,9;1;yes\r\n\r\ncolor;hue;0,6;1;1\r\nhue;tint;0,5;2;unsure\r\n",
    "rdf": "".join(
        f"<urn:blendspace:{a}> <http://www.w3.org/2002/07/owl#sameAs> <urn:blendspace:{b}> .\n"
        for a, b in (("colour", "color"), ("color", "hue"))
    ),
}


@pytest.mark.parametrize("name", LISTS)
def test_same_reads_lists_as_they_are_saved(name):
    assert assertions(write("f.tsv", FACTS), "--same", write("same.txt", LISTS[name])) == MERGED


@on_all_ranks
def test_an_update_merges_as_a_build_does_and_can_take_it_back(ranks):
    build(write("f.tsv", FACTS), "-k", 1)
    run("update", "m.h5", "--same", write("same.tsv", LISTS["marked"]), "-o", "one.h5", ranks=ranks)
    assert Stored("one.h5").assertions() == MERGED
    assert results("known", "one.h5", "color") == results("known", "one.h5", "colour")
    write("recipe.toml", run("info", "one.h5", "--recipe").stdout)
    build("--recipe", "recipe.toml", output="again.h5")
    assert Stored("again.h5").assertions() == MERGED
    Path("same.tsv").unlink()
    changes = [
        write("new.tsv", [("blue", "IsA", "hue")]),
        "--remove",
        write("gone.tsv", [("red", "IsA", "colour")]),
    ]
    run("update", "one.h5", *changes, "-o", "two.h5", ranks=ranks)
    assert {row[0] for row in Stored("two.h5").assertions() if row[2] == "colour"} == {"blue"}
    run(
        "update",
        "two.h5",
        "--same",
        write("no.tsv", [("hue", "color", 0)]),
        "-o",
        "three.h5",
        ranks=ranks,
    )
    assert ("blue", "IsA", "hue") in Stored("three.h5").assertions()


@on_all_ranks
def test_merged_concepts_are_the_components_of_the_pairs(ranks):
    draws = random.Random(ranks)
    order = draws.sample(range(200), 200)
    pairs = [
        draws.sample(pair, 2)
        for pair in zip(order, order[1:], strict=False)
        if draws.random() < 0.9
    ]
    links = scipy.sparse.coo_array(([1] * len(pairs), list(zip(*pairs, strict=True))), (200, 200))
    sizes = collections.Counter(scipy.sparse.csgraph.connected_components(links)[1])
    facts = write("f.tsv", [(f"c{n}", "IsA", "thing") for n in range(200)])
    same = write("same.tsv", [(f"c{a}", f"c{b}") for a, b in pairs])
    merged = assertions(facts, "--same", same, ranks=ranks)
    assert sorted(merged.values()) == sorted(sizes.values())


def test_a_rejected_pair_does_not_return(planted):
    model = blendspace.open(planted[0])
    found = model.duplicates(top=2).assign(label=[False, True])
    changed = model.update(output="next.h5", same=found)
    assert not set(pairs_in(found.to_dict("records"))) & set(
        pairs_in(changed.duplicates().to_dict("records"))
    )
    assert changed.info()["rows"] == ask("info", planted[0])["rows"] - 1
    assert labels_of("similar", "next.h5", found.right[1]) == labels_of(
        "similar", "next.h5", found.left[1]
    )


def test_a_mark_that_means_nothing_is_refused():
    build(write("f.tsv", FACTS), "-k", 1)
    for slip in ("perhaps", "2"):
        write("same.tsv", LISTS["marked"].replace("TRUE", slip))
        assert f"same.tsv:2: the mark '{slip}'" in refused(
            "update", "m.h5", "--same", "same.tsv", "-o", "n.h5", ranks=2
        )
    assert not Path("n.h5").exists()
