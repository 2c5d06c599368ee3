"""Tally how planted bugs are diagnosed: which lose points, are named, or have their line found.

    python benchmarks/diagnosis.py FOLDER

Each file NAME__MODULE__what.py is a whole module of the assignment NAME, with `# BUG` at the end
of its faulty line. It is graded with the rest of the reference, and without that comment.
Whether a name is right is for the reader to judge, so each is printed.
"""

from __future__ import annotations

import re
import tempfile
import time
from collections import Counter
from itertools import groupby
from pathlib import Path

import click

from tensormark._grading.grader import Grader
from tensormark._grading.scoring import grade
from tensormark._model.report import Report
from tensormark_tools._course.layout import Layout, write_tree
from tensormark_tools._course.source import read_source
from tensormark_tools._runs.keys import load_current

_MARK = re.compile(r"[ \t]*# BUG\b.*")
_TALLIES = ("lost points", "named", "line found", "wrong line", "neither")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--course", type=click.Path(exists=True, path_type=Path), default=Path(__file__).parents[1]
)
def main(folder: Path, course: Path) -> None:
    paths = sorted(folder.glob("*__*__*.py"))
    tally = Counter[str]()
    for name, bugs in groupby(paths, lambda path: path.name.split("__")[0]):
        layout = Layout(course.absolute(), name)
        reference = read_source(layout).reference
        assignment, key = load_current(layout)
        with Grader(assignment, "cpu", secrets=layout.secrets) as grader:
            for path in bugs:
                file, text = f"{path.name.split('__')[1]}.py", path.read_text("utf-8")
                marked = {
                    (file, n) for n, line in enumerate(text.split("\n"), 1) if _MARK.search(line)
                }
                start = time.perf_counter()
                with tempfile.TemporaryDirectory() as work:
                    sources = {**reference, file: _MARK.sub("", text)}
                    report = grade(grader, key, write_tree(Path(work), sources))
                verdict, details = _verdict(report, marked)
                lost = report.max_score - report.score
                tally.update([verdict, *["lost points"] * (lost > 0)])
                seconds = time.perf_counter() - start
                click.echo(f"{path.stem:58} lost {lost:5.2f} {seconds:5.1f} s  {verdict} {details}")
    click.echo(f"\nOf {len(paths)}: " + ", ".join(f"{what} {tally[what]}" for what in _TALLIES))


def _verdict(report: Report, marked: set[tuple[str, int]]) -> tuple[str, str]:
    names = [problem.mistake for problem in report.problems if problem.mistake]
    lines = {(one.file, one.line) for problem in report.problems if (one := problem.suspect)}
    details = ", ".join([*names, *(f"{file}:{line}" for file, line in sorted(lines))])
    if lines - marked:
        return "wrong line", details
    return "named" if names else "line found" if lines else "neither", details


if __name__ == "__main__":
    main()
