"""Files that can be read wrongly with no error, and sound ones that can be refused."""

import bz2
import gzip
import io
import json
import lzma
import os
import subprocess
import tarfile
from pathlib import Path

import numpy as np
import pytest
from harness import (
    CASES,
    DATA,
    DOCUMENTS,
    SENSE,
    Stored,
    ask,
    assertions,
    build,
    command,
    labels_of,
    log_of,
    needs_data,
    random_triples,
    refused,
    results,
    run,
    warnings_in,
    write,
)

PCA = ["--format", "table", "--method", "pca", "-k", 2]
OBSERVED = [[1, 2, 3], [2, 1, 5], [4, 4, 4], [3, 6, 2]]


def variances(rows):
    return np.linalg.eigvalsh(np.cov(np.array(rows, float).T))[::-1][:2]


def csv(name, rows):
    return write(name, "".join(",".join(map(str, row)) + "\n" for row in rows))


@pytest.mark.parametrize("name", ["table-years-header.csv", "table-numeric-ids.csv"])
def test_a_header_of_years_and_a_column_of_ids(name):
    assert build(CASES / name, *PCA)["explained_variance"] == pytest.approx(
        [6.562, 1.667], abs=1e-3
    )


@pytest.mark.parametrize(
    ("header", "names", "flag"),
    [
        (["nm", 400, 410, 420], "abcd", ["--first-row", "header"]),
        (["patient", "a", "b", "c"], [17, 4, 90, 31], ["--first-column", "names"]),
        (["lipid", "a", "b", "c"], [17, 4, 90, 31], ["--first-column", "names"]),
    ],
)
def test_a_table_that_reads_two_ways_names_the_flag(header, names, flag):
    csv("t.csv", [header, *([n, *row] for n, row in zip(names, OBSERVED, strict=True))])
    assert flag[0] in refused("build", "t.csv", *PCA, "-o", "m.h5")
    assert build("t.csv", *PCA, *flag)["explained_variance"] == pytest.approx(variances(OBSERVED))


def test_a_row_of_totals_gets_a_warning():
    csv("t.csv", [["name", "a", "b"], ["x", 1, 2], ["y", 3, 1], ["Total", 4, 3]])
    assert "t.csv:4" in warnings_in(log_of("t.csv", *PCA))


def test_ids_in_a_later_column_are_no_variable():
    csv("t.csv", [["a", "b", "c", "userId"], *([*row, 100 * i] for i, row in enumerate(OBSERVED))])
    assert "--columns" in refused("build", "t.csv", *PCA, "-o", "m.h5")


@pytest.mark.parametrize("ranks", [1, 3])
def test_rows_that_share_a_name_are_all_observations(ranks):
    names = ["wren", "wren", "wren (2)", "wren"]
    csv(
        "t.csv",
        [["species", "a", "b", "c"], *([n, *r] for n, r in zip(names, OBSERVED, strict=True))],
    )
    assert build("t.csv", *PCA, ranks=ranks)["explained_variance"] == pytest.approx(
        variances(OBSERVED)
    )
    assert Stored().rows == ["wren", "wren (2)", "wren (3)", "wren (4)"]
    assert len(results("infer", "m.h5", "t.csv")) == 4


def test_shards_with_one_file_name_number_their_own_rows():
    csv("t/a/part.csv", OBSERVED[:2]), csv("t/b/part.csv", OBSERVED[2:])
    assert build("t", *PCA, ranks=2)["explained_variance"] == pytest.approx(variances(OBSERVED))


@pytest.mark.parametrize("header", ["user,item,rating", "userId,movieId,rating"])
def test_ratings_are_cells(header):
    build(write("r.csv", f"{header}\n1,10,4\n1,11,5\n2,10,3\n"), "-k", 1)
    assert Stored().cells() == {("1", "10"): 4, ("1", "11"): 5, ("2", "10"): 3}


