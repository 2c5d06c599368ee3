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

_HIDDEN_DATA = f"{HIDDEN_FOLDER}data/"
_MAX_LISTED = 5000
_OUTPUT_SECONDS = 0.01  # For the last of a test's output to come through its pipe.


class SuiteWorker:
    def __init__(self, submission: GradingSession, file: str, omitted: list[str] | None) -> None:
        """`omitted` is as in Recording."""
        self.submission = submission
        self.file = file
        self.omitted = omitted
        self.visit = Connection(
            submission, submission.limits, seed_for(file, submission.job.input_seed)
        )
        self.loaded = False

    def call(self, function: str, *args: Any) -> Any:
        """Call the runner with a fresh time limit. Raises TestEnded if nothing comes back."""
        if not self.loaded:
            self._send("load", *self._contents())
            self.loaded = True
        assert self.visit.worker
        submission = self.submission
        self.visit.worker.start_meter(submission.limits, submission.deadline, submission.stuck)
        return self._send(function, *args)

    def output(self) -> str:
        return self.visit.worker.output.take(_OUTPUT_SECONDS) if self.visit.worker else ""

    def close(self) -> str:
        """Return what was printed last. The worker is never reused, since it holds the suite."""
        if self.visit.worker:
            self.visit.worker.end()
        return self.visit.close()

    def _send(self, function: str, *args: Any) -> Any:
        request = encode({"module": SUITE_RUNNER, "name": function, "args": args, "kwargs": {}})
        return self.visit.call("the test", request).value

    def _contents(self) -> tuple[Any, ...]:
        stage, job = self.submission.stage, self.submission.job
        folder, modules, data = stage.assignment.folder, {}, {}
        for name in (self.file, *stage.assignment.suites[self.file]):  # Modules come first.
            path = folder / name
            if not name.startswith(_HIDDEN_DATA):
                modules[path.stem] = _without(_text_of(path), path.stem, self.omitted or [])
            elif self.omitted is None or any(path.name in text for text in modules.values()):
                data[name.removeprefix(_HIDDEN_DATA)] = path.read_bytes()
        handed_in = list(itertools.islice(_names_in(job.submission), _MAX_LISTED))
        recording = job.recordings is None
        return (
            str(stage.root),
            Path(self.file).stem,
            modules,
            data,
            None if recording else handed_in,
        )


def _text_of(path: Path) -> str:
    content = path.read_bytes()
    text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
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
