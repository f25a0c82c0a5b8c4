"""Random adds and removes give the labels and cells of a build of the resulting data."""

import json
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest
from harness import CASES, ROOT, Stored, ask, build, refused, run, warnings_in, write

SEEDS = range(int(os.environ.get("BLENDSPACE_SEEDS", 1)))
WORDS = "otter Otters river rivers run runs running ice cream creams the of fish bank".split()


def pick(random, items):
    return items[random.integers(len(items))]


def triple(
    random,
    concepts=("a", "B", "b", "ice cream", "Ice_Cream", "river", "run", "bank", "c", "d", "e", "f"),
):
    return pick(random, concepts), pick(random, ["IsA", "Has", "NotHas"]), pick(random, concepts)


def weight(record):
    return len("".join(record)) % 3 + 1


def lines(spell, header=""):
    return lambda records: header + "".join(spell(r) + "\n" for r in records)


TSV = lines(lambda r: "\t".join(map(str, [*r, weight(r)])))
SENSES = [
    f"/c/{language}/{word}{sense}"
    for language in ("en", "en", "en", "en", "fr")
    for word in ("bank", "river", "run")
    for sense in ("", "/n", "/v")
]
CONCEPTNET = lines(lambda r: f'/a/x\t/r/{r[1]}\t{r[0]}\t{r[2]}\t{{"weight": {weight(r)}}}')
NODES = [
    f"<http://x.example/{space}/{name}>"
    for space in "ab"
    for name in ("Otter", "otter", "1", "2", "Bank")
]


def statement(random):
    predicate = pick(
        random,
        ["<http://x.example/a/type>", "<http://x.example/b/type>", "<http://x.example/label>"],
    )
    text = f'"{pick(random, ["pain", "bank", "gift"])}"{pick(random, ["@en", "@fr", ""])}'
    return pick(random, NODES), predicate, text if "label" in predicate else pick(random, NODES)


def named_triple(random):
    ids = [f"Q{i}" for i in range(14)]
    return (
        (pick(random, ids), "name", pick(random, WORDS[:9]))
        if random.random() < 0.25
        else triple(random, ids)
    )


def cell(random):
    return f"r{random.integers(9)}", f"c{random.integers(9)}"


def text(random):
    return " ".join(pick(random, WORDS) for _ in range(random.integers(2, 9))) + " kiln"


def document(random):
    return f"d{random.integers(10**9)}", text(random), pick(random, ["x", "y"])


def counts(random):
    return tuple(int(n) for n in random.integers(1, 50, 4))


def matrix_market(records):
    return f"%%MatrixMarket matrix coordinate real general\n9 9 {len(records)}\n" + lines(
        lambda r: f"{int(r[0][1]) + 1} {int(r[1][1]) + 1} 2"
    )(records)


def uci(records):
    return f"{len(records)}\n4\n{4 * len(records)}\n" + "".join(
        f"{d} {t} {n}\n" for d, r in enumerate(records, 1) for t, n in enumerate(r, 1)
    )


@dataclass
class Case:
    suffix: str
    make: Callable
    spell: Callable
    options: str = ""
    # Records with one key are one record to the model.
    key: Callable = lambda record: record
    # Where ids are positions, a removal shifts them in a file but not in a model.
    numbered: str = ""
    others: dict = field(default_factory=dict)


def folded(record):
    return tuple(part.lower().replace("_", " ") for part in record)


def merged(record):
    return tuple(part.removesuffix("/n").removesuffix("/v").replace("Not", "") for part in record)


def undenied(record):
    return tuple(part.replace("Not", "") for part in record)


def rdf_key(record):
    return tuple(part.removesuffix("@en") for part in record)


RDF = lines(lambda r: " ".join(r) + " .")
JSON_DOCUMENTS = lines(lambda r: json.dumps(dict(zip(("id", "text", "label"), r, strict=True))))
KNOWLEDGE = {"k.tsv": "ice cream\tIsA\tfood\nriver bank\tIsA\tplace\nrun\tIsA\tact\n"}
CORPUS = {
    "c.jsonl": '{"id": 1, "text": "ice creams by the river bank"}\n{"id": 2, "text": "running otters"}\n'
}


def senses(random):
    return triple(random, SENSES)


