"""A small graded class with written questions, the marking server, and a browser."""

import csv
import json
import shutil
import signal
import subprocess
import sys
import uuid
from pathlib import Path
from urllib.parse import urlencode, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from helpers import edit, write_files
from tensormark_tools import Course
from tensormark_tools._course.scaffold import new_assignment

QUESTIONS = """
[[written]]
id = "why"
title = "Why the mean"
points = 6
rubric = [
  { text = "Does not mention the batch size", points = -2 },
  { text = "Says nothing of the learning rate", points = -1.5 },
]

[[written]]
id = "curve"
title = "The loss curve"
points = 4
"""
WHY = """<!-- QUESTION why -->
Why does the loss take the *mean* of $(p_i - t_i)^2$ over a batch, and not the sum?
"""
CURVE = "<!-- QUESTION curve -->\nPlot the training loss.\n"
MODEL = r"""With the mean, the gradient $\frac{2}{B}(p - t)$ keeps its scale whatever the batch
size $B$, so one learning rate serves every batch size."""
GOOD = r"""The sum grows with the batch size, and so does its gradient:

$$\nabla_w \sum_{i=1}^{B} (p_i - t_i)^2 = 2 \sum_{i=1}^{B} (p_i - t_i)\, x_i$$

Dividing by $B$ makes it an estimate of the expected gradient, which is about as large for
a batch of 8 as for one of 512."""
MARKUP = r"<unk> <script>document.title = 'ran'</script> $\text{<img src=x onerror=alert(1)>}$"
SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="90" height="60" onload="alert(1)">
<script>alert(2)</script><path d="M0 0 Q 20 55 90 58" fill="none" stroke="blue"/></svg>"""
# s2 and s3 agree, s4 has the gradient wrong, and s5 answers nothing.
ANSWERS = {
    "s1": (GOOD, "![loss](loss.svg)"),
    "s2": ("It is smaller.", "It falls."),
    "s3": ("It is smaller.", "It falls."),
    "s4": (MARKUP, "It rises."),
    "s5": ("*Your answer here.*", "*Your answer here.*"),
}


def answers_file(why, curve):
    return f"{WHY}\n{why}\n\n{CURVE}\n{curve}\n"


class GradedClass:
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"

    def grade(self, **options):
        course, gradebook = Course(self.folder / "course"), self.folder / "export.csv"
        download = self.folder / "download"
        return course.grade_class("hw", download, self.out, jobs=1, gradebook=gradebook, **options)

    def column(self, name="score", file="grades.csv"):
        with (self.out / file).open(encoding="utf-8-sig", newline="") as stream:
            return {next(iter(row.values())): row[name] for row in csv.DictReader(stream)}


@pytest.fixture(scope="session")
def graded_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marking")
    new_assignment(folder / "course", "hw")
    config = folder / "course/assignments/hw/assignment.toml"
    edit(config, '"losses.py"', '"losses.py", "answers.md"')
    config.write_text(config.read_text() + QUESTIONS)
    models = (
        f"<!-- BEGIN SOLUTION -->\n{text}\n<!-- END SOLUTION -->" for text in (MODEL, "Down.")
    )
    (folder / "course/solutions/hw/answers.md").write_text(answers_file(*models))
    right = (folder / "course/solutions/hw/losses.py").read_text()
    for id_, answers in ANSWERS.items():
        code = right.replace("return 2 * ", "return ") if id_ == "s4" else right
        files = {"losses.py": code, "answers.md": answers_file(*answers), "loss.svg": SVG}
        write_files(folder / "download" / id_, files)
    (folder / "export.csv").write_text("Username,hw\n" + "".join(f"{id_},\n" for id_ in ANSWERS))
    GradedClass(folder).grade()
    return folder


@pytest.fixture(scope="session")
def graded_class():
    return GradedClass


@pytest.fixture
def graded(graded_once, tmp_path):
    return GradedClass(Path(shutil.copytree(graded_once, tmp_path / "class")))


class Server:
    """`tensormark mark`, and the requests that its page makes."""

    def __init__(self, out, *options):
        command = [Path(sys.executable).with_name("tensormark"), "mark", out, *options]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.address = self.process.stdout.readline().split()[-1]

    def open(self, path, body=None, headers=(), **query):
        address = urlsplit(self.address)
        url = f"http://{address.netloc}/{path}?{urlencode(query)}&{address.query}"
        data = None if body is None else json.dumps(body).encode()
        request = Request(url, data, {"Content-Type": "application/json", **dict(headers)})
        return build_opener(ProxyHandler({})).open(request, timeout=60)

    def ask(self, path, body=None, **query):
        with self.open(f"api/{path}", body, **query) as reply:
            return json.load(reply)

    def entry(self, question, student):
        entries = self.ask("sheet", question=question)["entries"]
        return next(entry for entry in entries if student in entry["students"])

    def save(self, key, value, replaces=()):
        """Return the change's id, once the server has acknowledged it."""
        change = {"id": uuid.uuid4().hex, "key": key, "value": value, "replaces": replaces}
        assert self.ask("changes", [change], question="")["refusals"] == []
        return change["id"]

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        printed = self.process.communicate(timeout=60)[0]
        assert self.process.returncode == 0
        return printed

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


@pytest.fixture
def serve():
    servers = []

    def start(out, *options):
        servers.append(Server(out, *options))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()
