"""A report as a summary for the terminal. Its own text is ASCII, for any console."""

from __future__ import annotations

import re
import sys
import textwrap
from collections.abc import Iterator

import click

from tensormark._model.report import CaseResult, ProblemResult, Report
from tensormark._model.rounding import to_cents
from tensormark._render.repeats import without_repeats
from tensormark._support.text import points

_WIDTH = 100
_SHOWN_FAILURES = 3  # For each problem, unless all are asked for.
_SHOWN_LINES = 10  # Of a message or of what was printed, likewise.
_NUMBER = re.compile(r"(?<![\w.])-?\d[\d.]*(e[-+]?\d+)?")
_CREDIT_MAY_COME = (
    "Where a problem fails only because an earlier one does, your published grade may give its "
    "points back."
)


def tolerate_any_console() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")


def summary(
    report: Report,
    everything: bool = True,
    command: str = "python check.py {}",
    for_staff: bool = False,
    debug_command: str = "",
) -> str:
    """Unless `everything` is shown, `command` is how to ask for the rest of a problem."""
    lines = [click.style(report.title, bold=True), ""]
    for note in report.notes:
        lines += _block(f"Note: {note}", 0, fg="yellow")
    lines += [""] if report.notes else []
    if report.status != "no_submission":
        width = max(len(_heading(problem)) for problem in report.problems)
        details = _Details(everything, command, debug_command)
        lines += _first_to_fix(report)
        for problem in report.problems:
            lines += _problem(problem, width, details)
        lines.append("")
    for fault in dict.fromkeys(report.faults):
        lines += _block(f"Grader fault: {fault}", 0, fg="magenta")
    for doubt in report.doubts if for_staff else ():
        lines += _block(f"For staff: {doubt}", 0, fg="magenta")
    passed = all(result.passed for result in report.results)
    score = f"Score: {points(report.cents)} / {points(report.max_cents)}"
    score += " (not final: the grader failed)" if report.faults else ""
    lines.append(click.style(score, bold=True, fg="green" if passed else None))
    if withheld := report.withheld_cents:
        lines.append(f"Hidden tests hold {points(withheld)} more points.")
    if report.points_by_hand:
        lines.append(f"Staff grade {report.points_by_hand:g} more points by hand.")
    if report.credit_may_come:
        lines += _block(_CREDIT_MAY_COME, 0)
    for name, value, _ in report.leaderboard:
        lines.append(f"Leaderboard, {name}: {value if isinstance(value, str) else f'{value:.6g}'}")
    return "\n".join([*lines, *_block(report.conditions * for_staff, 0, dim=True)])


def failure_in_full(result: CaseResult) -> str:
    return "\n".join(_Details(True, "", "").failure([result], with_call=True))


def _first_to_fix(report: Report) -> list[str]:
    """Name the first failing problem that builds on no other, if there is a choice."""
    failing = [one for one in report.problems if not all(test.passed for test in one.results)]
    roots = [one for one in failing if not one.advice]
    if len(failing) < 2 or not roots:
        return []
    return [click.style(f"Start with {roots[0].id}.", bold=True), ""]


def _heading(problem: ProblemResult) -> str:
    return f"{problem.problem.id}: {problem.problem.label}"


def _problem(problem: ProblemResult, width: int, details: _Details) -> Iterator[str]:
    failed = [result for result in problem.results if not result.passed]
    unwritten = bool(failed) and all(result.cause == "unimplemented" for result in failed)
    word, colour = (
        ("TODO", "yellow") if unwritten else ("FAIL", "red") if failed else ("PASS", "green")
    )
    score = f"{points(problem.cents):>5} / {points(problem.max_cents)}"
    if not problem.results:
        word, colour, score = "----", "white", "  only hidden tests"
    yield f"{click.style(word, fg=colour, bold=True)}  {_heading(problem):<{width}}  {score}"
    if problem.carried and (regained := to_cents(problem.carried.points)):
        yield from _block(
            f"Carried forward: {points(regained)}, lost only to an earlier error.", 6, fg="green"
        )
    if problem.mistake:
        yield from _block(f"Recognised mistake: {problem.mistake}", 6, fg="cyan", bold=True)
        yield from _block(problem.hint, 6, fg="cyan")
    if problem.suspect:
        yield from _block(problem.suspect.advice, 6, fg="cyan", bold=True)
    if problem.advice and not unwritten:
        yield from _block(problem.advice, 6, fg="yellow")
    if unwritten:
        yield from details.stubs(failed)
    elif details.everything or not problem.advice:
        yield from details.failures(problem.id, failed)


