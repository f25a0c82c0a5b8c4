"""Frames and arrays from memory. tests/arrow.sh runs these with pyarrow and a recent pandas too."""

import collections
import datetime
import decimal
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from harness import BUILD, CASES, Stored, ask, build, launcher, random_triples, refused, run, write
from numpy.testing import assert_allclose

blendspace = pytest.importorskip("blendspace")
pytestmark = pytest.mark.filterwarnings("ignore::blendspace.BlendspaceWarning")
TRIPLE = ["start", "relation", "end"]
BIRDS = [("wren", "IsA", "bird"), ("owl", "IsA", "bird"), ("owl", "Eats", "wren")]


def assertions_of(data, **flags):
    blendspace.build(data, "m.h5", rank=1, **flags)
    return Stored().assertions()


def each_once(triples):
    return dict.fromkeys(triples, 1)


def facts():
    return pd.read_csv(CASES / "undirected-stored-once.tsv", sep="\t", names=TRIPLE)


def assert_labels(values, expected):
    """As the starts of a source, and again when they are asked for."""
    frame = pd.DataFrame({"start": values, "relation": "r", "end": "hub"})
    assert assertions_of(frame) == each_once((label, "r", "hub") for label in expected)
    model = blendspace.open("m.h5")
    assert model.score(frame).known.all()
    assert [model.known(value).start[0] for value in frame.start.array] == expected


LABELS = {
    "whole floats": ([1.0, -0.0, 2.5, 1e15], ["1", "0", "2.5", "1000000000000000"]),
    "float32": (np.array([0.1, 3, 1e-4], np.float32), ["0.1", "3", "0.0001"]),
    "int8": (np.array([-128, 127], np.int8), ["-128", "127"]),
    "int64": ([2**63 - 1, 2**63 - 2], ["9223372036854775807", "9223372036854775806"]),
    "uint64": (np.array([2**64 - 1, 0], np.uint64), ["18446744073709551615", "0"]),
    "huge": ([10**30, 1], ["1" + "0" * 30, "1"]),
    "nullable": (pd.array([2**53 + 1, 7], "Int64"), ["9007199254740993", "7"]),
    "nullable floats": (pd.array([1.0, 0.5], "Float64"), ["1", "0.5"]),
    "bool": ([True, False], ["True", "False"]),
    "categories": (pd.Categorical(["b", "a"], ["a", "b", "unused"]), ["b", "a"]),
    "categories of floats": (pd.Categorical([1.0, 2.0]), ["1", "2"]),
    "string": (pd.array(["007", "NA", "nan", "None"], "string"), ["007", "NA", "nan", "None"]),
    "mixed": ([1.0, "a", 2, decimal.Decimal("0.10")], ["1", "a", "2", "0.10"]),
    "bytes": ([b"wren", "é".encode()], ["wren", "é"]),
    "dates": ([datetime.date(2020, 1, 2), datetime.date(1, 1, 1)], ["2020-01-02", "0001-01-01"]),
    "times": (
        pd.to_datetime(["2020-01-02 00:00:00", "2020-01-02 03:04:05"]),
        ["2020-01-02", "2020-01-02 03:04:05"],
    ),
    "sparse": (pd.arrays.SparseArray([0, 5]), ["0", "5"]),
    "syntax": (
        odd := ["# a", "#", "=1+1", "'=1", '"q"', 'a"b', "a,b", "<http://a/b>", "start"],
        odd,
    ),
    # docs/inputs.md: a label keeps its control characters as escapes.
    "controls": (["a\tb", "a\nb", "a\r\nb", "a\0b"], ["a\\tb", "a\\nb", "a\\r\\nb", "a\\x00b"]),
}


@pytest.mark.parametrize("kind", LABELS)
def test_labels_keep_their_meaning(kind):
    assert_labels(*LABELS[kind])


