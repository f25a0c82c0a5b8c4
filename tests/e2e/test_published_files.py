"""Graphs and ontologies as their publishers ship them, and the ways in which they say no."""

import gzip
import json
import socket
import struct
import subprocess
import zlib
from pathlib import Path

import pytest
from harness import CASES, Stored, assertions, build, labels_of, log_of, refused, run, write

A = "http://a.example/"
OWL = "http://www.w3.org/2002/07/owl#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"


def refusal_of(*words):
    return refused("build", *words, "-o", "m.h5")


def test_string():
    found = assertions(CASES / "string-protein-links.txt")
    assert len(Stored().rows) == 4 and len(found) == 6
    assert found["9606.ENSP01", "linked", "9606.ENSP03"] == 155


@pytest.mark.parametrize(
    "name, text, weights",
    [
        ("snap.txt", "# Graph\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n3\t1\n", [1, 1, 1]),
        ("signed.txt", "# FromNodeId\tToNodeId\tSign\n1\t2\t1\n2\t3\t-1\n3\t1\t1\n", [1, -1, 1]),
        ("spaces.txt", "1 2\n2 3\n3 1\n", [1, 1, 1]),
        ("konect", "% sym unweighted\n% 3 3 3\n1 2\n2 3\n3 1\n", [1, 1, 1]),
        ("weighted.txt", "1 2 0.5\n2 3 2\n3 1 1\n", [0.5, 2, 1]),
        ("networkx.txt", "1 2 {}\n2 3 {'weight': 2}\n3 1 {}\n", [1, 2, 1]),
        ("timed.txt", "% asym\n1 2 4 1082040961\n2 3 1 1082040962\n3 1 1 1082040963\n", [4, 1, 1]),
        (
            "web.tsv",
            "#node1\tnode2\tnode1_id\tcombined_score\n1\t2\tE1\t.5\n2\t3\tE2\t1\n3\t1\tE3\t1\n",
            [0.5, 1, 1],
        ),
        (
            "edges.jsonl",
            "".join(f'{{"from":{a},"to":{a % 3 + 1}}}\n' for a in (1, 2, 3)),
            [1, 1, 1],
        ),
        ("own.csv", "user,friend\n1,2\n2,3\n3,1\n", [1, 1, 1]),
        ("named.csv", "weight,target,source\n4,2,1\n5,3,2\n6,1,3\n", [4, 5, 6]),
        ("marked.csv", "source,target,label\n1,2,1\n2,3,0\n3,1,1\n1,3,\n", [1, -1, 1]),
    ],
)
def test_edge_lists(name, text, weights):
    edges = [("1", "linked", "2"), ("2", "linked", "3"), ("3", "linked", "1")]
    assert assertions(write(name, text)) == dict(zip(edges, weights, strict=True))


def test_edges_of_several_words_are_not_documents():
    found = assertions(write("e.tsv", "ice cream\tcold food\ncold food\tsolid food\n"))
    assert set(found) == {
        ("ice cream", "linked", "cold food"),
        ("cold food", "linked", "solid food"),
    }


def test_an_unknown_header_is_no_edge():
    found = assertions(write("a.csv", "who,whom,times\nann,bob,3\nbob,cy,2\n"))
    assert found == {("ann", "linked", "bob"): 3, ("bob", "linked", "cy"): 2}
    assert "--first-row" in refusal_of(write("b.csv", "drug,disease\naspirin,pain\nice,pain\n"))
    assert len(assertions("b.csv", "--first-row", "header")) == 2
    assert "--format edges" in refusal_of(CASES / "string-protein-links.txt", "--format", "triples")


def test_times_are_not_taken_for_weights():
    write("t.txt", "a b 1082040961\nb c 1082155839\n")
    assert "--columns 1,2" in refusal_of("t.txt")
    assert set(assertions("t.txt", "--format", "edges", "--columns", "1,2").values()) == {1}


