"""Lists that other systems load, and verdicts that come back."""

import csv
import io
from pathlib import Path

import doubles
import pandas as pd
import pytest
import rdflib
import yaml
from harness import (
    DATA,
    SAMPLES,
    Stored,
    ask,
    assertions,
    build,
    needs_data,
    on_all_ranks,
    refused,
    results,
    run,
    write,
)

SPACE = "http://example.org/id/"
ODD = '=a "b", c'


@pytest.fixture(scope="module", params=["keep", "fold"])
def named(request, tmp_path_factory):
    """The sample as RDF, with opaque ids."""
    folder = tmp_path_factory.mktemp("named")
    facts = [line.split("\t") for line in (SAMPLES / "everyday.tsv").read_text().splitlines()[2:]]
    ids = {
        name: f"{SPACE}Q{n}"
        for n, name in enumerate(sorted({row[i] for row in facts for i in (0, 2)}))
    }
    lines = [f"<{ids[row[0]]}> <{SPACE}{row[1]}> <{ids[row[2]]}> .\n" for row in facts]
    lines += [f'<{iri}> <{rdflib.RDFS.label}> "{name}" .\n' for name, iri in ids.items()]
    options = [
        "--names",
        "rdfs:label",
        "--labels",
        request.param,
        "-k",
        10,
        "--learn",
        "--passes",
        5,
    ]
    build(write(folder / "dump.nt", "".join(lines)), *options, output=folder / "m.h5")
    return folder / "m.h5", ids


def test_ids_stand_beside_names_and_other_parsers_take_the_lists(named):
    model, ids = named
    assert all(row["id"] == ids[row["label"]] for row in results("similar", model, "dog"))
    rows = results("complete", model, "--top", 5, "--explain")
    triples = [
        (ids[row["start"]], SPACE + row["relation"].removeprefix(SPACE), ids[row["end"]])
        for row in rows
    ]
    assert [(row["start_id"], row["end_id"]) for row in rows] == [each[::2] for each in triples]
    for row in rows:
        assert sum(each["contribution"] for each in row["evidence"]) == pytest.approx(
            row["score"], abs=1e-3
        )
    run("complete", model, "--top", 5, "--explain", "-o", "new.nt", ranks=2)
    assert {tuple(map(str, each)) for each in rdflib.Graph().parse("new.nt")} == set(triples)
    table = csv.DictReader(
        io.StringIO(run("complete", model, "--top", 5, "--format", "neo4j").stdout)
    )
    assert [(row[":START_ID"], row[":TYPE"], row[":END_ID"]) for row in table] == triples

    before = Stored(model).assertions()
    write("new.tsv", run("complete", model, "--top", 5, "--ids").stdout)
    for name in ("new.nt", "new.tsv"):
        run("update", model, name, "-o", "next.h5")
        assert Stored("next.h5").assertions().keys() - before == set(doubles.triples_in(rows))


def test_pairs_as_sssom_and_as_same_as(named):
    model, ids = named
    pairs = [
        (ids[row["left"]], ids[row["right"]]) for row in results("duplicates", model, "--top", 2)
    ]
    run("duplicates", model, "--top", 2, "--explain", "-o", "p.sssom.tsv")
    lines = Path("p.sssom.tsv").read_text().splitlines()
    spaces = yaml.safe_load("\n".join(line[1:] for line in lines if line[0] == "#"))["curie_map"]
    table = pd.read_csv("p.sssom.tsv", sep="\t", comment="#")
    expanded = [
        [spaces[each.split(":")[0]] + each.split(":")[1] for each in table[side]]
        for side in ("subject_id", "object_id")
    ]
    assert list(zip(*expanded, strict=True)) == pairs
    run("duplicates", model, "--top", 2, "-o", "p.nt")
    assert {
        tuple(map(str, each))
        for each in rdflib.Graph().parse("p.nt").subject_objects(rdflib.OWL.sameAs)
    } == set(pairs)
    for name in ("p.sssom.tsv", "p.nt"):
        assert (
            ask("update", model, "--same", name, "-o", "next.h5")["rows"]
            == ask("info", model)["rows"] - 2
        )
    assert "sssom is for the pairs" in refused("audit", model, "--format", "sssom", code=2)
    assert "replace" in refused("audit", model, "-o", model, code=2)


def test_verdicts_by_name_reach_records_by_id(named):
    model, ids = named
    relation = results("known", model, "bark")[0]["relation"]
    verdicts = [("dog", relation, "bark", "false"), (ids["cat"], relation, "bark", "true")]
    run("update", model, "--verdicts", write("v.tsv", verdicts), "-o", "next.h5", ranks=2)
    known = {row["start_id"]: row["weight"] for row in results("known", "next.h5", "bark")}
    assert (known[ids["dog"]], known[ids["cat"]]) == (-1, 1)


def test_plain_labels_load_back_from_every_format():
    rows = [
        (name, relation, end)
        for name in (ODD, ODD + "s")
        for relation, end in (("IsA", "é #1"), ("HasA", "b:c"))
    ]
    build(
        write(
            "odd.jsonl",
            pd.DataFrame(rows, columns=list("spo")).to_json(orient="records", lines=True),
        ),
        "-k",
        1,
    )
    for style in ("tsv", "csv", "ntriples", "sssom"):
        run(
            "duplicates",
            "m.h5",
            "--top",
            1,
            "--prefix",
            "=",
            "--format",
            style,
            "--explain",
            "-o",
            "pairs.txt",
        )
        assert ask("update", "m.h5", "--same", "pairs.txt", "-o", "next.h5")["rows"] == 3, style
        assert "\n=" not in Path("pairs.txt").read_text()


