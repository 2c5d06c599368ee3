"""Measure what the trace adds for a failing problem, and what right work takes to grade.

    python benchmarks/tracing.py [OTHER_TENSORMARK]

The wrong work is every fifth listed mistake of the bundled course, graded with its hidden tests, so
each trace also starts a new worker. Give another release's command to compare right work with it.
"""

from __future__ import annotations

import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
from workload import TENSORMARK, run

from tensormark._grading.explaining import explain
from tensormark._grading.grader import Grader
from tensormark._intake.pipeline import read_submission
from tensormark._model.jobs import Job
from tensormark_tools._course.layout import Layout, write_tree
from tensormark_tools._course.source import read_source
from tensormark_tools._runs.keys import load_current

_COURSE = Path(__file__).parents[1]


@click.command(help=__doc__)
@click.argument("other", required=False)
def main(other: str | None) -> None:
    for folder in sorted((_COURSE / "assignments").iterdir()):
        seconds = list(_seconds_to_trace(Layout(_COURSE, folder.name)))
        click.echo(
            f"{folder.name}: {len(seconds)} traces, "
            f"median {statistics.median(seconds):.2f} s, at most {max(seconds):.2f} s"
        )
    for name in ("mlp", "transformer"):
        for command in [TENSORMARK, *([[other]] if other else [])]:
            click.echo(
                f"right work on {name}, {command[0]}: {_seconds_to_grade(command, name):.2f} s"
            )


def _seconds_to_trace(layout: Layout) -> Iterator[float]:
    (assignment, key), source = load_current(layout), read_source(layout)
    with Grader(assignment, "cpu") as grader:
        for mistake in source.mistakes()[::5]:
            own = source.problems_covering(mistake.replaced)
            needed = {*own, *(problem.id for problem in assignment.prerequisites(own))}
            cases = [case for case in key.cases if case.problem in needed and not case.slow]
            job = Job([case.id for case in cases], key.recordings)
            with (
                tempfile.TemporaryDirectory() as folder,
                read_submission(assignment, write_tree(Path(folder), mistake.sources)) as work,
                grader.session(work) as run_job,
            ):
                first, start = run_job(job), time.perf_counter()
                only_traces = replace(assignment, find_line=False)
                found = explain(only_traces, replace(key, cases=cases), job, first, run_job)
                if found.traces:
                    yield (time.perf_counter() - start) / len(found.traces)


def _seconds_to_grade(command: list[str], name: str) -> float:
    """The first run records the key, in a copy of the course, and does not count."""
    with tempfile.TemporaryDirectory() as folder:
        for part in ("assignments", "solutions"):
            shutil.copytree(_COURSE / part / name, Path(folder, part, name))
        shutil.rmtree(Path(folder, "solutions", name, "mistakes"))
        times = []
        for _ in range(6):
            start = time.perf_counter()
            run([*command, "grade", name, f"solutions/{name}"], Path(folder))
            times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


if __name__ == "__main__":
    main()
