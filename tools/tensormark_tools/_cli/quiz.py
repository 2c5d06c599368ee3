"""The command for a quiz about each student's own code."""

from __future__ import annotations

from pathlib import Path

import click

from tensormark_tools._cli.options import FOLDER, course_option
from tensormark_tools._cli.progress import progress_bar
from tensormark_tools._course.layout import find_assignments, require_course


@click.command()
@click.argument("name")
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option(
    "--questions",
    type=click.IntRange(1, 20),
    default=4,
    show_default=True,
    metavar="N",
    help="How many each student gets.",
)
@click.option("--seed", default=0, show_default=True, metavar="S", help="Another gives a resit.")
@click.option(
    "--problem",
    "problems",
    multiple=True,
    metavar="ID",
    help="Ask only about this problem. Can be repeated.  [default: all but extra credit]",
)
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Hand-ins to work on at once.  [default: one for each CPU]",
)
@click.option("--unguarded", is_flag=True, help="Run where student code cannot be confined.")
@course_option
def quiz(
    name: str,
    folder: Path,
    questions: int,
    seed: int,
    problems: tuple[str, ...],
    jobs: int | None,
    unguarded: bool,
    course: Path,
) -> None:
    """Write a printed quiz about each student's own code, with its key.

    DIR is the --out folder of grade-class. The quiz goes in DIR/quiz.
    """
    from tensormark_tools._quiz.run import QuizOptions, make_quiz

    (layout,) = find_assignments(require_course(course), [name])
    with progress_bar("Sheets") as show:
        options = QuizOptions(questions, seed, problems, jobs, unguarded, show)
        summary = make_quiz(layout, folder, options)
    click.echo(summary)
