import bz2
import gzip
import json
import lzma
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from harness import (
    DATA,
    Stored,
    assertions,
    build,
    labels_of,
    needs_data,
    random_triples,
    refused,
    run,
    write,
)

CLEAN = {("dog", "IsA", "pet"): 1.5, ("NA", "Has", "007"): 2, ("ice cream", "IsA", "food"): 1}
TSV = "dog\tIsA\tpet\t1.5\nNA\tHas\t007\t2\nice cream\tIsA\tfood\t1\n"
SAVED = {
    "plain.tsv": TSV,
    "windows.tsv": "\ufeff" + TSV.replace("\n", "\r\n"),
    "gaps.tsv": "# a comment\n\n" + TSV.replace("\n", "\n\t\t\t\n"),
    "comma.csv": TSV.replace("\t", ","),
    "german.csv": TSV.replace("\t", ";").replace("1.5", "1,5"),
    "titled.csv": "My facts\n\nSubject,Predicate,Object,Weight\n" + TSV.replace("\t", ","),
    "order.csv": 'TAIL,weight,Head,Relation\npet,1.5,dog,IsA\n"007",2,NA,Has\nfood,1,"ice cream",IsA\n',
    "lines.jsonl": "".join(
        json.dumps({"start": s, "relation": r, "end": e, "weight": w}) + "\n"
        for (s, r, e), w in CLEAN.items()
    ),
}


def conceptnet_line(relation, start, end, data):
    return f"/a/[{relation}]\t/r/{relation}\t{start}\t{end}\t{json.dumps(data)}\n"


@pytest.mark.parametrize("name", SAVED)
def test_as_people_save_it(name):
    assert assertions(write(name, SAVED[name])) == CLEAN


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


PACKERS = {
    "": bytes,
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": zstd,
}