def test_an_id_is_one_concept_whatever_its_columns_dtype():
    frame = pd.DataFrame({"head": [1, 2, 3, 4], "relation": "r", "tail": [2, 3, None, 1]}).dropna()
    assert blendspace.build(frame, "m.h5", rank=1).labels() == ["1", "2", "3", "4"]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (["a", None], "row 1: a label is empty"),
        ([1, np.nan], "row 1: a label is empty"),
        (pd.array([1, pd.NA], "Int64"), "row 1: a label is empty"),
        (pd.array(["a", pd.NA], "string"), "row 1: a label is empty"),
        (pd.Categorical(["a", None]), "row 1: a label is empty"),
        (pd.to_datetime(["2020-01-01", None]), "row 1: a label is empty"),
        ([b"a", b"\xff"], "row 1: .* not valid UTF-8"),
        ([1, 2.0**53], "row 1: .* too large to have kept its last digits"),
        (np.array([1, 2**24], np.float32), "row 1: .* too large"),
        ([1, 1j], "complex"),
    ],
)
def test_what_is_no_label_is_refused_by_its_row(values, cause):
    with pytest.raises(blendspace.Error, match=cause):
        assertions_of(pd.DataFrame({"start": values, "relation": "r", "end": "hub"}))
    assert os.listdir() == []


def test_a_missing_id_does_not_round_the_others():
    for ids in (pd.array([2**53 + 1, None], "Int64"), pd.Series([2**53 + 1, None], dtype=object)):
        frame = pd.DataFrame({"start": ids, "relation": "r", "end": "hub"})
        assert list(assertions_of(frame, max_bad_lines=1)) == [("9007199254740993", "r", "hub")]


@pytest.mark.parametrize(
    ("heading", "values", "expected"),
    [
        ("weight", [1.234, 1e-30, -2], [1.234, 1e-30, -2]),
        ("weight", np.array([0.1, 3, 1e20], np.float32), [0.1, 3, 1e20]),
        ("weight", pd.array([2, None, 3], "UInt8"), [2, 1, 3]),
        ("weight", [True, False, True], [1, -1, 1]),
        ("label", pd.array([True, False, None], "boolean"), [1, -1]),
        ("truth", [1.0, 0.0, np.nan], [1, -1]),
    ],
)
def test_weights_and_marks(heading, values, expected):
    frame = pd.DataFrame(BIRDS, columns=TRIPLE).assign(**{heading: values})
    assert assertions_of(frame) == dict(zip(BIRDS, expected, strict=False))


def test_every_shape_of_triples():
    frame = pd.DataFrame(BIRDS, columns=TRIPLE)
    backwards = frame[TRIPLE[::-1]]
    Fact = collections.namedtuple("Fact", TRIPLE[::-1])
    for data in [
        backwards,
        frame[["start", "end", "relation"]].set_axis(["Head", "Tail", "rel"], axis=1),
        backwards.set_axis(["tail", "how", "head"], axis=1),
        frame.set_axis(["x", "y", "z"], axis=1),
        frame.set_axis(["node", "y", "node"], axis=1),
        frame.set_axis([7, 8, 9], axis=1),
        frame.assign(text="a sentence", year=2020),
        frame.assign(**{"2020": "x"})[["2020", "end", "start", "relation"]],
        frame.set_index("end"),
        frame.set_index(["relation", "start"]),
        frame.rename_axis("id"),
        frame.groupby(TRIPLE[::-1]).size(),
        backwards.to_records(index=False),
        np.array(BIRDS),
        np.array(BIRDS, dtype="S"),
        BIRDS,
        iter(BIRDS),
        [list(triple) for triple in BIRDS],
        [Fact(*triple[::-1]) for triple in BIRDS],
        backwards.to_dict("records"),
    ]:
        assert assertions_of(data) == each_once(BIRDS), data
    named = backwards.set_axis(["c", "b", "a"], axis=1)
    assert assertions_of(named, columns=["a", "b", "c"]) == each_once(BIRDS)
    assert assertions_of(backwards.to_numpy(), columns=[3, 2, 1]) == each_once(BIRDS)


def test_columns_that_cannot_be_told_apart_are_refused():
    frame = pd.DataFrame(BIRDS, columns=TRIPLE)
    with pytest.raises(blendspace.InputError, match="two columns named 'start'"):
        assertions_of(frame[["start", "relation", "end", "start"]])
    with pytest.raises(blendspace.InputError, match="5 columns"):
        assertions_of(frame.assign(a="x", b="y").set_axis(list("abcde"), axis=1))
    with pytest.raises(blendspace.InputError, match="two columns are named 'a'"):
        assertions_of(pd.DataFrame(np.eye(2), columns=["a", "a"]))


