"""How many problems are done. A check of some problems remembers how the others last went."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from tensormark._model.assignment import GRADER_FOLDER
from tensormark._model.report import Report
from tensormark._support.errors import CourseError
from tensormark._support.files import read_versioned, versioned_bytes, write_atomically

_PATH = f"{GRADER_FOLDER}/progress.json"  # An update drops it, since the tests have changed.
_FORMAT = 1


def record_progress(folder: Path, report: Report) -> dict[str, bool]:
    """Return whether each problem passed when it was last checked, now or earlier."""
    passed: dict[str, bool] = {}
    with suppress(CourseError):
        passed = read_versioned(folder / _PATH, _FORMAT).get("passed", {})
    for problem in report.problems:
        if problem.results:
            passed[problem.id] = all(result.passed for result in problem.results)
    with suppress(OSError):  # The folder may be read-only.
        write_atomically(folder / _PATH, versioned_bytes(_FORMAT, {"passed": passed}))
    return passed
