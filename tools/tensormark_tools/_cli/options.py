"""Options that several commands share."""

from __future__ import annotations

from pathlib import Path

import click

from tensormark._grading.grader import DEVICES

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
NEW_FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXISTING = click.Path(exists=True, path_type=Path)


def _course(context: click.Context, _: click.Parameter, value: Path | None) -> Path:
    """Accept `--course` before the command's name as well as after it."""
    return value or context.find_root().params.get("course") or Path()


course_option = click.option(
    "--course", type=FOLDER, callback=_course, help="The course's root.  [default: this folder]"
)
device_option = click.option(
    "--device",
    type=click.Choice(DEVICES),
    default="auto",
    show_default=True,
    help="Where torch runs.",
)
