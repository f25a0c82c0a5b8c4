"""What the manual shows."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, ROOT, SENSE, build, results, run, write
from world import people


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


def run_script(script):
    mpi = Path(os.environ.get("BLENDSPACE_MPIRUN", "/usr/bin/mpirun").split()[0]).parent
    environment = {
        **os.environ,
        "PATH": f"{BUILD}:{mpi}:{os.environ['PATH']}",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    }
    done = subprocess.run(
        ["bash", "-ec", script], env=environment, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, script + done.stderr
    return done.stdout


def test_the_tutorial_runs():
    shutil.copytree(ROOT / "jobs", "jobs")
    scripts = blocks("docs/tutorial.md", "sh")
    for script in scripts:
        run_script(script)
    commands = re.findall(r"^  ([a-z]+)  ", run("--help").stdout, re.M)
    assert set(commands) == set(re.findall(r"blendspace ([a-z]+)", "".join(scripts)))


def test_the_readme_commands_run():
    Path("build").symlink_to(BUILD)
    Path("conceptnet").mkdir()
    shutil.copy(SENSE, "conceptnet")
    lines = re.findall(r"^    (.*build/blendspace .*)$", (ROOT / "README.md").read_text(), re.M)
    # Learning all of WordNet would take minutes.
    script = "\n".join([f"{lines[0]} -k 20", *lines[1:]])
    printed = run_script(
        script.replace("/usr/share/wordnet", write("people.tsv", people(count=60)))
    )
    assert "dog\tCapableOf\t" in printed and Path("report.html").exists()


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