def test_pairs_with_numbers_are_not_taken_for_triples():
    write("p.tsv", [(f"user{i // 3}", f"film{i}", i % 5 + 1) for i in range(30)])
    assert "--format edges" in refusal_of("p.tsv")
    assert assertions("p.tsv", "--format", "edges")["user1", "linked", "film4"] == 5


def test_neo4j_id_spaces():
    assert set(assertions(CASES / "neo4j-id-spaces.csv")) == {
        ("Cook:1", "MAKES", "Dish:1"),
        ("Cook:1", "MAKES", "Dish:2"),
        ("Cook:2", "MAKES", "Dish:1"),
        ("Cook:3", "TASTED", "Dish:2"),
    }


def test_neo4j_nodes_name_the_ends_of_edges():
    write("g/cooks.csv", "cookId:ID(Cook),name,:LABEL\n1,Ada,Cook\n")
    write("g/dishes.csv", ":ID(Dish),name:string\n1,soup\n")
    write("g/edges.csv", ":START_ID(Cook),type,weight:float,:END_ID(Dish),:TYPE\n1,x,2,1,MAKES\n")
    assert assertions("g", ranks=2) == {("Ada", "MAKES", "soup"): 2}
    assert assertions("g/edges.csv", "--names", "g/cooks.csv") == {("Ada", "MAKES", "Dish:1"): 2}


def test_apoc_and_its_update():
    edges = {("wren", "IS_A", "bird"), ("owl", "IS_A", "bird"), ("owl", "EATS", "wren")}
    assert set(assertions(f"g={CASES / 'neo4j-apoc-all.csv'}")) == edges
    run("update", "m.h5", "g=" + write("more.csv", "_start,_end,_type\n0,1,FEARS\n"), "-o", "n.h5")
    assert set(Stored("n.h5").assertions()) == edges | {("wren", "FEARS", "owl")}


def test_apoc_json():
    text = """{"type":"node","id":"0","labels":["A"],"properties":{"name":"wren"}}
{"type":"node","id":"1","labels":["A"],"properties":{"name":"owl"}}
{"type":"relationship","id":"0","label":"EATS","start":{"id":"1"},"end":{"id":"0"}}
{"type":"relationship","id":"1","label":"EATS","properties":{"negated":true},"start":{"id":"0"},"end":{"id":"1"}}
"""
    expected = {("owl", "EATS", "wren"): 1, ("wren", "EATS", "owl"): -1}
    assert assertions(write("all.json", text)) == expected


def test_gephi():
    assert assertions(CASES / "gephi-empty-label.csv") == {
        ("wren", "linked", "robin"): 1,
        ("owl", "linked", "hawk"): 2,
        ("owl", "linked", "wren"): 2,
    }
    write("g/nodes.csv", "Id,Label,timeset\n0,barn owl,\n1,wren,\n")
    write("g/edges.csv", "Source,Target,Type,Id,Label,timeset,Weight\n0,1,Directed,0,eats,,3\n")
    assert assertions("g") == {("barn owl", "eats", "wren"): 3}
    write("some.csv", "Source,Target,Label\na,b,eats\nb,c,\n")
    assert set(assertions("some.csv")) == {("a", "eats", "b"), ("b", "linked", "c")}


def test_primekg():
    found = assertions(CASES / "primekg-kg.csv", ranks=2)
    assert set(Stored().rows) == {"GENA", "GENB", "marsh fever", "Fenwort", "Chills"}
    assert len(found) == 8 and found["Fenwort", "indication", "marsh fever"] == 1
    found = assertions(CASES / "primekg-edges.csv")
    assert set(Stored().rows) == set("01234") and found["3", "indication", "2"] == 1


def sparql_json():
    def row(s, p, o):
        return {"x": {"type": "uri", "value": A + s}, "y": {"type": "uri", "value": A + p}, "z": o}

    e9 = {"type": "uri", "value": A + "e9"}
    nine = {"type": "literal", "value": "nine", "xml:lang": "en"}
    rows = [row("e1", "near", e9), row("e2", "near", e9), row("e9", "name", nine)]
    return json.dumps({"head": {"vars": list("xyz")}, "results": {"bindings": rows}}, indent=1)


