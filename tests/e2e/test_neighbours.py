"""How `similar` ranks, and what it makes of words that the model lacks."""

from pathlib import Path

import numpy as np
import pytest
from harness import (
    SENSE,
    Stored,
    ask,
    build,
    labels_of,
    random_triples,
    refused,
    results,
    run,
    write,
)
from scipy.stats import spearmanr


def unit(rows):
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-30)


def expected_scores(model, info):
    """Of each concept as the neighbour of each, by the manual's formula."""
    near, counts = np.zeros((len(model.rows),) * 2), np.zeros(len(model.rows))
    for b, block in enumerate(info["blocks"]):
        if block["role"] != "neighbours":
            continue
        scales = model[f"blocks/{b}/row_scales"]
        for (row, column), value in model.cells(b).items():
            i, j = model.rows.index(row), model.rows.index(column[2:])
            near[j, i] += block["weight"] * scales[i] * scales[j] * value
            counts[j] += (i != j) * {"a": 1, "b": 0.5}[block["name"]]
    vectors = unit(model.u * model.values)
    fame = np.sqrt(np.log1p(np.minimum(counts, 20)) / np.log1p(20))
    return (vectors @ vectors.T + np.sqrt(unit(near) @ unit(near).T)) / 2 * fame


def test_best_follows_its_formula_in_similar_evaluate_and_a_slim_copy():
    sources = [
        f"{name}={write(f'{name}.tsv', random_triples(seed, 500, 150))}"
        for seed, name in enumerate("ab")
    ]
    info = build(*sources, "--weight", "b=0.5", "-k", 8, ranks=2)
    model = Stored()
    scores = expected_scores(model, info)
    run("export", "m.h5", "--format", "model", "-o", "slim.h5")
    for label in ("c0", "c77"):
        row = np.delete(scores[model.rows.index(label)], model.rows.index(label))
        found = results("similar", "m.h5", label, "--top", 30)
        assert [r["score"] for r in found] == pytest.approx(
            sorted(row, reverse=True)[:30], abs=1e-5
        )
        assert results("similar", "slim.h5", label, "--top", 30) == found

    random = np.random.default_rng(1)
    pairs = [
        (*random.choice(len(model.rows), 2, replace=False), random.random()) for _ in range(80)
    ]
    rated = write("p.tsv", [(model.rows[a], model.rows[b], x) for a, b, x in pairs])
    expected = spearmanr(
        [scores[a, b] + scores[b, a] for a, b, _ in pairs], [x for *_, x in pairs]
    )[0]
    assert ask("evaluate", "m.h5", "--similarity", rated)["spearman"] == pytest.approx(
        expected, abs=1e-3
    )


def test_a_classic_model_keeps_the_cosine():
    build(SENSE, "--classic", "-k", 8)
    by_cosine = results("similar", "m.h5", "dog", "--ranking", "cosine")
    assert results("similar", "m.h5", "dog") == by_cosine
    assert "--classic" in refused("similar", "m.h5", "dog", "--ranking", "best", code=2)


def test_scores_stay_within_one():
    build(SENSE, "-k", 8)
    for words in (
        ["similar", "dog", "--not", "car", "--not", "bus"],
        ["analogy", "dog", "bark", "cat"],
    ):
        scores = [r["score"] for r in results(words[0], "m.h5", *words[1:], "--top", 999)]
        assert len(scores) > 50 and max(map(abs, scores)) <= 1


@pytest.mark.parametrize(
    ("asked", "taken"),
    [("dogs", ["dog"]), ("Riding a bicycle", ["ride bicycle"]), ("hot ovens", ["hot", "oven"])],
)
def test_unknown_words_back_off_and_say_so(asked, taken):
    build(SENSE, write("more.tsv", [("ride bicycle", "UsedFor", "travel")]), "-k", 8)
    answer = ask("similar", "m.h5", asked)
    assert answer["results"] == results("similar", "m.h5", *taken)
    (warning,) = answer["warnings"]
    assert warning.endswith(" and ".join(f"'{label}'" for label in taken))


def test_a_phrase_with_an_unknown_word_is_refused():
    build(SENSE, "-k", 8)
    for phrase in ("hot xylophone", "not hot"):
        assert "has no concept" in refused("similar", "m.h5", phrase)


def test_sentences_are_placed_by_their_concepts():
    build(SENSE, "-k", 12)
    birds, nothing = results(
        "infer", "m.h5", write("s.txt", "The wrens sing in tall trees.\nQuux is here.\n")
    )
    assert (birds["concepts"], birds["unknown"], birds["unexplained"]) == (
        ["wren", "sing", "tree"],
        ["tall"],
        0.25,
    )
    assert "robin" in [r["label"] for r in birds["similar"]]
    assert labels_of("similar", "m.h5", "wren")[0] == "robin" and not nothing["similar"]


def test_an_opposite_scores_half():
    scores = []
    for relation in ("Antonym", "Borders"):
        build(SENSE, write("more.tsv", [("cat", relation, "dog")]), "-k", 8)
        run("export", "m.h5", "--format", "model", "-o", "slim.h5")
        found = results("similar", "m.h5", "dog", "--top", 99)
        assert results("similar", "slim.h5", "dog", "--top", 99) == found
        scores += [row["score"] for row in found if row["label"] == "cat"]
    assert scores[0] == pytest.approx(scores[1] / 2, abs=1e-4)


@pytest.mark.skipif(not Path("/usr/share/wordnet").is_dir(), reason="wordnet-base is missing")
def test_context_picks_the_sense_that_wordnet_glosses_so():
    build("/usr/share/wordnet", "--senses", "bridge", "-k", 50, "--store", "rows")
    for word, context, right in [
        ("bass", "fish perch", {"bass.n.08", "sea bass.n.01", "freshwater bass.n.01"}),
        ("crane", "bird heron", {"crane.n.05"}),
        ("mouse", "rodent rat", {"mouse.n.01"}),
        ("bank", "river slope", {"bank.n.01"}),
    ]:
        assert labels_of("similar", "m.h5", *context.split(), "--senses-of", word)[0] in right
