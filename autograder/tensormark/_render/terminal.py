"""A report as a summary for the terminal. Its own text is ASCII, for any console."""

from __future__ import annotations

import sys
from typing import Literal

import click

from tensormark._model.report import ProblemResult, Report
from tensormark._model.rounding import to_cents
from tensormark._render.failures import block, every_failure, first_failure
from tensormark._render.results import points_elsewhere
from tensormark._support.text import points

# An overview traces one problem, and passes over those that build on a failing one. Problems that
# were "named" each get a failure with its trace.
Detail = Literal["overview", "named", "verbose"]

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
        lines += block(f"Note: {note}", 0, fg="yellow")
    lines += [""] if report.notes else []
    if report.status != "no_submission":
        lines += [*_problems(report, detail, advice), ""]
    return "\n".join([*lines, *totals(report, for_staff)])


def totals(report: Report, for_staff: bool = False) -> list[str]:
    lines = []
    for fault in dict.fromkeys(report.faults):
        lines += block(f"Grader fault: {fault}", 0, fg="magenta")
    for doubt in report.doubts if for_staff else ():
        lines += block(f"For staff: {doubt}", 0, fg="magenta")
    passed = all(result.passed for result in report.results)
    score = f"Score: {points(report.cents)} / {points(report.max_cents)}"
    score += " (not final: the grader failed)" if report.faults else ""
    lines.append(click.style(score, bold=True, fg="green" if passed else None))
    lines += block(" ".join(points_elsewhere(report.withheld_cents, report.points_by_hand)), 0)
    if report.credit_may_come:
        lines.append(_CREDIT_MAY_COME)
    for name, value, _ in report.leaderboard:
        lines.append(f"Leaderboard, {name}: {value if isinstance(value, str) else f'{value:.6g}'}")
    return lines + (block(report.conditions, 0, dim=True) if for_staff else [])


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
            own += every_failure(problem, seen)
        elif problem.failed and (is_in_detail or not problem.advice):
            own += first_failure(problem, _PROBLEM_LINES - len(own), is_in_detail)
            own += block(advice.replace("{}", problem.id), 6, dim=True) if is_in_detail else []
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
    if not problem.results:
        word, colour, score = "----", "white", "  only hidden tests"
    elif not problem.failed:
        word, colour = "PASS", "green"
    elif problem.carried and problem.carried.points and problem.earned == problem.possible:
        word, colour = "FULL", "green"
    elif _is_unwritten(problem):
        word, colour = "TODO", "yellow"
    if problem.results and problem.withheld_points:
        hidden = to_cents(problem.possible + problem.withheld_points) - problem.max_cents
        score = f"{score:<13}  + {points(hidden)} hidden"
    return word, colour, score


def _diagnosis(problem: ProblemResult) -> list[str]:
    lines = []
    if problem.carried and (regained := to_cents(problem.carried.points)):
        carried = f"Carried forward: {points(regained)}, lost only to an earlier error."
        lines += block(carried, 6, fg="green")
    if problem.mistake:
        lines += block(f"Recognised mistake: {problem.mistake}", 6, fg="cyan", bold=True)
        lines += block(f"{problem.hint}\n{problem.mistake_place}", 6, fg="cyan")
    if problem.suspect:
        lines += block(problem.suspect.advice, 6, fg="cyan", bold=True)
    if problem.advice and not _is_unwritten(problem):
        lines += block(problem.advice, 6, fg="yellow")
    return lines


def _stubs(problem: ProblemResult, seen: set[str], only_new: bool) -> list[str]:
    messages = list(dict.fromkeys(result.message for result in problem.failed))
    new = [message for message in messages if message not in seen]
    seen.update(messages)
    return block("\n".join((new or messages[:1]) if only_new else messages), 6)