def test_edges_go_by_name_even_if_a_node_is_called_as_a_column():
    frame = pd.DataFrame({"target": ["source", "b"], "weight": [2.5, 3], "source": ["a", "a"]})
    assert assertions_of(frame) == {("a", "linked", "source"): 2.5, ("a", "linked", "b"): 3}
    ends = frame[["source", "target"]].rename_axis("id")
    assert assertions_of(ends) == each_once([("a", "linked", "source"), ("a", "linked", "b")])


def test_triples_of_ids_are_no_dense_table():
    frame = pd.DataFrame({"source": [0, 1, 2, 3, 0], "relation": [0, 1, 0, 1, 1]})
    frame["target"] = [1, 2, 3, 0, 2]
    frame.to_csv("ids.csv", index=False)
    build("ids.csv", "-k", 1)
    expected = Stored().assertions()
    assert expected == each_once(map(tuple, frame.to_numpy().astype(str)))
    for data in (frame, frame.astype(float), frame.set_axis(list("hrt"), axis=1)):
        assert assertions_of(data) == expected
    assert assertions_of(list(frame.itertuples(index=False, name=None))) == expected
    assert assertions_of(frame.to_numpy(), format="triples") == expected
    assert blendspace.open("m.h5").score(frame.to_numpy()).known.all()


def cells_of(data, **flags):
    blendspace.build(data, "m.h5", rank=1, **flags)
    return {cell: value for cell, value in Stored().cells().items() if value != 0}


@pytest.mark.parametrize(
    "kind", [bool, "boolean", np.uint8, "Int64", np.float32, pd.SparseDtype(bool, False)]
)
def test_a_frame_of_truth_values_is_a_table_of_0_and_1(kind):
    pets = pd.Series(["dog", "cat", "dog"], index=pd.Index([1.0, 2.0, 3.0], name="owner"))
    frame = pd.get_dummies(pets, dtype=bool).astype(kind)
    assert cells_of(frame) == each_once([("1", "dog"), ("2", "cat"), ("3", "dog")])


def test_measurements_stay_a_table_whatever_they_are_called():
    wind = pd.DataFrame({"u": [0.5, 1], "v": [2, 0], "name": [0, 4]})
    assert cells_of(wind) == {("0", "u"): 0.5, ("1", "u"): 1, ("0", "v"): 2, ("1", "name"): 4}
    epidemic = pd.DataFrame({"s": [9], "i": [1], "r": [2]}, pd.Index([5], name="t"))
    assert cells_of(epidemic) == {("5", "s"): 9, ("5", "i"): 1, ("5", "r"): 2}


@pytest.mark.parametrize("layout", ["coo", "csc", "lil", "dok", "dia"])
@pytest.mark.parametrize("kind", [bool, np.uint8, np.float32])
def test_sparse_matrices(layout, kind):
    matrix = scipy.sparse.csr_array(np.array([[0, 1], [0, 0], [1, 1]], kind)).asformat(layout)
    assert cells_of(matrix) == each_once([("0", "1"), ("2", "0"), ("2", "1")])
    assert Stored().rows == ["0", "1", "2"]


def test_a_missing_number_is_refused():
    matrix = np.array([[1, 2], [np.nan, 3]])
    for data, cause in [
        (matrix, r"nan at \[1, 0\]"),
        (scipy.sparse.csr_matrix(matrix), r"nan at \[1, 0\]"),
        (np.ma.masked_invalid(matrix), "masked"),
        (pd.DataFrame(matrix), "row 1: in column '0', a number is missing"),
        (pd.DataFrame({"row": "a", "column": "b", "value": matrix[:, 0]}), "row 1: a number is"),
    ]:
        with pytest.raises(blendspace.InputError, match=cause):
            cells_of(data)


def test_documents_with_lists_of_labels_and_any_text():
    texts = ['"dogs" bark,\nand\tdogs bite', "# cats purr", "=owls hoot", "cats and dogs"] * 3
    labels = [["dog"], ["cat"], ["owl"], ["cat", "dog"]] * 3
    frame = pd.DataFrame({"labels": labels, "text": texts}, index=np.arange(12.0))
    frame = frame.assign(subject="hello", to="you", type="mail")
    model = blendspace.build(frame, "m.h5", rank=3, stopwords=pd.Series(["and", "bite"]))
    assert set(model.labels()) == {"dogs", "bark", "cats", "purr", "owls", "hoot"}
    assert set(model.classify(["cats purr"]).labels[0]) <= {"cat", "dog", "owl"}
    larger = model.update(pd.Series({12: "owls bite"}), "n.h5")
    assert larger.labels(kind="document") == sorted(map(str, range(13)))
    assert "bite" not in larger.labels()
    queries = pd.DataFrame({"text": ["hoot"], "id": [1.0]})
    qrels = pd.DataFrame({"relevance": 1, "doc_id": [2, 6, 10], "query_id": 1})
    assert model.evaluate(queries=queries, qrels=qrels)["map"] == 1