@pytest.mark.parametrize(
    "text", ["who,what,stars\n1,10,4\n1,11,5\n2,10,3\n", "source,kind,target\na,R,b\nc,R,d\n"]
)
def test_an_unknown_header_is_not_an_assertion(text):
    assert "--first-row" in refused("build", write("a.csv", text), "-o", "m.h5")
    assert len(assertions("a.csv", "--first-row", "header")) == text.count("\n") - 1
    assert len(assertions("a.csv", "--first-row", "data")) == text.count("\n")


def test_a_header_below_many_comments():
    assert assertions(
        write("a.tsv", "# note\n" * 600 + "tail\trelation\thead\npet\tIsA\tdog\n")
    ) == {("dog", "IsA", "pet"): 1}


def test_a_header_in_the_first_shard_alone():
    write("s/0.tsv", "tail\trelation\thead\npet\tIsA\tdog\n"), write("s/1.tsv", "pet\tIsA\tcat\n")
    assert "--columns" in refused("build", "s", "-o", "m.h5", ranks=2)


def test_documents_as_rows():
    options = [
        CASES / "documents-as-rows.mtx",
        "--vocabulary",
        CASES / "documents-as-rows-vocabulary.txt",
    ]
    options += ["--method", "lda", "-k", 2]
    assert "--transpose" in refused("build", *options, "-o", "m.h5")
    build("--transpose", *options)
    topics = {
        frozenset(w["label"] for w in t["words"]) for t in results("axes", "m.h5", "--top", 2)
    }
    assert topics == {frozenset({"kiln", "clay"}), frozenset({"oar", "keel"})}
    assert labels_of("search", "m.h5", "oar", key="id")[0] in "456"


def test_transpose_may_name_its_source():
    write("a.tsv", [("r", "c", 1)])
    build("a=a.tsv", "b=a.tsv", "--format", "cells", "--transpose", "b", "-k", 1)
    assert (Stored().cells(0), Stored().cells(1)) == ({("r", "c"): 1}, {("c", "r"): 1})


def test_openke():
    assert "openke (guessed)" in log_of(CASES / "openke-train2id.txt")
    assert set(Stored().assertions()) == {("0", "0", "1"), ("1", "0", "2"), ("2", "1", "0")}


def test_triples_between_spaces_are_not_prose():
    assert "--format" in refused(
        "build", write("a.txt", "dog IsA pet\ncat HasA tail\n"), "-o", "m.h5"
    )
    assert len(assertions("a.txt", "--format", "triples")) == 2


def test_the_log_says_how_a_source_is_read():
    log = log_of(write("a.csv", "note;Tail;Head;Relation\nx;pet;dog;IsA\n"), "-k", 1)
    for part in (
        "triples",
        "semicolons",
        "header on line 1",
        "start is 'Head'",
        "not read: 'note'",
    ):
        assert part in log


def test_hetionet_and_kgx():
    assert len(assertions(CASES / "hetionet-header.sif")) == 3
    assert set(assertions(CASES / "kgx-edges.tsv")) == {("M:1", "biolink:subclass_of", "M:2")}
    denial = write("a.tsv", "subject\tpredicate\tobject\tnegated\na\tR\tb\tTrue\n")
    assert assertions(denial) == {("a", "R", "b"): -1}


@pytest.mark.parametrize(
    ("name", "cause"), [("edges-with-times.txt", "weight 0"), ("edges-with-index.tsv", "index")]
)
def test_a_fourth_column_that_is_no_weight(name, cause):
    said = warnings_in(log_of(CASES / name, "-k", 1))
    assert cause in said and "--columns" in said


def test_labels_that_look_like_comments_are_counted():
    assert "1 line with" in warnings_in(log_of(write("a.tsv", "a\tR\tb\n##ing\tR\tb\n"), "-k", 1))


