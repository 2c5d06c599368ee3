"""Measure an author's loops on mlp: what each kind of edit costs, beside starting from nothing.

    python benchmarks/loops.py [--baseline PATH/TO/ANOTHER/tensormark]

With a baseline, the course is the one that it writes, and its cold build is timed too.
"""

from __future__ import annotations

import csv
import json
import shutil
import tempfile
import time
from pathlib import Path

import click
from workload import TENSORMARK, run, write

_CLASS_SIZE = 60
_MISTAKE = '''"""The count leaves out the first layer."""


def count_parameters(sizes):
    return sum(a * b + b for a, b in zip(sizes[1:], sizes[2:])) + 1000
'''


@click.command(help=__doc__)
@click.option("--baseline", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(baseline: Path | None) -> None:
    with tempfile.TemporaryDirectory(prefix="tensormark-loops-") as folder:
        course = Path(folder, "course")
        old = [str(baseline.absolute())] if baseline else TENSORMARK
        run([*old, "init", course], Path(folder))
        before = _cold(course, [*old, "build", "mlp"]) if baseline else None
        _show("cold build", _cold(course, [*TENSORMARK, "build", "mlp"]), before)
        _audits(course)
        _classes(course)


def _audits(course: Path) -> None:
    audit, folder = [*TENSORMARK, "audit", "mlp"], course / "assignments/mlp"
    cold = _cold(course, audit)
    _show("cold audit", cold)
    _show("audit, unchanged", _seconds(course, audit), cold)
    for name in ("adapters.py", "tests/test_softmax.py"):
        write(folder / name, "# A comment.\n" + (folder / name).read_text("utf-8"))
        _show(f"audit after a comment in {name}", _seconds(course, audit), cold)
    test = folder / "tests/test_count_parameters.py"
    write(test, test.read_text("utf-8") + "    expect.that(True, 'never')\n")
    _show("audit after an edit to one test", _seconds(course, audit), cold)


def _classes(course: Path) -> None:
    for number in range(_CLASS_SIZE):
        for module in ("mlp.py", "optim.py", "train.py", "util.py"):
            text = (course / "solutions/mlp" / module).read_text("utf-8")
            text += _MISTAKE if module == "mlp.py" and number % 2 else ""
            write(course / f"download/s{number:02}" / module, f"{text}\nAUTHOR = {number}\n")
    grade = [*TENSORMARK, "grade-class", "mlp", "download", "--out", "out"]
    first = _seconds(course, grade)
    _show(f"grade-class, {_CLASS_SIZE} submissions", first)
    write(course / "solutions/mlp/mistakes/first_layer_left_out.py", _MISTAKE)
    _show("grade-class after a new mistake", _seconds(course, grade), first)
    with (course / "out/grades.csv").open(encoding="utf-8-sig", newline="") as grades:
        graded = sum(row["status"] == "graded" for row in csv.DictReader(grades))
    results = [json.loads(path.read_bytes()) for path in course.glob("out/*/*/results.json")]
    named = sum("first_layer_left_out" in json.dumps(one["tests"]) for one in results)
    if (graded, named) != (_CLASS_SIZE, _CLASS_SIZE // 2):
        raise click.ClickException(f"{graded} were graded, and the mistake named for {named}.")


def _cold(course: Path, command: list[str]) -> float:
    shutil.rmtree(course / ".tensormark", ignore_errors=True)
    return _seconds(course, command)


def _seconds(course: Path, command: list[str]) -> float:
    start = time.perf_counter()
    run([*command], course)
    return time.perf_counter() - start


def _show(what: str, seconds: float, against: float | None = None) -> None:
    ratio = f", {seconds / against:.2f} of {against:.1f} s" if against else ""
    click.echo(f"{what}: {seconds:.1f} s{ratio}")


if __name__ == "__main__":
    main()
