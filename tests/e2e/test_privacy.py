"""What is written holds no running text, no local path and nothing that was removed, unasked."""

import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import (
    CASES,
    DATA,
    ROOT,
    SAMPLES,
    Stored,
    build,
    labels_of,
    needs_data,
    refused,
    results,
    run,
    warnings_in,
    write,
    write_documents,
)
from test_dumps import slow_disk, stop_while_reading
from test_update_equals_rebuild import contents

NOTE = CASES / "private-note.jsonl"
OLDER = ROOT / "tests/fixtures/format-2"
FACTS = OLDER / "word-order-facts.tsv"
# Words that follow each other in the note, though not in the alphabet; and its own phrase.
QUOTATION = re.compile(rb"warehouse\W+vault|vault\W+opens|phrase\W+amber|amber falcon")
LEARN = ["--dimensions", 8, "--passes", 2]


def quoting(*paths):
    return [str(path) for path in paths if QUOTATION.search(Path(path).read_bytes())]


def hand_on(model, formats=("model",)):
    """Returns the files that it has written."""
    Path("out").mkdir(exist_ok=True)
    run("report", model, "-o", "out/page.html")
    for name in formats:
        run("export", model, "--format", name, "-o", f"out/{name}")
    return sorted(Path("out").iterdir())


def update(*words, model="m.h5", output="new.h5", **options):
    return run("update", model, *words, "-o", output, **options).stderr


def phrases(path="m.h5"):
    stored = Stored(path)
    if "topics/phrases/labels/bytes" not in stored.arrays:
        return {}
    listed = (label.split("\t") for label in stored.strings("topics/phrases/labels"))
    return {words: int(count) for count, words in listed}


def page_data(model="m.h5"):
    run("report", model, "-o", "page.html")
    page = Path("page.html").read_text()
    return json.JSONDecoder().raw_decode(page, page.index('{"about"'))[0]


@pytest.mark.parametrize(
    "words",
    [["--method", "lda"], ["--method", "plsa"], [FACTS], [FACTS, "--method", "cmf"]],
    ids=["lda", "plsa", "blend", "cmf"],
)
def test_no_running_text_is_written(words):
    build(NOTE, *words, "-k", 4)
    assert quoting("m.h5", *hand_on("m.h5", ["model", "mtx"])) == []


def test_the_order_of_words_changes_no_dataset():
    texts = {row["id"]: row["text"] for row in map(json.loads, NOTE.read_text().splitlines())}
    random = np.random.default_rng(1)
    shuffled = {i: " ".join(random.permutation(text.split())) for i, text in texts.items()}
    facts = write("facts.tsv", [("wren", "IsA", "bird"), ("dog", "IsA", "pet")])
    for name, documents in (("m.h5", texts), ("shuffled.h5", shuffled)):
        build(write_documents("d.jsonl", documents), facts, "--method", "lda", "-k", 3, output=name)
    first, second = Stored().arrays, Stored("shuffled.h5").arrays
    assert first.keys() == second.keys()
    differing = {name for name in first if not np.array_equal(first[name], second[name])}
    assert differing == {"description", "recipe"}


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_phrase_is_neither_copied_nor_part_of_a_passage(ranks):
    texts = {f"copy{i}": "The code is amber falcon." for i in range(4)}
    texts |= {f"quote{i}": f"x{i}, harbour warehouse vault opens tonight, y{i}" for i in range(4)}
    texts |= {f"news{i}": f"a{i}, interest rate, b{i}" for i in range(3)}
    build(write_documents("d.jsonl", texts), "--method", "plsa", "-k", 2, ranks=ranks)
    assert phrases() == {"interest rate": 3}


def test_a_saved_matrix_has_no_running_text():
    words = [NOTE, SAMPLES / "everyday.tsv", "-k", 4, "--checkpoint", "state"]
    refused("build", *words, "--iterations", 1, "--tol", 1e-12, "-o", "m.h5", code=3)
    assert Path("state/matrix.h5").exists() and quoting(*Path("state").glob("*.h5")) == []