def test_beir():
    build(CASES / "beir-corpus.jsonl", "-k", 2)
    options = ["--queries", CASES / "beir-queries.jsonl", "--qrels", CASES / "beir-qrels.tsv"]
    assert ask("evaluate", "m.h5", *options, "--ranking", "keyword")["map"] == 1


@needs_data
def test_a_beir_folder_is_its_corpus():
    assert build(DATA / "text/scifact", "-k", 2)["columns"] == 5183


def test_a_title_column_is_text_too():
    build(write("d.csv", "id,title,text\nd1,Otters,they swim\nd2,Bread,flour water\n"), "-k", 1)
    assert ("otters", "d1") in Stored().cells()


def test_external_urls():
    dump = CASES / "conceptnet-external-url.csv"
    assert "4 ExternalURL" in log_of(dump, "--labels", "fold", "-k", 1)
    assert not any(relation == "ExternalURL" for _, relation, _ in Stored().assertions())
    kept = assertions(dump, "--labels", "fold", "--relations", "ExternalURL")
    assert ("pain@fr", "ExternalURL", "http://fr.wiktionary.org/wiki/pain") in kept


@pytest.mark.parametrize("labels", ["keep", "fold"])
def test_a_slash_in_a_name(labels):
    found = assertions(CASES / "rdf-slash-in-name.nt", "--labels", labels, ranks=2)
    assert (
        len({start for start, _, _ in found}) == 6
        and len({relation for _, relation, _ in found}) == 3
    )
    assert results("predict", "m.h5", "CD", "_", "Disc")[0]["start"].lower() in (
        "cd",
        "http://dbpedia.org/resource/cd",
    )


XSD = "http://www.w3.org/2001/XMLSchema#"
NAMESAKES = {
    "languages": ('"pain"@en', '"pain"@fr'),
    "types": (f'"1"^^<{XSD}integer>', '"1"'),
    "units": ('"5"^^<http://x.example/usd>', '"5"^^<http://x.example/euro>'),
    "namespaces": ("<http://x.example/person/1>", "<http://x.example/film/1>"),
    "fragments": ("<http://x.example/ada#me>", "<http://x.example/bo#me>"),
    "vocabularies": ("<http://x.example/class/Bank>", "<http://y.example/Bank>"),
    "editions": ("<http://dbpedia.org/resource/Chat>", "<http://fr.dbpedia.org/resource/Chat>"),
    "blanks": ("_:a", "_:A"),
    "quotation": ('"urn:x:1"', "<urn:x:1>"),
}


@pytest.mark.parametrize("labels", ["keep", "fold"])
@pytest.mark.parametrize("kind", NAMESAKES)
def test_rdf_terms_that_differ_stay_different(kind, labels):
    if (kind, labels) == ("quotation", "fold"):
        pytest.skip("folding makes words of IRIs, so that text meets them")
    write("a.nt", "".join(f"<urn:s> <urn:p> {term} .\n" for term in NAMESAKES[kind]))
    assert len(assertions("a.nt", "--labels", labels, "--literals", "keep")) == 2


@pytest.mark.parametrize("kind", ["languages", "namespaces", "editions"])
def test_and_across_sources(kind):
    files = [
        write(f"{i}.nt", f"<urn:s> <urn:p> {term} .\n") for i, term in enumerate(NAMESAKES[kind])
    ]
    assert build(*files, "--labels", "fold", "-k", 1, ranks=2)["rows"] == 3


def test_a_label_without_a_namesake_stays_plain():
    write(
        "a.nt",
        f'<urn:s> <urn:p> "chien"@fr .\n<urn:s> <urn:p> "7"^^<{XSD}integer> .\n<urn:s> <urn:p> _:b1 .\n',
    )
    assert {end for _, _, end in assertions("a.nt", "--literals", "keep")} == {"chien", "7", "_:b1"}


