"""A small /dev/shm, few threads, little memory, a read-only folder, and signals."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cluster import wait_for
from harness import (
    PROGRAM,
    SAMPLES,
    SENSE,
    Stored,
    ask,
    build,
    command,
    log_of,
    random_triples,
    run,
    warnings_in,
    write,
)
from numpy.testing import assert_allclose
from serving import Server

# The sanitizers need terabytes of addresses, and threads of their own.
is_sanitized = b"libasan" in subprocess.run(["ldd", PROGRAM], capture_output=True).stdout
unsanitized = pytest.mark.skipif(is_sanitized, reason="sanitizers do not run under such limits")


def with_mounts(mounts, words, **options):
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("mount namespaces are not permitted")
    line = ["unshare", "--mount", "sh", "-c", f'{mounts} && exec timeout 120 "$@"', "sh", *words]
    done = subprocess.run(line, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize(("size", "ranks"), [("full", 2), ("1m", 2), ("5m", 4)])
def test_a_small_shared_memory(size, ranks):
    facts = write("a.tsv", random_triples(1, 12000, 2500))
    build(facts, "-k", 20, output="alone.h5")
    words = command("build", facts, "-k", 20, "-o", "m.h5", ranks=ranks)
    mounting = f"mount -t tmpfs -o size={size.replace('full', '4k')} none /dev/shm"
    with_mounts(mounting + (" && echo > /dev/shm/filler" if size == "full" else ""), words)
    assert_allclose(Stored().values, Stored("alone.h5").values, rtol=1e-4)


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    path = tmp_path_factory.mktemp("learned") / "m.h5"
    build(SAMPLES / "everyday.tsv", "-k", 12, "--dimensions", 16, "--learn", output=path)
    return path


@pytest.fixture
def limited(learned):
    """Starts the program under a limit, as a user who has no other process, beside a model."""
    if os.geteuid() != 0:
        pytest.skip("only root can become another user")
    with tempfile.TemporaryDirectory() as folder:
        for file in (PROGRAM, SENSE, learned):
            shutil.copy(file, folder)
        user = 100_000 + os.getpid()
        shutil.chown(folder, user)
        # OpenBLAS is left to choose its threads, as it is for most users.
        usual = {name: value for name, value in os.environ.items() if "_NUM_THREADS" not in name}
        started = []

        def start(limit, *words):
            started.append(
                subprocess.Popen(
                    ["prlimit", limit, "./blendspace", *map(str, words)],
                    cwd=folder,
                    user=user,
                    env=usual | {"HOME": folder},
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    text=True,
                )
            )
            return started[-1]

        yield start
        for process in started:
            process.kill()
            process.communicate()


@unsanitized
@pytest.mark.parametrize(
    "limit", ["--nproc=200", "--nproc=3", "--nproc=1", "--as=2048000000", "--as=600000000"]
)
def test_it_serves_with_the_threads_that_it_may_have(limited, learned, limit):
    server = Server(limited(limit, "serve", "m.h5", "--port", 0))
    expected = (200, ask("predict", learned, "dog", "_", "_"))
    with ThreadPoolExecutor(24) as pool:
        answers = list(pool.map(lambda _: server.get("predict", "dog", "_", "_"), range(72)))
    assert answers == [expected] * 72
    server.process.terminate()
    assert server.process.wait(30) == 0


@unsanitized
@pytest.mark.parametrize(
    "limit", ["--nproc=1", "--nproc=2", *(f"--as={size}000000" for size in (300, 400, 600))]
)
def test_a_command_works_or_names_the_limit(limited, limit):
    for words in (
        ["predict", "m.h5", "dog", "_", "_"],
        ["evaluate", "m.h5", "--links", SENSE.name],
        ["build", SENSE.name, "-k", 12, "-o", "n.h5"],
    ):
        process = limited(limit, *words)
        errors = process.communicate(timeout=60)[1]
        is_refused = process.returncode == 1 and "raise `ulimit" in errors
        must_work = limit in ("--nproc=2", "--as=600000000") or (
            "nproc" in limit and words[0] != "build"
        )
        assert process.returncode == 0 or (is_refused and not must_work), (words, errors)


@pytest.mark.parametrize("has_tmpdir", [True, False])
def test_commands_without_an_output_in_a_read_only_folder(has_tmpdir, learned, monkeypatch):
    # Graphs with nothing in common, for which `align` factors the blend again.
    for name, seed in (("a", 1), ("b", 2)):
        triples = random_triples(seed, 900, 200)
        write(f"{name}.tsv", [(name + start, r, name + end) for start, r, end, _ in triples])
    write("links.tsv", [(f"ac{i}", f"bc{i}") for i in range(100)])
    build("a=a.tsv", "b=b.tsv", "--bridge", "a:b=links.tsv", "-k", 8)
    for name in ("locked", "scratch"):
        Path(name).mkdir()
    monkeypatch.delenv("TMPDIR", raising=False)
    if has_tmpdir:
        monkeypatch.setenv("TMPDIR", str(Path("scratch").resolve()))
    locking = "mount -t tmpfs -o ro none locked && cd locked"
    made_at = Path("scratch").stat().st_mtime_ns
    aligned = with_mounts(locking, command("align", "../m.h5", "a", "b"))
    assert (Path("scratch").stat().st_mtime_ns != made_at) == has_tmpdir
    assert aligned.stdout == run("align", "m.h5", "a", "b").stdout
    with_mounts(locking, command("audit", learned))
    topics = ["--method", "lda", "-k", "2,3"]
    with_mounts(locking, command("tune", SAMPLES / "documents.jsonl", *topics))
    # Open MPI 5 leaves empty folders of its own after any lone process.
    assert all(path.match("ompi.*") for path in Path("scratch").iterdir())
    assert all(path.is_dir() for path in Path("scratch").rglob("*"))


def end_by_signal(words, number, is_under_way):
    """Returns the files that are left."""
    before = set(Path().rglob("*"))
    heeding = ["env", "--default-signal"]
    with subprocess.Popen([*heeding, *words], stderr=subprocess.DEVNULL) as process:
        wait_for(lambda: is_under_way() or process.poll() is not None)
        process.send_signal(number)
        assert process.wait(60) != 0
    return set(Path().rglob("*")) - before


def has_partial_files():
    return len(list(Path().glob("*.partial*"))) >= 4


@pytest.mark.parametrize(
    ("number", "ranks"),
    [(signal.SIGTERM, 1), (signal.SIGINT, 1), (signal.SIGHUP, 1), (signal.SIGTERM, 2)],
)
def test_a_signal_leaves_no_temporary_file(number, ranks, monkeypatch):
    # As between machines, where Open MPI makes a file of its own beside the output.
    monkeypatch.setenv("OMPI_MCA_sharedfp", "lockedfile")
    build(write("a.tsv", random_triples(1, 30000, 3000)), "-k", 4)
    words = command("learn", "m.h5", "-o", "learned.h5", ranks=ranks)
    assert end_by_signal(words, number, has_partial_files) == set()


def test_nor_does_it_in_python():
    script = """
import blendspace, pandas
frame = pandas.read_csv("a.tsv", sep="\\t", names=["start", "relation", "end", "weight"])
blendspace.build({"a": frame}, "m.h5", rank=4, learn=True)
"""
    write("a.tsv", random_triples(1, 30000, 3000))
    assert end_by_signal([sys.executable, "-c", script], signal.SIGTERM, has_partial_files) == set()


def test_a_private_model_stays_private_when_it_is_built_again():
    build(SENSE, "-k", 3)
    Path("m.h5").chmod(0o600)
    build(SENSE, "-k", 4)
    assert Path("m.h5").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("ranks", [1, 2])
def test_stripes_that_were_not_made_are_reported_once(ranks, monkeypatch):
    monkeypatch.setenv("BLENDSPACE_STRIPES", "16")
    warnings = warnings_in(log_of(SENSE, "-k", 3, "--checkpoint", "saved", ranks=ranks))
    assert warnings.count("lfs setstripe -c 16") == 1
