"""What the program prints reads back as it was, and stays text in a spreadsheet."""

import csv
import io
import json
import random
from pathlib import Path

import pandas as pd
import pytest
from harness import Stored, assertions, build, log_of, results, run, write

OPENINGS = [
    *"=+-@'\"#%<{?!\\",
    *["'=", "''-", "# ", "##", '""', "sep=", "PREFIX ", "%%MatrixMarket", '{"', "<?xml", "_:"],
    *["<http://a.example/", "format-version:", "!gaf-version", "start", "left", "1", " ", ""],
]
MIDDLES = [*"ab \t\n,;|\"'=", "\u2028", "\u202e", "\x85", "\x1b", "é", '""', "\\t"]
ENDINGS = [*"\"'>}. ", "", "", ""]


def nasty_labels(seed, count=80):
    pick = random.Random(seed).choice
    # The letter of the number keeps them apart, whatever is trimmed or escaped.
    labels = [f"{pick(OPENINGS)}{pick(MIDDLES)}{i}n{pick(ENDINGS)}" for i in range(count)]
    return [*labels, "=1+1", "-5", "#", '"', "<http://a.example/x>", "start", "end", "right"]


def write_ring(name, labels):
    """As JSON, so that no rule of TSV has a say in what the labels are."""
    rows = [
        {"start": label, "relation": relation, "end": labels[(i + step) % len(labels)]}
        for i, label in enumerate(labels)
        for relation, step in (("=near", 1), ("# far", 2), ("=near", 2 + i % 3))
    ]
    return write(name, "".join(json.dumps(row) + "\n" for row in rows))


def require_text(printed, columns):
    for row in csv.reader(io.StringIO(printed), delimiter="\t"):
        assert not any(field[0] in "=+-@" for field in row[:columns]), row


@pytest.mark.parametrize("seed", range(2))
def test_completions_read_back(seed):
    build(write_ring("a.jsonl", nasty_labels(seed)), "--learn", "-k", 4, output="learned.h5")
    asked = ["complete", "learned.h5", "--top", 300]
    expected = {(row["start"], row["relation"], row["end"]) for row in results(*asked)}
    assert len({start for start, _, _ in expected}) > 20
    for flags in ([], ["--header"]):
        printed = run(*asked, *flags).stdout
        require_text(printed, 3)
        assert set(assertions(write("back.txt", printed))) == expected


@pytest.mark.parametrize("seed", range(3))
def test_alignments_read_back(seed):
    sources = [f"{name}=" + write_ring(f"{name}.jsonl", nasty_labels(seed)) for name in "ab"]
    build(*sources, "--bridge", "a:b=" + write("none.tsv", ""), "-k", 4, output="apart.h5")
    asked = ["align", "apart.h5", "a", "b", "--spelling", "--top", 1]
    count = len(results(*asked))
    assert count > 20
    for flags in ([], ["--header"]):
        printed = run(*asked, *flags).stdout
        require_text(printed, 2)
        log = log_of(*sources, "--bridge", "a:b=" + write("links.tsv", printed), "-k", 2)
        assert f"{count} of {count} links" in log


@pytest.mark.parametrize("seed", range(3))
def test_printed_labels_can_be_asked_for(seed):
    build(write_ring("a.jsonl", nasty_labels(seed)), "-k", 60)
    asked = ["similar", "m.h5", "start", "--top", 100]
    expected = [row["label"] for row in results(*asked)]
    write("labels.txt", [line.split("\t")[:1] for line in run(*asked).stdout.split("\n")[:-1]])
    answers = run("similar", "m.h5", "--batch", "labels.txt", "--json").stdout.split("\n")[:-1]
    assert len(answers) == len(expected) > 20
    assert not any("error" in json.loads(answer) for answer in answers)
    run("export", "m.h5", "--format", "npy", "--labels", "labels.txt", "-o", "v.npy")
    listed = Path("v.npy.rows.txt").read_bytes()
    run("export", "m.h5", "--format", "npy", "--labels", "v.npy.rows.txt", "-o", "w.npy")
    assert Path("w.npy.rows.txt").read_bytes() == listed


def test_an_exported_matrix_reads_back():
    build(write_ring("a.jsonl", nasty_labels(0)), "-k", 2)
    run("export", "m.h5", "--format", "mtx", "-o", "m.mtx")
    build("m.mtx", "-k", 2, output="back.h5")
    assert Stored("back.h5").rows == Stored().rows


def test_each_label_reads_back_from_a_first_line():
    """The first line decides the format."""
    labels = [opening + "x" + ending for opening in OPENINGS for ending in ("", ">")]
    labels = sorted({label.strip() for label in labels})
    build(write_ring("a.jsonl", [*labels, "hub"]), "-k", len(labels), output="ring.h5")
    printed = run("similar", "ring.h5", "hub", "--top", 1000).stdout.splitlines()
    for i, line in enumerate(printed):
        write(f"rows/{i}", line.split("\t")[0] + "\tR\tend}\n")
    assert {start for start, _, _ in assertions("rows")} == set(labels)


def test_a_frame_keeps_its_apostrophes():
    blendspace = pytest.importorskip("blendspace")
    labels = ["'=a", "=a", "''-b", "'tis"]
    frame = pd.DataFrame({"start": labels, "relation": "R", "end": "hub"})
    blendspace.build(frame, "m.h5", k=1)
    assert {start for start, _, _ in Stored().assertions()} == set(labels)


def test_ordinary_labels_are_printed_and_read_as_they_are():
    labels = ["'tis", "#tag", '5" disk', "a=b", "<b>", "100%", "'quoted'"]
    write("a.tsv", [(label, "R", "hub") for label in ["first", *labels]])
    assert {start for start, _, _ in assertions("a.tsv")} == {"first", *labels}
    build("a.tsv", "-k", 2)
    printed = run("similar", "m.h5", "first", "--top", 20).stdout
    assert set(labels) <= {line.split("\t")[0] for line in printed.splitlines()}
