"""The command that tests the tests."""

from __future__ import annotations

from pathlib import Path

import click

from tensormark_tools._api import Course
from tensormark_tools._cli.options import course_option, device_option
from tensormark_tools._course.layout import find_assignments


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
def audit(names: tuple[str, ...], seeds: int, device: str, course: Path) -> None:
    """Test the tests. Exits 1 if they are unfair or leaky."""
    chosen = [layout.name for layout in find_assignments(course, names)]
    passed = [_audit_one(Course(course), name, seeds, device) for name in chosen]
    click.get_current_context().exit(0 if all(passed) else 1)


def _audit_one(course: Course, name: str, seeds: int, device: str) -> bool:
    from rich.console import Console
    from rich.progress import Progress
    from rich.text import Text

    from tensormark_tools._audit.display import show

    errors = Console(stderr=True)
    tenths: set[int] = set()

    def advance(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        if not errors.is_terminal and (tenth := 10 * done // max(total, 1)) not in tenths:
            tenths.add(tenth)
            click.echo(f"Auditing {name}: {done} of {total} runs", err=True)

    if not errors.is_terminal:  # A pipe gets no bar.
        click.echo(f"Auditing {name}: running the reference", err=True)
    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task(f"Auditing {name}", total=None)
        findings = course.audit(
            name,
            seeds=seeds,
            device=device,
            on_progress=advance,
        )
    console = Console()
    if not console.is_terminal:
        console.width = 160
    for part in show(findings):
        console.print(part, soft_wrap=isinstance(part, Text))
    return findings.passed
