"""What the manual shows."""

import re
from pathlib import Path

import pytest
from harness import ROOT, SENSE, build, results, run
from manual import PAGES, agrees, blocks, shell, steps

# An `sh` block installs or compiles, which takes too long for here. These run each of its lines.
RUN_BY = {
    "jobs/demo.sh": ".ci/run",
    "tests/run.sh": ".ci/run",
    "cmake/install-packages.sh asking": "tests/asking-only.sh",
    "cmake/install-from-conda.sh": "tests/conda-install.sh",
}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if steps(page)], ids=lambda page: page.name
)
def test_each_command_prints_what_the_page_shows(page):
    with shell() as run_line:
        for command, shown in steps(page):
            printed = run_line(command)
            assert agrees(shown.splitlines(), printed.splitlines()), f"$ {command}\n{printed}"


def test_the_comparison_notices_a_change():
    assert agrees(["cat  0.604", "...", "n 12"], ["cat 0.606", "a", "b", "n 12"])
    for changed in (
        ["cow 0.604", "n 12"],
        ["cat 0.704", "n 12"],
        ["cat 0.604", "n 13"],
        ["cat 0.604"],
    ):
        assert not agrees(["cat  0.604", "...", "n 12"], changed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_command_escapes_the_tests(page):
    text = page.read_text()
    assert set(re.findall("^```(.+)", text, re.M)) <= {
        "console",
        "sh",
        "python",
        "toml",
        "cpp",
        "text",
    }
    assert not re.findall(r"^\n    \S.*", re.sub("^```.*?^```", "", text, flags=re.S | re.M), re.M)
    for line in "".join(blocks(page, "sh")).splitlines():
        (start,) = (start for start in RUN_BY if line.startswith(start))
        assert start in (ROOT / RUN_BY[start]).read_text().replace('"', "")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        headings = re.findall("^#+ (.*)", linked.read_text(), re.M) if anchor else []
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
        ]


def test_the_tutorial_has_every_command():
    commands = re.findall(r"^  ([a-z]+)  ", run("--help").stdout, re.M)
    shown = " ".join(command for command, _ in steps("docs/tutorial.md"))
    assert set(commands) == set(re.findall(r"blendspace ([a-z]+)", shown))


def test_the_documented_recipe_is_read():
    (recipe,) = blocks("docs/commands.md", "toml")
    Path("r.toml").write_text(recipe)
    assert (
        build(
            "--recipe",
            "r.toml",
            f"en={SENSE}",
            f"fr={SENSE}",
            "--bridge",
            f"en:fr={ROOT}/jobs/samples/goals-to-tasks.tsv",
        )["rank"]
        == 20
    )


@pytest.mark.parametrize("name", ["fb15k-237", "wn18rr", "conceptnet100k"])
def test_the_shipped_recipes_are_read(name):
    assert build("--recipe", ROOT / f"jobs/{name}.toml", SENSE, "-k", 4)["method"] == "cmf"


def test_the_h5py_snippet_reproduces_the_program():
    build(SENSE, "--classic", "-k", 8, output="model.h5")
    names = {}
    exec("".join(blocks("docs/model-file.md", "python")), names)
    expected = results("similar", "model.h5", "knife")
    assert [score for _, score in names["similar"]("knife")] == pytest.approx(
        [r["score"] for r in expected], abs=1e-5
    )
    (expected,) = results("predict", "model.h5", "dog", "CapableOf", "swim")
    assert names["predict"]("dog", "CapableOf", "swim") == pytest.approx(
        expected["score"], abs=1e-6
    )
