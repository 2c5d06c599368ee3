"""Commands for writing a course."""

from __future__ import annotations

from pathlib import Path

import click

from tensormark._support import points
from tensormark_tools._api import Course
from tensormark_tools._cli.options import NEW_FOLDER, course_option


@click.command()
@click.argument("folder", metavar="DIR", type=NEW_FOLDER)
def init(folder: Path) -> None:
    """Write the bundled course into a new folder."""
    from tensormark_tools._course import init_course

    init_course(folder)
    click.echo(f"Wrote the course to {folder}. Run `tensormark build` there.")
    click.echo(
        "The bundled solutions are public. Change the assignments, and keep your copy private."
    )


@click.command()
@click.argument("name")
@course_option
def new(name: str, course: Path) -> None:
    """Start a small working assignment."""
    from tensormark_tools._course import new_assignment

    assignment, solution = new_assignment(course, name)
    click.echo(f"Wrote {assignment} and {solution}. Next: tensormark build {name}")


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--out", type=NEW_FOLDER, help="Where the zips go.  [default: dist, in the course]")
@course_option
def build(names: tuple[str, ...], out: Path | None, course: Path) -> None:
    """Write student.zip and autograder.zip, and refresh starter/."""
    for built in Course(course).build(*names, out=out or course / "dist"):
        earned, total = (points(round(n * 100)) for n in (built.reference_score, built.max_score))
        click.echo(f"{built.name}: the reference gets {earned} / {total} on {built.tests} tests.")
        if built.points_by_hand:
            click.echo(f"  Staff grade {built.points_by_hand:g} more points by hand.")
        click.echo(f"  {built.student_zip}\n  {built.autograder_zip}")
        for warning in built.warnings:
            click.echo(f"Warning: {warning}", err=True)