def long_corpus():
    note = "harbour warehouse vault opens, with interest rate,"
    return write_documents("d.jsonl", {f"d{i}": f"{note} w{i % 50} " * 30 for i in range(4000)})


def test_a_saved_read_has_no_running_text():
    words = [long_corpus(), "-k", 2, "--checkpoint", "state"]
    stop_while_reading(words, 1, 4)
    assert quoting(*Path("state").iterdir()) == []
    assert "going on" in run("build", *words, "-o", "m.h5").stderr
    assert Stored().cells()["vault", "d0"] == 30


def test_a_read_whose_order_is_needed_is_not_saved():
    words = [long_corpus(), "--method", "plsa", "-k", 2, "--iterations", 2, "--checkpoint", "state"]
    log = run("build", *words, "--checkpoint-every", 0, "-o", "m.h5", env=slow_disk(8)).stderr
    assert "saved the matrix" in log and "saved what has been read" not in log
    assert "interest rate" in phrases()


def test_what_is_made_from_an_older_model_has_no_running_text():
    shutil.copy(OLDER / "word-order.h5", "m.h5")
    assert quoting("m.h5") == ["m.h5"]
    more = write("more.tsv", [("fish soup", "IsA", "food")])
    update(f"facts={more}")
    run("learn", "m.h5", *LEARN, "-o", "learned.h5", ranks=2)
    assert quoting("new.h5", "learned.h5", *hand_on("m.h5")) == []
    assert Stored("new.h5").cells()["fish soup", "d11"] == 1
    update("--remove", f"facts={write('cut.tsv', [('dog', 'IsA', 'pet')])}", model="learned.h5")
    assert Stored("new.h5").cells() == Stored().cells()


def test_an_older_checkpoint_resumes_without_its_running_text():
    shutil.copytree(OLDER / "word-order-checkpoint", "state")
    words = [f"notes={NOTE}", f"facts={FACTS}", "--method", "lda", "-k", 4, "--ontology", "none"]
    assert "resuming" in run("build", *words, "--checkpoint", "state", "-o", "m.h5").stderr
    assert quoting("m.h5") == [] and Stored().cells()["apple pie", "d9"] == 1


@pytest.mark.parametrize("ranks", [1, 3])
def test_an_update_needs_the_files_only_for_a_concept_that_a_bag_may_have(ranks):
    shutil.copy(NOTE, "notes.jsonl")
    build("notes=notes.jsonl", f"facts={FACTS}", "-k", 4)
    absent = write("absent.tsv", [("owl soup", "IsA", "food")])
    present = write("present.tsv", [("fish soup", "IsA", "food")])
    more = write_documents("more.jsonl", {"n": "An owl soup, and an apple pie."})
    update(f"facts={present}", output="with.h5", ranks=ranks)
    assert Stored("with.h5").cells()["fish soup", "d11"] == 1

    os.remove("notes.jsonl")
    message = refused("update", "m.h5", f"facts={present}", "-o", "new.h5", ranks=ranks)
    assert "'fish soup'" in message and "files" in message and "--keep-text" in message
    update(f"facts={absent}", f"notes={more}", ranks=ranks)
    sources = [f"notes={NOTE}", f"notes={more}", f"facts={FACTS}", f"facts={absent}"]
    build(*sources, "-k", 4, output="rebuilt.h5")
    assert contents("new.h5") == contents("rebuilt.h5")


def test_kept_text_spares_an_update_the_files():
    build(f"notes={shutil.copy(NOTE, 'n.jsonl')}", f"facts={FACTS}", "--keep-text", "-k", 4)
    os.remove("n.jsonl")
    update(f"facts={write('present.tsv', [('fish soup', 'IsA', 'food')])}")
    assert Stored("new.h5").cells()["fish soup", "d11"] == 1


