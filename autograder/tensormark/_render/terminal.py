"""A report as a summary for the terminal. Its own text is ASCII, for any console."""

from __future__ import annotations

import re
import sys
import textwrap
from collections.abc import Iterator
from typing import Any, Literal

import click

from tensormark._model.report import CaseResult, ProblemResult, Report
from tensormark._model.rounding import to_cents
from tensormark._render.results import points_elsewhere, without_repeats
from tensormark._support.text import points

# An overview traces one problem, and passes over those that build on a failing one. Problems that
# were "named" each get a failure with its trace.
Detail = Literal["overview", "named", "verbose"]

_WIDTH = 100
_MESSAGE_LINES, _PRINTED_LINES, _OTHER_FAILURES = 9, 4, 3
_NUMBER = re.compile(r"(?<![\w.])-?\d[\d.]*(e[-+]?\d+)?")
_PROBLEM_LINES = 30  # So that a check of one problem fits in 40 lines.
_CREDIT_MAY_COME = "Your published grade may give back points that only an earlier problem cost."


def tolerate_any_console() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")


def summary(
    report: Report, detail: Detail = "verbose", advice: str = "", for_staff: bool = False
) -> str:
    """`advice` says how to learn more of a failure. Any {} in it stands for the problem."""
    lines = [click.style(report.title, bold=True), ""]
    for note in report.notes:
        lines += _block(f"Note: {note}", 0, fg="yellow")
    lines += [""] if report.notes else []
    if report.status != "no_submission":
        lines += [*_problems(report, detail, advice), ""]
    return "\n".join([*lines, *totals(report, for_staff)])


def totals(report: Report, for_staff: bool = False) -> list[str]:
    lines = []
    for fault in dict.fromkeys(report.faults):
        lines += _block(f"Grader fault: {fault}", 0, fg="magenta")
    for doubt in report.doubts if for_staff else ():
        lines += _block(f"For staff: {doubt}", 0, fg="magenta")
    passed = all(result.passed for result in report.results)
    score = f"Score: {points(report.cents)} / {points(report.max_cents)}"
    score += " (not final: the grader failed)" if report.faults else ""
    lines.append(click.style(score, bold=True, fg="green" if passed else None))
    lines += _block(" ".join(points_elsewhere(report.withheld_cents, report.points_by_hand)), 0)
    if report.credit_may_come:
        lines.append(_CREDIT_MAY_COME)
    for name, value, _ in report.leaderboard:
        lines.append(f"Leaderboard, {name}: {value if isinstance(value, str) else f'{value:.6g}'}")
    return lines + (_block(report.conditions, 0, dim=True) if for_staff else [])


def _problems(report: Report, detail: Detail, advice: str) -> list[str]:
    failing = [one for one in report.problems if one.failed]
    roots = [one for one in failing if not one.advice]
    traced = next((one for one in roots if not _is_unwritten(one)), None)
    width = max(len(_heading(problem)) for problem in report.problems)
    lines, seen = [], set[str]()
    if len(failing) > 1 and roots:
        lines += [click.style(f"Start with {roots[0].id}.", bold=True), ""]
    for problem in report.problems:
        own = [_row(problem, width), *_diagnosis(problem)]
        is_in_detail = detail == "named" or problem is traced
        if _is_unwritten(problem):
            own += _stubs(problem, seen, detail == "overview")
        elif detail == "verbose":
            own += _every_failure(problem, seen)
        elif problem.failed and (is_in_detail or not problem.advice):
            own += first_failure(problem, _PROBLEM_LINES - len(own), is_in_detail)
            own += _block(advice.replace("{}", problem.id), 6, dim=True) if is_in_detail else []
        lines += own
    return lines


def _heading(problem: ProblemResult) -> str:
    return f"{problem.problem.id}: {problem.problem.label}"


def _is_unwritten(problem: ProblemResult) -> bool:
    return {result.cause for result in problem.failed} == {"unimplemented"}


def _row(problem: ProblemResult, width: int) -> str:
    word, colour, score = verdict(problem)
    return f"{click.style(word, fg=colour, bold=True)}  {_heading(problem):<{width}}  {score}"


def verdict(problem: ProblemResult) -> tuple[str, str, str]:
    """Return a problem's word, that word's colour, and its points."""
    word, colour = "FAIL", "red"
    score = f"{points(problem.cents):>5} / {points(problem.max_cents)}"
    if not problem.tests:
        word, colour, score = "----", "white", "  only hidden tests"
    elif not problem.failed:
        word, colour = "PASS", "green"
    elif problem.carried and problem.carried.points and problem.earned == problem.possible:
        word, colour = "FULL", "green"
    elif _is_unwritten(problem):
        word, colour = "TODO", "yellow"
    if problem.tests and problem.withheld_points:
        hidden = to_cents(problem.possible + problem.withheld_points) - problem.max_cents
        score = f"{score:<13}  + {points(hidden)} hidden"
    return word, colour, score


