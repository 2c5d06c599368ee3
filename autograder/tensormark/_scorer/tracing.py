"""Repeat the calls of a failed public test under the tracer, and put its notes beside the code."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace

from tensormark._checks.state import Replay
from tensormark._model.assignment import Problem
from tensormark._model.traces import Trace, TraceBlock, TraceRow
from tensormark._protocol.calls import TestEnded
from tensormark._protocol.messages import (
    ListTraced,
    Ready,
    StartTracing,
    Traced,
    TracedRun,
    TracedValue,
)
from tensormark._sandbox.connection import Connection, Setting
from tensormark._sandbox.replies import StudentError
from tensormark._sandbox.session import GradingSession
from tensormark._source.covers import is_covered
from tensormark._source.parsing import code_lines
from tensormark._support.text import indent_of, printable

_SECONDS = 2  # Of CPU. The tracer stops itself long before, unless a library takes the time.
_MAX_FUNCTIONS, _MAX_LINES, _MAX_OPERANDS, _MAX_TEXT = 8, 100, 6, 200
_BRANCH = re.compile(r"\s*(else|finally|except\b.*|case\b.*):$")
_MARKS = {
    "raises": "raised the error",
    "NaN": "the first NaN",
    "unused": "its result is not used",
    "changes": "changes this argument:",
    "gradient": "no gradient flows back through this",
}


def trace(session: GradingSession, setting: Setting, test: str, replay: Replay) -> Trace:
    """Whatever goes wrong here only means that no function is shown."""
    problem = setting.problem
    assert problem
    limits = replace(setting.limits, cpu_seconds=_SECONDS, wall_seconds=None)
    connection = Connection(session, setting._replace(limits=limits), may_reuse=True)
    traced = Traced([], False)
    with contextlib.suppress(TestEnded, StudentError):
        worker = connection.open()
        worker.ask(_request(session, problem, replay), Ready)
        for request in replay.requests:
            with contextlib.suppress(TestEnded):  # The test may have expected an exception.
                connection.call("the trace", request)
        traced = worker.ask(ListTraced(), Traced)
    connection.close(may_stay=bool(traced.runs))  # Only then are the probes known to be gone.
    if traced.is_cut_short and all(run.call <= replay.before_call for run in traced.runs):
        return Trace(problem.id, test)  # It never got to the call that failed.
    marks = {"NaN", "unused", replay.concern} - {""}
    functions = _functions(session, problem, traced.runs, marks)
    return Trace(problem.id, test, functions[:_MAX_FUNCTIONS], traced.is_cut_short)


def _request(session: GradingSession, problem: Problem, replay: Replay) -> StartTracing:
    related = [problem, *session.assignment.prerequisites([problem.id])]
    unrelated = [one for one in session.assignment.problems if one not in related]
    covers = [name for one in related for name in one.covers]
    others = [name for one in unrelated for name in one.covers] if problem.covers else []
    return StartTracing(session.folders.own_files, covers, others, replay.concern == "changes")


def _functions(
    session: GradingSession, problem: Problem, runs: list[TracedRun], marks: set[str]
) -> list[TraceBlock]:
    assignment, folders = session.assignment, session.folders
    others = [name for one in assignment.problems if one != problem for name in one.covers]
    runs = [run for run in runs if run.file in folders.own_files]  # A worker's word, like the rest.
    last_call = max((run.call for run in runs), default=0)
    ranked: list[tuple[tuple[int, ...], TraceBlock]] = []
    for run in runs:
        file, name, line, call, arguments, _ = run
        is_own = is_covered(name, problem.covers) and name not in assignment.given
        # A helper that returned says little about an exception elsewhere.
        is_helper = "raises" not in marks and not is_covered(name, [*others, *assignment.given])
        own_marks = marks if call == last_call else marks - {"raises"}
        shown = [*_lines(session, run, own_marks)]
        is_marked = any(one.is_marked for one in shown)
        if is_own or (call == last_call and (is_helper or is_marked)):
            module = assignment.module_name(file.removeprefix(f"{session.submission.home}/"))
            function = TraceBlock(
                _tidy(name.removeprefix(f"{module}.")),
                folders.locate(file, line),
                [_tidy(f"{argument}={text}") for argument, text in arguments[:12]],
                shown,
                is_own,
                call < last_call,
            )
            # Of the functions that an error passed through, the one that began last raised it.
            rank = (0, -len(ranked)) if is_marked else (1, -call, not is_own, len(ranked))
            ranked.append((rank, function))
    return [function for _, function in sorted(ranked, key=lambda pair: pair[0])]


def _lines(session: GradingSession, run: TracedRun, marks: set[str]) -> Iterator[TraceRow]:
    """The code is read here, and never taken from the worker."""
    origin = session.submission.origins[run.file]
    source = ["", *code_lines(session.submission.text_of(run.file))]
    lines = run.lines[:_MAX_LINES]
    lines = [line for line in lines if run.line <= line.first <= line.last < len(source)]
    margin = min((len(indent_of(source[line.first])) for line in lines), default=0)

    def shown(first: int, last: int, note: str = "", is_marked: bool = False) -> TraceRow:
        indent = " " * ((len(indent_of(source[first])) - margin) // 2)
        code = " ".join(line.strip() for line in source[first : last + 1] if line)
        return TraceRow(origin.place(first)[0], indent + _tidy(code), _tidy(note), is_marked)

    for at, (first, last, visits, values, mark, about) in enumerate(lines):
        # Of several statements on one line, show the marked one, or else the last.
        if mark not in marks and any(
            other.first == first and (place > at or other.mark in marks)
            for place, other in enumerate(lines)
        ):
            continue
        above = next((line for line in range(first - 1, run.line, -1) if source[line]), 0)
        if _BRANCH.match(source[above]):
            yield shown(above, above)
        note = _note(values)
        if source[first].lstrip().startswith(("for ", "while ")) and visits != 1:
            note = f"{note} ({visits} times)".strip()
        if mark not in marks:
            yield shown(first, last, note)
            continue
        note = "" if mark in ("raises", "unused") else note
        yield shown(first, last, f"{note}  <- {_MARKS[mark]}".strip(), True)
        for value in about[:_MAX_OPERANDS]:
            yield TraceRow(None, "", _tidy(_named([value])), True)


def _note(values: list[list[TracedValue]]) -> str:
    """In a loop, give a line's first values, as far as they differ and there is room."""
    if not values:
        return ""
    note = _named(values[0])
    for seen in (seen for at, seen in enumerate(values[1:]) if seen != values[at]):
        longer = f"{note}, then {'; '.join(text for _, text in seen)}"
        if len(longer) > 70:
            break
        note = longer
    return note


def _named(values: list[TracedValue]) -> str:
    return "; ".join(f"{name}: {text}" if name else text for name, text in values)


def _tidy(text: str) -> str:
    text = printable(text[: _MAX_TEXT + 1]).replace("\n", " ")
    return text if len(text) <= _MAX_TEXT else f"{text[:_MAX_TEXT]}..."