def test_blank_nodes_belong_to_their_file():
    for name in "ab":
        write(f"s/{name}.nt", f"_:b1 <urn:p> <urn:{name}> .\n")
    assert len({start for start, _, _ in assertions("s", ranks=2)}) == 2
    assert len({start for start, _, _ in assertions("s", "--blank-nodes", "source")}) == 1
    assert build("s/a.nt", "s/b.nt", "--blank-nodes", "source", "-k", 1)["rows"] == 4


@pytest.mark.parametrize("more", [[], ["--language", "en"]])
def test_names_prefer_the_home_language(more):
    found = assertions(CASES / "wikidata-mul-label.nt", "--names", "rdfs:label", *more, ranks=2)
    assert {start for start, _, _ in found} == {"Ada Quill", "colour"}


def test_skos_xl_names_a_source():
    found = assertions(
        CASES / "skos-xl-labels.ttl", "--names", "prefLabel", "--relations", "broader"
    )
    assert {(start, end) for start, _, end in found} == {
        ("otters", "animals"),
        ("stoats", "animals"),
    }


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("skos-xl-labels.ttl", {"animals": 1, "otters": 2, "stoats": 2}),
        ("owl-restriction-parent.ttl", {"animals": 1, "mustelids": 2, "otters": 3, "stoats": 3}),
    ],
)
def test_ontologies(name, expected):
    build(CASES / "skos-documents.jsonl", "--ontology", CASES / name, "-k", 1)
    stored = Stored()
    assert (
        dict(zip(stored.strings("categories/names"), stored["categories/levels"], strict=True))
        == expected
    )


def test_a_label_with_a_comma():
    write("o.tsv", [("c", "", "Cooking"), ("f", "c", "Cooking, French"), ("s", "", "Sailing")])
    write(
        "d.tsv",
        [
            ("id", "text", "labels"),
            ("a", "butter sauce", "Cooking, French"),
            ("b", "galley stew", "Sailing, Cooking, French"),
        ],
    )
    build("d.tsv", "--ontology", "o.tsv", "-k", 1)
    assert Stored().strings("categories/training/labels") == [
        "Cooking, French",
        "Sailing\tCooking, French",
    ]
    assert ask("evaluate", "m.h5", "--categories", "d.tsv")["coverage"] == 1


def test_a_name_that_two_categories_have():
    write("o.tsv", [("a", "", "Other"), ("b", "", "Other")])
    write("d.jsonl", '{"id": "d", "text": "some words here", "label": "Other"}\n')
    assert "both named" in refused("build", "d.jsonl", "--ontology", "o.tsv", "-o", "m.h5")


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


PACKERS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress, ".zst": zstd}


def test_a_truncated_second_member():
    assert "truncated" in refused(
        "build", CASES / "bzip2-second-member-truncated.tsv.bz2", "-o", "m.h5"
    )


@pytest.mark.parametrize("suffix", PACKERS)
def test_every_kind_of_damage_in_every_kind_of_archive(suffix):
    first, second = (
        PACKERS[suffix](Path(write("a.tsv", random_triples(s))).read_bytes()) for s in (1, 2)
    )
    middle = len(second) // 2
    damaged = {
        "empty": b"",
        "magic": first[:2],
        "magic of the second": first + second[:3],
        "middle": first + second[:middle],
        "last byte": first + second[:-1],
        "flipped": first + second[:middle] + bytes([second[middle] ^ 16]) + second[middle + 1 :],
        "hole": first + second[:middle] + bytes(40) + second[middle + 40 :],
        "header of the second": first + b"??" + second[2:],
        "trailing text": first + b"a\tR\tb\n",
    }
    for data in damaged.values():
        Path(f"x.tsv{suffix}").write_bytes(data)
        assert "damaged" in refused("build", f"x.tsv{suffix}", "--max-bad-lines", 999, "-o", "m.h5")
    Path(f"x.tsv{suffix}").write_bytes(first + second + bytes(70_000))
    assert build(f"x.tsv{suffix}", "-k", 1)["sources"][0]["assertions"] == len(
        random_triples(1) + random_triples(2)
    )


