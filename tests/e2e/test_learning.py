import json
import os
import pty
import re
import shutil
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import DOCUMENTS, ROOT, Stored, ask, build, command, refused, results, run, write
from world import held_apart, people, taxonomy

TRAIN, TEST = held_apart(people())
DENIED = next(t for t in TEST if t[1] == "CitizenOf")
TEST.remove(DENIED)
SMALL = ["-k", 4, "--dimensions", 16]
BASES = ["all", "factors", "graph"]


def sources(folder=Path()):
    return [
        f"facts={write(folder / 'train.tsv', TRAIN)}",
        f"doubts={write(folder / 'denied.tsv', [(*DENIED, -1)])}",
    ]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learned")
    build(*sources(folder), *SMALL, "--learn", output=folder / "m.h5")
    return folder / "m.h5"


def mrr(model, triples=TEST, *flags):
    return ask("evaluate", model, "--links", write("test.tsv", triples), *flags)["mrr"]


def answers(model, questions, *flags):
    lines = run("predict", model, "--batch", write("q.tsv", questions), "--json", *flags).stdout
    return [json.loads(line)["results"] for line in lines.splitlines()]


def follows(relation, triples=TEST):
    """The test triples of a relation that the training triples imply."""
    born = {s: e for s, r, e in TRAIN if r == "BornIn"}
    placed = {s for s, r, _ in TRAIN if r == "LiesIn"}
    implied = {
        "CitizenOf": lambda s, _: born.get(s) in placed,
        "MarriedTo": lambda s, e: (e, "MarriedTo", s) in TRAIN,
    }[relation]
    return [(s, r, e) for s, r, e in triples if r == relation and implied(s, e)]


def test_planted_rules_are_found_with_their_true_counts(model):
    rules = {r["rule"]: r for r in results("info", model, "--rules", "--top", 2000)}
    assert rules["A CitizenOf C, if A BornIn B and B LiesIn C"]["confidence"] > 0.85
    married = {(s, e) for s, r, e in TRAIN if r == "MarriedTo"}
    mutual = sum((e, s) in married for s, e in married)
    rule = rules["A MarriedTo B, if B MarriedTo A"]
    assert (rule["right"], rule["reached"]) == (mutual, mutual)
    assert any(r["kind"] == "constant" and "'land" in text for text, r in rules.items())


@pytest.mark.parametrize("basis", ["all", "graph"])
def test_what_the_rules_imply_comes_first_and_is_believed(model, basis):
    implied = follows("CitizenOf") + follows("MarriedTo")
    found = answers(model, [(s, r, "_") for s, r, _ in implied], "--new", "--evidence", basis)
    assert np.mean([f[0]["end"] == t[2] for f, t in zip(found, implied, strict=True)]) > 0.95
    assert np.median([f[0]["confidence"] for f in found]) > 0.8
    assert np.median([f[1]["confidence"] for f in found]) < 0.2


def test_shuffled_test_ends_fall_to_chance(model):
    married = follows("MarriedTo")
    shuffled = [(s, r, married[i - 3][2]) for i, (s, r, _) in enumerate(married)]
    assert mrr(model, married) > 0.9
    assert mrr(model, shuffled) < 0.1


def test_nothing_is_learned_from_noise():
    random = np.random.default_rng(5)
    noise = {(f"c{a}", f"R{r % 3}", f"c{b}") for a, b, r in random.integers(300, size=(4000, 3))}
    info = build(write("noise.tsv", sorted(noise)), *SMALL, "--learn")
    chance = np.mean(1 / np.arange(1, 301))
    assert all(info[f"learned_mrr_{basis}"] < 2.5 * chance for basis in BASES)