SPARQL = (CASES / "sparql-results.tsv").read_text()
SPARQL_CSV = f"x,y,z\r\n{A}e1,{A}near,{A}e9\r\n{A}e2,{A}near,{A}e9\r\n{A}e9,{A}name,nine\r\n"


@pytest.mark.parametrize(
    "name, text",
    [
        ("r.tsv", SPARQL),
        ("own.tsv", SPARQL.replace("?s\t?p\t?o", "?x\t?y\t?z") + f"<{A}e1>\t<{A}near>\t\n"),
        ("bare.tsv", SPARQL.split("\n", 1)[1]),
        ("r.csv", SPARQL_CSV),
        ("r.json", sparql_json()),
    ],
    ids=lambda value: value[:8],
)
def test_sparql_results(name, text):
    build(CASES / "sameas-a.nt", write(name, text), "-k", 1)
    assert set(Stored().assertions(1)) == {
        (A + "e1", A + "near", A + "e9"),
        (A + "e2", A + "near", A + "e9"),
        (A + "e9", A + "name", "nine"),
    }
    assert len(Stored().rows) == 6


def test_sparql_variables_that_are_no_triple():
    write("r.tsv", f'?item\t?itemLabel\t?kind\n<{A}e1>\t"one"@en\t<{A}k>\n')
    assert "--format edges --columns" in refusal_of("r.tsv")
    found = assertions("r.tsv", "--format", "edges", "--columns", "item,kind")
    assert found == {(A + "e1", "linked", A + "k"): 1}


def rdf_xml(body, doctype=""):
    spaces = f'xmlns:rdf="{RDF}" xmlns:owl="{OWL}" xmlns:a="{A}"'
    return f'<?xml version="1.0"?>\n{doctype}\n<rdf:RDF {spaces}>\n{body}\n</rdf:RDF>\n'


def test_rdf_xml():
    Path("o.owl.gz").write_bytes(gzip.compress((CASES / "rdf-xml.owl").read_bytes()))
    found = assertions("o.owl.gz", "--labels", "fold", ranks=2)
    assert set(found) == {
        (bird, *rest)
        for bird in ("wren", "owl")
        for rest in (("subClassOf", "bird"), ("type", "class"))
    }


def test_rdf_xml_with_entities_of_its_own():
    body = (
        '<rdf:Description rdf:about="&a;wren"><a:says xml:lang="en">tik</a:says></rdf:Description>'
    )
    text = rdf_xml(body, f'<!DOCTYPE rdf:RDF [<!ENTITY a "{A}">]>')
    assert set(assertions(write("o.rdf", text))) == {(A + "wren", A + "says", "tik")}
    assert "not valid RDF/XML" in refusal_of(write("cut.rdf", text[:-12]))


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE rdf:RDF [<!ENTITY e SYSTEM "{}">]>',
        '<!DOCTYPE rdf:RDF [<!ENTITY % p SYSTEM "{}"> %p;]>',
        "<!DOCTYPE rdf:RDF [<!ENTITY % o \"<!&#69;NTITY &#37; p SYSTEM '{}'>\"> %o; %p;]>",
        '<!DOCTYPE rdf:RDF SYSTEM "{}">',
    ],
)
def test_rdf_xml_opens_nothing_else(doctype):
    other = Path(write("other.dtd", '<!ENTITY e "private">')).absolute()
    body = f'<rdf:Description rdf:about="{A}x"><a:says>&e;</a:says></rdf:Description>'
    with socket.create_server(("127.0.0.1", 0)) as server:
        for address in (other.as_uri(), f"http://127.0.0.1:{server.getsockname()[1]}/"):
            write("o.rdf", rdf_xml(body, doctype.format(address)))
            assert "private" not in refused("build", "o.rdf", "-o", "m.h5", timeout=120)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