def test_test_sets_and_scores_go_by_name():
    test = facts().sample(40, random_state=0)
    model = blendspace.build(facts().drop(test.index), "m.h5", rank=16)
    expected = ask("evaluate", "m.h5", "--links", write("test.tsv", test.to_numpy()))["mrr"]
    named = test.set_axis(["head", "relation", "tail"], axis=1)
    shapes = [test[TRIPLE[::-1]], test[["start", "end", "relation"]], named.iloc[:, ::-1]]
    for links in [*shapes, test.to_numpy(), list(map(tuple, test.to_numpy()))]:
        assert model.evaluate(links=links).mrr == expected
    for asked in shapes:
        pd.testing.assert_frame_equal(model.score(asked), model.score(test))
    assert model.score(test)[TRIPLE].equals(test)


def test_update_adds_and_removes_by_name():
    frame = pd.DataFrame({"start": [1, 2, 3], "relation": "r", "end": [2, 3, 1]})
    model = blendspace.build(frame, "m.h5", rank=1)
    added = pd.DataFrame({"end": [4.0], "start": [1.0], "relation": "r"})
    removed = pd.DataFrame({"end": [2.0], "relation": "r", "start": [1.0]})
    model.update(added, "n.h5", remove=removed)
    assert Stored("n.h5").assertions() == each_once(map(tuple, ["2r3", "3r1", "1r4"]))


def test_names_and_a_relation_map_outlast_their_frames():
    frame = pd.DataFrame({"start": [1, 2], "relation": "p", "end": [2, 3]})
    words = pd.Series({1.0: "wren", 2.0: "bird", 3.0: "animal", 4.0: "owl"})
    mapping = pd.DataFrame({"to": ["IsA"], "from": ["p"], "weight": [np.nan]})
    expected = [("wren", "IsA", "bird"), ("bird", "IsA", "animal"), ("owl", "IsA", "bird")]
    for names in (words, pd.DataFrame({"name": words, "id": words.index})):
        assert assertions_of(frame, names=names, relation_map=mapping) == each_once(expected[:2])
        run("update", "m.h5", write("more.tsv", [(4, "p", 2)]), "--format", "triples", "-o", "n.h5")
        assert Stored("n.h5").assertions() == each_once(expected)


def links_in(path):
    stored = Stored(path)
    return set(zip(stored.strings("links/keys"), stored.strings("links/labels"), strict=True))


def test_a_bridge_outlasts_its_frame():
    left = pd.DataFrame(random_triples(1, 200, 30))
    right = left.replace("^c", "d", regex=True)
    pairs = [(f"c{i}", f"d{i}") for i in range(10)] + [("late", "d11")]
    write("pairs.tsv", pairs)
    late = {"a": [("late", "R0", "c1")]}
    sources = {"a": left, "b": right}
    blendspace.build(sources, "file.h5", rank=4, bridge={"a:b": "pairs.tsv"}).update(late, "f.h5")
    assert len(links_in("f.h5")) > len(links_in("file.h5"))
    for names in (["left", "right"], ["a", "b"]):
        bridge = pd.DataFrame(pairs, columns=names)[names[::-1]]
        model = blendspace.build(sources, "m.h5", rank=4, bridge={"a:b": bridge})
        assert links_in("m.h5") == links_in("file.h5")
        # Twice, since each model must hand the bridge on.
        model.update({"a": [("c1", "R0", "c2")]}, "n.h5").update(late, "o.h5")
        assert links_in("o.h5") == links_in("f.h5")