def test_a_hole_in_plain_text():
    Path("a.tsv").write_bytes(b"a\tR\tb\nc\tR\td" + bytes(4096) + b"e\n")
    assert "damaged" in refused("build", "a.tsv", "-o", "m.h5")


@pytest.mark.parametrize("layout", [None, tarfile.PAX_FORMAT, tarfile.USTAR_FORMAT])
def test_a_tar_archive_is_refused_as_one(layout):
    path = CASES / "triples-in-tar.tar.gz"
    if layout is not None:
        with tarfile.open(path := "a.tar", "w", format=layout) as archive:
            archive.addfile(tarfile.TarInfo("a.tsv"), io.BytesIO())
    assert "tar archive" in refused("build", path, "--max-bad-lines", 99, "-o", "m.h5")


def test_kgtk():
    assert set(assertions(CASES / "kgtk-escapes.tsv")) == {
        ("Q1", "says", 'a "big" otter'),
        ("Q1", "note", "left|right"),
        ("Q1", "label", "two\\nlines é"),
        ("loutre", "means", "Q1"),
    }
    (source,) = build(CASES / "kgtk-blank-node1-or-label.tsv", "-k", 1)["sources"]
    assert (source["assertions"], source["filtered"]) == (1, 2)
    write("a.tsv", 'node1\tlabel\tnode2\nQ1\tR\tQ2\nQ1\tR\t"Q2"\n')
    assert len(assertions("a.tsv")) == 2
    write("a.tsv", '"Node1"\t"Label"\t"Node2"\n"Q1"\t"R"\t"\'loutre\'@fr"\n')
    assert set(assertions("a.tsv")) == {("Q1", "R", "loutre")}


def test_every_wordnet_pointer_is_counted():
    entries = [
        "00000001 05 n 01 dog 0 002 @ 00000002 n 0000 + 00000002 n 0101",
        "00000002 05 n 01 pet 0 001 ~ 00000001 n 0000",
    ]
    write("wn/data.noun", "".join(f"{entry} | gloss\n" for entry in entries))
    (source,) = build("wn", "-k", 1)["sources"]
    assert (source["assertions"], source["filtered"]) == (1, 2)


def test_a_list_of_labels_keeps_every_position():
    write("a.mtx", "%%MatrixMarket matrix coordinate real general\n3 1 3\n1 1 5\n2 1 6\n3 1 7\n")
    assert "rows.txt:3" in refused(
        "build", "a.mtx", "--row-labels", write("rows.txt", "a\nb\na\n"), "-o", "m.h5"
    )
    write("a.dat", "2 0:1 2:3\n")
    assert "blank" in warnings_in(
        log_of("a.dat", "--vocabulary", write("v.txt", "ant\n\ncow\ndog\n"), "-k", 1)
    )
    assert Stored().cells() == {("ant", "1"): 1, ("cow", "1"): 3}


@pytest.mark.parametrize(
    ("name", "options", "used"),
    [
        ("dbpedia-line-based-bad-iri.ttl.bz2", ["--max-bad-lines", 1], 2),
        ("freebase-bare-number.gz", ["--literals", "keep"], 4),
        ("gzip-zero-padded.tsv.gz", [], 3),
        ("zstd-long-window.tsv.zst", [], None),
        ("mtx-520-comment-lines.mtx", [], 2),
        ("turtle-crlf-open-brackets.ttl", [], 2100),
    ],
)
def test_sound_files_are_read(name, options, used):
    if used is None:
        used = subprocess.check_output(["zstd", "-dc", "--long=31", CASES / name]).count(b"\n")
    assert build(CASES / name, *options, "-k", 1, ranks=2)["sources"][0]["assertions"] == used


def test_turtle_that_only_starts_as_lines():
    lines = "".join(f"<urn:s{i}> <urn:p> <urn:o> .\n" for i in range(20_000))
    write("a.ttl", lines + '@prefix : <urn:> .\n:a :p :b ,\n [ :q """two\nlines""" ] .\n')
    assert (
        build("a.ttl", "--max-bad-lines", 9, "-k", 1, ranks=2)["sources"][0]["assertions"] == 20_003
    )


