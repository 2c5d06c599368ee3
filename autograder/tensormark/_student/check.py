"""The `check.py` command."""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import click

from tensormark._grading.grader import DEVICES, Grader
from tensormark._intake.pipeline import read_submission
from tensormark._model.assignment import GRADER_FOLDER, Assignment
from tensormark._model.key import Key, load_release
from tensormark._render.page import results_page
from tensormark._render.terminal import Detail, summary, tolerate_any_console
from tensormark._student.checking import Checked, about_answers, check_work
from tensormark._student.forecast import forecast
from tensormark._student.names import problems_meant
from tensormark._student.pack import pack
from tensormark._student.update import require_whole, update
from tensormark._student.watch import saves
from tensormark._support.errors import CourseError
from tensormark._support.files import write_atomically
from tensormark._support.text import listing

_MOST_NAMED = 20
_PAGE_PATH = f"{GRADER_FOLDER}/results.html"  # Elsewhere, it would be handed in as a write-up.
# Under uv, plain `python` would lack the packages.
_COMMAND = "uv run check.py" if "UV_RUN_RECURSION_DEPTH" in os.environ else "python check.py"


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--watch", is_flag=True, help="Check again each time that you save.")
@click.option("--verbose", "-v", is_flag=True, help="Show every failure, and all that was printed.")
@click.option("--html", is_flag=True, help="Also write the results as a page, with pictures.")
@click.option("--debug", metavar="NAME", help="Step through the call of its first failure.")
@click.option("--pack", "packing", is_flag=True, help="Write submission.zip, and check it.")
@click.option(
    "--update",
    "newer",
    metavar="ZIP",
    type=click.Path(exists=True, path_type=Path),
    help="Bring in a corrected student.zip, and keep your work.",
)
@click.option("--device", type=click.Choice(DEVICES), default="auto", help="Where torch runs.")
@click.pass_obj
def _command(
    folder: Path,
    names: tuple[str, ...],
    watch: bool,
    verbose: bool,
    html: bool,
    debug: str | None,
    packing: bool,
    newer: Path | None,
    device: str,
) -> None:
    """Run the public tests: all of them, or those of each problem, function or file named."""
    if sum(map(bool, (watch, debug, packing, newer))) > 1:
        raise click.UsageError("Use only one of --watch, --debug, --pack and --update.")
    if html and (debug or packing or newer):
        raise click.UsageError("--html goes with a plain check, or with --watch.")
    try:
        if newer:
            click.echo("\n".join(update(folder, newer)) or "You already have that release.")
            return
        require_whole(folder)
        names = (debug,) if debug else names
        request = _Request(*load_release(folder), names, device, verbose, html)
        if packing:
            request.pack()
        elif debug:
            request.debug()
        elif watch:
            request.watch()
        elif not request.check():
            sys.exit(1)
    except (CourseError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2)


@dataclass(frozen=True)
class _Request:
    assignment: Assignment
    key: Key
    names: tuple[str, ...]
    device: str
    verbose: bool
    html: bool

    def check(self) -> bool:
        with self._grader() as grader:
            checked = self._check_folder(grader)
            self._show(checked)
        return all(result.passed for result in checked.report.results)

    def debug(self) -> None:
        from tensormark._student.debug import debug  # Only this needs pytest here.

        with self._grader() as grader:
            report = self._check_folder(grader).report
        debug(self.assignment.folder, self.assignment, report)

    def watch(self) -> None:
        # The search for a line to blame takes seconds, and the next save would wait for it.
        quick = replace(self, assignment=replace(self.assignment, find_line=False))
        with quick._grader() as grader, suppress(KeyboardInterrupt):
            for _ in saves(self.assignment):
                click.secho("Checking ...", dim=True)
                checked = self._check_folder(grader)
                click.clear()
                self._show(checked)
                click.secho(f"{time.strftime('%X')}  Waiting for a save. Ctrl-C stops.", dim=True)

    def pack(self) -> None:
        archive, own = pack(self.assignment.folder, self.assignment)
        click.echo(f"Packed {listing(list(own.paths), _MOST_NAMED)}.")
        if own.untouched:
            click.echo(f"Left out, since grading has its own: {listing(own.untouched)}.")
        with read_submission(self.assignment, archive, with_answers=True) as work:
            try:
                with Grader(self.assignment, self.device) as grader:
                    checked = check_work(grader, self.key, work)
                click.echo(f"\n{self._summary(checked, 'overview')}")
                warnings = checked.warnings
                click.echo(checked.done)
            except CourseError as error:  # The zip can be handed in all the same.
                warnings = [f"The zip was not tested. {error}", *work.notes]
                warnings += forecast(self.assignment, work) + about_answers(self.assignment, work)
        for warning in own.notes + warnings:
            click.echo(f"Warning: {warning}")
        click.echo(f"Hand in {archive}")

    def _grader(self) -> Grader:
        problems_meant(self.names, self.assignment, self.key)  # A typo need not wait for torch.
        return Grader(self.assignment, self.device)

    def _check_folder(self, grader: Grader) -> Checked:
        folder = self.assignment.folder
        with read_submission(self.assignment, folder, with_answers=True) as work:
            return check_work(grader, self.key, work, self.names, self.verbose or self.html)

    def _show(self, checked: Checked) -> None:
        click.echo(self._summary(checked, "named" if self.names else "overview"))
        ending = checked.ending(f"{_COMMAND} {{}}", f"hand it in: {_COMMAND} --pack")
        if self.html:
            page = self.assignment.folder / _PAGE_PATH
            write_atomically(page, results_page(checked.report, ending))
            click.echo(f"Open the results in a browser: {page.as_uri()}")
        click.echo(ending)

    def _summary(self, checked: Checked, detail: Detail) -> str:
        advice = f"See all with --verbose, or step through with: {_COMMAND} --debug {{}}"
        return summary(checked.report, "verbose" if self.verbose else detail, advice)


def main(folder: Path) -> None:
    tolerate_any_console()
    _command(obj=folder, prog_name=_COMMAND)