def test_align_gives_reasons():
    rows = doubles.random_graph(60, 400)
    sides = [write(f"{side}.tsv", [(side + a, r, side + b) for a, r, b in rows]) for side in "ab"]
    links = write("links.tsv", [(f"ac{n}", f"bc{n}") for n in range(40)])
    build(*sides, "--bridge", f"a:b={links}", "-k", 4)
    best = results("align", "m.h5", "a", "b", "--explain")[0]
    mine, theirs, *_ = next(each for each in best["evidence"] if each["kind"] == "neighbours")[
        "assertions"
    ]
    assert f"a:{best['left']}" in mine.values() and f"b:{best['right']}" in theirs.values()
    run(
        "update",
        "m.h5",
        "--verdicts",
        write("v.tsv", [("b:bc1", "r0", "b:bc2", 0)]),
        "-o",
        "next.h5",
    )
    assert Stored("next.h5").assertions(1)["b:bc1", "r0", "b:bc2"] == -1


FIRST = [
    ("dog", "IsA", "pet", 3),
    ("oak", "IsA", "pet", 2),
    ("cat", "IsA", "pet", -1),
    ("elm", "IsA", "tree", 1),
]
VERDICTS = {
    "plain": "dog\tIsA\tpet\t1\noak\tIsA\tpet\t0\ncat\tIsA\tpet\t1\nelm\tIsA\ttree\tunsure\nelm\tIsA\tpet\t\n",
    "printed": "dog\tIsA\tpet\t2.5\t0.9\ttrue\noak\tIsA\tpet\t1.5\t0.8\tFALSE\n\tpaths\t1.2\tbecause\ncat\tIsA\tpet\t1.1\t0.7\tTrue\nelm\tIsA\ttree\t1\t0.6\t?\nelm\tIsA\tpet\t0.2\t0.5\t\n",
    "spreadsheet": "\ufeffReview\r\nStart;Relation;End;Score;Mark\r\ndog;IsA;pet;2,5;yes\r\noak;IsA;pet;1;no\r\n;;;;\r\ncat;IsA;pet;1;1\r\nelm;IsA;tree;1;Unsure\r\nelm;IsA;pet;1;\r\n",
}


@on_all_ranks
def test_verdicts_overrule_every_source_and_a_recipe_repeats_them(ranks):
    build(
        write("a.tsv", FIRST),
        write("b.tsv", [("oak", "IsA", "pet", 9), ("oak", "IsA", "tree", 1)]),
        "-k",
        1,
    )
    text = list(VERDICTS.values())[ranks % len(VERDICTS)]
    about = ask("update", "m.h5", "--verdicts", write("v.txt", text), "-o", "next.h5", ranks=ranks)
    assert (about["verdicts"], about["verdicts_unmarked"]) == (3, 2)
    expected = {
        ("dog", "IsA", "pet"): 4,
        ("oak", "IsA", "pet"): -1,
        ("cat", "IsA", "pet"): 1,
        ("elm", "IsA", "tree"): 1,
    }
    assert Stored("next.h5").assertions() == expected
    assert Stored("next.h5").assertions(1) == {("oak", "IsA", "tree"): 1}
    assert (
        assertions("--recipe", write("r.toml", run("info", "next.h5", "--recipe").stdout))
        == expected
    )


@pytest.mark.parametrize("name", VERDICTS)
def test_a_mark_that_means_nothing_changes_nothing(name):
    build(write("a.tsv", FIRST), "-k", 1)
    lines = VERDICTS[name].splitlines()
    at = next(n for n, line in enumerate(lines) if line.startswith("cat"))
    lines[at] += "x"
    message = refused(
        "update", "m.h5", "--verdicts", write("v.txt", "\n".join(lines)), "-o", "next.h5", ranks=2
    )
    assert f"v.txt:{at + 1}: the mark" in message and not Path("next.h5").exists()


@needs_data
def test_verdicts_correct_a_confidence_that_is_too_low():
    truth = sorted(
        {
            tuple(line.split("\t"))
            for path in (DATA / "umls").iterdir()
            for line in path.read_text().splitlines()
        }
    )
    known = [row for n, row in enumerate(truth) if n * 7919 % 5 < 3]
    build(write("known.tsv", known), "-k", 20, "--learn", "--completeness", 0.95, ranks=2)
    rows = results("complete", "m.h5", "--top", 400)
    reviewed = doubles.triples_in(rows[:200])
    run(
        "update",
        "m.h5",
        "--verdicts",
        write("v.tsv", [(*row, int(row in truth)) for row in reviewed]),
        "-o",
        "next.h5",
    )
    following = results("complete", "next.h5", "--top", 200)
    assert not set(reviewed) & set(doubles.triples_in(following))
    assert (
        doubles.calibration_error(following, set(truth))
        < doubles.calibration_error(rows[200:], set(truth)) / 2
    )
