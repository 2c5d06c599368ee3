"""Time `quiz` against `grade-class`, on a class that hands in mlp, half of it with one bug.

    python benchmarks/quiz.py [--size N] [--seeds N]

The key is recorded before the clock starts. Each seed asks about other problems.
"""

from __future__ import annotations

import os
import sys
import tempfile
import time
from pathlib import Path

import click
from mlp_class import write_class
from workload import run

_COURSE = Path(__file__).resolve().parents[1]
_TOOL = Path(sys.executable).with_name("tensormark")


@click.command(help=__doc__)
@click.option("--size", type=click.IntRange(min=2), default=300, show_default=True)
@click.option("--seeds", type=click.IntRange(min=1), default=1, show_default=True)
def main(size: int, seeds: int) -> None:
    with tempfile.TemporaryDirectory(prefix="tensormark-quiz-") as scratch:
        download, out = write_class(Path(scratch, "download"), size), Path(scratch, "out")
        _time("grade", "mlp", download / "s000")
        grading, cpu = _time("grade-class", "mlp", download, "--out", out)
        click.echo(f"grade-class: {grading:.1f} s, CPU {cpu:.1f} s")
        for seed in range(seeds):
            clock, cpu = _time("quiz", "mlp", out, "--seed", str(seed))
            questions = len((out / "quiz/key.csv").read_bytes().splitlines()) - 1
            click.echo(
                f"quiz --seed {seed}: {clock:.1f} s (x{clock / grading:.2f}), CPU {cpu:.1f} s, "
                f"{questions} of {4 * size} questions"
            )


def _time(*arguments: str | Path) -> tuple[float, float]:
    """Return a command's time on the clock, and the CPU time of all its processes."""
    before, start = sum(os.times()[2:4]), time.perf_counter()
    run([_TOOL, *arguments], _COURSE)
    return time.perf_counter() - start, sum(os.times()[2:4]) - before


if __name__ == "__main__":
    main()
