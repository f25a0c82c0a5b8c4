"""The server's connections, and models that are written over or shared."""

import json
import os
import select
import shutil
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import pytest
from harness import DOCUMENTS, SENSE, ask, build, write
from serving import serving

HEALTH = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"


@pytest.fixture
def two_models():
    """What m.h5 and next.h5 answer."""
    for name, rank in (("m.h5", 6), ("next.h5", 12)):
        build(SENSE, "-k", rank, output=name)
    return [ask("similar", name, "dog") for name in ("m.h5", "next.h5")]


def all_replies(server, *pieces):
    """What comes until the server closes the connection. The pieces go in packets of their own."""
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as client:
        for piece in pieces:
            client.sendall(piece)
            time.sleep(0.1)
        return client.makefile("rb").read()


def test_answers_are_not_compressed():
    build(SENSE, "-k", 6)
    with serving() as server:
        connection = server.connect()
        for target in ("/", "/v1/similar?arg=dog", "/v1/similar?arg=dgo", "/nothing"):
            connection.request("GET", target, headers={"Accept-Encoding": "gzip, deflate, br"})
            response = connection.getresponse()
            assert response.read().decode() and response.getheader("Content-Encoding") is None
            assert not response.will_close


def test_an_unread_body_is_not_taken_for_a_request():
    build(SENSE, "-k", 6)
    length = f"Content-Length: {len(HEALTH)}"
    with serving() as server:
        for status, start, header in [
            (403, "POST /v1/info", f"Host: other.example\r\n{length}"),
            (405, "PUT /v1/info", length),
            (413, "POST /v1/info", "Content-Length: 70000"),
            (414, "POST /v1/" + "x" * 9000, length),
            (415, "POST /v1/info", f"Content-Type: multipart/form-data; boundary=x\r\n{length}"),
            (400, "POST /v1/info", "Content-Length: many"),
            (400, "POST /v1/info", f"Content-Length: 0\r\n{length}"),
            (200, "GET /v1/info", length),
            (200, "HEAD /v1/info", length),
        ]:
            host = "" if "Host" in header else "Host: localhost\r\n"
            head = f"{start} HTTP/1.1\r\n{host}{header}\r\n\r\n".encode()
            replies = all_replies(server, head, HEALTH)
            assert replies.count(b"HTTP/1.1 ") == 1, replies
            assert replies.startswith(b"HTTP/1.1 %d" % status) and b"Connection: close" in replies
        whole = b"POST /v1/info HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n{}"
        assert all_replies(server, whole + HEALTH, HEALTH).count(b"HTTP/1.1 200") == 3


def test_a_client_that_keeps_sending_a_little_loses_its_connection():
    build(SENSE, "-k", 6)
    with serving() as server, socket.create_connection(("127.0.0.1", server.port)) as client:
        client.sendall(HEALTH[:-2])
        for _ in range(30):
            if select.select([client], [], [], 1)[0]:
                break
            client.sendall(b"Padding: more\r\n")
        assert client.recv(100, socket.MSG_DONTWAIT).startswith(b"HTTP/1.1 400")


def test_a_copied_model_is_taken_up_without_dropping_a_request(two_models):
    old, new = two_models
    ended = threading.Event()

    def keep_asking(server):
        answers = []
        while not ended.is_set():
            answers.append(server.get("similar", "dog"))
        return [*answers, server.get("similar", "dog")]

    whole = Path("next.h5").read_bytes()
    with serving() as server, ThreadPoolExecutor(4) as pool:
        clients = [pool.submit(keep_asking, server) for _ in range(4)]
        try:
            with open("m.h5", "wb", buffering=0) as file:
                file.write(whole[: len(whole) // 2])
                # Some programs give a file its size before they fill it.
                for size in (len(whole) // 2, len(whole)):
                    file.truncate(size)
                    assert server.get("known", "cat")[0] == 200
                    assert "earlier model" in server.request("/health")[1]["warnings"][0]
                file.write(whole[len(whole) // 2 :])
            status, health = server.request("/health")
        finally:
            ended.set()
        assert (status, health["rank"], "warnings" in health) == (200, 12, False)
        for answers in (client.result() for client in clients):
            before = answers.count((200, old))
            assert answers[before:] == [(200, new)] * max(1, len(answers) - before)


def test_a_model_that_is_served_in_place_waits_for_the_copy_to_end(two_models):
    old, new = two_models
    with serving("m.h5", "--in-place") as server:
        assert server.get("similar", "dog") == (200, old)
        os.truncate("m.h5", 0)
        assert server.get("similar", "dog")[0] == server.request("/health")[0] == 503
        shutil.copyfile("next.h5", "m.h5")
        assert server.get("similar", "dog") == (200, new)
        assert server.request("/health")[1]["status"] == "ok"


def test_health_tells_of_damage_and_no_answer_names_a_folder():
    build(SENSE, DOCUMENTS, "-k", 6)
    with h5py.File("m.h5") as file:
        offset = file["rows/factors"].id.get_offset()
    with open("m.h5", "r+b") as file:
        file.seek(offset)
        file.write(b"damage")
    with serving(Path("m.h5").resolve()) as server:
        answers = [server.get("similar", "dog"), server.request("/health")]
        assert [status for status, _ in answers] == [500, 503]
        assert all(answer["error"].startswith("m.h5 is") for _, answer in answers)
        answers += [server.get("info"), server.get("info", rules=True)]
        os.rename(write("broken.h5", "no model"), "m.h5")
        answers.append(server.request("/health"))
        os.remove("m.h5")
        answers.append(server.request("/health"))
    for folder in (Path.cwd(), SENSE.parent, "/proc"):
        assert str(folder) not in json.dumps(answers)


# It opens the file as h5py does, where that uses the same libhdf5 as the package.
SHARING = """
import ctypes, shutil, blendspace
hdf5 = ctypes.CDLL(blendspace._native.__file__)
hdf5.H5Fopen.restype = ctypes.c_int64
def open_plainly():
    assert hdf5.H5Fopen(b"m.h5", 0, ctypes.c_int64(0)) > 0
def open_model(rank=6):
    model = blendspace.open("m.h5")
    assert len(model.similar("dog")) and model.info()["rank"] == rank
    return model
"""


@pytest.mark.parametrize(
    "steps",
    [
        "open_plainly(); open_model()",
        "model = open_model(); open_plainly()",
        "model = open_model(); shutil.copyfile('next.h5', 'm.h5'); open_model(12)",
    ],
)
@pytest.mark.usefixtures("two_models")
def test_openings_of_one_file_in_one_libhdf5_are_apart(steps):
    done = subprocess.run([sys.executable, "-c", SHARING + steps], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
