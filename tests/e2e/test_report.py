import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import DOCUMENTS, SAMPLES, SENSE, build, generate, run, write
from scipy.spatial.distance import cdist

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")


def drawn(fragment=""):
    """The page's main element once its script has run."""
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom".split()
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    address = Path("page.html").resolve().as_uri() + fragment
    page = subprocess.run(
        ["chromium", *flags, f"--user-data-dir={Path('profile').resolve()}", address],
        capture_output=True,
        text=True,
        timeout=180,
    ).stdout
    main = page[page.index("<header>") : page.index("</main>")]
    # The line below the title is set last, so it shows that the script ran to its end.
    assert "<p></p></header>" not in main and "NaN" not in main and "undefined" not in main
    return main


def data():
    return json.loads(
        re.search('application/json">(.*?)</script>', Path("page.html").read_text())[1]
    )


def headings(main):
    return re.findall("<h2>(.*?)</h2>", main)


def test_a_blend_with_a_label_that_looks_like_markup():
    label = "</script><img src=x onerror=alert(1)> /* data */"
    build(
        SENSE,
        write("b.tsv", [(label, "IsA", "bird"), (label, "HasA", "wing"), ("wren", "IsA", "bird")]),
        "-k",
        8,
    )
    run("report", "m.h5", "-o", "page.html")
    main = drawn("#wren")
    assert headings(main) == [
        "Map",
        "Spectrum",
        "Who makes each axis",
        "Residuals",
        "Sources and overlap",
        "The ends of each axis",
    ]
    assert html.escape(label) in main and "<img" not in main
    assert re.search("Nearest to wren: [^<]*robin", main)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            ["--method", "lda", "--ontology", SAMPLES / "ontology.tsv"],
            {"Map of topics", "Topics", "Convergence", "Categories"},
        ),
        (["--method", "pca"], {"Explained variance"}),
        (["--method", "cmf"], {"Convergence"}),
    ],
)
def test_other_methods(options, expected):
    build(DOCUMENTS, "-k", 3, *options)
    run("report", "m.h5", "-o", "page.html")
    assert expected <= set(headings(drawn()))


def test_a_topic_shows_its_documents_as_text():
    title = "</script><b>Soups</b>"
    rows = [(f"d{i}", title, f"stir the <i>onion soup (c++) pot{i}") for i in range(4)]
    write("d.tsv", [("id", "title", "text"), *rows, ("e", "Owls", "an owl flies at night")])
    build("d.tsv", "--method", "lda", "-k", 2, "--keep-text")
    run("report", "m.h5", "-o", "page.html")
    main = drawn()
    assert "&lt;i&gt;<mark>onion</mark> <mark>soup</mark> (<mark>c++</mark>)" in main
    assert "<b>" not in main and "onion soup</p>" in main


@pytest.mark.parametrize("count", [2, 4, 9])
def test_no_topic_hides_another(count):
    build(SAMPLES / "notes.jsonl", "--method", "lda", "-k", count)
    run("report", "m.h5", "-o", "page.html")
    places = [(topic["x"], topic["y"]) for topic in data()["topics"]]
    assert np.sort(cdist(places, places))[:, 1].min() > 1200


def test_a_learned_model_and_its_slim_copy():
    info = build(SAMPLES / "everyday.tsv", "-k", 20, "--learn", ranks=2)
    run("report", "m.h5", "-o", "page.html")
    assert {"Calibration", "Quality by relation", "Rules"} <= set(headings(drawn()))
    _, questions, mrrs = zip(*data()["learned"]["relations"], strict=True)
    assert np.average(mrrs, weights=questions) == pytest.approx(info["learned_mrr_all"])
    run("export", "m.h5", "--format", "model", "-o", "slim.h5")
    run("report", "slim.h5", "-o", "page.html")
    assert {"Calibration", "Rules"} & set(headings(drawn())) == {"Calibration"}


def test_the_map_keeps_planted_groups_apart_and_knows_their_sources():
    random = np.random.default_rng(1)
    for name, groups in (("a", range(8)), ("b", range(8, 12))):
        links = [(g, *random.choice(25, 2, replace=False)) for g in groups for _ in range(150)]
        write(f"{name}.tsv", [(f"{g}-{i}", "R", f"{g}-{j}") for g, i, j in links])
    build("a.tsv", "b.tsv", "-k", 24)
    run("report", "m.h5", "-o", "page.html")
    points = data()["map"]["points"]
    groups = np.array([int(point["label"].split("-")[0]) for point in points])
    places = [(point["x"], point["y"]) for point in points]
    nearest = np.argsort(cdist(places, places))[:, 1:11]
    assert len(points) == 300 and (groups[nearest] == groups[:, None]).mean() > 0.98
    assert [point["source"] for point in points] == list(groups >= 8)
    assert drawn().count('class="cluster"') >= 10


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_map_of_very_few(count):
    build(
        write("c.tsv", [(f"r{i}", "c", i + 1) for i in range(count)]), "--format", "cells", "-k", 1
    )
    run("report", "m.h5", "-o", "page.html")
    assert drawn().count('class="dot"') == count


def test_a_sweep():
    run(
        "sweep",
        "--recipe",
        SAMPLES.parent / "veering.toml",
        f"isa={SENSE}",
        f"location={SENSE}",
        "-o",
        "page.html",
    )
    assert drawn().count("<ellipse") == 5


def test_the_page_stays_small():
    build(generate("graph", 200000, 50000), "-k", 16)
    run("report", "m.h5", "-o", "page.html")
    assert Path("page.html").stat().st_size < 400_000
