"""Commands for a whole class: grading it, finishing it, quizzing it, and adding up its term."""

from __future__ import annotations

import getpass
from pathlib import Path
from typing import Any

import click

from tensormark_tools._api import Course
from tensormark_tools._cli.options import (
    EXISTING,
    FILE,
    FOLDER,
    NEW_FOLDER,
    course_option,
    device_option,
)
from tensormark_tools._cli.progress import progress_bar, tell
from tensormark_tools._course.layout import find_assignments

_INTERRUPTED = 130  # What a shell reports after Ctrl-C.
_POINTS = click.Choice(["scaled", "raw"])


@click.command("grade-class")
@click.argument("name")
@click.argument("download", type=EXISTING)
@click.option("--out", type=NEW_FOLDER, required=True, help="Where the results go.")
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Submissions to grade at once.  [default: one for each CPU]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option(
    "--gradebook",
    type=FILE,
    help="A CSV file from your course platform, to copy with the grades filled in.",
)
@click.option("--column", metavar="HEADING", help="The gradebook's column, if that is not clear.")
@click.option(
    "--points",
    type=_POINTS,
    help="What to write, if the column is out of another number of points.",
)
@click.option("--unguarded", is_flag=True, help="Grade where student code cannot be confined.")
@click.option(
    "--keep-better/--no-keep-better",
    default=None,
    help="Whether a regrade of the same work can only raise its score.  [default: as before]",
)
@click.option("--regrade", is_flag=True, help="Grade every submission again, changed or not.")
@click.option(
    "--earlier",
    type=EXISTING,
    multiple=True,
    metavar="DOWNLOAD",
    help="An earlier year's hand-ins, to compare code with. They get no grade. Can be repeated.",
)
@click.option(
    "--final/--not-final",
    default=None,
    help="Whether students' pages show totals, hidden tests and marks.  [default: as before]",
)
@device_option
@course_option
def grade_class(course: Path, **options: Any) -> None:
    """Grade a class, and report what it got wrong.

    DOWNLOAD is a Gradescope export, a Canvas, Moodle, Blackboard or Brightspace zip, or a folder
    with a folder for each student. Run the same command again to go on after a stop, or to grade
    what changed.
    """
    try:
        with progress_bar("Grading") as show:
            result = Course(course).grade_class(**options, on_progress=show, on_message=tell)
    except KeyboardInterrupt:
        click.echo("\nStopped. What is graded is kept: run the same command to go on.", err=True)
        raise SystemExit(_INTERRUPTED) from None
    click.echo(result.summary)


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option("--marker", metavar="NAME", help="Your name on marks.  [default: your user name]")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="The port on 127.0.0.1; 0 takes any that is free.  [default: the same each time for DIR]",
)
def mark(folder: Path, marker: str | None, port: int | None) -> None:
    """Finish a class in a browser: mark, settle held grades, and make them final.

    DIR is the --out of grade-class. Every change is saved there at once, and the grades follow.
    """
    from tensormark_tools._marking.serving import serve_marking

    def announce(address: str) -> None:
        click.echo(f"Open {address}\nPress Ctrl-C to stop.")

    click.echo(serve_marking(folder, marker or getpass.getuser(), port, announce))


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option(
    "--gradebook",
    type=FILE,
    help="A CSV file from your course platform, in which to fill in the totals.",
)
@click.option("--column", metavar="HEADING", help="The gradebook's column for the total.")
@click.option("--points", type=_POINTS, help="What to write, if the column is not out of 100.")
def term(folder: Path, **options: Any) -> None:
    """Add a term up: its late days, its totals and its report.

    DIR holds term.toml, roster.csv and each assignment's --out. No test runs.
    """
    from tensormark_tools._term.updating import update_term

    click.echo(update_term(folder, **options))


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
def quiz(name: str, folder: Path, course: Path, **options: Any) -> None:
    """Write a printed quiz about each student's own code, with its key.

    DIR is the --out folder of grade-class. The quiz goes in DIR/quiz.
    """
    from tensormark_tools._quiz.run import QuizOptions, make_quiz

    (layout,) = find_assignments(course, [name])
    with progress_bar("Sheets") as show:
        summary = make_quiz(layout, folder, QuizOptions(**options, on_progress=show))
    click.echo(summary)


COMMANDS = (grade_class, mark, term, quiz)