@pytest.mark.parametrize("basis", BASES)
def test_a_triple_has_one_score_however_it_is_asked(model, basis):
    flags = ["--evidence", basis, "--top", 600]
    for start, relation, end in TEST[::40] + TRAIN[::900]:
        patterns = [(start, relation, end), (start, relation, "_"), ("_", relation, end)]
        scores = [
            (row["score"], row["confidence"])
            for found in answers(model, [*patterns, (start, "_", end)], *flags)
            for row in found
            if (row["start"], row["relation"], row["end"]) == (start, relation, end)
        ]
        assert len(scores) >= 3 and np.ptp(scores, axis=0).max() < 1e-3


def manual_snippet():
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/learning.md").read_text(), re.S)[1]
    names = {}
    exec(code, names)
    return names


def test_the_manual_and_a_slim_copy_give_the_factors_scores(model):
    shutil.copy(model, "learned.h5")
    score = manual_snippet()["score"]
    run("export", model, "--format", "model", "-o", "slim.h5")
    assert Path("slim.h5").stat().st_size < model.stat().st_size / 2
    for row in results("predict", model, "p7", "_", "_", "--evidence", "factors"):
        assert row["score"] == pytest.approx(score("p7", row["relation"], row["end"]), abs=1e-4)
    full, slim = (
        [(r["end"], r["score"], r["confidence"]) for r in results("predict", *words, "Likes", "_")]
        for words in ([model, "--evidence", "factors", "p7"], ["slim.h5", "p7"])
    )
    assert full == slim
    assert results("predict", "slim.h5", *DENIED)[0]["denied"]
    assert "slim" in refused("predict", "slim.h5", "p7", "Likes", "_", "--new")
    assert "slim" in refused("learn", "slim.h5", "-o", "again.h5")


def test_the_factors_mrr_is_that_of_a_dense_ranking(model):
    shutil.copy(model, "learned.h5")
    snippet = manual_snippet()
    rows, vectors = snippet["rows"], snippet["concepts"]
    not_rivals, ranks = {*TRAIN, *TEST, DENIED}, []
    for s, r, e in TEST:
        operator = snippet["operators"][snippet["relations"][r]]
        for named, answer, aim, triple in (
            (s, e, vectors[rows[s]] * operator, lambda c, s=s, r=r: (s, r, c)),
            (e, s, vectors[rows[e]] * operator.conj(), lambda c, e=e, r=r: (c, r, e)),
        ):
            scores = (vectors.conj() @ aim).real
            better = (c for c, i in rows.items() if scores[i] > scores[rows[answer]])
            ranks.append(1 + sum(c != named and triple(c) not in not_rivals for c in better))
    found = mrr(model, TEST, "--evidence", "factors")
    assert found == pytest.approx(np.mean(1 / np.array(ranks)), abs=1e-3) and found > 0.4


@pytest.mark.parametrize("basis", BASES)
def test_a_denial_is_never_offered(model, basis):
    start, relation, end = DENIED
    patterns = [(start, relation, "_"), ("_", relation, end), (start, "_", "_")]
    for found in answers(model, patterns, "--evidence", basis, "--top", 999):
        assert found and DENIED not in [(r["start"], r["relation"], r["end"]) for r in found]
    (row,) = results("predict", model, *DENIED, "--evidence", basis)
    assert row["denied"] and row["confidence"] == 0


def test_the_evidence_adds_up_and_names_real_assertions(model):
    triple = follows("CitizenOf")[0]
    (row,) = results("predict", model, *triple, "--explain")
    parts = {part["kind"]: part for part in row["evidence"]}
    assert sum(p["contribution"] for p in parts.values()) == pytest.approx(row["score"], abs=1e-3)
    assert parts["paths"]["contribution"] > 1
    assert parts["paths"]["rule"]["text"].startswith("A CitizenOf")
    for named in [a for part in parts.values() for a in part["assertions"]] + row["support"]:
        assert (named["start"], named["relation"], named["end"]) in TRAIN
        assert named["sources"] == ["facts"]
    table = run("predict", model, *triple, "--explain", "--header").stdout.splitlines()
    assert {line.count("\t") for line in table} == {9} and len(table) == 1 + len(parts)


