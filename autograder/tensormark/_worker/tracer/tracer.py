"""Take the probes' reports, and keep the most telling run of each function."""

from __future__ import annotations

import builtins
import contextlib
import functools
import inspect
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from types import CodeType, FrameType, TracebackType
from typing import Any

import numpy as np

from tensormark._protocol.brief import brief
from tensormark._protocol.messages import StartTracing, Traced, TracedLine, TracedRun, TracedValue
from tensormark._protocol.tensors import is_torch_tensor
from tensormark._source.covers import holds_cover, is_covered
from tensormark._worker.calling.calls import contents_of
from tensormark._worker.edits.candidates import SourceFunction, with_helpers
from tensormark._worker.edits.loaded import LoadedCode
from tensormark._worker.edits.scopes import TooManySteps
from tensormark._worker.tracer.probes import START, ProbedStatement, add_probes

_VISITS = 3  # A line in a loop has its values noted this many times.
# Tracing stops at a count, and not at a time, so that feedback is the same on any machine.
_MAX_STEPS = 150_000
_STEPS_FOR_A_VALUE = 20
_WATCHED_BYTES = 2**20  # A larger argument is not watched for changes.


class Tracer:
    def __init__(self, code: LoadedCode) -> None:
        self._code = code
        self._files: dict[str, str] = {}
        self._kept: dict[str, _Notes] = {}  # By function.
        # Made once, since a process may trace several tests.
        self._definitions = functools.cache(code.read)
        self._with_probes = functools.cache(self._compile_with_probes)
        self.statements: list[ProbedStatement] = []
        self.watches_arguments = self.has_met_nan = False
        self.call = self.runs = self._steps = 0

    def start(self, request: StartTracing) -> None:
        """Trace all later calls of this test."""
        self._files = {self._code.path_of(file): file for file in request.files}
        self._kept = {}
        self.watches_arguments, self.has_met_nan = request.watches_arguments, False
        self.call = self.runs = self._steps = 0
        vars(builtins)[START] = self._begin_run
        files = filter(self._code.functions_in, request.files)
        every = [definition for file in files for definition in self._definitions(file)]
        # Probes take time to add, so another problem's function gets them only if it is named.
        for definition in with_helpers([one for one in every if _is_related(one, request)], every):
            with contextlib.suppress(ValueError):  # It stays as it is.
                if code := self._with_probes(definition):
                    self._code.replace(definition, code)

    def _compile_with_probes(self, definition: SourceFunction) -> CodeType | None:
        with contextlib.suppress(SyntaxError, ValueError):
            add_probes(definition.node, definition.name, self.statements)
            return self._code.compile(definition)
        return None

    def traced(self) -> Traced:
        """Stop tracing, and leave the process as it was."""
        self._code.restore()
        vars(builtins).pop(START, None)
        runs = sorted(self._kept.values(), key=lambda notes: notes.number)
        return Traced([notes.as_data() for notes in runs], self._steps > _MAX_STEPS)

    def step(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > _MAX_STEPS:
            raise TooManySteps

    def keep(self, notes: _Notes) -> None:
        """Keep a function's first run in the latest call, unless a later one is more telling."""
        kept = self._kept.get(notes.name)
        if kept is None or notes.interest > kept.interest:
            self._kept[notes.name] = notes

    def _begin_run(self, name: str, line: int) -> _Notes:
        frame = sys._getframe(1)
        self.runs += 1
        return _Notes(self, frame, self._files[frame.f_code.co_filename], name, line)


@dataclass
class _LineNotes:
    visits: int = 0
    values: list[list[TracedValue]] = field(default_factory=list)
    mark: str = ""
    about: list[TracedValue] = field(default_factory=list)


class _Notes:
    """One run of one function. The probes call its public methods."""

    def __init__(self, tracer: Tracer, frame: FrameType, file: str, name: str, line: int) -> None:
        self._tracer, self._frame = tracer, frame
        self.name, self._file, self._line = name, file, line
        self.number, self._call = tracer.runs, tracer.call
        self._lines: dict[int, _LineNotes] = defaultdict(_LineNotes)
        self._parts: dict[str, Any] = {}  # Of the statement that is running, by their text.
        self._runs_before = tracer.runs  # Before the statement that is running.
        names, rest, keywords, scope = inspect.getargvalues(frame)
        given = {name: scope[name] for name in (*names, rest, keywords) if name and name != "self"}
        self._arguments = self._described(given)
        tracer.has_met_nan |= any(map(_has_nan, given.values()))
        self._given = given if tracer.watches_arguments else {}
        self._contents = {name: contents_of(given[name], _WATCHED_BYTES) for name in self._given}

    def __enter__(self) -> _Notes:
        self._tracer.keep(self)
        return self

    def __exit__(self, _: Any, error: BaseException | None, at: TracebackType | None) -> None:
        if at and isinstance(error, Exception):
            for index, statement in enumerate(self._tracer.statements):
                is_here = statement.line <= at.tb_lineno <= statement.last_line
                if is_here and statement.function == self.name:
                    self._lines[index].mark = "raises"
                    self._lines[index].about = self._described(self._operands(statement), True)
        self._tracer.keep(self)

    @property
    def interest(self) -> tuple[int, bool, bool]:
        marks = {line.mark for line in self._lines.values()} - {""}
        return self._call, "raises" in marks, bool(marks)

    def ran(self, index: int) -> None:
        self._lines.setdefault(index, _LineNotes())
        self._parts.clear()
        self._runs_before = self._tracer.runs

    def part(self, text: str, value: Any) -> Any:
        self._parts[text] = value
        return value

    def tested(self, index: int, condition: Any) -> bool:
        holds = bool(condition)
        line = self._visit(index)
        if (seen := [("", str(holds))]) not in line.values:
            line.values.append(seen)
        return holds

    def made(self, index: int, *values: Any) -> None:
        self._note(index, dict(zip(self._tracer.statements[index].made, values, strict=True)))

    def gave(self, index: int, value: Any) -> Any:
        self._note(index, {"": value})
        return value

    def dropped(self, index: int, result: Any, owner: Any = None) -> None:
        """A statement that is only an expression has ended. `owner` had its method called."""
        statement = self._tracer.statements[index]
        is_shown = _is_array(owner) or isinstance(owner, (list, dict, set))
        self._note(index, {statement.made[0]: owner} if is_shown else {})
        # A function of the student's own may have been called for what else it does.
        is_for_effect = statement.may_be_for_effect or self._tracer.runs > self._runs_before
        if is_for_effect or not _is_array(result):
            return
        # numpy also takes `out` by position, and then returns that very array.
        if not any(result is operand for operand in self._read(statement).values()):
            self._mark(index, "unused")

    def _visit(self, index: int) -> _LineNotes:
        self._parts.clear()
        self._lines[index].visits += 1
        self._tracer.step()
        return self._lines[index]

    def _note(self, index: int, values: dict[str, Any]) -> None:
        tracer, line = self._tracer, self._visit(index)
        if line.visits > _VISITS:
            return
        line.values.append(self._described(values))
        if not tracer.has_met_nan and any(map(_has_nan, values.values())):
            tracer.has_met_nan = True
            self._mark(index, "NaN")
        for name, before in self._contents.items():
            if contents_of(self._given[name], _WATCHED_BYTES) != before:
                self._contents = {}
                self._mark(index, "changes", {name: self._given[name]})
        if self._loses_gradient(tracer.statements[index]):
            self._mark(index, "gradient")

    def _mark(self, index: int, mark: str, about: dict[str, Any] | None = None) -> None:
        line = self._lines[index]
        if not line.mark:
            line.mark, line.about = mark, self._described(about or {})

    def _loses_gradient(self, statement: ProbedStatement) -> bool:
        torch = sys.modules.get("torch")
        if not torch or (torch.is_grad_enabled() and not statement.leaves_the_graph):
            return False
        return any(is_torch_tensor(x) and x.requires_grad for x in self._read(statement).values())

    def _operands(self, statement: ProbedStatement) -> dict[str, Any]:
        """Return a statement's variables, and the largest parts of it that were worked out."""
        texts = list(self._parts)
        largest = (text for text in texts if sum(text in other for other in texts) == 1)
        return {text: self._parts[text] for text in largest} | self._read(statement)

    def _read(self, statement: ProbedStatement) -> dict[str, Any]:
        """Return the data that a statement names. Functions and modules would only be noise."""
        found = {}
        for name in statement.reads:
            with contextlib.suppress(Exception):
                value = eval(name, self._frame.f_globals, self._frame.f_locals)
                is_code = inspect.ismodule(value) or inspect.isroutine(value)
                if name != "self" and not (is_code or inspect.isclass(value)):
                    found[name] = value
        arrays = tuple(f"{name}." for name, value in found.items() if _is_array(value))
        return {name: value for name, value in found.items() if not name.startswith(arrays)}

    def _described(self, values: dict[str, Any], with_dtype: bool = False) -> list[TracedValue]:
        self._tracer.step(_STEPS_FOR_A_VALUE * len(values))
        described: list[TracedValue] = []
        for name, value in values.items():
            with contextlib.suppress(Exception):
                twin = next(other for other in values if values[other] is value)
                is_shared = twin != name and (_is_array(value) or isinstance(value, (list, dict)))
                text = f"the same object as {twin}" if is_shared else brief(value, with_dtype)
                described.append((name, text))
        return described

    def as_data(self) -> TracedRun:
        lines: list[TracedLine] = []
        for index, line in sorted(self._lines.items()):
            place = self._tracer.statements[index][:2]
            lines.append(TracedLine(*place, line.visits, line.values, line.mark, line.about))
        return TracedRun(self._file, self.name, self._line, self._call, self._arguments, lines)


def _is_related(definition: SourceFunction, request: StartTracing) -> bool:
    """A class counts as a whole, since one method reads what another stored."""
    name = definition.name
    whole = name.rpartition(".")[0] if definition.owner else name
    is_own = is_covered(name, request.covers) or holds_cover(whole, request.covers)
    return is_own or not is_covered(name, request.others)


def _is_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) or is_torch_tensor(value)


def _has_nan(value: Any) -> bool:
    with contextlib.suppress(Exception):  # As for a tensor that has no numbers.
        if is_torch_tensor(value):
            return bool(value.isnan().any())
        if isinstance(value, (float, np.floating, np.ndarray)):
            return bool(np.isnan(value).any())
    return False
