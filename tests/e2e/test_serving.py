"""The server: the program's own answers, its refusals, and a model that is replaced."""

import json
import os
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import DOCUMENTS, SENSE, ask, build, generate, refused, write
from serving import serving


@pytest.fixture
def server():
    build(SENSE, write("odd.tsv", [("--top", "IsA", "a&b=c +%é")]), DOCUMENTS, "-k", 12)
    with serving() as running:
        yield running


def test_answers_are_the_programs_by_get_and_by_post(server):
    assert server.address.startswith("http://127.0.0.1:")
    for name, arguments, flags, words in [
        ("info", [], {}, []),
        ("similar", ["dogs", "cat"], {"not": ["wolf"], "top": 3}, ["--not", "wolf", "--top", 3]),
        ("related", ["kitchen"], {}, []),
        ("known", ["a&b=c +%é"], {}, []),
        ("known", ["--top"], {}, []),
        ("analogy", ["dog", "bark", "dog"], {}, []),
        ("predict", ["finch", "_", "_"], {"new": True, "explain": False}, ["--new"]),
        ("predict", [], {"feature": ["_", "IsA", "bird", 1]}, ["--feature", "_", "IsA", "bird", 1]),
        ("axes", [], {"count": 2}, ["--count", 2]),
        ("search", ["boiled eggs"], {"ranking": "keyword"}, ["--ranking", "keyword"]),
        ("recommend", ["d1"], {}, []),
    ]:
        expected = (200, ask(name, "m.h5", *words, "--", *arguments))
        assert server.get(name, *arguments, **flags) == expected
        assert server.request(f"/v1/{name}", json.dumps({"arg": arguments, **flags})) == expected
    assert server.request("/v1/predict?arg=dog&arg=_&arg=_&new") == server.get(
        "predict", "dog", "_", "_", new=True
    )


def test_the_description_has_what_is_served(server):
    assert server.request("/health")[1]["model_id"] == ask("info", "m.h5")["model_id"]
    paths = server.request("/openapi.json")[1]["paths"]
    flags = {each["name"] for each in paths["/v1/similar"]["get"]["parameters"]}
    assert {"arg", "top", "not"} <= flags and "batch" not in flags
    assert all(server.request(path)[0] != 404 for path in paths)


def test_refusals_name_their_cause(server):
    mine = write("mine.txt", "dog\n")
    for status, cause, answer in [
        (400, "not valid JSON", server.request("/v1/similar", '{"arg": ["dog"')),
        (400, "JSON object", server.request("/v1/similar", '["dog"]')),
        (400, "nested", server.request("/v1/similar", "[" * 30000)),
        (400, "hexadecimal", server.request("/v1/similar?arg=100%")),
        (400, "limit of 1000", server.get("similar", "dog", top=1001)),
        (400, "256 values", server.get("similar", *["dog"] * 300)),
        (400, "no option 'tpo'", server.get("similar", "dog", tpo=3)),
        (400, "name a file", server.get("similar", batch=mine)),
        (400, "name a file", server.get("search", queries=mine)),
        (400, "too many", server.get("info", mine)),
        (404, "no command", server.get("export", format="tsv", output="out.tsv")),
        (404, "no command", server.get("infer", mine)),
        (404, "openapi", server.request("/m.h5")),
        (405, "read-only", server.request("/v1/info", method="DELETE")),
        (403, "Host", server.request("/v1/info", headers={"Host": "localhost.example"})),
        (413, "limit", server.request("/v1/similar", " " * 200_000)),
        (413, "limit", server.request("/v1/similar", iter([b" " * 40_000] * 2))),
        (414, "too long", server.get("similar", "x" * 9000)),
        (422, "dog", server.get("similar", "dgo")),
    ]:
        assert (answer[0], cause in answer[1]["error"]) == (status, True), answer
    assert not Path("out.tsv").exists()
    assert server.request("/v1/info", headers={"Host": f"LocalHost:{server.port}"})[0] == 200


def test_a_body_that_is_too_large_is_refused_before_it_is_sent(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=4) as client:
        client.sendall(
            b"POST /v1/info HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000000\r\n\r\n"
        )
        assert client.recv(100).startswith(b"HTTP/1.1 413")


def test_clients_that_stall_are_refused_and_hold_up_nobody(server):
    head = b"POST /v1/similar HTTP/1.1\r\nHost: localhost\r\n"
    stalled = []
    for sent, status in [(head, b"400"), (head + b'Content-Length: 50\r\n\r\n{"arg"', b"408")] * 20:
        client = socket.create_connection(("127.0.0.1", server.port))
        client.sendall(sent)
        stalled.append((client, status))
    assert server.get("similar", "dog")[0] == 200
    # That answer has come while they all still wait.
    with pytest.raises(BlockingIOError):
        stalled[0][0].recv(1, socket.MSG_DONTWAIT)
    for client, status in stalled:
        with client, client.makefile("rb") as reply:
            client.settimeout(60)
            assert reply.readline().split()[1] == status
            assert any(b"paused" in line for line in reply)


def test_the_time_limit_and_an_allowed_name():
    build(generate("graph", 20000, 4000), "-k", 20)
    with serving("m.h5", "--time-limit", 0.001, "--allow-host", "atlas") as server:
        status, answer = server.get("predict", "_", "_", "_")
        assert status == 503 and "limit of 0.001 s" in answer["error"]
        assert server.request("/health", headers={"Host": "atlas:80"})[0] == 200
        assert "another --port" in refused("serve", "m.h5", "--port", server.port)


def test_a_renamed_model_is_taken_up_without_dropping_a_request():
    for name, rank in (("m.h5", 6), ("next.h5", 12)):
        build(SENSE, "-k", rank, output=name)
    old, new = (ask("similar", name, "dog") for name in ("m.h5", "next.h5"))
    assert old != new
    ended = threading.Event()

    def keep_asking(server):
        answers = [server.get("similar", "dog")]
        while not ended.is_set():
            answers.append(server.get("similar", "dog"))
        return [*answers, server.get("similar", "dog")]

    with serving() as server, ThreadPoolExecutor(16) as pool:
        clients = [pool.submit(keep_asking, server) for _ in range(16)]
        time.sleep(0.5)
        os.rename("next.h5", "m.h5")
        time.sleep(0.5)
        os.rename(write("broken.h5", "no model"), "m.h5")
        ended.set()
        for answers in (client.result() for client in clients):
            before = answers.count((200, old))
            assert answers[before:] == [(200, new)] * max(1, len(answers) - before)
        assert "earlier model" in server.request("/health")[1]["warnings"][0]