EXAMPLES = {
    "triples": Case(".tsv", triple, TSV),
    "classic": Case(".tsv", triple, TSV, "--classic"),
    "fold": Case(".tsv", triple, TSV, "--labels fold", folded),
    "strongest": Case(".tsv", triple, TSV, "--repeats max --denials negate", undenied),
    "pruned": Case(".tsv", triple, TSV, "--min-degree 3 --exclude-relations NotHas"),
    "words": Case(".tsv", triple, TSV, "--words"),
    "mapped": Case(
        ".tsv", triple, TSV, "--relation-map map.tsv", others={"map.tsv": "IsA\t^Includes\t2\n"}
    ),
    "names": Case(".tsv", named_triple, TSV, "--names name --words"),
    "names-file": Case(
        ".tsv", triple, TSV, "--names names.tsv", others={"names.tsv": "a\tant\nc\tant\nd\tdog\n"}
    ),
    "cmf": Case(".tsv", triple, TSV, "--method cmf"),
    "json": Case(".jsonl", triple, lines(lambda r: json.dumps(dict(zip("spo", r, strict=True))))),
    "kgtk": Case(
        ".tsv", triple, lines(lambda r: f'{r[0]}\t{r[1]}\t"{r[2]}"', "node1\tlabel\tnode2\n")
    ),
    "openke": Case(
        ".txt",
        lambda random: tuple(map(str, random.integers(7, size=3))),
        lambda records: lines(" ".join, f"{len(records)}\n")(records),
    ),
    "conceptnet": Case(".csv", senses, CONCEPTNET, "--labels fold --language en", merged),
    "senses-bridge": Case(".csv", senses, CONCEPTNET, "--senses bridge --labels fold", undenied),
    "senses-keep": Case(".csv", senses, CONCEPTNET, "--senses keep", undenied),
    "senses-spread": Case(
        ".csv",
        senses,
        CONCEPTNET,
        "k=k.tsv --senses spread --labels fold",
        undenied,
        others=KNOWLEDGE,
    ),
    "ntriples": Case(".nt", statement, RDF, key=rdf_key),
    "turtle-fold": Case(
        ".ttl",
        statement,
        lambda records: "@prefix : <urn:> .\n" + RDF(records),
        "--labels fold",
        lambda r: folded(rdf_key(r)),
    ),
    "bridged": Case(
        ".tsv",
        triple,
        TSV,
        "k=k.tsv --bridge s:k=b.tsv --words",
        others={**KNOWLEDGE, "b.tsv": "a\tfood\nc\tact\nd\trun\n"},
    ),
    "beside-text": Case(".tsv", triple, TSV, "c=c.jsonl", others=CORPUS),
    "cells": Case(".tsv", cell, TSV, "--format cells --method pca"),
    "transposed": Case(".tsv", cell, TSV, "--format cells --transpose --min-degree 2"),
    "mtx": Case(".mtx", cell, matrix_market),
    "table": Case(
        ".csv",
        counts,
        lines(lambda r: ",".join(map(str, r))),
        "--format table --method pca",
        numbered="rows",
    ),
    "species": Case(
        ".csv",
        counts,
        lines(lambda r: ",".join(map(str, ["ab"[r[0] % 2], *r])), "kind,w,x,y,z\n"),
        "--format table",
        numbered="rows",
    ),
    "documents": Case(
        ".jsonl",
        document,
        JSON_DOCUMENTS,
        "--ontology o.tsv",
        others={"o.tsv": "x\t\tEx\ny\t\tWhy\n"},
    ),
    "document-rows": Case(
        ".tsv",
        document,
        lines("\t".join, "id\ttext\tlabel\n"),
        "--method lda --min-degree 9 --max-share 0.6",
    ),
    "phrases": Case(".jsonl", document, JSON_DOCUMENTS, "k=k.tsv", others=KNOWLEDGE),
    "lines": Case(
        ".txt",
        text,
        lines(str),
        "--method plsa",
        lambda r: tuple(sorted(r.lower().split())),
        "columns",
    ),
    "ldac": Case(
        ".dat",
        counts,
        lines(lambda r: "4 " + " ".join(f"{t}:{n}" for t, n in enumerate(r))),
        numbered="columns",
    ),
    "uci": Case(".txt", counts, uci, numbered="columns"),
}


def contents(path, numbered=""):
    """All that the factors are computed from."""
    stored = Stored(path)
    blocks = [
        stored.cells(b)
        for b in range(
            sum(name.endswith("/values") and name.startswith("blocks") for name in stored.arrays)
        )
    ]
    if not numbered:
        aliases = dict(
            zip(stored.strings("aliases/keys"), stored.strings("aliases/labels"), strict=True)
        )
        training = "categories/training/labels/bytes" in stored.arrays and stored.strings(
            "categories/training/labels"
        )
        return (
            stored.rows,
            stored.columns,
            [{k: round(x, 9) for k, x in b.items()} for b in blocks],
            aliases,
            training,
        )
    items = {}
    for (row, column), x in blocks[0].items():
        item, other = (row, column) if numbered == "rows" else (column, row)
        items.setdefault(item, []).append((other, x))
    return sorted(map(sorted, items.values()))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", EXAMPLES)
