"""A report as a summary for the terminal. Its own text is ASCII, for any console."""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Iterator

import click

from tensormark._model import CaseResult, ProblemResult, Report, to_cents
from tensormark._support import points

_WIDTH = 100
_SHOWN_FAILURES = 3  # For each problem, unless all are asked for.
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
) -> str:
    """Unless `everything` is shown, `command` is how to ask for the rest of a problem."""
    lines = [click.style(report.title, bold=True), ""]
    for note in report.notes:
        lines += _block(f"Note: {note}", 0, fg="yellow")
    lines += [""] if report.notes else []
    if report.status != "no_submission":
        width = max(len(_heading(problem)) for problem in report.problems)
        for problem in report.problems:
            lines += _problem(problem, width, everything, command)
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
    return "\n".join([*lines, *_block(report.conditions, 0, dim=True)])


def _heading(problem: ProblemResult) -> str:
    return f"{problem.problem.id}: {problem.problem.label}"


def _problem(problem: ProblemResult, width: int, everything: bool, command: str) -> Iterator[str]:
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
    by_message: dict[str, list[CaseResult]] = {}
    for result in failed:
        by_message.setdefault(result.message, []).append(result)
    groups = list(by_message.values())
    shown = (
        groups if everything or unwritten else groups[: 1 if problem.advice else _SHOWN_FAILURES]
    )
    for group in shown:
        yield from _block(group[0].message, 6) if unwritten else _failure(group)
    if left_out := sum(map(len, groups[len(shown) :])):
        yield f"      ... and {left_out} more. See them with: {command.format(problem.problem.id)}"


def _failure(group: list[CaseResult]) -> Iterator[str]:
    first = group[0]
    others = f" (and {len(group) - 1} more like it)" if len(group) > 1 else ""
    yield from _block(
        f"x {first.case.name}{'' if first.case.public else ' [hidden]'}{others}", 6, fg="red"
    )
    yield from _block(first.message, 10)
    if first.output:
        yield from _block(
            f"Your code printed:\n{textwrap.indent(first.output, '  ')}", 10, dim=True
        )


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
