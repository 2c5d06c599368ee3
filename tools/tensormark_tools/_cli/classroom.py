"""The command for a whole class."""

from __future__ import annotations

from pathlib import Path

import click

from tensormark_tools._cli.options import EXISTING, NEW_FOLDER, course_option, device_option
from tensormark_tools._course import find_assignments

_INTERRUPTED = 130  # What a shell reports after Ctrl-C.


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
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV file from Canvas or Moodle, to copy with the grades filled in.",
)
@click.option("--column", metavar="HEADING", help="The gradebook's column, if that is not clear.")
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
    device: str,
    course: Path,
) -> None:
    """Grade a class, and report what it got wrong.

    DOWNLOAD is a Gradescope export, a Canvas, Moodle or Blackboard zip, or a folder with a folder
    for each student. Run the same command again to go on after a stop, or to grade what changed.
    """
    from tensormark_tools._classroom import Options, grade_class, summary

    (layout,) = find_assignments(course, [name])
    options = Options(jobs, scheduler, device, gradebook, column)
    try:
        click.echo(summary(grade_class(layout, download, out, options)))
    except KeyboardInterrupt:
        click.echo("\nStopped. What is graded is kept: run the same command to go on.", err=True)
        raise SystemExit(_INTERRUPTED) from None