OBO = (
    (CASES / "terms.obo").read_text()
    + """relationship: eats BRD:0000002 {source="x"} ! wren
def: "A night bird." []

[Term]
id: BRD:0000004
name: roc
is_a: BRD:0000001
is_obsolete: true

[Typedef]
id: eats
is_a: meets
"""
)


def test_obo():
    assert set(assertions(write("t.obo", OBO))) == {
        ("BRD:0000002", "is_a", "BRD:0000001"),
        ("BRD:0000003", "is_a", "BRD:0000001"),
        ("BRD:0000003", "eats", "BRD:0000002"),
    }
    build("t.obo", "-k", 3)
    assert labels_of("similar", "m.h5", "wren") == labels_of("similar", "m.h5", "BRD:0000002")
    assert ("owl", "eats", "wren") in assertions("t.obo", "--names", "name")


@pytest.mark.parametrize("name", ["t.obo", "t.owl"])
def test_ontologies(name):
    owl = (CASES / "rdf-xml.owl").read_text()
    for bird in ("wren", "owl"):
        owl = owl.replace(f'{bird}">', f'{bird}"><rdfs:label>{bird}</rdfs:label>')
    write(name, OBO if name == "t.obo" else owl)
    build(CASES / "obo-documents.jsonl", "--ontology", name, "-k", 2)
    found = labels_of("classify", "m.h5", write("new.txt", "night hunter\n"), key="categories")
    assert "owl" in json.dumps(found) and "bird" in json.dumps(found)
    assert b"roc" not in Stored()["categories/names/bytes"].tobytes()


@pytest.mark.parametrize(
    "name, words",
    [("graph.jsonld", ["JSON-LD", "rdfpipe"]), ("graph.graphml", ["GraphML", "networkx"])],
)
def test_other_formats_are_named_with_a_conversion(name, words):
    message = refusal_of(CASES / name)
    assert all(word in message for word in words)


@pytest.mark.parametrize(
    "heading, yes, no",
    [
        ("label", "1", "0"),
        ("truth", "True", "False"),
        ("polarity", "positive", "negative"),
        ("verdict", "WAHR", "FALSCH"),
        ("is_true", "y", "n"),
        ("weight", "yes", "no"),
        ("negated", "", "yes"),
        ("negated", "False", "TRUE"),
        ("predicate_modifier", "", "Not"),
        ("qualifier", "contributes_to", "NOT|contributes_to"),
    ],
)
def test_a_no_beside_a_triple_is_a_denial(heading, yes, no):
    keys = ["subject", "predicate", "object", "note", heading]
    rows = [["a", "R", "b", "x", yes], ["a", "R", "c", "x", no]]
    expected = {("a", "R", "b"): 1, ("a", "R", "c"): -1}
    assert assertions(write("t.tsv", [keys, *rows])) == expected
    lines = "".join(json.dumps(dict(zip(keys, row, strict=True))) + "\n" for row in rows)
    assert assertions(write("t.jsonl", lines)) == expected


def test_a_no_is_not_hidden_by_a_weight_or_by_columns():
    write(
        "t.csv", "s,p,o,weight,label,negated\na,R,b,2,1,\na,R,c,3,0,\na,R,d,-4,1,true\na,R,e,5,,\n"
    )
    log = log_of("t.csv", "--columns", "s,p,o,weight", "-k", 1)
    assert Stored().assertions() == {("a", "R", "b"): 2, ("a", "R", "c"): -3, ("a", "R", "d"): -4}
    assert "1 without a mark" in log


@pytest.mark.parametrize("heading", ["label", "verdict"])
def test_marks_in_unknown_words_are_refused(heading):
    write("t.csv", f"s,p,o,{heading}\na,R,b,aye\na,R,c,nay\n")
    assert "t.csv:2: 'aye'" in refusal_of("t.csv")


