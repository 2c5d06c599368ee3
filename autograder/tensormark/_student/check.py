"""The `check.py` command."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import click

from tensormark._grading.grader import DEVICES, Grader
from tensormark._grading.scoring import make_report, run_tests
from tensormark._intake.notes import missing_note
from tensormark._intake.pipeline import read_submission
from tensormark._intake.result import Submission
from tensormark._model.assignment import Assignment
from tensormark._model.key import Key, load_release
from tensormark._model.report import Report
from tensormark._render.terminal import summary, tolerate_any_console
from tensormark._student.answers import about_answers
from tensormark._student.forecast import forecast
from tensormark._student.pack import pack
from tensormark._support.errors import CourseError
from tensormark._support.text import listing

_MOST_NAMED = 20


def check_problems(grader: Grader, key: Key, work: Submission, problems: tuple[str, ...]) -> Report:
    assignment = grader.assignment
    asked = _known(problems, assignment)
    # The problems that these build on run too: they decide "fix that first" and the diagnosis.
    needed = {*asked, *(problem.id for problem in assignment.prerequisites(asked))}
    key = replace(key, cases=[case for case in key.cases if case.problem in needed])
    if not any(case.problem in asked for case in key.cases):
        raise CourseError(
            "There are no public tests for that. Hand your work in to have it graded."
        )
    report = make_report(assignment, key, run_tests(grader, key, work))
    return replace(report, problems=[one for one in report.problems if one.problem.id in asked])


def show_warnings(warnings: list[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}")


def _known(problems: tuple[str, ...], assignment: Assignment) -> list[str]:
    ids = [problem.id for problem in assignment.problems]
    for problem in problems:
        if problem not in ids:
            raise CourseError(f'There is no problem "{problem}". Choose from: {", ".join(ids)}.')
    return list(problems) or ids


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("problems", nargs=-1)
@click.option("--device", type=click.Choice(DEVICES), default="auto", help="Where torch runs.")
@click.option("--pack", "packing", is_flag=True, help="Write submission.zip, to hand in.")
@click.option(
    "--debug", "debugged", metavar="PROBLEM", help="Step through the call of its first failure."
)
@click.pass_context
def _command(
    context: click.Context,
    problems: tuple[str, ...],
    device: str,
    packing: bool,
    debugged: str | None,
) -> None:
    """Run the public tests, for all problems or for those named."""
    try:
        assignment, key = load_release(context.obj)
        if packing:
            _pack(context.obj, assignment)
            return
        with (
            Grader(assignment, device) as grader,
            read_submission(assignment, context.obj, with_answers=True) as work,
        ):
            report = check_problems(grader, key, work, (debugged,) if debugged else problems)
            warnings = forecast(assignment, work) + about_answers(assignment, work)
        if debugged:
            from tensormark._student.debug import debug  # Only this needs pytest here.

            debug(context.obj, assignment, report)
            return
    except (CourseError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
        context.exit(2)
    click.echo(summary(report, bool(problems), debug_command="python check.py --debug {}"))
    show_warnings(warnings)
    context.exit(0 if all(result.passed for result in report.results) else 1)


def _pack(folder: Path, assignment: Assignment) -> None:
    archive, own = pack(folder, assignment)
    names = list(own.paths)
    more = [f"{len(names) - _MOST_NAMED} more"] if len(names) > _MOST_NAMED else []
    click.echo(f"Packed {listing(names[:_MOST_NAMED] + more)}.")
    if own.untouched:
        click.echo(f"Left out, since grading has its own: {listing(own.untouched)}.")
    with read_submission(assignment, archive, with_answers=True) as work:
        absent = [name for name in assignment.artifacts if not work.has_artifact(name)]
        show_warnings([*map(missing_note, absent)])
        show_warnings(own.notes + forecast(assignment, work) + about_answers(assignment, work))
    click.echo(f"Hand in {archive}")


def main(folder: Path) -> None:
    tolerate_any_console()
    _command(obj=folder, prog_name="python check.py")
