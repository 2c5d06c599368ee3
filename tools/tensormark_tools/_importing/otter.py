"""Read one of Otter's master notebooks."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

import yaml

from tensormark._intake.notebook.reading import NotebookCell
from tensormark._source.parsing import statements_of
from tensormark._support.errors import CourseError
from tensormark._support.text import indent_of, is_code
from tensormark_tools._course.markers import BEGIN, END, STARTER
from tensormark_tools._importing.draft import DraftNotebook, DraftTest, as_answer, plain_python

_HEADING = re.compile(
    r"(?i)#\s*(?:ASSIGNMENT\s+CONFIG|(BEGIN|END)\s+(QUESTION|PROMPT|SOLUTION|TESTS))\s*$"
)
_FENCE = re.compile(r"(?s)\s*```otter\s*\n(.*?)\s*```\s*")
_IGNORED_CELL = re.compile(r"(?i)#+\s*ignore\s*#*\s*(\n|$)")
_IGNORED_LINES = re.compile(
    r"(?ims)^[ \t]*#\s*BEGIN\s*IGNORE.*?(?:# END IGNORE[ \t]*$\n?|\Z)|^[^\n]*# IGNORE[ \t]*$\n?"
)
_TEST_CONFIG = re.compile(
    r"(?is)[^\n]*#\s*BEGIN\s*TEST\s*CONFIG[^\n]*\n(.*?)^[^\n]*#\s*END\s*TEST\s*CONFIG[^\n]*\n?",
    re.MULTILINE,
)
_NOT_BROUGHT = ("autograder_files", "student_files", "plugins", "environment", "variables")
_EDGE = re.compile(r"(?:^|(?<=[\s;\"']))#\s*(BEGIN|END) (SOLUTION|PROMPT)( NO PROMPT)?\s*$")
_SOLUTION_LINE = re.compile(r"(.*?)\s*# ?SOLUTION( NO PROMPT\s*$)?")
_TARGET = re.compile(r"\s*[\w.]+(?:\[[^=]*\])?(?:,\s*[\w.]+(?:\[[^=]*\])?)*\s*=(?!=)")
_Pair = tuple[str | None, str | None]  # A line of the reference, and one of the starter.


class _OtterTest(NamedTuple):
    cell: int
    config: dict[str, Any]
    run: dict[str, Any]  # As in `DraftTest`.


@dataclass
class _OtterQuestion:
    number: int  # Of its first cell.
    config: dict[str, Any]
    start: int  # Where it starts among the draft's cells.
    tests: list[_OtterTest] = field(default_factory=list)


def is_otter(cells: list[NotebookCell]) -> bool:
    return any(map(_heading, cells))


def read_otter(draft: DraftNotebook, cells: list[NotebookCell]) -> list[str]:
    """Return the files and folders that students are given with the notebook."""
    config: dict[str, Any] = {}
    question, block = None, ""
    for cell in cells:
        if heading := _heading(cell):
            edge, kind, rest = heading
            if not kind:
                config = _settings(rest, draft, cell.number)
                for key in filter(config.get, _NOT_BROUGHT):
                    draft.note(cell.number, f"the setting {key} is left out.")
            elif (edge, kind) == ("BEGIN", "QUESTION") and not question:
                settings = _settings(rest, draft, cell.number)
                question = _OtterQuestion(cell.number, settings, len(draft.cells))
            elif (edge, kind) == ("END", "QUESTION") and question and not block:
                _finish(question, draft)
                question = None
            elif question and kind != "QUESTION" and block == ("" if edge == "BEGIN" else kind):
                block = kind if edge == "BEGIN" else ""
            else:
                raise draft.error(cell.number, f"{edge} {kind} is out of place")
        elif _IGNORED_CELL.match(cell.source):
            continue
        elif question and block == "TESTS":
            if cell.is_code and cell.source.strip():
                question.tests.append(_test(cell, config, draft))
        elif cell.is_code:
            text = _with_seed(_IGNORED_LINES.sub("", cell.source), config, draft, cell.number)
            draft.add(cell, with_our_markers(text, f"{draft.origin}, cell {cell.number}"))
        elif not question or block != "SOLUTION":
            draft.add(cell, _IGNORED_LINES.sub("", cell.source))
        elif question.config.get("manual"):
            draft.add(cell, as_answer(cell.source))
        else:
            draft.note(cell.number, "it is left out: a solution in prose, which nobody marks.")
    if question:
        raise draft.error(question.number, "BEGIN QUESTION is never closed")
    return [str(name) for name in config.get("files") or ()]


def _heading(cell: NotebookCell) -> tuple[str, str, str] | None:
    """Return the edge and kind of the block that a cell opens or closes, and the rest of it."""
    fenced = None if cell.is_code else _FENCE.fullmatch(cell.source)
    if not fenced and (cell.stored or {})["cell_type"] != "raw":
        return None
    first, _, rest = (fenced[1] if fenced else cell.source).strip().partition("\n")
    found = _HEADING.match(first)
    return ((found[1] or "").upper(), (found[2] or "").upper(), rest) if found else None


def _settings(text: str, draft: DraftNotebook, number: int) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(text) or {}
    except yaml.YAMLError:
        settings = None
    if not isinstance(settings, dict):
        raise draft.error(number, "its settings are not a YAML mapping")
    return settings


def _with_seed(text: str, config: dict[str, Any], draft: DraftNotebook, number: int) -> str:
    """Otter seeds a notebook only in grading. Here the seed is part of what students run."""
    seed, seeded = config.get("seed"), re.sub(r"(?m)[ \t]*# SEED[ \t]*$", "", text)
    if isinstance(seed, dict) and seed.get("variable"):
        assignment = rf"(?m)^([ \t]*{re.escape(str(seed['variable']))} *=)(?!=).*"
        seeded = re.sub(assignment, rf"\1 {seed.get('autograder_value')}", seeded)
    if seeded != text:
        draft.note(number, "students get its seed, so that their results are those of grading.")
    return seeded


def _test(cell: NotebookCell, config: dict[str, Any], draft: DraftNotebook) -> _OtterTest:
    source, settings = cell.source, dict[str, Any]()
    if found := _TEST_CONFIG.match(source):
        source, settings = source[found.end() :], _settings(found[1], draft, cell.number)
    elif found := re.match(r"(?i)\s*#[^\n]*\bhidden\b[^\n]*", source):
        source, settings = source[found.end() :], {"hidden": True}
    source = plain_python(source)
    run = {"source": source, "hint": str(settings.get("failure_message") or "")}
    tests = config.get("tests")
    if not isinstance(tests, dict) or tests.get("ok_format", True):
        outputs = (cell.stored or {}).get("outputs", ())
        shown = (one.get("text") or one.get("data", {}).get("text/plain", "") for one in outputs)
        return _OtterTest(cell.number, settings, run | {"output": "".join(shown)})
    function = next(iter(statements_of(source)), None)
    if not isinstance(function, ast.FunctionDef):
        raise draft.error(cell.number, "with `ok_format: false`, a test should be a function")
    names = (parameter.arg for parameter in function.args.args)
    given = ("globals()" if name == "env" else f"globals().get({name!r})" for name in names)
    call = f"{function.name}({', '.join(given)})"
    run["source"] = f"{ast.get_source_segment(source, function)}\n\n{call}"
    return _OtterTest(cell.number, settings, run)


def _finish(question: _OtterQuestion, draft: DraftNotebook) -> None:
    config = question.config
    name, points = str(config.get("name", "question")), config.get("points")
    if question.tests:
        draft.add_problem(name, _tests(name, question, draft))
    if not config.get("manual"):
        if not question.tests:
            draft.note(question.number, f"{name} has no tests and is not manual, so has no points.")
    elif question.tests or points is None:
        draft.note(question.number, f"{name} has no points for marking by hand, so it gets 1.")
        draft.open_question(name, 1, question.start)
    elif isinstance(points, int | float) and points > 0:
        draft.open_question(name, points, question.start)
    else:
        draft.note(question.number, f"{name} has no points to mark by hand, so it is no question.")


def _tests(name: str, question: _OtterQuestion, draft: DraftNotebook) -> list[DraftTest]:
    weights, all_or_nothing = _weights(question, draft), question.config.get("all_or_nothing")
    tests = []
    for number, (test, weight) in enumerate(zip(question.tests, weights, strict=True), 1):
        title, is_hidden = f"{name} - {number}", bool(test.config.get("hidden"))
        weight = 0 if all_or_nothing else weight
        tests.append(DraftTest(test.cell, title, [test.run], weight, is_hidden))
    if all_or_nothing:
        runs, is_hidden = [one.run for one in question.tests], any(one.is_hidden for one in tests)
        tests.append(DraftTest(question.number, f"{name} - all", runs, sum(weights), is_hidden))
    return tests


def _weights(question: _OtterQuestion, draft: DraftNotebook) -> list[float]:
    """Tests without points of their own share what is left of the question's."""
    total: Any = question.config.get("points")
    own: list[Any] = [one.config.get("points") for one in question.tests]
    if isinstance(total, dict):
        total = total.get("each", 1) * len(own)
    elif isinstance(total, list) and len(total) == len(own):
        total, own = None, total
    if not all(one is None or isinstance(one, int | float) for one in (total, *own)):
        raise draft.error(question.number, "its points should be a number, or one for each test")
    given = sum(filter(None, own))
    left = ((given or 1) if total is None else total) - given
    if left < -1e-9:
        raise draft.error(question.number, "its tests have more points than it has")
    return [max(left, 0) / own.count(None) if one is None else one for one in own]


