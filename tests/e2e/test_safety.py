"""Nothing hangs, nothing is lost, and damage is found."""

import os
import shutil
import subprocess
from pathlib import Path

import h5py
import kills
import pytest
from harness import (
    DOCUMENTS,
    PROGRAM,
    ROOT,
    SENSE,
    Stored,
    build,
    command,
    generate,
    launcher,
    random_triples,
    refused,
    run,
    write,
)

STOPPED = ["--checkpoint", "state", "--iterations", 3, "-k", 10, "-o", "m.h5"]


@pytest.mark.parametrize(
    "words", [["build", SENSE, "--checkpoint", "c"], ["tune", SENSE, SENSE]], ids=["build", "tune"]
)
def test_locking_as_on_nfs(words, monkeypatch):
    monkeypatch.setenv("OMPI_MCA_fs_ufs_lock_algorithm", "2")
    assert kills.finishes(command(*words, "-k", 3, "-o", "out", ranks=2), seconds=30) == 0
    assert Path("out").stat().st_size > 0


def test_kills_at_random_moments():
    kills.survive(count=len(kills.METHODS), seed=1)


@pytest.mark.parametrize("name", ["matrix.h5", "state.h5"])
def test_a_checkpoint_deletes_only_what_it_made(name):
    assert name in refused("build", SENSE, "--checkpoint", ".", "-o", name, code=2)
    build(SENSE, "-k", 2, output=name)
    mine = Path(name).read_bytes()
    assert name in refused("build", SENSE, "--checkpoint", ".", "-o", "m.h5")
    assert Path(name).read_bytes() == mine and os.listdir() == [name]


def test_a_checkpoint_folder_has_one_owner():
    options = [
        "build",
        generate("graph", 60000, 15000),
        "-k",
        60,
        "--checkpoint",
        "state",
        "--checkpoint-every",
        0,
    ]
    with subprocess.Popen(
        command(*options, "-o", "a.h5"), stderr=subprocess.PIPE, text=True
    ) as first:
        try:
            assert any("reading" in line or "lines read" in line for line in first.stderr)
            first.send_signal(kills.signal.SIGSTOP)
            assert "another build" in refused(*options, "--seed", 2, "-o", "b.h5")
        finally:
            first.kill()


def test_a_state_is_checked_against_its_matrix():
    write("a.tsv", random_triples(1, 6000, 900))
    refused("build", "a.tsv", *STOPPED, "--seed", 2, code=3)
    os.rename("state", "other")
    refused("build", "a.tsv", *STOPPED, code=3)
    shutil.copy("other/state.h5", "state")
    assert "another build" in refused("build", "a.tsv", *STOPPED[:2], "-k", 10, "-o", "m.h5")


def test_a_checkpoint_inside_the_source_folder():
    write("data/a.tsv", random_triples(1, 6000, 900))
    options = ["data", "-k", 10, "--checkpoint", "data/state"]
    refused("build", *options, "--iterations", 3, "-o", "m.h5", code=3)
    assert build(*options)["resumed_at"] == 3


REPLACING = {
    "recipe": "build --recipe r.toml -o r.toml",
    "shard": "build data -o data/a.tsv",
    "glob": "build data/*.tsv -o data/a.tsv",
    "link": "build data -o link",
    "names": "build data --names pairs.tsv -o pairs.tsv",
    "map": "build data --relation-map pairs.tsv -o pairs.tsv",
    "aligned": "build data --align-to m.h5 -o m.h5",
    "tuned": "tune --recipe r.toml b=data -o r.toml",
    "swept": "sweep --recipe r.toml b=data -o r.toml",
    "removal": "update m.h5 --remove gone.tsv -o gone.tsv",
    "old shard": "update m.h5 gone.tsv -o data/a.tsv",
    "inferred": "infer m.h5 data -o data/a.tsv",
    "labels": "export v.rows.txt --format npy -o v",
}


