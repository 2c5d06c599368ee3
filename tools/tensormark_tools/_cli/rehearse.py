"""The command for trying a built autograder."""

from __future__ import annotations

from pathlib import Path

import click

from tensormark_tools._cli.options import EXISTING, FILE, course_option
from tensormark_tools._course.layout import find_assignments


@click.command()
@click.argument("name")
@click.argument("submission", type=EXISTING)
@click.option(
    "--metadata",
    type=FILE,
    help="A submission_metadata.json.  [default: a first submission, on time]",
)
@click.option("--python", help="The interpreter; Gradescope's is 3.10.  [default: this one]")
@course_option
def rehearse(
    name: str, submission: Path, metadata: Path | None, python: str | None, course: Path
) -> None:
    """Run dist/NAME/autograder.zip the way Gradescope would."""
    from tensormark_tools._rehearse.rehearsal import rehearse
    from tensormark_tools._rehearse.views import describe

    (layout,) = find_assignments(course, [name])
    click.echo(describe(rehearse(layout, submission, python, metadata, click.echo)))
