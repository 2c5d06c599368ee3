"""In the scorer: one worker with one suite loaded, holding no more of it than its tests need."""

from __future__ import annotations

import ast
import contextlib
import itertools
import os
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tensormark._checks import seed_for
from tensormark._model import HIDDEN_FOLDER
from tensormark._protocol import SUITE_RUNNER, encode
from tensormark._sandbox import Connection, GradingSession
from tensormark._support import decode_text

_HIDDEN_DATA = f"{HIDDEN_FOLDER}data/"
_MAX_LISTED = 5000


class SuiteWorker:
    def __init__(self, session: GradingSession, file: str, omitted: list[str] | None) -> None:
        """`omitted` is as in Recording."""
        self.session = session
        self.file = file
        self.omitted = omitted
        seed = seed_for(file, session.job.input_seed)
        self.connection = Connection(session, session.limits, seed)
        self.loaded = False

    def call(self, function: str, *args: Any) -> Any:
        """Call the runner with a fresh time limit. Raises TestEnded if nothing comes back."""
        try:
            worker = self.connection.open()
            if not self.loaded:
                self._send("load", worker.settings.root, worker.settings.home, *self._contents())
                self.loaded = True
            worker.start_meter(self.session.limits)
            return self._send(function, *args)
        finally:
            if self.connection.fault:
                raise self.connection.fault

    def close(self) -> str:
        """Return what was printed last. No process that has held the suite is used again."""
        output, worker = self.connection.output(), self.connection.worker
        if worker and not worker.settings.forks:
            worker.end()
        self.connection.close()
        return output

    def _send(self, function: str, *args: Any) -> Any:
        request = encode({"module": SUITE_RUNNER, "name": function, "args": args, "kwargs": {}})
        return self.connection.call("the test", request).value

    def _contents(self) -> tuple[Any, ...]:
        assignment, job = self.session.folders.assignment, self.session.job
        folder, modules, data = assignment.folder, {}, {}
        for name in (self.file, *assignment.suites[self.file]):  # Modules come first.
            path = folder / name
            if not name.startswith(_HIDDEN_DATA):
                modules[path.stem] = _without(_text_of(path), path.stem, self.omitted or [])
            elif self.omitted is None or any(path.name in text for text in modules.values()):
                data[name.removeprefix(_HIDDEN_DATA)] = path.read_bytes()
        handed_in = list(itertools.islice(_names_in(job.submission), _MAX_LISTED))
        assumed = job.recordings is None or job.assume_files
        return Path(self.file).stem, modules, data, None if assumed else handed_in


def _text_of(path: Path) -> str:
    text, _ = decode_text(path.read_bytes())
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _without(source: str, module: str, omitted: list[str]) -> str:
    """Blank out the named methods, and keep the other lines' numbers."""
    lines = source.split("\n")
    for name, node in _methods(ast.parse(source) if omitted else ast.Pass(), module):
        if name in omitted:
            first = min(part.lineno for part in (node, *node.decorator_list)) - 1
            last = node.end_lineno or node.lineno
            indent = lines[node.lineno - 1][: node.col_offset]
            lines[first:last] = [f"{indent}pass", *[""] * (last - first - 1)]
    return "\n".join(lines)


def _methods(
    node: ast.AST, prefix: str
) -> Iterator[tuple[str, ast.FunctionDef | ast.AsyncFunctionDef]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ClassDef):
            yield from _methods(child, f"{prefix}.{child.name}")
        elif not isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield from _methods(child, prefix)
        elif "." in prefix:  # Other code may refer to a function outside a class.
            yield f"{prefix}.{child.name}", child


def _names_in(submission: Path) -> Iterator[str]:
    if not submission.is_dir():
        yield submission.name
        with contextlib.suppress(Exception), zipfile.ZipFile(submission) as archive:
            yield from archive.namelist()  # If it is damaged, intake has said so.
    for parent, folders, names in os.walk(submission):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "venv")
        yield from (Path(parent, name).relative_to(submission).as_posix() for name in sorted(names))
