"""One large compressed file: unpacked once, in parallel where it can be, and saved as it is read."""

import bz2
import functools
import gzip
import lzma
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import Stored, build, command, log_of, refused, run

QUICK = ["--classic", "-k", 1, "--tol", 0.1, "--store", "rows"]
LINES = 150_000


@functools.cache
def text(lines=LINES):
    """Random weights keep it from packing small, and some lines are longer than a member."""
    random = np.random.default_rng(1)
    rows = zip(
        random.integers(300, size=lines),
        random.integers(300, size=lines),
        random.integers(10**12, size=lines),
        strict=True,
    )
    padding = {1000: " " * 30_000, lines // 2: " " * 30_000}
    return "".join(
        f"a{a}\tR\tb{b}{padding.get(i, '')}\t{weight}\n" for i, (a, b, weight) in enumerate(rows)
    ).encode()


def zstd(data):
    return subprocess.run(["zstd", "-1"], input=data, capture_output=True, check=True).stdout


def in_members(pack, size):
    return lambda data: b"".join(pack(data[i : i + size]) for i in range(0, len(data), size))


def with_skipped_frame(data):
    return b"\x50\x2a\x4d\x18\x04\0\0\0size" + zstd(data)


PACKINGS = {
    "one.gz": lambda data: gzip.compress(data, 1),
    "members.gz": in_members(lambda data: gzip.compress(data, 1), 20_001),
    "blocks.bz2": lambda data: bz2.compress(data, 1),
    "streams.bz2": in_members(lambda data: bz2.compress(data, 1), 250_001),
    "one.zst": zstd,
    "frames.zst": in_members(with_skipped_frame, 300_001),
    "streams.xz": in_members(lambda data: lzma.compress(data, preset=0), 300_001),
}


def packed(name, data):
    Path(name).write_bytes(PACKINGS[name](data))
    return name


def sums(data):
    totals = {}
    for line in data.decode().splitlines():
        start, relation, end, weight = line.split()
        totals[start, relation, end] = totals.get((start, relation, end), 0) + int(weight)
    return totals


def bytes_sent_in_reading(info):
    return next(phase["bytes_sent"] for phase in info["phases"] if phase["name"] == "read")


@pytest.mark.parametrize("name", PACKINGS)
@pytest.mark.parametrize("ranks", [2, 4])
def test_every_line_is_read_once(name, ranks):
    info = build(packed(name, text()), *QUICK, "--store", "all", ranks=ranks)
    assert Stored().assertions() == sums(text())
    # One stream is unpacked by one rank and dealt out. Of the others each rank unpacks its own part.
    assert (bytes_sent_in_reading(info) > len(text()) / 4) == name.startswith("one")


@pytest.mark.parametrize("name", ["one.gz", "members.gz", "blocks.bz2"])
def test_a_bad_line_is_named_by_its_number(name):
    lines = text().splitlines(True)
    lines[LINES - 500] = b"a\tR\tb\theavy\n"
    words = ["build", packed(name, b"".join(lines)), *QUICK, "-o", "m.h5"]
    assert f"{name}:{LINES - 499}:" in refused(*words, ranks=4)


@pytest.mark.parametrize("name", ["one.gz", "members.gz", "blocks.bz2", "frames.zst"])
@pytest.mark.parametrize("share", [0.5, 0.9])
def test_damage_is_found_wherever_it_lies(name, share):
    whole = PACKINGS[name](text())
    at = int(len(whole) * share) + 11
    for damaged in (whole[:at], whole[:at] + b"\xff" * 40 + whole[at + 40 :]):
        Path(name).write_bytes(damaged)
        assert name in refused("build", name, *QUICK, "-o", "m.h5", ranks=4)


SLOW_READS = """
#define _GNU_SOURCE
#include <sys/syscall.h>
#include <unistd.h>

ssize_t pread(int file, void* to, size_t count, off_t offset) {
  ssize_t got = syscall(SYS_pread64, file, to, count, offset);
  if (got > 20000) usleep(got / RATE);
  return got;
}
"""


def slow_disk(megabytes_a_second):
    """A slow disk makes the read last long enough to be stopped, on any machine."""
    Path("slow.c").write_text(SLOW_READS)
    compiler = ["cc", "-shared", "-fPIC", f"-DRATE={megabytes_a_second}", "slow.c", "-o", "slow.so"]
    subprocess.run(compiler, check=True)
    return os.environ | {
        "LD_PRELOAD": str(Path("slow.so").resolve()),
        "ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0",
    }


def stop_while_reading(words, ranks, megabytes_a_second):
    slow = slow_disk(megabytes_a_second)
    line = command("build", *words, "--checkpoint-every", 0, "-o", "m.h5", ranks=ranks)
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, env=slow) as job:
        assert any("saved what has been read" in line for line in job.stderr)
        job.send_signal(signal.SIGUSR1)
        job.communicate(timeout=300)
    assert job.returncode == 75
    assert [name[:8] for name in os.listdir("state")] == ["reading-"]


@pytest.mark.parametrize(
    ("name", "first", "then"),
    [
        ("plain.tsv", 1, 3),
        ("plain.tsv", 3, 2),
        ("one.gz", 4, 4),
        ("one.gz", 2, 1),
        ("members.gz", 2, 3),
        ("blocks.bz2", 2, 2),
    ],
)
def test_a_read_goes_on_from_where_it_was_stopped(name, first, then):
    lines = 6 * LINES
    data = text(lines) + b"a\tR\tb\theavy\n"
    Path(name).write_bytes(PACKINGS.get(name, bytes)(data))
    words = [name, *QUICK, "--store", "all", "--max-bad-lines", 1, "--checkpoint", "state"]
    stop_while_reading(words, first, 3 if name == "members.gz" else 6)
    log = log_of(*words, ranks=then)
    assert "going on from what an earlier run had read" in log
    assert f"{lines + 1:,} lines read, {lines:,} used" in log and f"{name}:{lines + 1}:" in log
    assert Stored().assertions() == sums(text(lines))
    assert os.listdir("state") == []


def test_what_was_read_of_other_data_is_not_used():
    Path("a.tsv").write_bytes(text(6 * LINES))
    words = ["a.tsv", *QUICK, "--store", "all", "--checkpoint", "state"]
    stop_while_reading(words, 1, 12)
    Path("a.tsv").write_bytes(text())
    run("build", *words, "-o", "m.h5")
    assert Stored().assertions() == sums(text())
    assert os.listdir("state") == []
