"""Measure grading, building and auditing on a new copy of the bundled course.

    python benchmarks/course.py [grade-mlp] [grade-nplm] [grade-all] [build] [audit-mlp] [busy]

Memory is the peak, sampled, of the proportional set sizes of all processes. Needs Linux.
"""

from __future__ import annotations

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import click
from workload import TENSORMARK

from tensormark_tools import Course
from tensormark_tools._rehearse.measure import run_measured
from tensormark_tools._runs.pool import usable_cores

_REPEATS = 5
_BUSY_REPEATS = 20
_BUSY_LIMIT = 1
# Each test has a process of its own, whose CPU time starts at 0.
_SLOW = f"""
import time
_quick = squared_error

def squared_error(predictions, targets):
    while time.process_time() < {0.8 * _BUSY_LIMIT}:
        pass
    return _quick(predictions, targets)
"""


def _seconds(course: Path, *arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([*TENSORMARK, *arguments], cwd=course, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def _repeated(course: Path, *arguments: str) -> str:
    _seconds(course, *arguments)  # Records the key, and warms the disk cache.
    times = [_seconds(course, *arguments) for _ in range(_REPEATS)]
    spread = f"{min(times):.2f} to {max(times):.2f}"
    return f"{' '.join(arguments)}: {statistics.median(times):.2f} s (median; {spread})"


def _grade_mlp(course: Path) -> Iterator[str]:
    yield _repeated(course, "grade", "mlp", "solutions/mlp")


def _usage(course: Path, name: str) -> str:
    _seconds(course, "grade", name, f"starter/{name}")  # Records the key.
    command = [*TENSORMARK, "grade", name, f"solutions/{name}", "--device", "cpu"]
    with tempfile.NamedTemporaryFile() as log:
        usage = run_measured(command, course, dict(os.environ), Path(log.name), timeout=600)
        if "Score: 100 / 100" not in Path(log.name).read_text():
            raise click.ClickException(f"{name}'s reference did not get full marks.")
    cost = f"{usage.cpu_seconds:.1f} CPU s, {usage.peak_mb:.0f} MB"
    return f"grade {name} solutions/{name}: {usage.wall_seconds:.1f} s, {cost}"


def _grade_nplm(course: Path) -> Iterator[str]:
    _seconds(course, "build", "nplm")
    yield _usage(course, "nplm")


def _grade_all(_: Path) -> Iterator[str]:
    """This uses the repository's own course, whose keys take minutes to record."""
    course = Course(Path(__file__).resolve().parent.parent)
    yield from (_usage(course.path, name) for name in course.assignments)


def _build(course: Path) -> Iterator[str]:
    for name in ("mlp", "nplm"):
        yield _repeated(course, "build", name)


def _audit_mlp(course: Path) -> Iterator[str]:
    shutil.rmtree(course / ".tensormark/mlp", ignore_errors=True)
    yield f"audit mlp, cold: {_seconds(course, 'audit', 'mlp'):.1f} s"
    yield f"audit mlp, unchanged: {_seconds(course, 'audit', 'mlp'):.1f} s"


def _busy(course: Path) -> Iterator[str]:
    """Grade work that uses 80% of its CPU limit, while four endless loops run for each core."""
    _seconds(course, "new", "busy")
    with (course / "assignments/busy/assignment.toml").open("a") as config:
        config.write(f"\n[limits]\ncpu_seconds = {_BUSY_LIMIT}\n")
    (course / "assignments/busy/tests/hidden/test_other_batches.py").unlink()
    submission = course / "losses.py"
    submission.write_text((course / "solutions/busy/losses.py").read_text() + _SLOW)
    _seconds(course, "build", "busy")
    scores: Counter[object] = Counter()
    busy = [sys.executable, "-c", "while 1: 0"]
    # A session each, or Linux would give all of the loops one share of the CPU between them.
    loops = [subprocess.Popen(busy, start_new_session=True) for _ in range(4 * usable_cores())]
    try:
        for _ in range(_BUSY_REPEATS):
            _seconds(course, "grade", "busy", str(submission), "--json", "results.json")
            results = json.loads((course / "results.json").read_bytes())
            scores[results["score"], results["extra_data"]["status"]] += 1
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()
    yield f"scores with every core busy: {dict(scores)}"


_BENCHMARKS: dict[str, Callable[[Path], Iterator[str]]] = {
    "audit-mlp": _audit_mlp,
    "grade-mlp": _grade_mlp,
    "grade-nplm": _grade_nplm,
    "grade-all": _grade_all,
    "build": _build,
    "busy": _busy,
}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(_BENCHMARKS)))
def main(names: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory(prefix="tensormark-benchmark-") as folder:
        _seconds(Path(folder), "init", ".")
        for name in names or _BENCHMARKS:
            for line in _BENCHMARKS[name](Path(folder)):
                click.echo(line)


if __name__ == "__main__":
    main()
