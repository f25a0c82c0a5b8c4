"""Hubs, indexes, small updates, and jobs that resume or are sized."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import ask, build, command, labels_of, refused, results, run, write
from world import communities, held_apart, noise, people, twin_graphs

QUICK = ["--learn", "--passes", 2]
MEMBERS = 21_000
# Whoever has a badge is in the hub, though some are not said to be.
BADGES = [(f"e{i}", "Wears", f"badge{i % 50}") for i in range(MEMBERS + 1000)]
HUB = (
    communities(MEMBERS + 3000, degree=1)
    + BADGES
    + [(f"badge{b}", "Of", "hub") for b in range(50)]
    + [(f"e{i}", "In", "hub") for i in range(MEMBERS)]
)


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    words = [write(folder / "hub.tsv", HUB), "-k", 8, "--dimensions", 8, *QUICK]
    build(*words, output=folder / "m.h5", ranks=2)
    return folder / "m.h5"


def triple(row):
    return row["start"], row["relation"], row["end"]


def test_a_hub_is_found_as_an_answer_and_has_one_score_from_either_end(hub):
    assert results("predict", hub, f"e{MEMBERS + 5}", "In", "_")[0]["end"] == "hub"
    for row in results("predict", hub, "_", "In", "hub", "--new", "--top", 3, "--explain"):
        assert results("predict", hub, *triple(row))[0]["score"] == pytest.approx(
            row["score"], abs=1e-3
        )
        parts = sum(part["contribution"] for part in row["evidence"])
        assert parts == pytest.approx(row["score"], abs=1e-3)


def test_complete_and_audit_cover_a_hub(hub):
    found = results("complete", hub, "--relations", "In", "--top", 1000, ranks=2)
    lacking = {f"e{i}" for i in range(MEMBERS, MEMBERS + 1000)}
    assert len({row["start"] for row in found} & lacking) > 900
    audited = [triple(row) for row in results("audit", hub, "--top", 10**6, ranks=2)]
    assert sorted(audited) == sorted(HUB)


def stop_after(saves, *words):
    line = command(*words, "--checkpoint-every", 0)
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(line, text=True, **pipes) as job:
        for _ in range(saves):
            assert any("saved iteration" in said for said in job.stderr)
        job.send_signal(signal.SIGUSR1)
        job.communicate(timeout=300)
    assert job.returncode == 75


def check_resuming(words, stops, other):
    """It is stopped after so many saves each time, and then ends on other ranks."""
    whole = run(*words, ranks=2).stdout
    resumable = [*words, "--checkpoint", "state"]
    for saves in stops:
        stop_after(saves, *resumable)
    assert "has changed" in refused(*resumable, *other)
    resumed = run(*resumable, ranks=3)
    assert "resuming from" in resumed.stderr and resumed.stdout == whole and whole
    assert not list(Path("state").iterdir())


def test_complete_resumes(hub):
    check_resuming(["complete", hub, "--top", 300], [1, 2], ["--unlinked"])


def test_audit_resumes(hub):
    line = command("audit", hub, "--top", 300, "--checkpoint", "state", "--checkpoint-every", 0)
    with subprocess.Popen(
        line, text=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as job:
        assert any("AUC" in said for said in job.stderr)
        job.send_signal(signal.SIGUSR1)
        job.communicate(timeout=300)
    assert job.returncode == 75
    resumed = run("audit", hub, "--top", 300, "--checkpoint", "state", ranks=3)
    assert "planting" not in resumed.stderr
    assert resumed.stdout == run("audit", hub, "--top", 300, ranks=2).stdout


@pytest.mark.parametrize("stops", [[2, 3], [12]], ids=["in the trials", "in the matching"])
def test_align_resumes(stops):
    left, right, twins = twin_graphs(count=4000, strangers=300)
    sides = [f"a={write('a.tsv', left)}", f"b={write('b.tsv', right)}"]
    build(*sides, "--bridge", f"a:b={write('links.tsv', twins[::3])}", "-k", 4)
    check_resuming(["align", "m.h5", "a", "b"], stops, ["--spelling"])


def test_dry_runs_size_the_jobs_and_write_nothing(hub):
    write("hub.tsv", HUB)
    plain, learning = (ask("build", "hub.tsv", *more, "--dry-run") for more in ([], ["--learn"]))
    assert learning["seconds"] > 2 * plain["seconds"] and learning["disk"] > plain["disk"]
    for job in ("learn", "complete", "audit"):
        alone, shared = (ask(job, hub, "--dry-run", ranks=ranks) for ranks in (1, 4))
        assert alone["records"] == len(HUB) and "#SBATCH --time=" in alone["sbatch"]
        assert shared["seconds"] < alone["seconds"]
        assert shared["memory_per_rank"] <= alone["memory_per_rank"]
    longer = ask("learn", hub, "--passes", 400, "--dimensions", 128, "--dry-run")
    assert longer["seconds"] > 2 * ask("learn", hub, "--dry-run")["seconds"]
    assert [path.name for path in Path().iterdir()] == ["hub.tsv"]


def rows_by_label(path, dataset):
    with h5py.File(path) as file:
        data, offsets = file["rows/labels/bytes"][:].tobytes(), file["rows/labels/offsets"][:]
        labels = [data[a:b].decode() for a, b in zip(offsets, offsets[1:], strict=False)]
        return dict(zip(labels, file[dataset][:], strict=True))


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_small_update_moves_only_what_it_touches(ranks):
    train, _ = held_apart(people())
    build(f"facts={write('a.tsv', train)}", "-k", 4, "--dimensions", 16, "--learn")
    gone = [t for t in train if "p7" in t[::2]]
    added = [("aa", "BornIn", "city3"), ("aa", "MarriedTo", "p8")]
    changes = [f"facts={write('new.tsv', added)}", "--remove", write("gone.tsv", gone)]
    log = run("update", "m.h5", *changes, "--keep-axes", "-o", "u.h5", ranks=ranks).stderr
    assert "only around" in log

    before, after = (rows_by_label(name, "learned/concepts") for name in ("m.h5", "u.h5"))
    touched = {end for t in gone + added for end in t[::2]}
    moved = {c for c in after if not np.array_equal(after[c], before.get(c))}
    assert moved == touched - {"p7"} and "p7" not in after
    assert results("predict", "u.h5", "aa", "CitizenOf", "_")[0]["end"] == "land3"
    assert "city3" in labels_of(
        "predict", "u.h5", "aa", "BornIn", "_", "--evidence", "factors", key="end"
    )
    questions = write("q.tsv", [(f"p{p}", "Likes", "_") for p in range(100, 200)])
    old, new = (
        [
            json.loads(line)["results"][0]["end"]
            for line in run(
                "predict", name, "--batch", questions, "--new", "--json"
            ).stdout.splitlines()
        ]
        for name in ("m.h5", "u.h5")
    )
    others = [a == b for a, b in zip(old, new, strict=True) if not {a, b} & touched]
    assert sum(others) >= 0.98 * len(others) > 70


def test_the_blend_is_evidence_and_does_not_give_noise_away():
    build(write("a.tsv", held_apart(people())[0]), "-k", 20, "--dimensions", 16, "--learn")
    (row,) = results("predict", "m.h5", "p7", "Likes", "_", "--top", 1, "--explain")
    assert "blend" in [part["kind"] for part in row["evidence"]]
    # With so many axes, the model's own blend knows each assertion of the noise by heart.
    info = build(write("noise.tsv", noise(count=3000)), "-k", 60, "--dimensions", 16, "--learn")
    assert info["learned_mrr_all"] < 2.5 * np.mean(1 / np.arange(1, 301))


def test_a_small_model_gets_no_index():
    log = run("build", write("a.tsv", people()), "-k", 4, "--index", "-o", "m.h5").stderr
    with h5py.File("m.h5") as file:
        assert "index/nearest" not in file and "without an index" in log
    assert ask("info", "m.h5", "--verify")["rank"] == 4


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A plain model that is worth indexing, and what it learned."""
    folder = tmp_path_factory.mktemp("large")
    source = write(folder / "g.tsv", communities(70_000, degree=2))
    build(source, "-k", 256, "--tol", 0.3, "--store", "rows", output=folder / "plain.h5", ranks=2)
    run("learn", folder / "plain.h5", "--passes", 3, "-o", folder / "learned.h5", ranks=2)
    return folder


