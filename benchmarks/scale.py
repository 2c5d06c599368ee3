"""Measure how grade-class's time and memory grow with the class.

    python benchmarks/scale.py --json scale.json

Memory is the peak, sampled, of the proportional set sizes of all of its processes. Needs Linux.
"""

from __future__ import annotations

import csv
import json
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import click
import psutil
from workload import NAME, TENSORMARK, WORKLOADS, build_course, make_class, write_class

_SAMPLE_SECONDS = 0.25  # Reading a torch process's memory map takes CPU from the graders.


@click.command(help=__doc__)
@click.option("--json", "output", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--size",
    "sizes",
    type=click.IntRange(min=2),
    multiple=True,
    default=(100, 1000),
    show_default=True,
)
def main(output: Path | None, sizes: tuple[int, ...]) -> None:
    if not psutil.LINUX:
        raise click.ClickException("Only Linux reports proportional set sizes.")
    measured = {}
    with tempfile.TemporaryDirectory(prefix="tensormark-scale-") as folder:
        course = build_course(WORKLOADS["mixed"], Path(folder, "course"))
        for size in dict.fromkeys(sizes):
            seconds, peak = _measure(course, size, Path(folder, str(size)))
            measured[size] = {"seconds": seconds, "peak_mb": peak}
            each = 1000 * seconds / size
            click.echo(
                f"{size:6} submissions: {seconds:7.1f} s, {each:5.0f} ms each, {peak:.0f} MB"
            )
    if output:
        output.write_text(json.dumps(measured, indent=1) + "\n")


def _measure(course: Path, size: int, folder: Path) -> tuple[float, float]:
    submissions = make_class(WORKLOADS["mixed"], size)
    students = write_class(submissions, folder / "students")
    download = shutil.make_archive(str(folder / "download"), "zip", students)
    command = [*TENSORMARK, "grade-class", NAME, download, "--out", str(folder / "out")]
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(command, cwd=course, stdout=subprocess.DEVNULL) as child:
        while child.returncode is None:
            peak = max(peak, _memory(child.pid))
            with suppress(subprocess.TimeoutExpired):
                child.wait(_SAMPLE_SECONDS)
    seconds = time.perf_counter() - start
    if child.returncode:
        raise click.ClickException(f"grade-class exited with {child.returncode}.")
    with (folder / "out" / "grades.csv").open(encoding="utf-8-sig", newline="") as stream:
        scores = {row["id"]: float(row["score"] or "nan") for row in csv.DictReader(stream)}
    if scores != {submission.id: submission.score for submission in submissions}:
        raise click.ClickException("The scores are not those that the bugs imply.")
    return seconds, peak / 2**20


def _memory(pid: int) -> int:
    root, total = psutil.Process(pid), 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total


if __name__ == "__main__":
    main()