def test_siblings_are_no_classes_and_opposites_exclude_each_other():
    train, test = held_apart(taxonomy())
    build(write("a.tsv", train), *SMALL, "--learn")

    def believed(triples):
        return np.median([found[0]["confidence"] for found in answers("m.h5", triples)])

    other = {"hot": "cold", "col": "hot"}
    opposed = [(s, r, other[e[:3]] + e[-1]) for s, r, e in train if r == "Is"][::6]
    assert believed([t for t in test if t[1] == "IsA" and t[0][0] == "t"]) > 0.5
    assert believed([(f"thing{c}x0", "IsA", f"thing{c}x1") for c in range(24)]) < 0.02
    assert believed(opposed) < believed([t for t in test if t[1] == "Is"]) / 10
    assert "no relation" in refused("learn", "m.h5", "--opposites", "Foe", "-o", "n.h5", code=2)


def test_the_ranker_learns_which_source_to_trust():
    """Both sources name partners, and only those of the first go on to marry."""
    random = np.random.default_rng(4)
    pairs = [(f"p{a}", f"p{b}") for a, b in random.integers(400, size=(1600, 2)) if a != b]
    sound, idle = pairs[:800], pairs[800:]
    married = [(a, "Marries", b) for a, b in sound]
    rumours = write("idle.tsv", [(a, "Courts", b) for a, b in idle])
    facts = write("sound.tsv", [(a, "Courts", b) for a, b in sound] + married[:400])
    build(facts, rumours, *SMALL, "--learn", "--validation", write("v.tsv", married[400:700]))
    true, false = (
        [found[0]["score"] for found in answers("m.h5", [(a, "Marries", b) for a, b in part])]
        for part in (sound[700:], idle[:100])
    )
    assert np.mean(np.subtract.outer(true, false) > 0) > 0.9


def test_judged_assertions_calibrate_the_confidence(model):
    random = np.random.default_rng(6)
    truths = {*TRAIN, *TEST}
    false = [(s, r, random.choice([t[2] for t in TEST if t[1] == r])) for s, r, _ in TEST]
    rows = [(*t, 1) for t in TEST] + [(*t, 0) for t in false if t not in truths]
    rated = [(*row[:3], 1 + 4 * row[3]) for row in rows[::2]]
    info = ask("learn", model, "--judged", write("j.tsv", rated), "-o", "j.h5", ranks=2)
    figures = ask("evaluate", "j.h5", "--labelled", write("t.tsv", rows[1::2]))
    assert info["learned_judged"] == len(rated)
    assert figures["accuracy"] > 0.85 and figures["calibration_error"] < 0.1

    found = answers("j.h5", [row[:3] for row in rows[1::2]])
    gaps = np.array(
        [
            (f[0]["confidence"], f[0]["confidence"] - r[3])
            for f, r in zip(found, rows[1::2], strict=True)
        ]
    )
    by_bin = np.bincount(np.minimum(9, (10 * gaps[:, 0]).astype(int)), gaps[:, 1])
    assert figures["calibration_error"] == pytest.approx(abs(by_bin).sum() / len(gaps), abs=1e-4)


def test_a_phrase_learns_from_its_words():
    fruits = [(f"fruit{chr(97 + f // 26)}{chr(97 + f % 26)}o", f"shop{f % 20}") for f in range(150)]
    triples = [(fruit, "SoldAt", shop) for fruit, shop in fruits]
    phrases = [(f"{kind} {f}", "SoldAt", shop) for f, shop in fruits for kind in ("ripe", "green")]
    fillers = [(phrase, "IsA", "food") for phrase, _, _ in phrases]
    build(write("a.tsv", triples + phrases[20:] + fillers), *SMALL, "--learn")
    found = answers("m.h5", [(p, r, "_") for p, r, _ in phrases[:20]])
    assert [f[0]["end"] for f in found] == [shop for _, _, shop in phrases[:20]]