class _Details:
    """Writes the failures below each problem's row, and remembers what it has shown."""

    def __init__(self, everything: bool, command: str, debug_command: str) -> None:
        self.everything = everything
        self.command = command
        self.debug_command = debug_command
        self.shown_under: dict[str, str] = {}  # A problem's id, by message.
        self.seen: set[str] = set()

    def stubs(self, failed: list[CaseResult]) -> Iterator[str]:
        messages = list(dict.fromkeys(result.message for result in failed))
        new = [message for message in messages if message not in self.seen]
        self.seen.update(messages)
        for message in messages if self.everything else new or messages[:1]:
            yield from _block(message, 6)

    def failures(self, problem: str, failed: list[CaseResult]) -> Iterator[str]:
        alike: dict[str, list[CaseResult]] = {}
        for result in failed:
            by_numbers = self.everything or result.cause  # An exception's numbers are its lines.
            kind = result.message if by_numbers else _NUMBER.sub("", result.message)
            alike.setdefault(kind, []).append(result)
        groups = list(alike.values())
        shown = groups if self.everything else groups[:_SHOWN_FAILURES]
        for group in shown:
            earlier = self.shown_under.setdefault(group[0].message, problem)
            if earlier == problem or self.everything:
                yield from self.failure(group, with_call=self.everything or group is shown[0])
            else:
                yield from _block(f"{_title(group)}: as under {earlier}.", 6, fg="red")
        if left_out := sum(map(len, groups[len(shown) :])):
            yield f"      ... and {left_out} more. See them with: {self.command.format(problem)}"
        if self.debug_command and failed and failed[0].call:
            yield f"      Step through it with: {self.debug_command.format(problem)}"

    def failure(self, group: list[CaseResult], with_call: bool) -> Iterator[str]:
        first = group[0]
        yield from _block(_title(group), 6, fg="red")
        yield from _block(self._brief(first.message), 10)
        yield from _block(first.call * with_call, 10)
        if output := self._brief(first.output):
            yield from _block(f"Your code printed:\n{textwrap.indent(output, '  ')}", 10, dim=True)

    def _brief(self, text: str) -> str:
        lines = without_repeats(text, self.seen).splitlines()
        if not self.everything and len(lines) > _SHOWN_LINES:
            half = _SHOWN_LINES // 2  # A hint, or the last thing printed, comes at the end.
            lines[half:-half] = [f"[... {len(lines) - _SHOWN_LINES} more lines ...]"]
        return "\n".join(lines)


def _title(group: list[CaseResult]) -> str:
    case = group[0].case
    others = f" (and {len(group) - 1} more like it)" if len(group) > 1 else ""
    return f"x {case.name}{'' if case.public else ' [hidden]'}{others}"


def _block(
    text: str, indent: int, fg: str | None = None, bold: bool = False, dim: bool = False
) -> list[str]:
    lines = []
    for line in text.splitlines():
        # Indented lines are code or output, which must stay as they are.
        wrap = not line.startswith(" ")
        lines += (
            textwrap.wrap(line, _WIDTH - indent, break_long_words=False, break_on_hyphens=False)
            if wrap
            else [line]
        )
    styled = fg or bold or dim
    return [
        " " * indent
        + (click.style(line, fg, bold=bold or None, dim=dim or None) if styled else line)
        for line in lines
    ]
