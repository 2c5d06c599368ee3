"""The end of `setup.sh`: grade the starter, so that a broken image is never put to use."""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path

from tensormark._gradescope.run import grade_under
from tensormark._grading.starter import complaints_about_starter
from tensormark._model.key import load_release
from tensormark._model.policies import load_policies
from tensormark._render.terminal import tolerate_any_console
from tensormark._support.errors import CourseError
from tensormark._support.text import points


def main(root: Path) -> None:
    tolerate_any_console()
    try:
        assignment, key = load_release(root / "source")
        load_policies(root / "source")
        key = replace(key, cases=[replace(case, hide_errors=None) for case in key.cases])
        report = grade_under(root, assignment, key, root / "source/starter")
    except CourseError as error:
        sys.exit(f"Self-test failed: {error}")
    # An existing suite may give points for handing in the files, which the starter does.
    earned = [result.case for result in report.results if result.earned and result.case.protected]
    # In an existing suite or an adapter, this would pass for every student's own error.
    missing = {
        result.message for result in report.results if "ModuleNotFoundError" in result.message
    }
    complaints = [
        *dict.fromkeys(report.faults),
        *complaints_about_starter(assignment, report.notes),
        *(f"{message}\n  Add its package to `requirements`." for message in sorted(missing)),
        *(f"The starter earns points in {case.id}. Run `tensormark audit`." for case in earned),
    ]
    if complaints:
        sys.exit("\n  ".join(["Self-test failed:", *complaints]))
    score = f"{points(report.cents)} / {points(report.max_cents)}"
    python = sys.version.split()[0]
    print(f"Self-test passed on Python {python}: the starter gets {score}. {report.conditions}")