@pytest.mark.parametrize("ranks", [2, 3, 4])
def test_the_ranks_change_only_the_rounding(model, ranks):
    build(*sources(), "-k", 4)
    ask("learn", "m.h5", "--dimensions", 16, "-o", "l.h5", ranks=ranks)
    one, many, plain = Stored(model), Stored("l.h5"), Stored("m.h5")
    for name, values in one.arrays.items():
        if re.match("learned/(graph|paths|constants|analogues|profiles|denials)", name):
            np.testing.assert_allclose(many[name], values, rtol=1e-5, err_msg=name)
    for name in plain.arrays.keys() - {"recipe", "description"}:
        np.testing.assert_array_equal(many[name], plain[name], err_msg=name)
    assert mrr("l.h5") == pytest.approx(mrr(model), abs=0.03)
    assert set(os.listdir()) == {"train.tsv", "denied.tsv", "test.tsv", "m.h5", "l.h5"}


@pytest.mark.parametrize("how", ["build", "learn"])
@pytest.mark.parametrize("after", ["factors, pass 2", "with all evidence"])
def test_learning_resumes_on_other_ranks(how, after):
    words = ["build", *sources(), *SMALL, "--learn"]
    if how == "learn":
        build(*sources(), "-k", 4)
        words = ["learn", "m.h5", "--dimensions", 16]
    words += ["--passes", 4, "--checkpoint", "state", "-o", "l.h5"]
    line = command(*words, "--checkpoint-every", 0)
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as job:
        assert any(after in line for line in job.stderr)
        job.send_signal(signal.SIGUSR1)
        job.communicate(timeout=300)
    assert job.returncode == 75 and not Path("l.h5").exists()
    assert "--seed has changed" in refused(*words, "--seed", 2)
    log = run(*words, ranks=2).stderr
    assert "resuming the learning" in log and "factors, pass 1:" not in log
    assert mrr("l.h5", follows("MarriedTo")) > 0.9 and os.listdir("state") == []


def test_an_update_keeps_the_learning_and_says_when_it_is_stale(model):
    newcomers = [("aa", "BornIn", "city3"), ("ab", "MarriedTo", "aa"), ("city3", "LiesIn", "land3")]
    info = ask("update", model, f"facts={write('new.tsv', newcomers)}", "-o", "u.h5", ranks=3)
    assert info["learned"] and info["learning_due"] == 0
    assert results("predict", "u.h5", "aa", "CitizenOf", "_")[0]["end"] == "land3"
    assert mrr("u.h5") == pytest.approx(mrr(model), abs=0.05)

    more = write("more.tsv", [("aa", "Admires", "p1")])
    assert "`blendspace learn`" in run("update", "u.h5", f"facts={more}", "-o", "v.h5").stderr
    found = ask("predict", "v.h5", "aa", "CitizenOf", "_")
    assert found["results"][0]["end"] == "land3" and "learn" in found["warnings"][0]
    assert ask("learn", "v.h5", "-o", "w.h5")["learning_due"] == 0


def test_validation_triples_that_the_sources_have_are_withheld_and_then_restored():
    likes = [t for t in TRAIN if t[1] == "Likes"][::9]
    info = build(*sources(), *SMALL, "--learn", "--validation", write("v.tsv", likes))
    assert info["learned_held_out"] == len(likes) and info["learned_mrr_all"] < 0.8
    assert len(Stored()["graph/ends"]) == 2 * (len(TRAIN) + 1)


def test_what_cannot_be_learned_from_is_refused(model):
    learning = ["--learn", "-k", 2, "-o", "l.h5"]
    assert "too few to learn from" in refused(
        "build", write("a.tsv", TRAIN[:50]), *learning, ranks=2
    )
    lonely = write("b.tsv", [(f"a{i}", "R", f"b{i}") for i in range(400)])
    assert "too few to learn from" in refused("build", lonely, *learning, ranks=3)
    assert "needs assertions" in refused("build", DOCUMENTS, *learning)
    strange = write("v.tsv", [("x", "Likes", "y")])
    assert "v.tsv" in refused("learn", model, "--validation", strange, "-o", "l.h5", ranks=2)
    assert "same value" in refused("learn", model, "--judged", write("j.tsv", TEST), "-o", "l.h5")
    refused("learn", model, "-o", model, code=2)
    refused("learn", model, "--judged", "j.tsv", "-o", "j.tsv", code=2)
    assert set(os.listdir()) == {"a.tsv", "b.tsv", "v.tsv", "j.tsv"}


