"""What the sources say of a triple together: their weights, and their contradictions."""

import math

import pytest
from harness import (
    CASES,
    SAMPLES,
    Stored,
    ask,
    build,
    on_all_ranks,
    random_triples,
    refused,
    results,
    run,
    write,
)

EVERYDAY = f"e={SAMPLES / 'everyday.tsv'}"
DENIALS = CASES / "denials.tsv"
SMALL = ["-k", 20, "--dimensions", 16]
# everyday.tsv asserts the first and lacks the second. denials.tsv denies both.
WREN = ("wren", "CapableOf", "sing")
FINCH = ("finch", "CapableOf", "sing")


def triple(row):
    return row["start"], row["relation"], row["end"]


def predicted(model, asked):
    return results("predict", model, *asked)[0]


def known(model, asked):
    (row,) = (r for r in results("known", model, asked[0], "--top", 999) if triple(r) == asked)
    return row["weight"], row["sources"], row.get("denied_by")


def offered(model, asked, *flags):
    rows = results("predict", model, *asked[:2], "_", "--top", 999, *flags)
    return asked in map(triple, rows)


def completed(model):
    return set(map(triple, results("complete", model, "--relations", "CapableOf", "--top", 2000)))


def contradictions(model):
    rows = results("audit", model, "--top", 50)
    return {triple(r): (r["source"], r["denied_by"]) for r in rows if r["score"] == -99}


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    """The everyday sample, by the weight of the source of denials."""
    folder = tmp_path_factory.mktemp("denials")
    models = {weight: folder / f"{weight}.h5" for weight in (0, 0.001, 0.2, 1)}
    for weight, model in models.items():
        build(EVERYDAY, f"j={DENIALS}", "--weight", f"j={weight}", *SMALL, "--learn", output=model)
    return models


@pytest.mark.parametrize("weight", [0, 0.001])
def test_a_light_denial_does_not_veto_an_assertion(learned, weight):
    run("export", learned[weight], "--format", "model", "-o", "slim.h5")
    for model in (learned[weight], "slim.h5"):
        row = predicted(model, WREN)
        assert row["score"] > -99 and row["confidence"] > 0 and "denied" not in row
    assert predicted(learned[weight], WREN)["known"]
    assert known(learned[weight], WREN) == (pytest.approx(1 - weight), ["e"], ["j"])
    assert not offered(learned[weight], WREN, "--new")
    assert contradictions(learned[weight]) == ({WREN: ("e", "j")} if weight else {})


def test_a_lone_denial_counts_by_its_weight(learned):
    free = predicted(learned[0], FINCH)["score"]
    for weight in (0, 0.001, 0.2):
        model = learned[weight]
        row = results("predict", model, *FINCH, "--explain")[0]
        assert not row["known"] and "denied" not in row
        # docs/methods.md: the odds lose four times the source's weight.
        penalty = sum(e["contribution"] for e in row["evidence"] if e["kind"] == "denial")
        assert penalty == pytest.approx(math.log(1 - 4 * weight), abs=1e-5)
        cited = [e["because"] for e in row["evidence"] if e["kind"] == "denial"]
        assert cited == (["finch not CapableOf sing [j]"] if weight else [])
        assert sum(e["contribution"] for e in row["evidence"]) == pytest.approx(
            row["score"], abs=1e-3
        )
        listed = results("predict", model, *FINCH[:2], "_", "--new", "--top", 999)
        assert {triple(r): r["score"] for r in listed}[FINCH] == pytest.approx(
            row["score"], abs=1e-3
        )
        run("export", model, "--format", "model", "-o", f"slim-{weight}.h5")
        assert predicted(f"slim-{weight}.h5", FINCH)["score"] == pytest.approx(
            results("predict", model, *FINCH, "--evidence", "factors")[0]["score"]
        )
    assert predicted(learned[0.2], FINCH)["score"] < free
    assert FINCH in completed(learned[0.001])


def test_a_denial_of_full_weight_stands(learned):
    for asked in (WREN, FINCH):
        row = predicted(learned[1], asked)
        assert (row["denied"], row["confidence"]) == (True, 0)
        assert not offered(learned[1], asked)
    assert not {WREN, FINCH} & completed(learned[1])
    assert known(learned[1], WREN) == (-1, ["e"], ["j"])
    assert known(learned[1], FINCH) == (-1, ["j"], None)


def test_an_update_of_the_weights_changes_what_stands(learned):
    run("update", learned[1], "--weight", "j=0.001", "-o", "light.h5")
    run("update", learned[0.001], "--weight", "j=3", "-o", "heavy.h5")
    for asked in (WREN, FINCH):
        assert predicted("light.h5", asked)["score"] > -99 and offered("light.h5", asked)
        assert predicted("heavy.h5", asked)["score"] == -99


@pytest.mark.parametrize(
    "weights, wren, finch",
    [
        (["j=0"], "asserted", "new"),
        (["j=0.001"], "asserted", "new"),
        (["j=0.5"], "asserted", "denied"),
        (["j=1"], "denied", "denied"),
        (["e=0.001", "j=0.001"], "denied", "denied"),
    ],
)
def test_a_model_that_has_not_learned_follows_the_same_rule(weights, wren, finch):
    build(EVERYDAY, f"j={DENIALS}", *(x for w in weights for x in ("--weight", w)), "-k", 20)
    for asked, expected in ((WREN, wren), (FINCH, finch)):
        row = predicted("m.h5", asked)
        assert ("denied" if "denied" in row else "asserted" if row["known"] else "new") == expected
        assert offered("m.h5", asked, "--new") == (expected == "new")


