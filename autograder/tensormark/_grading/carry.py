"""Charge a bug once: run later problems again on the reference's version of the earlier ones.

Student code can read those definitions, so no text from this second run is kept, and its verdicts
are shown to a student only after grades are published.
"""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from tensormark._model.assignment import Assignment, Problem
from tensormark._model.jobs import Job, Outcome, Run
from tensormark._model.key import Case, Definitions, Key
from tensormark._source.covers import holds_cover, is_covered
from tensormark._support.errors import CourseError

_LAST_SECONDS = 2  # No run starts with less time than this left before a platform's deadline.
_WITHHELD = "Messages from the second run are not shown."


class SecondChance(NamedTuple):
    problem: Problem
    earlier: list[str]  # The failing problems whose code is swapped.
    swapped: tuple[tuple[str, str], ...]  # Each definition's file and top-level name.
    tests: list[str]


def second_chances(
    assignment: Assignment, key: Key, outcomes: Mapping[str, Outcome]
) -> Iterator[SecondChance]:
    """Yield each failing problem that needs another failing problem, whose code can be swapped."""
    failed: dict[str, list[Case]] = {}
    for case in key.cases if key.carry else ():
        if case.id not in outcomes or not outcomes[case.id].passed:
            failed.setdefault(case.problem, []).append(case)
    for problem in assignment.problems:
        cases = failed.get(problem.id, [])
        causes = {outcomes[case.id].cause for case in cases if case.id in outcomes}
        # A suite runs beside the student's code, which could forge its verdicts.
        cases = [case for case in cases if case.protected]
        # A test of weight 0 has nothing to regain. A problem of 0 points may be given some later.
        tests = [case.id for case in cases if case.points or not problem.points]
        if not (tests and problem.covers) or "forbidden" in causes:
            continue
        own = _covered(problem, key.carry, assignment)
        swaps = {
            other.id: _covered(other, key.carry, assignment) - own
            for other in assignment.prerequisites([problem.id])
            if other.id in failed
        }
        if swapped := tuple(sorted(set().union(*swaps.values()))):
            yield SecondChance(problem, [name for name in swaps if swaps[name]], swapped, tests)


def _covered(
    problem: Problem, definitions: Definitions, assignment: Assignment
) -> set[tuple[str, str]]:
    """A class is swapped whole, since one method may read what another stored."""
    covered = set()
    for file in definitions:
        for name in definitions[file]:
            path = f"{assignment.module_name(file)}.{name}"
            if is_covered(path, problem.covers) or holds_cover(path, problem.covers):
                covered.add((file, name))
    return covered


def run_again(
    assignment: Assignment, key: Key, job: Job, first: Run, run: Callable[[Job], Run]
) -> dict[str, Outcome]:
    """Return the second run's outcomes. A test with a fault there keeps its first outcome."""
    tests: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for chance in () if first.fault else second_chances(assignment, key, first.outcomes):
        tests.setdefault(chance.swapped, []).extend(chance.tests)
    outcomes: dict[str, Outcome] = {}
    deadline = job.seconds and time.monotonic() + job.seconds - first.seconds
    for swapped, retried in () if first.arrival.empty else tests.items():
        seconds = deadline and deadline - time.monotonic()
        if seconds is not None and seconds < _LAST_SECONDS:
            break
        swaps: Definitions = {}
        for file, name in swapped:
            swaps.setdefault(file, {})[name] = key.carry[file][name]
        with contextlib.suppress(CourseError):
            outcomes |= run(replace(job, tests=retried, seconds=seconds, swaps=swaps)).outcomes
    return {test: _verdict_alone(one) for test, one in outcomes.items() if not one.fault}


def _verdict_alone(outcome: Outcome) -> Outcome:
    """Drop all that could quote the reference. The observations only serve to name a mistake."""
    failures = [_WITHHELD] if outcome.failures else []
    return Outcome(
        outcome.test, outcome.credit, failures, outcome.cause, observations=outcome.observations
    )