def test_random_changes(name, seed):
    case = EXAMPLES[name]
    random = np.random.default_rng([seed, list(EXAMPLES).index(name)])
    for other, content in case.others.items():
        write(other, content)
    options = [*case.options.split(), "-k", 2]
    records = [case.make(random) for _ in range(50)]
    build(
        f"s={write('0' + case.suffix, case.spell(records))}",
        *options,
        output="0.h5",
        ranks=random.integers(1, 3),
    )
    for step in (1, 2):
        gone = [records[i] for i in random.choice(len(records), 12, replace=False)]
        # One record goes and comes back, which changes nothing only if removals come first.
        added = [gone[0], *(case.make(random) for _ in range(10))]
        unwanted = set(map(case.key, gone))
        records = [r for r in records if case.key(r) not in unwanted] + added
        changes = [
            f"s={write(f'add{step}{case.suffix}', case.spell(added))}",
            "--remove",
            f"s={write(f'cut{step}{case.suffix}', case.spell(gone))}",
        ]
        # The old files are out of reach, so that the model must hold all that is needed.
        os.rename("0" + case.suffix, "away")
        run(
            "update",
            f"{step - 1}.h5",
            *changes,
            "-o",
            f"{step}.h5",
            ranks=random.integers(1, 5) if step == 1 else 1,
        )
        os.rename("away", "0" + case.suffix)
        info = build(
            f"s={write('all' + case.suffix, case.spell(records))}", *options, output="rebuilt.h5"
        )
        assert contents(f"{step}.h5", case.numbered) == contents("rebuilt.h5", case.numbered)
    if "--method" not in case.options or "pca" in case.options:
        assert Stored("2.h5").values == pytest.approx(info["singular_values"], rel=2e-3)
    again = build(
        "--recipe", write("r.toml", run("info", "2.h5", "--recipe").stdout), output="again.h5"
    )
    assert contents("again.h5") == contents("2.h5")
    assert again["model_id"] == ask("info", "2.h5")["model_id"]


def update(*words, **options):
    return run("update", "m.h5", *words, "-o", "new.h5", **options).stderr


def test_new_rows_and_lines_go_on_counting():
    build(write("a.csv", "1,2\n2,1\n4,4\n3,6\n"), "--format", "table", "--method", "pca", "-k", 2)
    update(write("b.csv", "7,1\n0,5\n"))
    assert Stored("new.h5").rows == list("123456")
    build(write("a.txt", "kiln clay\noar keel\nmast hull\n"), "-k", 2)
    update(write("b.txt", "glaze fire\n"), "--remove", write("c.txt", "oar keel\n"))
    assert Stored("new.h5").columns == ["1", "3", "4"]
    assert "nothing" in refused("update", "m.h5", "--remove", "b.txt", "-o", "x.h5")


def test_a_weight_can_be_changed():
    build(write("a.tsv", [("a", "R", "b", 1), ("c", "R", "b", 1)]), "-k", 1)
    update(
        f"a={write('new.tsv', [('a', 'R', 'b', 5)])}",
        "--remove",
        write("old.tsv", [("a", "R", "b", 1)]),
    )
    assert Stored("new.h5").assertions() == {("a", "R", "b"): 5, ("c", "R", "b"): 1}


def test_an_addition_is_named():
    build(
        write("a.tsv", [("Q1", "name", "dog"), ("Q2", "name", "cat"), ("Q1", "IsA", "Q3")]),
        "--names",
        "name",
        "-k",
        1,
    )
    update(write("b.tsv", [("Q1", "Chases", "Q2")]))
    assert set(Stored("new.h5").assertions()) == {("dog", "IsA", "Q3"), ("dog", "Chases", "cat")}


def test_a_name_whose_successor_is_unknown_cannot_go():
    names = [("Q1", "name", name) for name in "abcde"]
    build(write("a.tsv", [*names, ("Q1", "IsA", "Q2")]), "--names", "name", "-k", 1)
    assert "more names" in refused(
        "update", "m.h5", "--remove", write("b.tsv", names[:3]), "-o", "new.h5"
    )


