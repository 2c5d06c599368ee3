"""Grade the submission under Gradescope's root. What this prints is for staff alone."""

from __future__ import annotations

import json
import os
import sys
import time
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tensormark._gradescope.attempts import AttemptHistory
from tensormark._gradescope.lateness import charge_lateness
from tensormark._gradescope.metadata import Metadata, as_number, read_metadata
from tensormark._grading.grader import Grader
from tensormark._grading.scoring import grade
from tensormark._model.assignment import Assignment
from tensormark._model.key import Key, load_release
from tensormark._model.policies import load_policies
from tensormark._model.report import Report
from tensormark._model.rounding import to_cents
from tensormark._render.results import to_results
from tensormark._render.terminal import summary, tolerate_any_console
from tensormark._support.errors import CourseError
from tensormark._support.files import json_bytes, write_atomically
from tensormark._support.text import points, printable

METADATA_NAME = "submission_metadata.json"
RESULTS_PATH = "results/results.json"
# Kept back from the timeout: a tenth of it, but enough to give up on a scorer that hangs.
_MIN_RESERVE, _MAX_RESERVE = 15, 60
_NEW_ENTRY = "Your earlier leaderboard entry was lost, so it was measured again on these files."


def main(root: Path) -> None:
    tolerate_any_console()
    try:
        write_atomically(root / RESULTS_PATH, json_bytes(results_for(root)))
    except Exception as error:
        details = str(error) if isinstance(error, CourseError) else traceback.format_exc()
        print(f"Grader fault: {details}")
        fallback = json.loads((root / RESULTS_PATH).read_bytes())  # run_autograder wrote it.
        fallback["extra_data"]["faults"] = [printable(details)]
        write_atomically(root / RESULTS_PATH, json_bytes(fallback))
        sys.exit(1)


def results_for(root: Path) -> dict[str, Any]:
    start = time.monotonic()
    assignment, key = load_release(root / "source")
    policies, metadata = load_policies(root / "source"), read_metadata(root / METADATA_NAME)
    for warning in _mismatches(assignment, key, metadata):
        print(f"Warning: {warning}")
    history = policies.attempts and AttemptHistory(policies.attempts, metadata)
    seconds = seconds_for(assignment.limits.total_seconds, os.environ.get("TIMEOUT_SECONDS"))
    seconds = max(seconds - (time.monotonic() - start), 1)
    if history and (kept := history.kept_results(key)):
        print(f"No attempt is left. The earlier score stands: {kept['score']:g}.")
        if history.leaderboard is None:  # Results without an entry would take the student off it.
            report = grade_under(root, assignment, key, root / "submission", seconds)
            kept["leaderboard"] = to_results(report).get("leaderboard", [])
            if kept["leaderboard"]:
                kept["output"] += f"\n{_NEW_ENTRY}"
        return kept
    report = grade_under(root, assignment, key, root / "submission", seconds)
    print(printable(summary(report, for_staff=True)))
    results, notices = to_results(report), []
    if policies.late:
        notices.append(charge_lateness(results, policies.late, metadata, report.earned))
        print(f"Late policy: {results['extra_data']['late']}")
    if history:
        notices.append(history.count(results))
        print(f"Attempts policy: {results['extra_data']['attempts']}")
    results["output"] = "\n".join(filter(None, [*notices, results["output"]]))
    return results


def grade_under(
    root: Path, assignment: Assignment, key: Key, submission: Path, seconds: float | None = None
) -> Report:
    secrets = [root / name for name in ("source", "results", "submission", METADATA_NAME)]
    with Grader(assignment, "auto", secrets=secrets) as grader:
        return grade(grader, key, submission, seconds)


def seconds_for(total_seconds: float, hint: str | None) -> float:
    """Return the time for the tests. Reaching Gradescope's timeout would wipe the results."""
    timeout = as_number(hint)
    if timeout is None or timeout <= 0:
        return total_seconds
    reserve = min(max(timeout / 10, _MIN_RESERVE), _MAX_RESERVE)
    return min(total_seconds, max(timeout - reserve, timeout / 4))


def _mismatches(assignment: Assignment, key: Key, metadata: Metadata) -> Iterator[str]:
    tests = to_cents(assignment.maximum(key.cases))
    manual = round(assignment.points_by_hand * 100)
    for what, entered, cents in (
        ("autograder points", metadata.autograder_points, tests),
        ("points in all", metadata.total_points, tests + manual),
    ):
        if entered is not None and abs(entered * 100 - cents) > 0.5:
            yield f"Gradescope has {entered:g} {what}, but the assignment has {points(cents)}."