@pytest.mark.parametrize("name", REPLACING)
def test_no_output_replaces_an_input(name):
    (
        write("data/a.tsv", random_triples(1)),
        write("gone.tsv", random_triples(1)[:3]),
        write("pairs.tsv", [("c1", "one")]),
    )
    write("r.toml", 'version = 1\nrank = 2\n[source.a]\npath = "data"\n')
    os.symlink("data/a.tsv", "link")
    build("data", "-k", 2)
    shutil.copy("m.h5", "v.rows.txt")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert "replace" in refused(*REPLACING[name].split(), code=2)
    assert before == {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "words", [["export", "--format", "tsv"], ["report"]], ids=["export", "report"]
)
def test_standard_output_is_appended_to(words):
    build(SENSE, "-k", 2)
    run(*words, "m.h5", "-o", "whole")
    with open(write("log", "before\n"), "a") as log:
        subprocess.run(command(*words, "m.h5", "-o", "/dev/stdout"), stdout=log, check=True)
    assert Path("log").read_text() == "before\n" + Path("whole").read_text()
    assert run(*words, "m.h5", "-o", "/dev/stdout").stdout == Path("whole").read_text()


def chunks_of(path):
    """Each dataset's name, with the place and size of its last chunk."""
    found = {}

    def visit(name, item):
        if isinstance(item, h5py.Dataset) and item.size > 0:
            chunk = item.id.get_chunk_info(item.id.get_num_chunks() - 1) if item.chunks else None
            found[name] = (
                (chunk.byte_offset, chunk.size)
                if chunk
                else (item.id.get_offset(), item.id.get_storage_size())
            )

    with h5py.File(path) as file:
        file.visititems(visit)
    return found


def with_hole(path, start, size):
    data = bytearray(Path(path).read_bytes())
    had_bytes = any(data[start : start + size])
    data[start : start + size] = bytes(size)
    Path("holed.h5").write_bytes(data)
    return had_bytes


def test_a_hole_in_any_dataset():
    build(SENSE, DOCUMENTS, "-k", 3, ranks=3)
    assert "is whole" in run("info", "m.h5", "--verify").stderr
    for name, (start, size) in chunks_of("m.h5").items():
        if with_hole("m.h5", start, size):
            assert name in refused("info", "holed.h5", "--verify")


@pytest.mark.parametrize("made_by", ["now", "release 1"])
@pytest.mark.parametrize("name", ["rows/factors", "rows/labels/offsets", "singular_values"])
def test_a_hole_changes_no_answer(name, made_by):
    build(SENSE, "-k", 3) if made_by == "now" else shutil.copy(
        ROOT / "tests/fixtures/format-1/svd.h5", "m.h5"
    )
    with_hole("m.h5", *chunks_of("m.h5")[name])
    assert "damaged" in refused("similar", "holed.h5", "dog")
    assert "damaged" in refused("export", "holed.h5", "--format", "model", "-o", "slim.h5")


def test_a_model_that_is_truncated_while_it_is_open():
    build(generate("graph", 60000, 15000), "-k", 40)
    first, *_, last = Stored().rows
    with subprocess.Popen(
        command("predict", "m.h5", "--batch", "-", "--top", 1),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as job:
        print("too few slots", file=job.stdin, flush=True)
        assert "error" in job.stdout.readline()
        os.truncate("m.h5", Path("m.h5").stat().st_size // 2)
        answers, errors = job.communicate(f"{first}\t_\t{last}\n", timeout=60)
    assert (job.returncode, answers) == (1, "") and "damaged" in errors


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_script_under_a_launcher_can_call_it_again(ranks):
    builds = f"$0 build {SENSE} -k 2 -o m.h5 && " * (3 - ranks)
    script = f"$0 --version && $0 --version && {builds} $0 similar m.h5 dog --top 1 && $0 info m.h5 > /dev/null"
    words = [*launcher(2)[:-1], str(ranks), "sh", "-c", script, PROGRAM]
    assert len(subprocess.check_output(words, timeout=60).splitlines()) == 3


def test_limits_are_refused_quickly():
    write("r.toml", "version = 1\n[" + ".".join(["a"] * 200_000) + "]\n")
    assert "limit" in refused("build", "--recipe", "r.toml", "-o", "m.h5", code=2)
    write("o.tsv", [(f"c{i}", f"c{i - 1}" if i else "", f"n{i}") for i in range(100_000)])
    assert "limit" in refused("build", DOCUMENTS, "--ontology", "o.tsv", "-o", "m.h5", timeout=20)
    generate("graph", 60000, 30000)
    for more in ([], ["--balance", "energy"], ["--method", "cmf"], ["--dry-run"]):
        assert "limit" in refused(
            "build", "graph", "-k", 10**6, *more, "-o", "m.h5", code=2, timeout=20
        )