def test_json_truth_values():
    marks = {"b": True, "c": False, "d": None}
    lines = [{"head": "a", "relation": "R", "tail": end, "label": m} for end, m in marks.items()]
    write("t.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
    assert assertions("t.jsonl") == {("a", "R", "b"): 1, ("a", "R", "c"): -1}


def test_sssom_as_a_source():
    assert assertions(CASES / "sssom-not-modifier.sssom.tsv") == {
        ("A:1", "skos:exactMatch", "B:1"): 1,
        ("A:2", "skos:exactMatch", "B:2"): 1,
        ("A:3", "skos:exactMatch", "B:1"): -1,
    }


def test_gaf():
    rows = [("DB", "1", "g", q, f"GO:{i}", "r", "IDA", "", "F") for i, q in enumerate(["", "NOT"])]
    write("g.gaf", [["!gaf-version: 2.1"], *rows])
    assert assertions("g.gaf") == {("DB:1", "enables", "GO:0"): 1, ("DB:1", "enables", "GO:1"): -1}
    found = assertions(write("g.tsv", rows), "--columns", "2,9,5")
    assert found == {("1", "F", "GO:0"): 1, ("1", "F", "GO:1"): -1}
    assert assertions(write("q.tsv", "g\tNOT|enables\tGO:1\n")) == {("g", "enables", "GO:1"): -1}


@pytest.mark.parametrize("name", ["n.nt", "n.ttl", "n.rdf"])
def test_owl_negative_assertions(name):
    parts = {"sourceIndividual": "wren", "assertionProperty": "eats", "targetIndividual": "owl"}
    lines = [f"_:n <{OWL}{part}> <{A}{value}> .\n" for part, value in parts.items()]
    # Enough comments to put the parts in the shares of different ranks.
    text = ("#" * 99 + "\n") * 3000 if name == "n.nt" else ""
    text = text.join([*lines, f"_:n <{RDF}type> <{OWL}NegativePropertyAssertion> .\n"])
    if name == "n.rdf":
        inner = "".join(f'<owl:{part} rdf:resource="{A}{value}"/>' for part, value in parts.items())
        text = rdf_xml(f"<owl:NegativePropertyAssertion>{inner}</owl:NegativePropertyAssertion>")
    assert assertions(write(name, text), ranks=2) == {(A + "wren", A + "eats", A + "owl"): -1}


def test_zstd_may_start_with_any_frame_to_be_skipped():
    frame = subprocess.run(["zstd"], input=b"a\tR\tb\n", capture_output=True, check=True).stdout
    Path("a.tsv.zst").write_bytes(struct.pack("<II", 0x184D2A5E, 3) + b"abc" + frame)
    assert assertions("a.tsv.zst") == {("a", "R", "b"): 1}


def gzip_member(data, comment):
    header = b"\x1f\x8b\x08\x12" + bytes(6) + comment + b"\0"
    packer = zlib.compressobj(wbits=-15)
    packed = packer.compress(data) + packer.flush()
    check = struct.pack("<H", zlib.crc32(header) & 0xFFFF)
    return header + check + packed + struct.pack("<II", zlib.crc32(data), len(data))


def test_a_gzip_header_with_a_crc_may_straddle_a_read():
    read_size = 64 << 10
    packed = b""
    # Each of these headers is cut after another of its bytes.
    for cut in range(1, 17):
        size = len(gzip_member(b"a\tR\tb\n", b""))
        packed += gzip_member(b"a\tR\tb\n", b"x" * ((-len(packed) - size - cut) % read_size))
        packed += gzip_member(b"a\tR\tc\n", b"note")
    assert gzip.decompress(packed).count(b"\n") == 32
    Path("a.tsv.gz").write_bytes(packed)
    assert assertions("a.tsv.gz") == {("a", "R", "b"): 16, ("a", "R", "c"): 16}


def test_the_ids_of_documents_name_no_local_path():
    paths = [Path(write(f"notes/{name}.txt", f"{name} clay kiln")).absolute() for name in "ab"]
    build(*(f"d={path}" for path in paths), "--format", "files", "-k", 1)
    assert Stored().columns == ["a.txt", "b.txt"]
