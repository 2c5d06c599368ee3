"""Name a student's mistake, but only when exactly one recorded mistake fits."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tensormark._model import Assignment, Key, KnownMistake, Observations, Outcome


def failures_in(
    problem: str, key: Key, outcomes: Mapping[str, Outcome]
) -> dict[str, Observations] | None:
    """Return what the problem's failed public tests saw, or None if one has no verdict."""
    tests = [case.id for case in key.cases if case.public and case.problem == problem]
    if any(test not in outcomes or outcomes[test].fault for test in tests):
        return None
    return {test: outcomes[test].observations for test in tests if not outcomes[test].passed}


def is_telling(failures: Mapping[str, Observations]) -> bool:
    return any(isinstance(seen, dict) for checks in failures.values() for seen in checks)


def fails_by_itself(
    problem: str, assignment: Assignment, key: Key, outcomes: Mapping[str, Outcome]
) -> bool:
    """A bug in an earlier problem can give the very values that one here gives."""
    earlier = assignment.prerequisites([problem])
    fails = bool(failures_in(problem, key, outcomes))
    return fails and all(failures_in(other.id, key, outcomes) == {} for other in earlier)


def diagnose(
    problem: str, assignment: Assignment, key: Key, outcomes: Mapping[str, Outcome]
) -> KnownMistake | None:
    failures = failures_in(problem, key, outcomes)
    if not failures or not is_telling(failures):
        return None
    if not fails_by_itself(problem, assignment, key, outcomes):
        return None
    candidates = (signature for signature in key.signatures if signature.problem == problem)
    matches = [signature for signature in candidates if _fits(failures, signature.failures)]
    return matches[0] if len(matches) == 1 else None


def _fits(found: Mapping[str, Observations], recorded: Mapping[str, Observations]) -> bool:
    same_tests = found.keys() == recorded.keys()
    return same_tests and all(same_observations(found[test], recorded[test]) for test in found)


def same_observations(found: Observations, recorded: Observations) -> bool:
    return len(found) == len(recorded) and all(map(_same, found, recorded))


def _same(found: Any, recorded: Any) -> bool:
    """Tell whether the check would have passed, had it expected the mistake's value."""
    if not (isinstance(found, dict) and isinstance(recorded, dict)):
        return found is recorded
    return found["size"] == recorded["size"] and all(
        abs(a - b) <= recorded["atol"] + recorded["rtol"] * abs(b)
        for a, b in zip(found["values"], recorded["values"], strict=True)
    )
