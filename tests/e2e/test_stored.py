"""What users stored with a release still opens."""

import json
import shutil

import pytest
from harness import DOCUMENTS, ROOT, SENSE, Stored, ask, build, labels_of, refused, results, run

FIXTURES = ROOT / "tests/fixtures/format-1"


@pytest.mark.parametrize("name", ["svd", "slim", "pca", "cmf", "plsa", "lda"])
def test_format_1_models_answer_as_they_did(name):
    path = FIXTURES / f"{name}.h5"
    label, scores = json.loads((FIXTURES / "answers.json").read_text())[name]
    found = results("similar", path, label, "--top", 24, "--ranking", "cosine")[3::5]
    assert [r["score"] for r in found] == pytest.approx(scores, abs=1e-5)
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


@pytest.mark.parametrize("name", ["svd", "slim", "lda", "bridged"])
def test_format_2_models_answer_as_they_did(name):
    path = FIXTURES.with_name("format-2") / f"{name}.h5"
    label, scores = json.loads(path.with_name("answers.json").read_text())[name]
    found = results("similar", path, label, "--top", 24)[3::5]
    assert [r["score"] for r in found] == pytest.approx(scores, abs=1e-5)
    assert "is whole" in run("info", path, "--verify").stderr


def test_a_model_of_format_1_has_the_default_ranking_of_any_other():
    dog = ["similar", FIXTURES / "svd.h5", "dog"]
    assert results(*dog) == results(*dog, "--ranking", "best")
    assert results(*dog) != results(*dog, "--ranking", "cosine")


def test_a_slim_copy_of_format_1_answers_as_its_model():
    run("export", FIXTURES / "svd.h5", "--format", "model", "-o", "slim.h5")
    assert results("similar", "slim.h5", "Dog") == results("similar", FIXTURES / "svd.h5", "dog")


@pytest.mark.parametrize("version", ["format-1", "format-2"])
def test_a_stored_checkpoint_resumes(version):
    shutil.copytree(FIXTURES.with_name(version) / "checkpoint", "state")
    info = build(
        FIXTURES / "diagonal.tsv", "--format", "cells", "-k", 2, "--checkpoint", "state", ranks=2
    )
    assert info["resumed_at"] == 1 and info["singular_values"] == pytest.approx([200, 199])


def test_a_format_1_bridged_model_keeps_its_sources_apart():
    path = FIXTURES / "bridged.h5"
    assert labels_of("similar", path, "en:dog", "--in", "fr", "--top", 1) == ["fr:chien"]


def test_a_format_1_recipe_builds_the_model_that_it_did():
    info = build("--recipe", FIXTURES / "recipe/bridged.toml", ranks=2)
    assert info["singular_values"] == pytest.approx(Stored(FIXTURES / "bridged.h5").values)


@pytest.mark.parametrize(
    ("name", "method", "saved_at"),
    [
        ("gibbs", "lda", 4),
        ("variational", "lda --inference variational", 4),
        ("plsa", "plsa", 5),
        ("cmf", "cmf", 4),
    ],
)
def test_format_1_checkpoints_of_iterative_methods_resume(name, method, saved_at):
    shutil.copytree(FIXTURES / "iterative" / name, "state")
    options = [FIXTURES / "iterative/cells.tsv", "--format", "cells", "--method", *method.split()]
    options += ["-k", 2, "--iterations", 200]
    whole = build(*options, output="whole.h5")
    resumed = build(*options, "--checkpoint", "state")
    assert resumed["resumed_at"] == saved_at
    assert resumed["singular_values"] == pytest.approx(whole["singular_values"], rel=0.02)


def test_format_2_keeps_text_phrases_and_labels():
    path = ROOT / "tests/fixtures/format-2/text.h5"
    assert labels_of("search", path, "mortgage", key="title")[0] == "A first mortgage"
    assert "interest rate" in [topic["phrases"][0]["label"] for topic in results("axes", path)]
    assert labels_of("classify", path, ROOT / "jobs/samples/notes.jsonl", key="labels")[-1] in (
        ["sky", "money"],
        ["money", "sky"],
    )
    run("update", path, DOCUMENTS, "-o", "new.h5")
    assert labels_of("search", "new.h5", "mortgage", key="title")[0] == "A first mortgage"
