"""Relations that hold both ways."""

import pytest
from harness import (
    CASES,
    Stored,
    ask,
    assertions,
    build,
    log_of,
    on_all_ranks,
    random_triples,
    refused,
    results,
    run,
    warnings_in,
    write,
)

ONCE = CASES / "undirected-stored-once.tsv"
FACTS = [tuple(line.split("\t")) for line in ONCE.read_text().splitlines()]
PAIRS = {frozenset((s, e)) for s, r, e in FACTS if r == "interacts"}
SMALL = ["-k", 20, "--dimensions", 16]
SYMMETRIC = ["--symmetric", "interacts"]


def pairs_in(rows):
    return [frozenset((r["start"], r["end"])) for r in rows if r["relation"] == "interacts"]


def assert_mirrors_are_known(model):
    partners = {pair for pair in PAIRS if "gene1" in pair}
    for slots in (["gene1", "interacts", "_"], ["_", "interacts", "gene1"]):
        new = pairs_in(results("predict", model, *slots, "--new", "--top", 20))
        assert len(new) == 20 and not PAIRS & set(new)
        rows = results("predict", model, *slots, "--top", 500)
        assert set(pairs_in(row for row in rows if row["known"])) == partners
    listed = pairs_in(results("known", model, "gene1", "--top", 500))
    assert set(listed) == partners and len(listed) == len(partners)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("symmetric") / "m.h5"
    build(ONCE, *SYMMETRIC, *SMALL, "--learn", output=path)
    return path


def test_a_mirror_is_not_new(model):
    assert_mirrors_are_known(model)
    build(ONCE, *SYMMETRIC, "-k", 20)
    assert_mirrors_are_known("m.h5")


def test_whole_lists_have_a_pair_once(model):
    missing = pairs_in(results("complete", model, "--top", 500))
    assert len(missing) == len(set(missing)) > 0 and not PAIRS & set(missing)
    audited = pairs_in(results("audit", model, "--top", 5000))
    assert len(audited) == len(PAIRS) and set(audited) == PAIRS
    sampled = pairs_in(results("predict", model, "_", "interacts", "_", "--top", 200))
    assert len(sampled) == len(set(sampled))


def test_learn_and_update_take_the_option():
    build(ONCE, "-k", 20)
    run("learn", "m.h5", *SYMMETRIC, "--dimensions", 16, "-o", "learned.h5", ranks=2)
    run("update", "m.h5", *SYMMETRIC, "-o", "updated.h5")
    for path in ("learned.h5", "updated.h5"):
        assert_mirrors_are_known(path)
    run("update", "updated.h5", "--symmetric", "", "-o", "back.h5")
    assert Stored("back.h5").assertions() == Stored().assertions()


def test_a_denial_denies_its_mirror():
    start, _, end = next(fact for fact in FACTS if fact[1] == "interacts")
    assert frozenset(("gene1", "drug0")) not in PAIRS
    denials = write("j.tsv", [(end, "interacts", start, -1), ("gene1", "interacts", "drug0", -1)])
    build(f"e={ONCE}", denials, *SYMMETRIC, *SMALL, "--learn")
    run("export", "m.h5", "--format", "model", "-o", "slim.h5")
    for path in ("m.h5", "slim.h5"):
        for a, b in ((start, end), (end, start), ("drug0", "gene1")):
            assert results("predict", path, a, "interacts", b)[0]["denied"]
    rows = [row for row in results("audit", "m.h5") if row["denied_by"]]
    assert pairs_in(rows) == [frozenset((start, end))]


def test_both_directions_do_not_count_double():
    rows = [("a", "R", "b", 1), ("b", "R", "a", 1), ("a", "R", "c", 2), ("a", "R", "c", 1)]
    rows += [("c", "R", "a", 2), ("d", "R", "d", 1), ("d", "R", "a", -1), ("a", "S", "b", 1)]
    one_way = {("a", "R", "b"): 1, ("a", "R", "c"): 3, ("d", "R", "d"): 1, ("d", "R", "a"): -1}
    mirrors = {key[::-1]: weight for key, weight in one_way.items()}
    expected = one_way | mirrors | {("a", "S", "b"): 1}
    assert assertions(write("a.tsv", rows), "--symmetric", "R") == expected
    recipe = write("r.toml", 'version = 1\nsymmetric = ["R"]\n[source.a]\npath = "a.tsv"\n')
    assert assertions("--recipe", recipe) == expected
    expected["b", "S", "a"] = 1
    assert assertions("a.tsv", "--symmetric", "R", "--symmetric", "S") == expected