@pytest.mark.parametrize("seed", range(8))
def test_any_shards_compression_and_ranks_give_one_matrix(seed):
    random = np.random.default_rng(seed)
    triples = random_triples(seed, 3000)
    expected = {}
    for *key, weight in triples:
        expected[tuple(key)] = expected.get(tuple(key), 0) + weight
    lines = ["\t".join(map(str, t)).encode() + b"\n" for t in triples]
    write("shards/_SUCCESS", "")
    write("shards/.part-0.crc", "\0\1")
    cuts = [0, *sorted(random.integers(len(lines), size=seed)), len(lines)]
    for i, (a, b) in enumerate(zip(cuts[:-1], cuts[1:], strict=True)):
        suffix = random.choice(list(PACKERS))
        members = (lines[a : (a + b) // 2], lines[(a + b) // 2 : b])
        Path(f"shards/part-{i}.tsv{suffix}").write_bytes(
            b"".join(PACKERS[suffix](b"".join(m)) for m in members)
        )
    assert assertions("shards", ranks=seed % 4 + 1) == expected


@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_a_large_shard_is_read_once(suffix):
    lines = "".join(f"a{i % 97}\tR\tb{i % 89}\n" for i in range(400_000)).encode()
    for i in range(8):
        write(f"shards/{i}.tsv", "x\tR\ty\n" if i else "")
    Path(f"shards/large.tsv{suffix}").write_bytes(PACKERS[suffix](lines))
    assert sum(assertions("shards", ranks=4).values()) == 400_007


@pytest.mark.parametrize("suffix", list(PACKERS)[1:])
def test_a_truncated_archive_is_an_error(suffix):
    packed = PACKERS[suffix](Path(write("a.tsv", random_triples(1, 5000))).read_bytes())
    Path(f"cut.tsv{suffix}").write_bytes(packed[:-9])
    assert f"cut.tsv{suffix}" in refused("build", f"cut.tsv{suffix}", "-o", "m.h5")


@pytest.mark.parametrize(
    "line",
    [
        b"a\tR\tb\tnan",
        b"a\tR\tb\tinf",
        b"a\tR\tb\t1e999",
        b"caf\xe9\tR\tb\t1",
        b"x" * 70_000 + b"\tR\tb\t1",
    ],
    ids=range(5),
)
def test_bad_lines_name_their_place(line):
    Path("a.tsv").write_bytes(TSV.encode() + line + b"\n")
    assert "a.tsv:4" in refused("build", "a.tsv", "-o", "m.h5")
    assert assertions("a.tsv", "--max-bad-lines", 1) == CLEAN


def test_an_unmatched_quote_is_text():
    assert len(assertions(write("a.tsv", '"a\tR\tb\nc\tR\td\ne\tR\tf\n'))) == 3


def test_conceptnet_dump():
    tricky = {"surfaceText": 'a, b "weight": 9', "weight": 0.5}
    lines = [conceptnet_line("IsA", "/c/en/emu/n", "/c/en/bird", tricky)]
    lines += [conceptnet_line("CapableOf", "/c/en/emu", "/c/en/run", {"weight": 1})] * 2
    lines += [conceptnet_line("NotCapableOf", "/c/en/emu", "/c/en/fly", {"weight": 2})]
    lines += [conceptnet_line("Synonym", "/c/en/chat", "/c/fr/chat", {"weight": 1})]
    write("a.csv", "".join(lines))
    found = assertions("a.csv", "--labels", "fold", "--language", "en")
    assert found == {
        ("emu", "IsA", "bird"): 0.5,
        ("emu", "CapableOf", "run"): 2,
        ("emu", "CapableOf", "fly"): -2,
    }
    found = assertions("a.csv", "--labels", "fold", "--denials", "keep", "--repeats", "max")
    assert found["emu", "CapableOf", "run"] == 1 and found["emu", "NotCapableOf", "fly"] == 2
    assert {"chat", "chat@fr"} <= set(Stored().rows)


def test_a_malformed_rdf_triple():
    lines = [f"<urn:s{i}> <urn:p> <urn:o> .\n" for i in range(5)]
    lines[2] = "<urn:s> <urn:p> .\n"
    assert "a.nt:3" in refused("build", write("a.nt", "".join(lines)), "-o", "m.h5")
    assert "a.nt:3" in run("build", "a.nt", "--max-bad-lines", 1, "-o", "m.h5").stderr
    assert len(Stored().assertions()) == 4


def test_spellings_meet_when_folded():
    sources = [
        write(f"{i}.tsv", [(label, "IsA", f"kind{i}")])
        for i, label in enumerate(["Ice_Cream", "ice cream", "/c/en/ice_cream/n"])
    ]
    assert "--labels fold" in run("build", *sources, "-o", "m.h5").stderr
    build(*sources, "--labels", "fold")
    assert Stored().rows == ["ice cream", "kind0", "kind1", "kind2"]


def test_labels_are_composed_at_build_and_query_time():
    build(
        write(
            "a.tsv",
            [
                (" cafe\u0301 ", "IsA", "place"),
                ("caf\u00e9", "Has", "tea"),
                ("inn", "IsA", "place"),
            ],
        ),
        "--classic",
        "-k",
        2,
    )
    assert Stored().rows == ["caf\u00e9", "inn", "place", "tea"]
    assert labels_of("similar", "m.h5", "cafe\u0301")[0] == "inn"


def test_phrases_link_to_their_words():
    found = assertions(write("a.tsv", [("mug of beer", "IsA", "drink")] * 2), "--words", ranks=2)
    assert found == {
        ("mug of beer", *rest): x
        for *rest, x in [("IsA", "drink", 2), ("HasWord", "mug", 1), ("HasWord", "beer", 1)]
    }


def test_names_and_relation_map():
    dump = [
        ("Q144", "label", "dog"),
        ("Q729", "label", "animal"),
        ("Q1", "label", "bank"),
        ("Q2", "label", "bank"),
    ]
    write(
        "wd.tsv", [*dump, ("Q144", "P279", "Q729"), ("Q1", "P279", "Q729"), ("Q2", "P279", "Q144")]
    )
    write("cn.tsv", [("cat", "IsA", "animal")])
    build(
        "wd=wd.tsv",
        "cn=cn.tsv",
        "--names",
        "wd=label",
        "--relation-map",
        f"wd={write('map.tsv', [('P279', 'IsA')])}",
        ranks=2,
    )
    assert {
        ("dog", "IsA", "animal"),
        ("bank (Q1)", "IsA", "animal"),
        ("bank (Q2)", "IsA", "dog"),
    } <= set(Stored().assertions())
    assert labels_of("similar", "m.h5", "Q144") == labels_of("similar", "m.h5", "dog")


def shared(pattern):
    return [pytest.param(path, id=path.name) for path in sorted(DATA.glob(pattern))]


@needs_data
@pytest.mark.parametrize("path", shared("formats/**/*.nt*") + shared("formats/**/*.ttl*"))
def test_rdf_counts_agree_with_serdi(path):
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    peer = subprocess.run(
        ["serdi", "-i", "turtle", "-", "urn:base"], input=data, capture_output=True, check=True
    )
    if peer.stdout:
        assert build(path, "-k", 1, "--literals", "keep")["sources"][0][
            "assertions"
        ] == peer.stdout.count(b"\n")
    else:
        refused("build", path, "-o", "m.h5")


@needs_data
@pytest.mark.parametrize("path", shared("formats/matrixmarket/*.mtx*"))
def test_matrix_market_agrees_with_scipy(path):
    # SciPy takes neither blank lines nor indented comments.
    tidy = write(
        "tidy.mtx", [[line.strip()] for line in path.read_text().splitlines() if line.strip()]
    )
    matrix = scipy.sparse.coo_matrix(scipy.io.mmread(tidy)).toarray()
    if np.iscomplexobj(matrix):
        assert "complex" in refused("build", path, "-o", "m.h5")
        return
    build(path, "--normalize", "none", "-k", 1)
    found = {(int(r) - 1, int(c) - 1): x for (r, c), x in Stored().cells().items() if x}
    assert found == {place: x for place, x in np.ndenumerate(matrix) if x}


@needs_data
@pytest.mark.parametrize("path", shared("formats/kgtk/*") + shared("formats/conceptnet5/*"))
def test_every_edge_is_accounted_for(path):
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    source = build(path, "-k", 1)["sources"][0]
    assert source["assertions"] + source["filtered"] == len(data.splitlines()) - (
        b"node1" in data[:200]
    )


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("layout", ["header", "bare", "json"])
def test_columns_names_what_to_read(layout, ranks):
    names = ["how much", "to", "note", "from", "link"]
    rows = [(weight, end, "x", start, link) for (start, link, end), weight in CLEAN.items()]
    columns = "from,link,to,how much"
    if layout == "header":
        path = write("a.tsv", [names, *rows])
    elif layout == "bare":
        path, columns = write("a.tsv", rows), "4,5,2,1"
    else:
        path = write("a.jsonl", [[json.dumps(dict(zip(names, row, strict=True)))] for row in rows])
    build(path, "--columns", columns, "-k", 1, ranks=ranks)
    assert Stored().assertions() == CLEAN
    assert "amount" in refused("build", path, "--columns", "from,link,amount", "-o", "n.h5")


def test_an_excluded_relation_leaves_one_source_only():
    path = write("a.tsv", [(*triple, weight) for triple, weight in CLEAN.items()])
    info = build(f"a={path}", f"b={path}", "--exclude-relations", "a=IsA", "--classic", "-k", 1)
    assert [(s["assertions"], s["filtered"]) for s in info["sources"]] == [(1, 2), (3, 0)]
    assert Stored().assertions() == {("NA", "Has", "007"): 2}


@pytest.mark.parametrize("ranks", [1, 3])
def test_label_files_name_a_matrix(ranks):
    write("a.mtx", "%%MatrixMarket matrix coordinate real general\n2 3 3\n1 1 5\n2 2 6\n1 3 7\n")
    write("rows.txt", "\ufeffzebra\r\nant\r\n")
    write("columns.txt", "c\nb\nice cream")
    options = ["a.mtx", "--row-labels", "rows.txt", "--column-labels", "columns.txt", "-k", 1]
    build(*options, ranks=ranks)
    assert Stored().cells() == {("zebra", "c"): 5, ("ant", "b"): 6, ("zebra", "ice cream"): 7}
    write("rows.txt", "zebra\n")
    assert "rows.txt" in refused("build", *options, "-o", "n.h5", ranks=ranks)


def test_only_the_named_relations_are_kept():
    path = write("a.tsv", [(*triple, weight) for triple, weight in CLEAN.items()])
    build(path, "--relations", "Has,Wants", "-k", 1)
    assert Stored().assertions() == {("NA", "Has", "007"): 2}


@pytest.mark.parametrize(
    ("literals", "kept"), [("keep", {"b", "rex", "7"}), ("text", {"b", "rex"}), ("drop", {"b"})]
)
def test_literals(literals, kept):
    write("a.ttl", '@prefix : <urn:x:> .\n:a :knows :b ; :called "rex" ; :age 7 .\n')
    build("a.ttl", "--literals", literals, "-k", 1)
    assert {end.removeprefix("urn:x:") for _, _, end in Stored().assertions()} == kept
