"""Put one edit after another into the student's loaded code, and see what each does to a test."""

from __future__ import annotations

import ast
import sys
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from tensormark._protocol.codec import decode
from tensormark._protocol.messages import UNSURE, Edit, Edits, ListEdits, Screen, Screened, TryEdit
from tensormark._protocol.nesting import leaves
from tensormark._support.digests import digest
from tensormark._worker.calling.calls import perform
from tensormark._worker.calling.objects import forget_objects
from tensormark._worker.edits.candidates import SourceFunction, list_edits, replaced, statements_in
from tensormark._worker.edits.loaded import LoadedCode
from tensormark._worker.edits.scopes import LineTracer
from tensormark._worker.state import seed_generators

Result = tuple[bytes, str]  # A call's encoded value, and the arguments it changed or its error.


class Editor:
    def __init__(self, code: LoadedCode, device: str, limit: int) -> None:
        self._code, self._device, self._limit = code, device, limit
        self._tracer = LineTracer({})
        self._has_while = False
        self._definitions: dict[str, list[SourceFunction]] = {}
        self._calls: list[bytes] = []  # Those that were last screened.
        self._unedited: list[Result] = []  # Of the calls that are needed.
        self._wanted: list[tuple[float, float]] = []

    def start(self, request: TryEdit) -> None:
        """Begin the test anew, with this edit alone. Without one, the next calls are watched."""
        forget_objects()
        sys.modules.pop("adapters", None)  # They may keep a test's objects too.
        seed_generators(request.seed, self._device)
        sys.settrace(None)
        self._code.restore()
        if request.edit:
            self._apply(request.edit)
        files = {self._code.path_of(file): file for file in request.files}
        self._tracer = LineTracer(files, request.steps)
        # Counting lines is slow, and only a `while` loop is likely to become endless.
        if self._has_while if request.steps else not request.edit:
            self._tracer.start()

    def stop(self) -> None:
        """Forget the loaded code, in a process that will import it again."""
        if self._tracer.steps:
            sys.settrace(None)
        self._code.forget()

    def edits(self, request: ListEdits) -> Edits:
        sys.settrace(None)
        scopes = self._tracer.scopes
        files = sorted({file for file, _ in scopes}) if request.most else []
        definitions = [one for file in files for one in self._definitions_of(file)]
        return Edits(list_edits(definitions, scopes, request), sorted(scopes), self._tracer.steps)

    def screen(self, request: Screen) -> Screened:
        """Repeat a failing test's calls under each edit, to tell which are worth a real run."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if request.calls != self._calls:  # A gradient check makes hundreds, and needs few.
                every = list(self._replay(request, None, len(request.calls)))
                count, self._wanted = _needed(request, every)
                self._calls, self._unedited = request.calls, every[:count]
            count, marks = len(self._unedited), []
            for edit in request.edits:
                try:
                    results = self._replay(request, edit, count)
                    marks.append(_mark(results, self._unedited, self._wanted))
                except (SyntaxError, ValueError):  # The edit does not compile.
                    marks.append("")
            # Code that keeps state from one run to the next cannot be judged in this way.
            repeats = list(self._replay(request, None, count)) == self._unedited
        return Screened(marks if repeats else None)

    def _replay(self, request: Screen, edit: Edit | None, count: int) -> Iterator[Result]:
        self.start(TryEdit(edit, request.files, request.steps, request.seed))
        for call in request.calls[:count]:
            try:
                reply = perform(call, self._limit)
            except BaseException as error:
                yield b"", type(error).__name__
            else:
                yield reply.value, str(reply.changed)

    def _definitions_of(self, file: str) -> list[SourceFunction]:
        if file not in self._definitions:
            self._definitions[file] = self._code.read(file)
            nodes = (node for one in self._definitions[file] for node in ast.walk(one.node))
            self._has_while |= any(isinstance(node, ast.While) for node in nodes)
        return self._definitions[file]

    def _apply(self, edit: Edit) -> None:
        for definition in self._definitions_of(edit.file):
            if definition.node.lineno <= edit.line <= (definition.node.end_lineno or 0):
                for old, parent in statements_in(definition.node):
                    if (old.lineno, old.col_offset) == (edit.statement_line, edit.column):
                        with replaced(parent, old, ast.parse(edit.text).body[0]):
                            self._code.replace(definition, self._code.compile(definition))
                        return


def _needed(request: Screen, unedited: list[Result]) -> tuple[int, list[tuple[float, float]]]:
    """Return how many calls lead to a wrong number, and the numbers that the last should give.

    That is known only if the test compares a result as it is, and not with another result.
    """
    results = [_numbers(value) for value, _ in unedited] if request.misses else []
    for count, numbers in enumerate(results, 1):
        wanted = [
            (right, slack)
            for wrong, right, slack in request.misses
            if _holds(numbers, wrong, 1e-10 * abs(wrong))
            and sum(_holds(other, wrong, 1e-10 * abs(wrong)) for other in results) == 1
            and not any(_holds(other, right, 1e-10 * abs(right)) for other in results)
        ]
        if wanted:
            return count, wanted
    return len(unedited), []


def _mark(
    results: Iterator[Result], unedited: list[Result], wanted: list[tuple[float, float]]
) -> str:
    seen = []
    for (value, note), (before, _) in zip(results, unedited, strict=True):
        seen.append((value, note))
        if not value and (before or len(seen) == len(unedited)):  # A test may expect an error.
            return "" if wanted else f"{note} in call {len(seen)}"
    numbers = _numbers(seen[-1][0]) if wanted else np.zeros(0)
    if seen == unedited or not all(_holds(numbers, *one) for one in wanted):
        return ""
    return UNSURE if wanted else digest([part for result in seen for part in result])


def _holds(numbers: Any, value: float, slack: float) -> bool:
    with np.errstate(all="ignore"):
        return bool((np.abs(numbers - value) <= slack).any())


def _numbers(encoded: bytes) -> Any:
    found = [np.zeros(0)]
    for value in leaves(decode(encoded)) if encoded else ():
        if isinstance(value, (int, float, np.ndarray)) and np.asarray(value).dtype.kind in "biuf":
            found.append(np.asarray(value, np.float64).ravel())
    return np.concatenate(found)