def test_a_dry_run_counts_the_mirrors():
    estimate = ask("build", ONCE, *SYMMETRIC, "--neighbours", 0, "--dry-run")
    assert estimate["nonzeros"] == 2 * (len(FACTS) + len(PAIRS))


def test_python_takes_a_list():
    import blendspace

    rows = [("a", "R", "b"), ("b", "S", "c"), ("c", "T", "a")]
    blendspace.build(rows, "m.h5", rank=1, symmetric=["R", "S"])
    assert set(Stored().assertions()) == {*rows, ("b", "R", "a"), ("c", "S", "b")}


def test_an_unknown_relation_is_refused():
    message = refused("build", ONCE, "--symmetric", "interact", "-o", "m.h5", code=2, ranks=2)
    assert "'interact'" in message and "interacts, involves" in message
    build(ONCE, "-k", 2)
    for task in ("learn", "update"):
        assert "'nope'" in refused(task, "m.h5", "--symmetric", "nope", "-o", "n.h5", code=2)


@on_all_ranks
@pytest.mark.parametrize("options", ["", "--repeats max --min-degree 14"])
def test_an_update_by_either_direction_equals_a_rebuild(ranks, options):
    first = random_triples(1, 300, 30)
    added = [(e, r, s, x) for s, r, e, x in first[::5]] + first[::9] + random_triples(2, 40, 30)
    removed = {(e, r, s) for s, r, e, _ in first[::4] if r == "R1"}
    flags = ["-k", 3, "--symmetric", "R1", *options.split()]
    build(write("s.tsv", first), *flags, output="1.h5", ranks=5 - ranks)
    run("update", "1.h5", write("added.tsv", added), "-o", "2.h5", ranks=ranks)
    done = run("update", "2.h5", "--remove", write("gone.tsv", removed), "-o", "3.h5", ranks=ranks)
    assert "not in the model" not in done.stderr
    left = [row for row in first + added if not {row[:3], row[2::-1]} & removed]
    build(write("left.tsv", left), *flags)
    assert Stored("3.h5").assertions() == Stored().assertions()
    recipe = write("again.toml", Stored("3.h5")["recipe"].tobytes().decode())
    build("--recipe", recipe, output="again.h5")
    assert Stored("again.h5").assertions() == Stored().assertions()
    assert "removals" in refused("update", "3.h5", "--symmetric", "R2", "-o", "4.h5", code=2)


def test_the_last_assertion_of_the_relation_can_go_and_come_back():
    build(write("a.tsv", "a\tR\tb\nb\tS\tc\n"), "--symmetric", "R", "-k", 1)
    done = run("update", "m.h5", "--remove", write("r.tsv", "b\tR\ta\n"), "-o", "2.h5")
    assert "nothing left" in warnings_in(done.stderr)
    run("update", "2.h5", write("new.tsv", "c\tR\td\n"), "-o", "3.h5")
    assert set(Stored("3.h5").assertions()) == {("b", "S", "c"), ("c", "R", "d"), ("d", "R", "c")}


@pytest.mark.parametrize("labels", ["keep", "fold"])
def test_a_declared_property_is_pointed_out_and_not_guessed(labels):
    text = (
        "@prefix : <http://x.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .\n"
        ":knows a owl:SymmetricProperty . :ann :knows :bob . :bob :likes :cy .\n"
    )
    flags = [write("a.ttl", text), "-k", 1, "--labels", labels]
    assert "declare these relations symmetric" in log_of(*flags)
    count = len(Stored().assertions())
    for name in ("knows", "http://x.org/knows"):
        assert "declare these" not in log_of(*flags, "--symmetric", name)
        assert len(Stored().assertions()) == count + 1


def test_a_test_row_whose_mirror_is_stored_is_overlap(model):
    mirrors = [(e, r, s) for s, r, e in FACTS if r == "interacts"][:10]
    assert ask("evaluate", model, "--links", write("t.tsv", mirrors))["overlap"] == 10