def firsts(model, question, queries, *flags, key="label"):
    printed = run(question, model, "--batch", write("q.tsv", queries), "--json", *flags).stdout
    return [
        {row[key]: row["score"] for row in json.loads(line)["results"]}
        for line in printed.splitlines()
    ]


@pytest.mark.parametrize("ranking", ["best", "cosine"])
def test_the_index_gives_similar_nearly_the_answers_of_a_scan(large, ranking):
    asked = [[f"e{i}"] for i in range(0, 70_000, 1400)]
    exact, indexed = (
        firsts(large / name, "similar", asked, "--ranking", ranking)
        for name in ("plain.h5", "learned.h5")
    )
    shared = [
        (a[label], b[label])
        for a, b in zip(exact, indexed, strict=True)
        for label in a.keys() & b.keys()
    ]
    assert len(shared) > 0.9 * sum(map(len, exact)) > 0
    np.testing.assert_allclose(*np.transpose(shared), atol=1e-4)


def test_the_factors_answer_through_the_index_in_a_slim_copy_too(large):
    model = large / "learned.h5"
    vectors = rows_by_label(model, "learned/concepts")
    labels, (real, imaginary) = list(vectors), np.hsplit(np.array(list(vectors.values())), 2)
    with h5py.File(model) as file:
        assert "learned/nearest" in file
        operator = np.dot([1, 1j], file["learned/operators"][0].reshape(2, -1))
    asked = [(f"e{i}", "r0", "_") for i in range(0, 70_000, 1400)]
    found = firsts(model, "predict", asked, "--evidence", "factors", key="end")
    recalled = 0
    for (start, _, _), answers in zip(asked, found, strict=True):
        aim = np.dot([1, 1j], vectors[start].reshape(2, -1)) * operator
        scores = real @ aim.real.astype("f") + imaginary @ aim.imag.astype("f")
        recalled += len({labels[i] for i in np.argsort(-scores)[:11]} & answers.keys())
    assert recalled > 0.8 * 10 * len(asked)
    run("export", model, "--format", "model", "-o", "slim.h5")
    assert firsts("slim.h5", "predict", asked, key="end") == found


def test_a_question_checks_what_it_reads_and_no_more(large):
    shutil.copy(large / "learned.h5", "m.h5")
    labels = list(rows_by_label("m.h5", "rows/kind"))
    with h5py.File("m.h5") as file:
        offset = file["learned/concepts"].id.get_offset() + 1024 * labels.index("e40000")
    with open("m.h5", "r+b") as file:
        file.seek(offset)
        file.write(bytes(512))
    assert results("predict", "m.h5", "e10", "r0", "e11")
    assert "damaged" in refused("predict", "m.h5", "e40000", "r0", "_")
    assert "damaged" in refused("info", "m.h5", "--verify")
