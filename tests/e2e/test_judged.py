"""Marks are read where they are, and a missing one is none."""

import json
from pathlib import Path

import pytest
from harness import CASES, SAMPLES, ask, build, refused, results, run, write

OK = [line.split("\t") for line in (CASES / "judged-ok.tsv").read_text().splitlines()]
MARKED = [(*row[:3], int(row[3])) for row in OK]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    path = tmp_path_factory.mktemp("judged") / "plain.h5"
    build(SAMPLES / "everyday.tsv", "-k", 20, output=path)
    return path


@pytest.fixture(scope="module")
def learned(plain):
    path = plain.with_name("learned.h5")
    run("learn", plain, "--judged", CASES / "judged-ok.tsv", "-o", path)
    return path


def figures(model, path):
    found = ask("evaluate", model, "--labelled", path)
    return found["assertions"], found["accuracy"], found["calibration_error"]


def test_a_label_column_beside_scores_is_what_calibrates(plain):
    """All sixty of the best rows are marked false."""
    run("learn", plain, "--judged", CASES / "judged-marks-ignored.tsv", "-o", "l.h5")
    (best,) = results("complete", "l.h5", "--top", 1)
    assert best["confidence"] == pytest.approx(1 / 62, abs=0.002)


WORD = ["no", "Yes"]
SPELLINGS = {
    "header": [("start", "relation", "end", "label"), *MARKED],
    "marks first": [("verdict", "head", "relation", "tail")] + [(r[3], *r[:3]) for r in MARKED],
    "words": [(*r[:3], WORD[r[3]]) for r in MARKED],
    "truth values": [(*r[:3], str(bool(r[3])).upper()) for r in MARKED],
    "floats": [(*r[:3], float(r[3])) for r in MARKED],
    "signs": [(*r[:3], 2 * r[3] - 1) for r in MARKED],
    "one to five": [(*r[:3], 1 + 4 * r[3]) for r in MARKED],
    "a note": [(*r, "seen in a book") for r in MARKED],
    "complete": [(*r[:3], 2.5, 0.75, r[3]) for r in MARKED],
    "audit": [(*r[:3], -2.5, "everyday", "", r[3]) for r in MARKED],
    "predict": [(*r[:3], 2.5, "false", 0.75, WORD[r[3]]) for r in MARKED],
    "any heading": [("start", "relation", "end", "score", "known", "confidence", "Fine?")]
    + [(*r[:3], 2.5, "true", 0.75, r[3]) for r in MARKED],
    "no heading": [("start", "relation", "end", "score", "confidence")]
    + [(*r[:3], 2.5, 0.75, r[3]) for r in MARKED],
    "json": "".join(
        json.dumps({"start": s, "relation": r, "end": e, "score": 2.5, "label": bool(x)}) + "\n"
        for s, r, e, x in MARKED
    ),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_marks_are_found_however_they_are_written(learned, name):
    path = write("j.jsonl" if name == "json" else "j.tsv", SPELLINGS[name])
    assert figures(learned, path) == figures(learned, CASES / "judged-ok.tsv")


@pytest.mark.parametrize("blank", ["", "NaN", "?", "unsure"])
def test_unmarked_rows_change_no_figure(learned, blank):
    rows = [("oak", "CapableOf", "sing", blank)] * 7 + MARKED
    assert figures(learned, write("j.tsv", rows)) == figures(learned, CASES / "judged-ok.tsv")
    assert "7 of 67 rows" in run("evaluate", learned, "--labelled", "j.tsv").stderr


def test_unmarked_rows_are_left_out_of_learning_and_counted(plain):
    done = run("learn", plain, "--judged", CASES / "judged-blank.tsv", "-o", "l.h5", "--json")
    info = json.loads(done.stdout)
    assert (info["learned_judged"], info["learned_unmarked"]) == (30, 30)
    assert "30 rows without a mark" in done.stderr


def test_a_frame_with_missing_marks_loses_those_rows(plain):
    pandas = pytest.importorskip("pandas")
    import blendspace

    frame = pandas.DataFrame(MARKED, columns=["start", "relation", "end", "label"])
    frame.loc[::3, "label"] = float("nan")
    with pytest.warns(UserWarning, match="20 rows without a mark"):
        blendspace.Model(plain).learn("l.h5", judged=frame)
    assert ask("info", "l.h5")["learned_judged"] == 40


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (CASES / "judged-typo.tsv", "judged-typo.tsv:7: the mark is 11"),
        ([*MARKED, ("oak", "IsA", "tree", 2)], "j.tsv:61"),
        ([*MARKED, ("oak", "IsA", "tree", -1)], "j.tsv:61"),
        ([*MARKED, ("oak", "IsA", "tree", "ture")], "j.tsv:61"),
        ([(*r[:3], 1 + i % 5) for i, r in enumerate(MARKED)] + [(*OK[0][:3], 55)], "j.tsv:61"),
        ([r for r in MARKED if r[3]], "false assertions too"),
        ([r[:3] for r in MARKED], "false ones too"),
        ([(*r[:3], 2.5 + i, 0.5 + i / 200) for i, r in enumerate(MARKED)], "which column"),
        ([(*r[:3], 2.5 + i, str(i < 9).lower()) for i, r in enumerate(MARKED)], "which column"),
        ([(*r, 1 - r[3]) for r in MARKED], "which column"),
    ],
)
def test_marks_that_cannot_be_meant_are_refused(plain, rows, said):
    path = rows if isinstance(rows, Path) else write("j.tsv", rows)
    assert said in refused("learn", plain, "--judged", path, "-o", "l.h5")
