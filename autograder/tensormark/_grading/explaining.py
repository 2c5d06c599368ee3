"""Choose the failures to trace and to find the faulty line of, and have the scorer do both."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from tensormark._grading.diagnosis import diagnose, fails_by_itself
from tensormark._model.assignment import Assignment, Problem
from tensormark._model.jobs import Job, LineSearch, Outcome, Run
from tensormark._model.key import Key
from tensormark._support.errors import CourseError

_CLOCK_SHARE = 0.1  # Of the time left before a platform's deadline. The rest is for points.
_LEAST_SECONDS = 2


def explain(
    assignment: Assignment, key: Key, job: Job, first: Run, run: Callable[[Job], Run]
) -> Run:
    """Return a run with traces and suspects. Whatever goes wrong only means that it has none."""
    if first.fault or first.arrival.empty:
        return Run()
    traces = list(_traces(assignment, key, first.outcomes))
    # The search runs tests alone, so they must not depend on one another.
    can_search = not any(outcome.left_state for outcome in first.outcomes.values())
    searches = [*_searches(assignment, key, first.outcomes)] if can_search else []
    seconds = job.seconds and (job.seconds - first.seconds) * _CLOCK_SHARE
    if (traces or searches) and (seconds is None or seconds >= _LEAST_SECONDS):
        job = replace(job, tests=[], seconds=seconds, traces=traces, searches=searches)
        with contextlib.suppress(CourseError):
            return run(replace(job, needs_new_worker=not all(case.public for case in key.cases)))
    return Run()


def _traces(
    assignment: Assignment, key: Key, outcomes: Mapping[str, Outcome]
) -> Iterator[list[str]]:
    """Yield each problem's failures that could lead its feedback. An exception goes first."""
    for problem in assignment.problems:
        if not fails_by_itself(problem.id, assignment, key, outcomes):
            continue
        cases = [case for case in key.cases if case.problem == problem.id and case.public]
        shown = [case for case in cases if case.protected and case.hide_errors is None]
        failed = [case for case in shown if not outcomes[case.id].passed]
        # A test that students see later cannot stand for one that they see now.
        failed = [case for case in failed if case.visibility == "visible"] or failed
        for cause in ("exception", "", "limit"):
            tests = [case for case in failed if outcomes[case.id].cause == cause]
            # Repeating a whole run of training would take as long as it did.
            if quick := [case.id for case in tests if cause or not case.slow]:
                yield quick
                break


def _searches(
    assignment: Assignment, key: Key, outcomes: Mapping[str, Outcome]
) -> Iterator[LineSearch]:
    public = [case for case in key.cases if case.public and case.id in outcomes]
    quick = [case for case in public if case.protected and not case.slow]
    for problem in assignment.problems if assignment.find_line else ():
        cases = [case for case in public if case.problem == problem.id]
        failed = [case.id for case in cases if not outcomes[case.id].passed]
        # Every test must be able to confirm an edit. An exception needs no guess: it has its line.
        if (
            not (failed and problem.covers)
            or any(case not in quick for case in cases)
            or any(outcomes[test].cause for test in failed)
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