def test_a_hole_in_what_was_learned_is_found(model):
    shutil.copy(model, "m.h5")
    with h5py.File("m.h5") as file:
        offset = file["graph/ends"].id.get_offset()
    with open("m.h5", "r+b") as file:
        file.seek(offset + 64)
        file.write(bytes(512))
    assert "damaged" in refused("predict", "m.h5", "p7", "Likes", "_")


def test_a_model_without_learning_mentions_it_on_a_terminal_alone():
    build(*sources(), "-k", 4)
    words = ["predict", "m.h5", "p7", "Likes", "_"]
    assert "confidence" not in results(*words)[0] and run(*words).stderr == ""
    ours, terminal = pty.openpty()
    said = subprocess.run(command(*words), stdout=terminal, stderr=subprocess.PIPE, text=True)
    os.close(ours)
    assert "blendspace learn" in said.stderr
    assert "blendspace learn" in refused("info", "m.h5", "--rules")


@pytest.mark.parametrize("version", [2, 3])
def test_a_stored_learned_model_answers_as_it_did(version):
    path = ROOT / f"tests/fixtures/format-{version}/learned.h5"
    for triple, score in json.loads(path.with_name("learned-answers.json").read_text()):
        assert results("predict", path, *triple)[0]["score"] == pytest.approx(score, abs=1e-3)


def test_a_denial_stands_against_an_equal_assertion():
    disputed = TRAIN[60]
    build(write("a.tsv", TRAIN), write("b.tsv", [(*disputed, -1)]), *SMALL, "--learn")
    (row,) = results("predict", "m.h5", *disputed)
    assert row["denied"] and row["confidence"] == 0


def test_a_model_that_is_cut_short_while_mapped_ends_the_batch_with_a_message(model):
    shutil.copy(model, "m.h5")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    line = command("predict", "m.h5", "--batch", "-", "--json")
    with subprocess.Popen(line, text=True, **pipes) as job:
        print("p7\tLikes\t_", file=job.stdin, flush=True)
        assert json.loads(job.stdout.readline())["results"]
        os.truncate("m.h5", 4096)
        said = job.communicate("p7\tLikes\t_\n", timeout=60)[1]
    assert job.returncode == 1 and "truncated" in said


def test_rules_cross_a_bridge_and_answers_stay_on_their_side():
    births = [t for t in people() if t[1] == "BornIn"]
    other = [(s.upper(), "NéÀ", e.upper()) for s, _, e in births]
    links = [(label, label.upper()) for label in {x for t in births for x in t[::2]}]
    own = [t for t in people() if t[1] != "CitizenOf" and t not in births[:20]]
    sides = [f"en={write('en.tsv', own)}", f"fr={write('fr.tsv', other)}"]
    build(*sides, "--bridge", f"en:fr={write('links.tsv', links)}", *SMALL, "--learn", ranks=2)
    found = answers("m.h5", [(f"en:{s}", r, "_") for s, r, _ in births[:20]])
    assert [f[0]["end"] for f in found] == [f"en:{e}" for _, _, e in births[:20]]
    assert all(row["end"].startswith("en:") for rows in found for row in rows)


@pytest.mark.parametrize(
    "options",
    [["--classic", "--min-degree", 4], ["--method", "cmf", "--iterations", 2], [DOCUMENTS]],
    ids=["classic", "cmf", "with text"],
)
def test_other_kinds_of_model_learn_too(options):
    build(write("a.tsv", TRAIN), *options, *SMALL, "--learn", "--passes", 4)
    assert mrr("m.h5", follows("CitizenOf")) > 0.8