def test_judged_and_validation_frames_outlast_the_call():
    triples = pd.DataFrame(random_triples(1, 400, 40)).iloc[:, :3].set_axis(TRIPLE, axis=1)
    judged = pd.concat([triples[:20], triples[20:40].assign(end="c0")])
    judged["label"] = pd.array([True] * 20 + [False] * 17 + [None] * 3, "boolean")
    quick = {"passes": 2, "dimensions": 8}
    flags = {"judged": judged.iloc[:, ::-1], "validation": triples[:40].iloc[:, ::-1], **quick}
    model = blendspace.build(triples[40:], "m.h5", rank=4, learn=True, **flags)
    updated = model.learn("n.h5").update(triples[:1], "o.h5")
    run("learn", updated.path, "-o", "p.h5")
    for path in ("m.h5", "p.h5"):
        info = blendspace.open(path).info()
        assert (info["learned_judged"], info["learned_unmarked"]) == (37, 3)
    model.export("slim.h5", "model")
    assert not [name for name in Stored("slim.h5").arrays if name.startswith("frames")]
    slip = judged.assign(label=[1] * 20 + [0] * 19 + [11])
    with pytest.raises(blendspace.InputError, match="'judged', row 39: the mark is 11"):
        model.learn("never.h5", judged=slip)


def test_a_recipe_says_which_data_was_in_memory():
    model = blendspace.build({"birds": BIRDS}, "m.h5", rank=1)
    Path("r.toml").write_text(model.recipe())
    assert "in a program's memory" in refused("build", "--recipe", "r.toml", "-o", "n.h5")
    blendspace.build({"birds": BIRDS}, "n.h5", recipe="r.toml")
    assert Stored("n.h5").assertions() == each_once(BIRDS)


def bytes_written():
    """To any file, pipe or socket."""
    return int(Path("/proc/self/io").read_text().split("wchar:")[1].split()[0])


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="the kernel counts no writes")
def test_building_from_a_frame_writes_no_copy_of_it():
    # 20 MB as text, in a model that is small because the rows repeat.
    frame = pd.DataFrame([[word * 100 for word in triple] for triple in BIRDS] * 7000)
    blendspace.build(BIRDS, "first.h5", rank=1)
    before = bytes_written()
    blendspace.build(frame, "m.h5", rank=1, checkpoint="saved", checkpoint_every=0)
    assert 0 < bytes_written() - before < 1_000_000
    assert set(Stored().assertions().values()) == {7000}


PARTS = """
import blendspace, os, pandas as pd, pytest, warnings
warnings.simplefilter("ignore")
rank = int(os.environ.get("OMPI_COMM_WORLD_RANK") or os.environ["PMI_RANK"])
def part(frame):
    # The first rank has nothing, and the last has other dtypes in another order.
    return [pd.DataFrame(), frame[:7], frame[7:].astype(float).iloc[:, ::-1]][rank]
frame, pairs, judged = (pd.read_csv(name + ".csv") for name in ("frame", "pairs", "judged"))
for name, given in (("parts", part), ("wholes", lambda whole: whole)):
    model = blendspace.build({"a": part(frame), "b": part(frame)}, name + ".h5", rank=4, bridge={"a:b": given(pairs)})
    model.update({"a": part(frame[:9])}, name + "-2.h5", remove={"b": part(frame[:8])})
model = blendspace.build(part(frame), "learned.h5", rank=4, learn=True, passes=2, dimensions=8, judged=part(judged))
assert model.info()["learned_judged"] == len(judged)
texts = blendspace.build([[], ["dogs bark"], ["cats purr", "owls hoot"]][rank], "texts.h5", rank=1)
assert texts.search("owls", ranking="keyword").id[0] == "2"
with pytest.raises(blendspace.InputError, match="'data' of rank 2, row 0: a label is empty"):
    blendspace.build([("a", "R", None if rank == 2 else "b")], "never.h5")
with pytest.warns(blendspace.BlendspaceWarning, match="all ranks gave the same 'data'"):
    blendspace.build(frame, "thrice.h5", rank=2)
with pytest.raises(blendspace.InputError, match="differ in their columns"):
    blendspace.build(frame.iloc[:, : 2 + rank % 2], "never.h5")
"""


