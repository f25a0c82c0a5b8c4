"""The links that a bridge file gives, as people and programs write them."""

import re

import pytest
from harness import CASES, log_of, refused, run, write

OWL = "http://www.w3.org/2002/07/owl#"


def links_in(log):
    return int(re.search(r"(\d+) of \d+ links", log)[1])


def bridged(bridge, *options, a=CASES / "sssom-a.tsv", b=CASES / "sssom-b.tsv", **launch):
    return log_of(f"a={a}", f"b={b}", "--bridge", f"a:b={bridge}", "-k", 2, *options, **launch)


def bridged_rdf(bridge, *options, a=CASES / "sameas-a.nt"):
    return bridged(bridge, *options, a=a, b=CASES / "sameas-b.nt")


def matrix_of(bridge, **launch):
    bridged(bridge, **launch)
    run("export", "m.h5", "--format", "mtx", "-o", "m.mtx")
    with open("m.mtx") as file:
        return file.read()


MARKED = {
    "zero": "A:1\tB:1\t1\nA:2\tB:2\t1\nA:3\tB:1\t0\n",
    "words": "A:1,B:1,Yes\nA:2,B:2,TRUE\nA:3,B:1,wrong\nA:4,B:4,unsure\n",
    "blank": "A:1\tB:1\t1\nA:2\tB:2\t1\nA:3\tB:1\t0\nA:4\tB:4\t\nA:4\tB:3\n",
    "label": "ltable_id,rtable_id,label\nA:1,B:1,1\nA:2,B:2,1\nA:3,B:1,0\nA:4,B:4,NaN\n",
    "own names": "one;two;match\nA:1;B:1;y\nA:2;B:2;y\nA:3;B:1;n\nA:4;B:4;\n",
    "mark first": "is_match,one,two\nTrue,A:1,B:1\nTrue,A:2,B:2\nFalse,A:3,B:1\n",
    "score and mark": "left,right,score,ok\nA:1,B:1,1,1\nA:2,B:2,1,1\nA:3,B:1,0.9,0\n",
    "negated": "left,right,negated\nA:1,B:1,\nA:2,B:2,false\nA:3,B:1,true\n",
    "statements": "A:1\towl:sameAs\tB:1\nB:2\tskos:exactMatch\tA:2\nA:3\towl:differentFrom\tB:1\n"
    "A:4\tskos:broadMatch\tB:4\n",
    "sssom": (CASES / "sssom-not-modifier.sssom.tsv").read_text(),
}


@pytest.mark.parametrize("way", MARKED)
def test_every_way_to_mark_a_non_match_gives_the_same_model(way):
    expected = matrix_of(write("plain.tsv", "A:1\tB:1\t1\nA:2\tB:2\t1\nA:3\tB:1\t-1\n"))
    assert matrix_of(write("marked.csv", MARKED[way])) == expected


def test_rows_without_a_mark_are_counted():
    log = bridged(write("l.tsv", "A:1\tB:1\t1\nA:2\tB:2\t\nA:3\tB:3\t\n"), ranks=2)
    assert links_in(log) == 1 and "left out 2 rows that have no mark" in log


def test_plain_pairs_stay_links_beside_weighted_ones():
    assert links_in(bridged(write("l.tsv", "A:1\tB:1\nA:2\tB:2\t0.8\n"))) == 2


@pytest.mark.parametrize("name", ["sameas-links.nt", "sameas-links-in-brackets.tsv"])
def test_links_between_iris(name):
    assert links_in(bridged_rdf(CASES / name)) == 2


def test_links_in_turtle_may_stand_either_way_round():
    text = f"""@prefix a: <http://a.example/> . @prefix b: <http://b.example/> .
        a:e1 <{OWL}sameAs> b:e1 ; a:near b:e3 . b:e2 <{OWL}sameAs> a:e2 ."""
    assert links_in(bridged_rdf(write("l.ttl", text))) == 2


def test_sssom_prefixes_are_expanded_for_sources_of_iris():
    text = MARKED["sssom"].replace(":1", ":e1").replace(":2", ":e2").rsplit("A:3", 1)[0]
    assert links_in(bridged_rdf(write("l.sssom.tsv", text))) == 2


def test_links_by_id_meet_named_concepts():
    write("names.tsv", [("http://a.example/e1", "one"), ("http://a.example/e2", "two")])
    assert links_in(bridged_rdf(CASES / "sameas-links.nt", "--names", "a=names.tsv")) == 2


def test_marks_in_unknown_words_are_refused():
    write("l.csv", "left,right,label\nA:1,B:1,aye\nA:3,B:1,nay\n")
    sources = f"a={CASES / 'sssom-a.tsv'}", f"b={CASES / 'sssom-b.tsv'}"
    assert "l.csv:2: 'aye'" in refused("build", *sources, "--bridge", "a:b=l.csv", "-o", "m.h5")


def test_a_file_of_loose_matches_is_refused():
    write("l.tsv", "subject_id\tpredicate_id\tobject_id\nA:1\tskos:broadMatch\tB:1\n")
    sources = f"a={CASES / 'sssom-a.tsv'}", f"b={CASES / 'sssom-b.tsv'}"
    assert "skos:exactMatch" in refused("build", *sources, "--bridge", "a:b=l.tsv", "-o", "m.h5")


def test_what_an_earlier_align_printed_reads_back_whole():
    path = CASES / "align-output-with-quotes.tsv"
    pairs = [line.split("\t")[:2] for line in path.read_text().splitlines()]
    for side, name in enumerate("ab"):
        quoted = ['"' + pair[side].replace('"', '""') + '"' for pair in pairs]
        write(f"{name}.tsv", [(label, "near", "hub") for label in quoted])
    assert links_in(bridged(path, a="a.tsv", b="b.tsv")) == len(pairs)
