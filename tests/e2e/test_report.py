import html
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import DOCUMENTS, SAMPLES, SENSE, build, generate, run, write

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
        "Spectrum",
        "Who makes each axis",
        "Residuals",
        "Sources and overlap",
        "Map",
        "The ends of each axis",
    ]
    assert html.escape(label) in main and "<img" not in main
    assert re.search("Nearest to wren: [^<]*robin", main)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            ["--method", "lda", "--ontology", SAMPLES / "ontology.tsv"],
            {"Topics", "Convergence", "Categories"},
        ),
        (["--method", "pca"], {"Explained variance"}),
        (["--method", "cmf"], {"Convergence"}),
    ],
)
def test_other_methods(options, expected):
    build(DOCUMENTS, "-k", 3, *options)
    run("report", "m.h5", "-o", "page.html")
    assert expected <= set(headings(drawn()))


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
