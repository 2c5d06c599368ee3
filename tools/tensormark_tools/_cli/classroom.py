"""The command for a whole class."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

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

_INTERRUPTED = 130  # What a shell reports after Ctrl-C.
_LOGGED_STEPS = 10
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
def grade_class(
    name: str,
    download: Path,
    out: Path,
    jobs: int | None,
    scheduler: str | None,
    gradebook: Path | None,
    column: str | None,
    points: Literal["scaled", "raw"] | None,
    unguarded: bool,
    keep_better: bool | None,
    regrade: bool,
    final: bool | None,
    earlier: tuple[Path, ...],
    device: str,
    course: Path,
) -> None:
    """Grade a class, and report what it got wrong.

    DOWNLOAD is a Gradescope export, a Canvas, Moodle, Blackboard or Brightspace zip, or a folder
    with a folder for each student. Run the same command again to go on after a stop, or to grade
    what changed.
    """
    try:
        with _progress_bar() as show:
            result = Course(course).grade_class(
                name,
                download,
                out,
                jobs=jobs,
                scheduler=scheduler,
                gradebook=gradebook,
                column=column,
                points=points,
                unguarded=unguarded,
                keep_better=keep_better,
                regrade=regrade,
                final=final,
                earlier=earlier,
                device=device,
                on_progress=show,
                on_message=_tell,
            )
    except KeyboardInterrupt:
        click.echo("\nStopped. What is graded is kept: run the same command to go on.", err=True)
        raise SystemExit(_INTERRUPTED) from None
    click.echo(result.summary)


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option(
    "--gradebook",
    type=FILE,
    help="A CSV file from your course platform, in which to fill in the totals.",
)
@click.option("--column", metavar="HEADING", help="The gradebook's column for the total.")
@click.option(
    "--points",
    type=_POINTS,
    help="What to write, if the column is not out of 100.",
)
def term(
    folder: Path,
    gradebook: Path | None,
    column: str | None,
    points: Literal["scaled", "raw"] | None,
) -> None:
    """Add a term up: its late days, its totals and its report.

    DIR holds term.toml, roster.csv and each assignment's --out. No test runs.
    """
    from tensormark_tools._term.updating import update_term

    click.echo(update_term(folder, gradebook, column, points))


def _tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)  # Unlike click.echo, it stays above rich's bar.


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Give a function that shows progress on standard error: a bar, or a few lines in a log."""
    if not sys.stderr.isatty():

        def log(done: int, total: int) -> None:
            if done * _LOGGED_STEPS // total > (done - 1) * _LOGGED_STEPS // total:
                _tell(f"{done}/{total} done")

        yield log
        return

    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    with progress.Progress(*columns, console=Console(stderr=True), refresh_per_second=4) as bar:
        task = bar.add_task("", visible=False)
        yield lambda done, total: bar.update(task, completed=done, total=total, visible=True)