def _diagnosis(problem: ProblemResult) -> list[str]:
    lines = []
    if problem.carried and (regained := to_cents(problem.carried.points)):
        carried = f"Carried forward: {points(regained)}, lost only to an earlier error."
        lines += _block(carried, 6, fg="green")
    if problem.mistake:
        lines += _block(f"Recognised mistake: {problem.mistake}", 6, fg="cyan", bold=True)
        lines += _block(f"{problem.hint}\n{problem.mistake_place}", 6, fg="cyan")
    if problem.suspect:
        lines += _block(problem.suspect.advice, 6, fg="cyan", bold=True)
    if problem.advice and not _is_unwritten(problem):
        lines += _block(problem.advice, 6, fg="yellow")
    return lines


def _stubs(problem: ProblemResult, seen: set[str], only_new: bool) -> list[str]:
    messages = list(dict.fromkeys(result.message for result in problem.failed))
    new = [message for message in messages if message not in seen]
    seen.update(messages)
    return _block("\n".join((new or messages[:1]) if only_new else messages), 6)


def first_failure(problem: ProblemResult, most_lines: int, with_trace: bool = True) -> list[str]:
    """Show one failure and name the others. Its trace gets the lines that are left."""
    first, *others = problem.failed
    message = without_repeats(problem.message_of(first), set())
    lines = _block(_title(first), 6, fg="red")
    lines += _shortened(_block(_without_variations(message), 10), _MESSAGE_LINES)
    ending = _printed(without_repeats(first.output, set()), _PRINTED_LINES)
    if others:
        named = [_title(one) for one in others[:_OTHER_FAILURES]]
        if len(others) > _OTHER_FAILURES:
            named[-1] = f"... and {len(others) - len(named) + 1} more"
        ending += [click.style(f"      {title}", fg="red") for title in named]
    if with_trace and not problem.mistake:
        room = most_lines - len(lines) - len(ending)
        lines += _code(problem.call_of(first, room) or first.call)
    return lines + ending


def _every_failure(problem: ProblemResult, seen: set[str]) -> Iterator[str]:
    """`seen` has the warnings and hints that were shown before."""
    alike: dict[str, list[CaseResult]] = {}
    for result in problem.failed:
        alike.setdefault(result.message, []).append(result)
    for first, *others in alike.values():
        more = f" (and {len(others)} more like it)" if others else ""
        yield from _block(_title(first) + more, 6, fg="red")
        yield from _block(without_repeats(first.message, seen), 10)
        yield from _code(problem.call_of(first) or first.call)
        yield from _printed(without_repeats(first.output, seen))
    for result in problem.tests:
        if result.passed and (output := without_repeats(result.output, seen)):
            yield from _block(f"Passed: {result.case.name}", 6, fg="green")
            yield from _printed(output)


def _title(result: CaseResult) -> str:
    return f"x {result.case.name}{'' if result.case.public else ' [hidden]'}"


def _without_variations(message: str) -> str:
    """A test that checks step after step says the same of each, with other numbers."""
    kept: dict[str, str] = {}
    for line in message.splitlines():
        is_place = line.startswith(" ")
        kept.setdefault(line if is_place else _NUMBER.sub("", line.partition(". ")[0]), line)
    return "\n".join(kept.values())


def _shortened(lines: list[str], most: int | None) -> list[str]:
    """A hint, or the last thing printed, comes at the end, so the middle goes."""
    if most is None or len(lines) <= most:
        return lines
    gap = f"{' ' * 10}[... {len(lines) - most + 1} more lines ...]"
    return [*lines[: most // 2], gap, *lines[len(lines) - (most - 1) // 2 :]]


def _printed(output: str, most_lines: int | None = None) -> list[str]:
    lines = _shortened(_block(textwrap.indent(output, "  "), 10, dim=True), most_lines)
    return [*_block("Your code printed:", 10, dim=True), *lines] if lines else []


def _code(text: str) -> list[str]:
    """A trace is never wrapped, and its marked lines stand out."""
    return [
        " " * 6 + (click.style(line, bold=True) if line.startswith(">") else line)
        for line in text.splitlines()
    ]


def _block(text: str, indent: int, **style: Any) -> list[str]:
    """Wrap and indent text. `style` is as for `click.style`."""
    lines = []
    for line in text.splitlines():
        if line.startswith(" "):  # Code or output, which must stay as it is.
            lines.append(line)
        else:
            width = _WIDTH - indent
            lines += textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False)
    return [" " * indent + (click.style(line, **style) if style else line) for line in lines]