def test_a_file_dropped_into_the_folder_of_documents():
    write("docs/x/a.txt", "kiln clay\nglaze\n"), write("docs/y/b.txt", "oar keel\n")
    build("docs", "-k", 1)
    update(write("docs/x/c.txt", "mast\nhull\n"), "--remove", "docs/y/b.txt")
    assert Stored("new.h5").columns == ["x/a.txt", "x/c.txt"]
    build("--recipe", write("r.toml", run("info", "new.h5", "--recipe").stdout))
    assert contents("m.h5") == contents("new.h5")


def test_wordnet_files_come_and_go():
    write(
        "wn/data.noun",
        "00000001 05 n 02 dog 0 hound 0 001 @ 00000002 n 0000 | x\n00000002 05 n 01 pet 0 000 | x\n",
    )
    write(
        "more/data.verb",
        "00000001 05 v 01 dog 0 001 @ 00000002 v 0000 | x\n00000002 05 v 01 chase 0 000 | x\n",
    )
    options = ["--senses", "bridge", "-k", 1]
    build("s=wn", *options)
    build("s=wn", "s=more", *options, output="both.h5")
    update("more")
    assert contents("new.h5") == contents("both.h5")
    run("update", "new.h5", "--remove", "more", "-o", "back.h5")
    assert contents("back.h5") == contents("m.h5")


def test_a_removal_without_a_name_follows_each_sources_rules():
    path = write("a.tsv", [("Dog", "IsA", "pet"), ("cat", "IsA", "pet")])
    build(
        f"a={path}",
        f"b={path}",
        f"c={CASES / 'skos-documents.jsonl'}",
        "--labels",
        "b=fold",
        "-k",
        1,
    )
    update("--remove", write("gone.tsv", [("Dog", "IsA", "pet")]), ranks=2)
    assert [len(Stored("new.h5").assertions(b)) for b in (0, 1)] == [1, 1]


def test_a_shard_that_comes_twice():
    build(write("a.tsv", [("a", "R", "b")]), "-k", 1)
    assert "twice" in warnings_in(update(shutil.copy("a.tsv", "b.tsv")))


def test_a_changed_relation_map_is_refused():
    build(
        write("a.tsv", [("a", "R", "b")]), "--relation-map", write("map.tsv", [("R", "S")]), "-k", 1
    )
    write("map.tsv", [("R", "T")])
    assert "relation map" in refused(
        "update", "m.h5", write("b.tsv", [("c", "R", "b")]), "-o", "new.h5"
    )


def test_knowledge_joins_a_corpus_while_its_files_are_there():
    corpus, knowledge = (write(*next(iter(files.items()))) for files in (CORPUS, KNOWLEDGE))
    build(corpus, "-k", 1)
    build(corpus, knowledge, "-k", 1, output="both.h5")
    update(f"k={knowledge}")
    assert contents("new.h5") == contents("both.h5")
    Path(corpus).unlink()
    assert "bags of words" in refused("update", "m.h5", f"k={knowledge}", "-o", "x.h5")


def test_what_a_checkpoint_resumes_can_be_updated():
    random = np.random.default_rng(1)
    old, new = (
        [triple(random, [f"c {i}" for i in range(300)]) for _ in range(900)] for _ in range(2)
    )
    options = ["--words", "--min-degree", 4, "-k", 9]
    refused(
        "build",
        write("a.tsv", TSV(old)),
        *options,
        "--checkpoint",
        "c",
        "--iterations",
        1,
        "-o",
        "m.h5",
        code=3,
    )
    build("a.tsv", *options, "--checkpoint", "c", ranks=2)
    Path("a.tsv").unlink()
    update(write("b.tsv", TSV(new)))
    build(write("a.tsv", TSV(old + new)), *options)
    assert contents("new.h5") == contents("m.h5")


def test_models_of_release_1_without_their_files():
    fixtures = ROOT / "tests/fixtures/format-1"
    shutil.copy(fixtures / "pruned.h5", "m.h5")
    assert "release 1" in refused(
        "update", "m.h5", write("b.tsv", [("a", "R", "b")]), "-o", "new.h5"
    )
    update("--weight", 2)
    assert contents("new.h5") == contents("m.h5")
    shutil.copy(fixtures / "text.h5", "m.h5")
    assert "spellings" in warnings_in(update(write("n.jsonl", '{"id": "n", "text": "an owl"}\n')))
    assert Stored("m.h5").cells().items() < Stored("new.h5").cells().items()