def test_the_ranks_parts_build_what_the_whole_does():
    ids = np.random.default_rng(1).integers(0, [30, 3, 30], (300, 3))
    frame = pd.DataFrame(ids, columns=TRIPLE)
    pairs = pd.DataFrame({"left": range(12), "right": range(1, 13)})
    judged = frame[:20].assign(label=[0, 1] * 10)
    for name, table in {"frame": frame, "pairs": pairs, "judged": judged}.items():
        table.to_csv(f"{name}.csv", index=False)
    subprocess.run([*launcher(3), sys.executable, "-c", PARTS], check=True, timeout=300)
    whole = blendspace.build({"a": frame, "b": frame}, "m.h5", rank=4, bridge={"a:b": pairs})
    whole.update({"a": frame[:9]}, "m-2.h5", remove={"b": frame[:8]})
    for name in ("parts", "wholes"):
        assert_allclose(Stored(f"{name}.h5").values, Stored("m.h5").values, rtol=1e-4)
        assert_allclose(Stored(f"{name}-2.h5").values, Stored("m-2.h5").values, rtol=1e-4)
        assert links_in(f"{name}-2.h5") == links_in("m-2.h5")


def test_a_package_without_its_compiled_half_says_how_to_build_that():
    shutil.copytree(BUILD / "python", "python", ignore=shutil.ignore_patterns("*.so"))
    environment = os.environ | {"PYTHONPATH": "python"}
    line = [sys.executable, "-c", "import blendspace"]
    said = subprocess.run(line, env=environment, capture_output=True, text=True).stderr
    assert "--target python_package" in said and "circular" not in said


def test_arrow_columns():
    arrow = pytest.importorskip("pyarrow")
    for kind, values, expected in [
        (arrow.string(), ["NA", "# a"], ["NA", "# a"]),
        (arrow.binary(), [b"a", b"b"], ["a", "b"]),
        (arrow.uint64(), [2**64 - 1, 1], ["18446744073709551615", "1"]),
        (arrow.float32(), [2, 0.5], ["2", "0.5"]),
        (arrow.bool_(), [True, False], ["True", "False"]),
        (arrow.date32(), [0, 1], ["1970-01-01", "1970-01-02"]),
        (arrow.timestamp("s"), [0, 61], ["1970-01-01", "1970-01-01 00:01:01"]),
        (arrow.dictionary(arrow.int8(), arrow.string()), ["b", "a"], ["b", "a"]),
    ]:
        assert_labels(pd.arrays.ArrowExtensionArray(arrow.array(values, kind)), expected)
    table = arrow.table({"end": ["x", "y"], "relation": ["r", "r"], "start": [2**53 + 1, None]})
    for data in (table, table.to_pandas(types_mapper=pd.ArrowDtype)):
        assert list(assertions_of(data, max_bad_lines=1)) == [("9007199254740993", "r", "x")]
    dummies = pd.DataFrame({"dog": [True, False], "cat": [False, True]}, dtype="bool[pyarrow]")
    assert cells_of(dummies) == each_once([("0", "dog"), ("1", "cat")])


def test_parquet_files():
    arrow = pytest.importorskip("pyarrow")
    parquet = pytest.importorskip("pyarrow.parquet")
    frame = facts().astype({"relation": "category"})
    frame[TRIPLE[::-1]].to_parquet("facts.parquet")
    expected = each_once(map(tuple, frame.to_numpy()))
    assert assertions_of("facts.parquet") == expected
    model = blendspace.open("m.h5")
    assert model.info()["sources"][0]["name"] == "facts"
    assert model.evaluate(links="facts.parquet").mrr == model.evaluate(links=frame).mrr
    script = "import blendspace; blendspace.build('facts.parquet', 'n.h5', rank=1)"
    subprocess.run([*launcher(2), sys.executable, "-c", script], check=True, timeout=300)
    assert Stored("n.h5").assertions() == expected
    # As Spark or DuckDB writes it, without pandas' notes on its dtypes.
    ids = arrow.table({"start": [2**53 + 1, None], "relation": ["r", "r"], "end": [1, 2]})
    parquet.write_table(ids, "ids.parquet")
    assert list(assertions_of("ids.parquet", max_bad_lines=1)) == [("9007199254740993", "r", "1")]


def test_a_removal_tells_of_the_frames_that_stay():
    left = pd.DataFrame(random_triples(1, 200, 30))
    pairs = pd.DataFrame([(f"c{i}", f"c{i}") for i in range(10)], columns=["left", "right"])
    blendspace.build({"a": left, "b": left}, "m.h5", rank=4, bridge={"a:b": pairs})
    gone = write("gone.tsv", [tuple(left.iloc[0, :3])])
    assert "from memory" in run("update", "m.h5", "--remove", f"a={gone}", "-o", "n.h5").stderr
    assert "from memory" not in run("update", "m.h5", f"a={gone}", "-o", "o.h5").stderr
