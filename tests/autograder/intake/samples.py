"""A tiny assignment, and the containers that it is handed in."""

import io
import json
import tarfile
import zipfile
from pathlib import Path

from tensormark._model.assignment import Assignment

SOFTMAX = 'def softmax(x):\n    """Zoë\u2019s."""\n    return x + 1\n'
CLASS = "class MLP:\n    def forward(self, x):\n        return 2 * x\n"
MLP = f"{SOFTMAX}\n\n{CLASS}"
OPTIM = "def step(x):\n    return x - 1\n"
STARTER = MLP.replace("return x + 1", "raise NotImplementedError").replace(
    "return 2 * x", "raise NotImplementedError"
)
WANTED = {"mlp.py": ["softmax", "MLP.forward"]}
BOTH = {**WANTED, "optim.py": ["step"]}


def assignment_of(wanted, **options):
    return Assignment("hw1", "", Path(), Path(), dict(wanted), [], [], [], [], **options)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def write_folder(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def zipped(files, method=zipfile.ZIP_DEFLATED, links=(), stream=None):
    stream = stream or io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o120777 if name in links else 0o100644) << 16
            archive.writestr(entry, content, method)
    return stream.getvalue()


def tarred(files, mode="w:gz", links=()):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode=mode) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            if name in links:
                entry.type, entry.linkname = tarfile.SYMTYPE, content
            else:
                entry.size = len(as_bytes(content))
            archive.addfile(entry, io.BytesIO(as_bytes(content)))
    return stream.getvalue()


def code(source, outputs=()):
    lines = source.splitlines(keepends=True)
    cell = {"cell_type": "code", "execution_count": None, "metadata": {}}
    return {**cell, "outputs": list(outputs), "source": lines}


def markdown(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def notebook(*cells):
    cells = [code(cell) if isinstance(cell, str) else cell for cell in cells]
    document = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(document, indent=1)