@pytest.mark.parametrize("ranks", [1, 2])
def test_phrases_without_the_files_are_those_that_surely_stay(ranks):
    texts = {f"a{i}": f"a{i}, interest rate, b{i}" for i in range(5)}
    texts |= {f"c{i}": f"c{i}, amber falcon, d{i}" for i in range(3)}
    build(write_documents("d.jsonl", texts), "--method", "plsa", "-k", 2)
    assert phrases() == {"interest rate": 5, "amber falcon": 3}
    os.remove("d.jsonl")
    assert warnings_in(update("--weight", 2)) == "" and phrases("new.h5") == phrases()
    added = write_documents("add.jsonl", {"n": "the interest rate"})
    log = update(added, "--remove", write_documents("cut.jsonl", {"c0": "any"}), ranks=ranks)
    assert "--keep-text" in warnings_in(log) and phrases("new.h5") == {"interest rate": 6}


def test_a_new_file_in_the_folder_does_not_hide_the_old_ones():
    for i in range(2):
        write(f"docs/{i}.txt", f"a{i}, interest rate, b{i}\n")
    build("docs", "--method", "plsa", "-k", 2)
    assert phrases() == {}
    assert warnings_in(update(write("docs/2.txt", "a2, interest rate, b2\n"))) == ""
    assert phrases("new.h5") == {"interest rate": 3}
    assert Stored("new.h5").columns == ["0.txt", "1.txt", "2.txt"]


def test_an_update_does_not_wait_for_what_was_piped_in():
    run("build", "-", "--method", "plsa", "-k", 2, "-o", "m.h5", input=NOTE.read_text())
    silent, held_open = os.pipe()
    update(write_documents("add.jsonl", {"n": "an owl"}), stdin=silent, timeout=120)
    os.close(silent), os.close(held_open)
    assert "n" in Stored("new.h5").columns


def test_what_is_handed_on_names_no_folder():
    def hidden(name, rows):
        return Path(write(f"hideaway/{name}", rows)).resolve()

    a = hidden("a.tsv", [("Q1", "IsA", "pet"), ("cat", "IsA", "pet"), ("cow", "IsA", "pet")])
    b = hidden("b.tsv", [("chien", "IsA", "animal"), ("chat", "IsA", "animal")])
    files = {
        "--bridge": f"a:b={hidden('links.tsv', [('cat', 'chat')])}",
        "--names": f"a={hidden('names.tsv', [('Q1', 'dog')])}",
        "--relation-map": hidden("map.tsv", [("IsA", "Is")]),
        "--stopwords": hidden("stop.txt", "the\n"),
        "--checkpoint": Path("hideaway/state").resolve(),
    }
    options = [word for pair in files.items() for word in pair]
    c = hidden("d.txt", "a dog\nthe cat\n")
    build(f"a={a}", f"b={b}", f"c={c}", *options, "-k", 2)
    cut = hidden("cut.tsv", [("cow", "IsA", "pet")])
    update("--remove", f"a={cut}", output="hideaway/new.h5")
    shutil.move("hideaway/new.h5", "new.h5")
    shutil.rmtree("hideaway")
    for path in hand_on(Path("new.h5").resolve(), ["model", "mtx", "npy", "tsv", "word2vec"]):
        assert b"hideaway" not in path.read_bytes() and os.getcwdb() not in path.read_bytes(), path
    assert 'path = ["a.tsv"]' in run("info", "out/model", "--recipe").stdout
    assert results("similar", "out/model", "a:Q1") == results("similar", "new.h5", "a:dog")


def test_a_slim_copy_has_nothing_that_was_pruned():
    core = [(a, "Knows", b) for a in "abc" for b in "abc" if a != b]
    names = [("Q4", "name", "Zelda Secret"), ("Q4", "Knows", "a")]
    build(write("a.tsv", core + names), "--names", "name", "--min-degree", 2, "-k", 2)
    assert not [path for path in hand_on("m.h5") if b"Zelda" in path.read_bytes()]


ENTITY = CASES / "named-entity.nt"
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"


def statements_of_q4():
    return [line for line in ENTITY.read_text().splitlines(True) if "Q4" in line]


