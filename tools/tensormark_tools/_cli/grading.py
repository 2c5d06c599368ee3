"""Commands for grading."""

from __future__ import annotations

from pathlib import Path

import click

from tensormark._render.results import to_results
from tensormark._render.terminal import summary
from tensormark._support.files import json_bytes, write_atomically
from tensormark_tools._api import Course
from tensormark_tools._cli.options import EXISTING, course_option, device_option


@click.command()
@click.argument("name")
@click.argument("submission", type=EXISTING)
@click.option(
    "--json",
    "results",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write results in Gradescope's format.",
)
@device_option
@course_option
def grade(name: str, submission: Path, results: Path | None, device: str, course: Path) -> None:
    """Grade a folder, zip, .py or .ipynb with all tests."""
    report = Course(course).grade(name, submission, device=device)
    try:
        if results:
            write_atomically(results, json_bytes(to_results(report)))
    finally:
        click.echo(summary(report, everything=False, command="--json FILE", for_staff=True))
