"""Choose the problems in which to look for the faulty line, and have the scorer look."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from tensormark._grading.diagnosis import diagnose, fails_by_itself
from tensormark._model.assignment import Assignment, Problem
from tensormark._model.jobs import Job, LineSearch, Outcome, Run, Suspect
from tensormark._model.key import Key
from tensormark._support.errors import CourseError

_CLOCK_SHARE = 0.1  # Of the time left before a platform's deadline. The rest is for points.
_LEAST_SECONDS = 2


def find_suspects(
    assignment: Assignment, key: Key, job: Job, first: Run, run: Callable[[Job], Run]
) -> dict[str, Suspect]:
    """Return the lines found, by problem. Whatever goes wrong here only means that none is."""
    if not assignment.find_line or first.fault or first.arrival.empty:
        return {}
    if any(outcome.left_state for outcome in first.outcomes.values()):
        return {}  # The search runs tests alone, and these may depend on one another.
    searches = list(_searches(assignment, key, first.outcomes))
    seconds = job.seconds and (job.seconds - first.seconds) * _CLOCK_SHARE
    if searches and (seconds is None or seconds >= _LEAST_SECONDS):
        with contextlib.suppress(CourseError):
            return run(replace(job, tests=[], seconds=seconds, searches=searches)).suspects
    return {}


def _searches(
    assignment: Assignment, key: Key, outcomes: Mapping[str, Outcome]
) -> Iterator[LineSearch]:
    public = [case for case in key.cases if case.public and case.id in outcomes]
    quick = [case for case in public if case.protected and not case.slow]
    for problem in assignment.problems:
        cases = [case for case in public if case.problem == problem.id]
        failed = [case.id for case in cases if not outcomes[case.id].passed]
        # Every test must be able to confirm an edit, and every failure must come quickly.
        if (
            not (failed and problem.covers)
            or any(case not in quick for case in cases)
            or any(outcomes[test].cause not in ("", "exception") for test in failed)
            or not fails_by_itself(problem.id, assignment, key, outcomes)
            or diagnose(problem.id, assignment, key, outcomes)
        ):
            continue
        near = {
            p.id for p in assignment.problems if p != problem and _modules(p) & _modules(problem)
        }
        yield LineSearch(
            problem.id,
            failed,
            [case.id for case in cases if case.id not in failed],
            [case.id for case in quick if case.problem in near and outcomes[case.id].passed],
        )


def _modules(problem: Problem) -> set[str]:
    return {name.partition(".")[0] for name in problem.covers}