@pytest.mark.parametrize(("ranks", "labels"), [(1, "keep"), (3, "fold")])
def test_a_name_goes_with_its_last_assertion(ranks, labels):
    build(ENTITY, "--names", LABEL, "--labels", labels, "-k", 1)
    cut = write("cut.nt", "".join(statements_of_q4()[1:]))
    update("--remove", cut, ranks=ranks)
    assert not re.search(rb"(?i)zelda|x/Q4", Path("new.h5").read_bytes())
    assert "without the names" in warnings_in(update(cut, model="new.h5", output="back.h5"))
    update("--remove", cut, cut)
    assert contents("new.h5") == contents("m.h5")


def test_names_through_label_nodes_go_too():
    xl = "http://www.w3.org/2008/05/skos-xl#"
    lines = [f"<urn:{q}> <{xl}prefLabel> <urn:l{q}> .\n" for q in "ab"]
    lines += [f'<urn:l{q}> <{xl}literalForm> "{q} secret" .\n' for q in "ab"]
    lines += [f"<urn:{q}> <urn:isa> <urn:h> .\n" for q in "ab"]
    build(write("a.nt", "".join(lines)), "--names", f"{xl}prefLabel", "-k", 1)
    update("--remove", write("cut.nt", lines[-1]))
    kept = Path("new.h5").read_bytes()
    assert b"a secret" in kept and b"b secret" not in kept and b"urn:lb" not in kept


def test_an_id_with_many_names_can_go_whole():
    zelda = [*(("Q1", "name", f"zelda {n}") for n in "abcde"), ("Q1", "IsA", "Q2")]
    build(write("a.tsv", [*zelda, ("Q3", "IsA", "Q2")]), "--names", "name", "-k", 1)
    update("--remove", write("cut.tsv", zelda))
    assert b"zelda" not in Path("new.h5").read_bytes()


def test_a_removed_concept_leaves_no_link_or_sense():
    a = [("dog", "IsA", "pet"), ("cat", "IsA", "pet"), ("/c/en/zelda/n", "IsA", "pet")]
    b = [("chien", "IsA", "animal"), ("chat", "IsA", "animal"), ("zelde", "IsA", "animal")]
    links = write("links.tsv", [("dog", "chien"), ("/c/en/zelda/n", "zelde")])
    sources = [f"a={write('a.tsv', a)}", f"b={write('b.tsv', b)}", "--bridge", f"a:b={links}"]
    build(*sources, "--senses", "keep", "-k", 2)
    update("--remove", write("cut.tsv", [a[2], b[2]]), ranks=2)
    assert b"zeld" not in Path("new.h5").read_bytes()


def test_a_learned_blend_forgets_a_document_and_a_concept():
    secret = [("zelda secret", "IsA", "pet"), ("zelda secret", "Likes", "dog")]
    notes = write("n.jsonl", NOTE.read_text().replace("The harbour", "Zelda Secret's harbour"))
    sources = [f"notes={notes}", f"facts={FACTS}", f"facts={write('s.tsv', secret)}"]
    build(*sources, "--keep-text", "--words", "-k", 4, "--learn", *LEARN)
    cut = write_documents("cut.jsonl", {"d13": "any"})
    update("--remove", f"notes={cut}", "--remove", "facts=s.tsv")
    assert not re.search(rb"(?i)zelda|falcon|Likes", Path("new.h5").read_bytes())
    # So short an id may turn up by chance among the bytes of numbers.
    stored = Stored("new.h5")
    assert not any(b"d13" in a.tobytes() for name, a in stored.arrays.items() if "/bytes" in name)


ISA, LIKES = "http://x/isa", "http://x/likes"


