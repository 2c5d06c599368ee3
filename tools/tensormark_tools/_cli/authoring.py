"""Commands for writing a course, and for trying its assignments."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

from tensormark._render.results import to_results
from tensormark._render.terminal import summary
from tensormark._support.files import json_bytes, write_atomically
from tensormark._support.text import points
from tensormark_tools._api import Course
from tensormark_tools._cli.options import EXISTING, FILE, NEW_FOLDER, course_option, device_option
from tensormark_tools._cli.progress import progress_bar, tell
from tensormark_tools._course.layout import find_assignments


@click.command()
@click.argument("folder", metavar="DIR", type=NEW_FOLDER)
@click.option("--empty", is_flag=True, help="Leave out the bundled assignments.")
def init(folder: Path, empty: bool) -> None:
    """Write the bundled course into a new folder."""
    from tensormark_tools._course.scaffold import init_course

    init_course(folder, empty)
    if empty:
        click.echo(f"Wrote an empty course to {folder}. Run `tensormark new NAME` there.")
        return
    click.echo(f"Wrote the course to {folder}. Run `tensormark build` there.")
    click.echo(
        "The bundled solutions are public. Change the assignments, and keep your copy private."
    )


@click.command()
@click.argument("name")
@course_option
def new(name: str, course: Path) -> None:
    """Start a small working assignment."""
    from tensormark_tools._course.scaffold import new_assignment

    assignment, solution = new_assignment(course, name)
    click.echo(f"Wrote {assignment} and {solution}. Next: tensormark build {name}")


@click.command("import")
@click.argument("path", type=EXISTING)
@click.option("--name", required=True, help="The new assignment's name.")
@course_option
def import_(path: Path, name: str, course: Path) -> None:
    """Make an assignment from an nbgrader source folder or an Otter master notebook."""
    from tensormark_tools._importing.importer import import_assignment

    click.echo(import_assignment(path, course, name))
    click.echo(f"Next: tensormark build {name}")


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
        click.echo(f"  This is release {built.release}.")
        for warning in built.warnings:
            click.echo(f"Warning: {warning}", err=True)


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("name")
@click.argument("arguments", metavar="[PYTEST ARGUMENT]...", nargs=-1, type=click.UNPROCESSED)
@click.option("--submission", type=EXISTING, help="The work to test.  [default: the reference]")
@device_option
@course_option
def test(
    name: str, arguments: tuple[str, ...], submission: Path | None, device: str, course: Path
) -> None:
    """Run any of an assignment's tests in pytest, with prints, --pdb and --cov.

    The work runs in this process, with no guards and no limits.
    """
    from tensormark_tools._runs.debugging import run_in_pytest

    (layout,) = find_assignments(course, [name])
    sys.exit(run_in_pytest(layout, submission, arguments, device, click.echo))


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option(
    "--seeds",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Also try thresholds and statistical tests on N other seeds, and show their margins.",
)
@device_option
@course_option
def audit(names: tuple[str, ...], course: Path, **options: Any) -> None:
    """Test the tests. Exits 1 if they are unfair or leaky."""
    from tensormark_tools._audit.display import print_audit

    passed = True
    for layout in find_assignments(course, names):
        tell(f"Auditing {layout.name}: running the reference")
        with progress_bar(f"Auditing {layout.name}") as show:
            findings = Course(course).audit(layout.name, **options, on_progress=show)
        print_audit(findings)
        passed &= findings.passed
    sys.exit(0 if passed else 1)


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
        click.echo(summary(report, "overview", "See everything with: --json FILE", for_staff=True))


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


COMMANDS = (init, new, import_, build, test, audit, grade, rehearse)