def test_brackets_past_the_limit():
    write("a.ttl", '@prefix : <urn:> .\n:a :p "]" , ' + '[ :p ")" , ' * 3000)
    assert "limit" in refused("build", "a.ttl", "-o", "m.h5")


def test_odd_numbers_in_json():
    line = '{"start": 123456789012345678901234567890, "relation": "R", "end": "b", "x": [1e999, NaN]}\n'
    assert set(assertions(write("a.jsonl", line))) == {("123456789012345678901234567890", "R", "b")}
    assert "Wikidata" in refused(
        "build", CASES / "wikidata-dump.json", "--max-bad-lines", 9, "-o", "m.h5"
    )


@pytest.mark.parametrize("path", ["-", "/dev/stdin", "fifo"])
def test_a_pipe_is_a_source_on_one_rank(path):
    expected = assertions(SENSE)
    os.mkfifo("fifo")
    assert "one rank" in refused("build", path, "-o", "m.h5", ranks=2, input="")
    target = "fifo" if path == "fifo" else "/dev/stdout"
    with subprocess.Popen(
        ["sh", "-c", f'gzip -c "$0" > {target}', SENSE], stdout=subprocess.PIPE
    ) as writer:
        assert assertions(path, stdin=writer.stdout) == expected


def peak_kilobytes(*words):
    with subprocess.Popen(command("build", *words, "-k", 1, "-q", "-o", "m.h5")) as job:
        _, status, usage = os.wait4(job.pid, 0)
    assert status == 0
    return usage.ru_maxrss


@pytest.mark.parametrize(
    ("name", "options"), [("a.nq", []), ("a.ttl", []), ("a.gz", ["--names", "label"])]
)
def test_memory_does_not_grow_with_filtered_lines(name, options, monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0:quarantine_size_mb=0")
    peaks = []
    for count in (50_000, 400_000):
        with open(name, "w") as file:
            file.write("<urn:a> <urn:kept> <urn:b> .\n")
            file.writelines(
                f'<urn:a> <http://x.example/label> "{i:0200}"@fr .\n' for i in range(count)
            )
        peaks.append(peak_kilobytes(name, "--relations", "urn:kept", *options))
    assert peaks[1] < peaks[0] + 15_000


@pytest.mark.parametrize("option", ["--vocabulary", "--row-labels", "--transpose"])
def test_an_option_that_would_be_missed_is_refused(option):
    words = [option] if option == "--transpose" else [option, write("list.txt", "a\n")]
    assert option in refused("build", SENSE, *words, "-o", "m.h5", code=2)


@pytest.mark.parametrize(
    "words",
    [
        [DOCUMENTS, "--relations", "IsA"],
        [SENSE, "--exclude-relations", "Isa"],
        [SENSE, "--alpha", 2],
        [SENSE, "--language", "fr"],
        [SENSE, "--literals", "text"],
        [SENSE, "--loss", "poisson"],
    ],
    ids=lambda words: words[1],
)
def test_an_idle_option_gets_a_warning(words):
    assert words[1] in warnings_in(log_of(*words, "-k", 2))


def test_an_option_that_one_source_uses_gets_none():
    assert "--relations" not in log_of(SENSE, DOCUMENTS, "--relations", "IsA", "-k", 2)
    write("r.toml", run("info", "m.h5", "--recipe").stdout)
    assert "ignored" not in (log := log_of("--recipe", "r.toml")) and "not apply" not in log


def test_json_fields_are_named_in_the_log():
    log = log_of(
        write("d.jsonl", json.dumps({"_id": 1, "body": "some words", "url": "x"}) + "\n"), "-k", 1
    )
    assert "text is 'body'" in log and "not read: url" in log