def with_our_markers(text: str, where: str) -> str:
    """Turn Otter's ways of marking a solution into regions, with the prompts that it leaves."""
    lines = []
    for is_given, run in groupby(_pairs(text, where), key=lambda pair: pair[0] == pair[1]):
        pairs = list(run)
        solution = [line for line, _ in pairs if line is not None]
        prompt = [line for _, line in pairs if line is not None]
        if is_given or not any(map(is_code, solution)):
            lines += prompt
            continue
        margin = indent_of(next(filter(is_code, solution)))
        # Otter's bare `...` says less than our own stub does.
        is_bare = [line.strip() for line in prompt] == ["..."]
        starter = [] if is_bare else [_as_starter(line, margin) for line in prompt or [""]]
        lines += [margin + BEGIN, *solution, *starter, margin + END]
    return "\n".join(lines)


def _as_starter(line: str, margin: str) -> str:
    margin = margin if line.startswith(margin) else ""
    return f"{margin}{STARTER} {line.removeprefix(margin)}".rstrip()


def _pairs(text: str, where: str) -> Iterator[_Pair]:
    block = ""
    for line in text.split("\n"):
        if edge := _EDGE.search(re.sub(r"#+", "#", line)):
            if block != ("" if edge[1] == "BEGIN" else edge[2]):
                raise CourseError(f'{where}: "{line.strip()}" has no partner.')
            block = edge[2] if edge[1] == "BEGIN" else ""
            if block == "SOLUTION" and not edge[3]:
                yield None, f"{indent_of(line)}..."
        elif block == "PROMPT":
            yield None, line
        elif found := _SOLUTION_LINE.match(line):
            target = _TARGET.match(found[1])
            blank = f"{target[0]} ..." if target else f"{indent_of(line)}..."
            yield found[1], None if block or found[2] else blank
        else:
            yield line, None if block else line
    if block:
        raise CourseError(f"{where}: BEGIN {block} is never closed.")
