import http.client
import json
import re
import subprocess
import sys

import pytest

from tests.helpers import cellpheno, seen


class Editor:
    """The command in a process of its own, and what its page would ask of it."""

    def __init__(self, source, output, *options):
        arguments = ["label", "--edit", source, "-o", output, *options]
        command = [sys.executable, "-m", "cellpheno", *map(str, arguments)]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        line = self.process.stderr.readline()
        found = re.search(r"http://127\.0\.0\.1:(\d+)/(\S+)/", line)
        assert found, line
        self.url, self.port, self.token = found[0], int(found[1]), found[2]

    def send(self, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        headers = {"Content-Type": "application/json"} | headers
        data = None if body is None else json.dumps(body)
        connection.request("POST" if data else "GET", path, data, headers)
        reply = connection.getresponse()
        return reply.status, reply.read()

    def get(self, path):
        status, body = self.send(f"/{self.token}/{path}")
        assert status == 200, body
        return json.loads(body)

    def attempt(self, action, **details):
        details.setdefault("revision", self.get("state")["revision"])
        status, body = self.send(f"/{self.token}/{action}", details)
        return status, json.loads(body).get("error")

    def act(self, action, **details):
        assert self.attempt(action, **details) == (200, None)

    def shapes(self, frame):
        return {shape["name"]: shape for shape in self.get(f"frame/{frame}")["shapes"]}

    def move(self, event, cell, frame):
        self.act("event", embryo=0, event=event, cell=cell, repeat=0, frame=frame)

    def finish(self):
        self.act("finish")
        assert self.process.wait() == 0

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def editor():
    started = []
    yield lambda *arguments: started.append(Editor(*arguments)) or started[-1]
    for each in started:
        if not each.process.stderr.closed:
            each.kill()


@pytest.fixture(scope="session")
def late(staged, tmp_path_factory):
    """The second divisions alone, fitted and labelled. A correction costs time for every frame."""
    path = tmp_path_factory.mktemp("late") / "frames.h5"
    cellpheno("extract", staged / "frames.h5", "--frames", "58:92", "-o", path).ok()
    for name, stage in {"probs": "convnet apply", "fit": "fit", "late": "label --from-fit"}.items():
        before, path = path, path.with_stem(name)
        cellpheno(*stage.split(), before, "-o", path).ok()
    return path


@pytest.fixture(scope="session")
def frame_of():
    """The frame of an event in a fitted file."""

    def frame_of(path, event, cell):
        return seen(cellpheno("measure", path, "--table", "events").rows)[event, cell]

    return frame_of