def test_a_source_without_weight_asserts_nothing():
    extra = write("x.tsv", [(*FINCH, 5), ("wren", "IsA", "fish", 5)])
    build(EVERYDAY, f"j={DENIALS}", f"x={extra}", "--weight", "x=0", "-k", 20)
    assert predicted("m.h5", FINCH)["denied"]
    assert not predicted("m.h5", ("wren", "IsA", "fish"))["known"]
    assert known("m.h5", ("wren", "IsA", "fish")) == (0, ["x"], None)
    assert ask("evaluate", "m.h5", "--links", write("t.tsv", "wren\tIsA\tfish\n"))["overlap"] == 0


def test_a_source_that_denies_is_not_cited_in_support():
    build(EVERYDAY, f"j={DENIALS}", "--weight", "j=0.5", "-k", 20)
    support = results("predict", "m.h5", *WREN, "--explain")[0]["support"]
    assert [each["sources"] for each in support if triple(each) == WREN] == [["e"]]


@pytest.mark.parametrize("how", ["update", "one file", "shards", "max"])
def test_a_source_that_contradicts_itself(how):
    lines = (SAMPLES / "everyday.tsv").read_text().splitlines()[2:]
    facts = "".join(f"{line}\t1\n" for line in lines)
    if how == "update":
        build(EVERYDAY, *SMALL, "--learn", output="before.h5")
        run("update", "before.h5", DENIALS, "-o", "m.h5")
    elif how == "shards":
        write("e/1.tsv", facts)
        write("e/2.tsv", DENIALS.read_text())
        build("e", *SMALL, "--learn", ranks=2)
    else:
        repeats = "max" if how == "max" else "sum"
        build(write("e.tsv", facts + DENIALS.read_text()), *SMALL, "--repeats", repeats, "--learn")
    assert contradictions("m.h5") == {WREN: ("e", "e")}
    assert known("m.h5", WREN) == (-1, ["e"], ["e"])
    row = predicted("m.h5", WREN)
    assert (row["known"], row["denied"], row["confidence"]) == (True, True, 0)
    assert WREN not in completed("m.h5") and not offered("m.h5", WREN, "--new")


@pytest.mark.parametrize("repeats, expected", [("sum", [2, -1, -0.3]), ("max", [2, -2, -0.3])])
def test_the_heavier_side_of_a_contradiction_wins(repeats, expected):
    said = {"b": [2, 1, -1], "c": [1, -2], "d": [0.1, 0.2, -0.3], "e": [0]}
    rows = [("a", "R", end, x) for end, weights in said.items() for x in weights]
    build(write("s.tsv", rows), "-k", 1, "--repeats", repeats)
    for end, weight in zip("bcd", expected, strict=True):
        assert known("m.h5", ("a", "R", end)) == (pytest.approx(weight), ["s"], ["s"])
    assert known("m.h5", ("a", "R", "e")) == (0, ["s"], None)


def test_contradictions_outlast_the_transposed_layout():
    rows = [("a", "R", "b", 1), ("a", "R", "b", -1), ("a", "R", "c", 1), ("b", "R", "c", 1)]
    links = write("links.tsv", [(x, x) for x in "abc"])
    sides = [write(f"{name}.tsv", rows) for name in "xy"]
    build(*sides, "--bridge", f"x:y={links}", "--classic", "-k", 2)
    for name in "xy":
        assert known("m.h5", (f"{name}:a", "R", f"{name}:b")) == (-1, [name], [name])


def statements(model):
    """Every dataset that says what the sources have."""
    wanted = ("blocks/0/contra", "blocks/0/values", "blocks/0/rows", "graph/", "rows/labels")
    return {name: x.tolist() for name, x in Stored(model).arrays.items() if name.startswith(wanted)}


def contested(seed, count):
    rows = random_triples(seed, count, 25)
    return [(s, r, e, -x if i % 3 == 0 else x) for i, (s, r, e, x) in enumerate(rows)]


@on_all_ranks
@pytest.mark.parametrize("options", ["", "--repeats max", "--repeats max --min-degree 6"])
def test_updates_keep_contradictions_as_a_rebuild_does(ranks, options):
    first, second, third = (contested(seed, 200) for seed in range(3))
    gone = {row[:3] for row in first[::7]}
    flags = ["-k", 3, *options.split()]
    build(write("s.tsv", first), *flags, output="1.h5", ranks=5 - ranks)
    run("update", "1.h5", write("2.tsv", second), "-o", "2.h5", ranks=ranks)
    removal = ["--remove", write("gone.tsv", gone)]
    run("update", "2.h5", write("3.tsv", third), *removal, "-o", "3.h5", ranks=ranks)
    left = [row for row in first + second if row[:3] not in gone] + third
    build(write("all.tsv", left), *flags)
    assert statements("3.h5") == statements("m.h5")

    stored = Stored("3.h5")
    signs = [{row[:3] for row in left if (row[3] > 0) == side} for side in (True, False)]
    both = signs[0] & signs[1] & set(stored.assertions())
    assert len(stored["blocks/0/contradictions/cells"]) == 2 * len(both) > 20


def test_a_checkpoint_keeps_contradictions():
    rows = contested(1, 300) + random_triples(1, 6000, 900)
    options = [write("a.tsv", rows), "-k", 10, "--repeats", "max", "--symmetric", "R1"]
    build(*options, output="whole.h5")
    refused("build", *options, "--checkpoint", "state", "--iterations", 2, "-o", "m.h5", code=3)
    assert build(*options, "--checkpoint", "state", ranks=2)["resumed_at"] == 2
    assert statements("m.h5") == statements("whole.h5")
