"""What the manual shows, and what earlier releases stored."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, DOCUMENTS, ROOT, SENSE, ask, build, refused, results, run

FIXTURES = ROOT / "tests/fixtures/format-1"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


def test_the_tutorial_runs():
    shutil.copytree(ROOT / "jobs", "jobs")
    path = f"{BUILD}:{Path(os.environ.get('BLENDSPACE_MPIRUN', '/usr/bin/mpirun')).parent}:{os.environ['PATH']}"
    environment = {
        **os.environ,
        "PATH": path,
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    }
    scripts = blocks("docs/tutorial.md", "sh")
    for script in scripts:
        done = subprocess.run(
            ["bash", "-ec", script], env=environment, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0, script + done.stderr
    commands = re.findall(r"^  ([a-z]+)  ", run("--help").stdout, re.M)
    assert set(commands) == set(re.findall(r"blendspace ([a-z]+)", "".join(scripts)))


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


@pytest.mark.parametrize("name", ["svd", "slim", "pca", "cmf", "plsa", "lda"])
def test_format_1_models_answer_as_they_did(name):
    path = FIXTURES / f"{name}.h5"
    label, scores = json.loads((FIXTURES / "answers.json").read_text())[name]
    assert [r["score"] for r in results("similar", path, label, "--top", 24)][
        3::5
    ] == pytest.approx(scores, abs=1e-5)
    run("report", path, "-o", "page.html")
    if name == "slim":
        assert "slim" in refused("update", path, SENSE, "-o", "new.h5")
        return
    assert "version = 1" in run("info", path, "--recipe").stdout
    run("export", path, "--format", "mtx", "-o", "m.mtx")
    if name == "lda":
        assert results("classify", path, DOCUMENTS)[0]["categories"][0]["category"] == "animals"
    if name == "svd":
        assert (
            ask("update", path, "--remove", "tasks", "-o", "new.h5")["sources"][0]["name"]
            == "sense"
        )


def test_a_format_1_checkpoint_resumes():
    shutil.copytree(FIXTURES / "checkpoint", "state")
    info = build(
        FIXTURES / "diagonal.tsv", "--format", "cells", "-k", 2, "--checkpoint", "state", ranks=2
    )
    assert info["resumed_at"] == 1 and info["singular_values"] == pytest.approx([200, 199])
