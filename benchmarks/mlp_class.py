"""Time `grade-class` on a class that hands in mlp, half of it with one bug.

    python benchmarks/mlp_class.py [TENSORMARK...]

Name several `tensormark` executables to compare them. Each gets its own copy of this course's mlp,
whose key is recorded before the clock starts. Half of the bugs are listed mistakes. The others
match none, so their line is searched for.
"""

from __future__ import annotations

import csv
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import click
from one_bug import BUGS
from workload import run, write

from tensormark_tools._course.layout import Layout
from tensormark_tools._course.source import read_source

_COURSE = Path(__file__).resolve().parents[1]
_OURS = Path(sys.executable).with_name("tensormark")


@click.command(help=__doc__)
@click.argument("executables", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--size", type=click.IntRange(min=2), default=40, show_default=True)
def main(executables: tuple[Path, ...], size: int) -> None:
    with tempfile.TemporaryDirectory(prefix="tensormark-mlp-class-") as scratch:
        download = write_class(Path(scratch, "download"), size)
        first = None
        for number, tool in enumerate(executables or [_OURS]):
            clock, cpu, scores = _measure(tool.absolute(), Path(scratch, str(number)), download)
            first = first or (clock, cpu, scores)
            full = sum(score == max(scores) for score in scores)
            click.echo(
                f"{tool}: {clock:.1f} s (x{clock / first[0]:.2f}), "
                f"CPU {cpu:.1f} s (x{cpu / first[1]:.2f}), {full} of {size} with full marks"
            )
            if scores != first[2]:
                click.echo(f"Its scores differ from the first's: {scores} and {first[2]}.")


def write_class(download: Path, size: int) -> Path:
    source = read_source(Layout(_COURSE, "mlp"))
    reference = source.reference
    listed = [mistake.sources for mistake in source.mistakes()]
    unlisted = [reference | {f: reference[f].replace(old, new)} for f, old, new in BUGS.values()]
    for number in range(size):
        turn = number // 4
        choices = [reference, listed[turn * 7 % len(listed)], reference, unlisted[turn % len(BUGS)]]
        for file, text in choices[number % 4].items():
            write(download / f"s{number:03}" / file, f"{text}\nAUTHOR = {number}\n")
    return download


def _measure(tool: Path, course: Path, download: Path) -> tuple[float, float, list[float]]:
    """Return the time on the clock, the CPU time of all processes, and the scores."""
    for part in ("assignments/mlp", "solutions/mlp"):
        shutil.copytree(_COURSE / part, course / part)
    run([tool, "grade", "mlp", download / "s000"], course)
    before, start = os.times(), time.perf_counter()
    run([tool, "grade-class", "mlp", download, "--out", "out"], course)
    clock, after = time.perf_counter() - start, os.times()
    cpu = after.children_user + after.children_system
    cpu -= before.children_user + before.children_system
    rows = csv.DictReader((course / "out/grades.csv").read_text("utf-8-sig").splitlines())
    return clock, cpu, [float(row["score"] or "nan") for row in rows]


if __name__ == "__main__":
    main()
