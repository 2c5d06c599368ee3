"""Time `tensormark term` after one adjustment has changed, and measure its memory.

The adjustment is an extension on the first assignment, which reaches all of the later ones.
Every assignment is the bundled `mlp`. A third of the generated students have one bug.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import click
from workload import TENSORMARK

from tensormark_tools import Course
from tensormark_tools._classroom.downloads.handins import Person
from tensormark_tools._classroom.store.locking import open_class

_REPOSITORY = Path(__file__).resolve().parent.parent


@click.command(help=__doc__)
@click.option("--json", "output", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--students", type=click.IntRange(min=3), default=1000, show_default=True)
@click.option("--assignments", type=click.IntRange(min=1), default=10, show_default=True)
@click.option("--keep", type=click.Path(path_type=Path), help="Leave the term in this new folder.")
def main(output: Path | None, students: int, assignments: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory(prefix="tensormark-term-") as scratch:
        term = keep or Path(scratch, "term")
        _make_term(term, _graded_class(Path(scratch), students), students, assignments)
        measured = {"first": _measure(term), "unchanged": _measure(term)}
        with (term / "hw0/adjustments.csv").open("a") as adjustments:
            adjustments.write("s0,,1\n")
        measured["one_adjustment"] = _measure(term)
    for name, figures in measured.items():
        click.echo(f"{name:16}{figures['seconds']:8.1f} s{figures['mb']:8.0f} MB")
    if output:
        output.write_text(json.dumps(measured, indent=1) + "\n")


def _graded_class(scratch: Path, students: int) -> Path:
    """Grade three students, and copy their results for the rest."""
    download, out = scratch / "download", scratch / "out"
    for number in range(3):
        work = _REPOSITORY / ("solutions/mlp" if number else "examples/sample_submission")
        (download / f"s{number}").mkdir(parents=True)
        for module in work.glob("*.py"):
            shutil.copy(module, download / f"s{number}")
    Course(_REPOSITORY).grade_class("mlp", download, out, final=True)
    folder = open_class(out)
    for number in range(3, students):
        id_, model = f"s{number}", number % 3
        shutil.copytree(out / f"students/s{model}", out / "students" / id_)
        handin = replace(folder.download.handins[model], students=[Person(id_)])
        folder.download.handins.append(handin)
        folder.download.stamps[id_] = folder.download.stamps[f"s{model}"]
    folder.save()
    return out


def _make_term(term: Path, graded: Path, students: int, assignments: int) -> None:
    settings = "format = 1\ndrop_lowest = 1\n[late_days]\nbudget = 3\n"
    for number in range(assignments):
        # Files are only ever replaced whole, so the copies can share them.
        out = shutil.copytree(graded, term / f"hw{number}", copy_function=os.link)
        late = "".join(f"s{one},1,\n" for one in range(0, students, 10))
        (out / "adjustments.csv").write_text(f"id,days_late,extension_days\n{late}")
        (out / ".lock").unlink(missing_ok=True)
        settings += f'[[assignments]]\nname = "hw{number}"\n'
    (term / "term.toml").write_text(settings)
    rows = (f"s{one},Student {one},s{one}@example.edu\n" for one in range(students))
    (term / "roster.csv").write_text("id,name,email\n" + "".join(rows))


def _measure(term: Path) -> dict[str, float]:
    started = time.perf_counter()
    process = subprocess.Popen([*TENSORMARK, "term", term], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise click.ClickException("tensormark term failed.")
    return {"seconds": time.perf_counter() - started, "mb": usage.ru_maxrss / 1024}


if __name__ == "__main__":
    main()
