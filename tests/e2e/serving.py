"""A running `blendspace serve`, on loopback."""

import contextlib
import http.client
import json
import subprocess
from urllib.parse import urlencode, urlsplit

from harness import command


class Server:
    def __init__(self, process):
        self.process = process
        self.address = process.stdout.readline().strip()
        self.port = urlsplit(self.address).port

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def request(self, target, body=None, method=None, headers=None):
        """The status and the JSON."""
        with contextlib.closing(self.connect()) as connection:
            connection.request(
                method or ("GET" if body is None else "POST"), target, body, headers or {}
            )
            response = connection.getresponse()
            return response.status, json.loads(response.read())

    def get(self, name, *arguments, **flags):
        return self.request(f"/v1/{name}?{urlencode({'arg': arguments, **flags}, doseq=True)}")


@contextlib.contextmanager
def serving(model="m.h5", *flags):
    line = command("serve", model, "--port", 0, *flags)
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()
            assert process.wait(60) == 0