@pytest.mark.parametrize(
    ("added", "removed", "labels"),
    [
        (("Alice", LIKES, "Zelda Secret"), ("http://x/Q1", LIKES, "http://x/Q4"), "keep"),
        (("Alice", "likes", "Zelda Secret"), ("http://x/Q1", LIKES, "http://x/Q4"), "keep"),
        (("http://x/Q1", LIKES, "http://x/Q4"), ("Alice", "likes", "Zelda Secret"), "keep"),
        (("Alice", LIKES, "Zelda Secret"), ("Q1", LIKES, "Q4"), "keep"),
        (("ALICE", "likes", "Zelda_Secret"), ("http://x/Q1", LIKES, "http://x/Q4"), "fold"),
        (("Bob", LIKES, "Alice"), ("http://x/Q9", LIKES, "http://x/Q1"), "keep"),
    ],
)
def test_an_assertion_goes_by_any_of_its_spellings(added, removed, labels):
    base = write("a.nt", ENTITY.read_text() + f'<http://x/Q9> <{LABEL}> "Bob" .\n')
    build(base, "--names", LABEL, "--labels", labels, "-k", 1)
    update(write("add.tsv", [added]), output="more.h5")
    assert len(Stored("more.h5").assertions()) == 5
    log = update("--remove", write("cut.tsv", [removed]), model="more.h5", ranks=2)
    assert "not in the model" not in log and Stored("new.h5").assertions() == Stored().assertions()
    assert (b"Bob" in Path("new.h5").read_bytes()) == (labels == "keep" and "Bob" not in added)


def test_a_removal_tells_namesakes_apart():
    names = [("Q1", "name", "Ann"), ("Q2", "name", "Ann"), ("Q3", "name", "Ann")]
    facts = [("Q1", "IsA", "poet"), ("Q2", "IsA", "poet")]
    build(write("a.tsv", names + facts), "--names", "name", "-k", 1)
    for start in ("Ann", "Q3"):
        cut = write("cut.tsv", [(start, "IsA", "poet")])
        assert "nothing" in refused("update", "m.h5", "--remove", cut, "-o", "new.h5")
    update("--remove", write("cut.tsv", [("Ann (Q2)", "IsA", "poet")]))
    assert Stored("new.h5").assertions() == {("Ann", "IsA", "poet"): 1}
    assert Stored("new.h5").strings("aliases/keys") == ["Q1"]


@pytest.mark.parametrize("labels", ["keep", "fold"])
def test_a_removal_takes_bridged_labels_as_they_are_printed(labels):
    a = write("a.tsv", [("dog", "IsA", "pet"), ("cat", "IsA", "pet")])
    links = write("links.tsv", [("dog", "dog")])
    build(f"a={a}", f"b={a}", "--bridge", f"a:b={links}", "--labels", labels, "-k", 1)
    update("--remove", write("cut.tsv", [("b:cat", "IsA", "b:pet")]))
    assert {"a:cat", "b:cat"} & set(Stored("new.h5").rows) == {"a:cat"}


@pytest.mark.parametrize("method", ["svd", "pca", "cmf", "plsa", "lda"])
def test_an_empty_document_is_never_returned(method):
    build(CASES / "plsa-stop-word-document.txt", "--method", method, "-k", 2)
    run("export", "m.h5", "--format", "model", "-o", "slim.h5")
    assert "4" in Stored().columns
    for model in ("m.h5", "slim.h5"):
        for axis in results("axes", model):
            assert {row["id"] for row in axis["documents"]} == {"1", "2", "5", "6"}
        assert set(labels_of("search", model, "kiln", key="id")) == {"1", "2", "5", "6"}
        assert set(labels_of("recommend", model, "1", key="id")) == {"2", "5", "6"}
        assert set(labels_of("similar", model, "1", "--kind", "document")) == {"2", "5", "6"}


def test_the_report_counts_the_documents_of_a_category():
    labels = [["a"], ["a", "b"], ["a", "b"], ["c"], ["c", "a"], []]
    rows = [{"id": i, "text": f"word{i} kiln", "labels": own} for i, own in enumerate(labels)]
    tree = write(
        "o.tsv", [("top", "", "Top"), ("a", "top", "A"), ("b", "top", "B"), ("c", "", "C")]
    )
    build(write("d.jsonl", "\n".join(map(json.dumps, rows))), "--ontology", tree, "-k", 2)
    counts = {row[0]: row[3] for row in page_data()["categories"]}
    assert counts == {"top": 4, "a": 4, "b": 2, "c": 2}


@needs_data
def test_the_report_of_reuters_counts_wheat():
    build(DATA / "text/reuters/train.jsonl.gz", "-k", 2)
    assert {row[0]: row[3] for row in page_data()["categories"]}["wheat"] == 212
