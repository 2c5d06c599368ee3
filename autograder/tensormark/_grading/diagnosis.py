"""Name a student's mistake, but only when one recorded mistake fits better than any other."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tensormark._model.assignment import Assignment
from tensormark._model.jobs import Outcome
from tensormark._model.key import Key, KnownMistake, Observations

Failures = Mapping[str, Observations]  # By test.
Check = tuple[str, int]  # A test, and the check's place in it.
_CURVATURE = 1e-3  # How far from a straight line another constant may move the values.


def failures_in(
    problem: str, key: Key, outcomes: Mapping[str, Outcome]
) -> dict[str, Observations] | None:
    """Return what the problem's failed public tests saw, or None if one has no verdict."""
    tests = [case.id for case in key.cases if case.public and case.problem == problem]
    if any(test not in outcomes or outcomes[test].fault for test in tests):
        return None
    return {test: outcomes[test].observations for test in tests if not outcomes[test].passed}


def is_telling(failures: Failures) -> bool:
    return any(isinstance(seen, dict) for checks in failures.values() for seen in checks)


def fails_by_itself(
    problem: str, assignment: Assignment, key: Key, outcomes: Mapping[str, Outcome]
) -> bool:
    """A bug in an earlier problem can give the very values that one here gives."""
    return bool(failures_in(problem, key, outcomes)) and all(
        failures_in(earlier.id, key, outcomes) == {}
        for earlier in assignment.prerequisites([problem])
    )


def diagnose(
    problem: str, assignment: Assignment, key: Key, outcomes: Mapping[str, Outcome]
) -> KnownMistake | None:
    failures = failures_in(problem, key, outcomes)
    if not (failures and is_telling(failures)):
        return None
    if not fails_by_itself(problem, assignment, key, outcomes):
        return None
    return best_match(failures, [one for one in key.signatures if one.problem == problem])


def best_match(failures: Failures, mistakes: list[KnownMistake]) -> KnownMistake | None:
    """A closer kind of match goes first. If it fits two mistakes equally, neither is named."""
    if exact := [one for one in mistakes if _fits(failures, one.failures)]:
        return exact[0] if len(exact) == 1 else None
    for evidence_for in (_in_part, _with_another_constant):
        found = [(one, evidence) for one in mistakes if (evidence := evidence_for(failures, one))]
        if found:
            best, most = max(found, key=lambda pair: len(pair[1]))
            # Mistakes that show in different checks may both be there.
            others = (evidence for one, evidence in found if one is not best)
            return best if all(one < most or not one & most for one in others) else None
    return None


def _fits(found: Failures, recorded: Failures) -> bool:
    same_tests = found.keys() == recorded.keys()
    return same_tests and all(same_observations(found[test], recorded[test]) for test in found)


def _in_part(found: Failures, mistake: KnownMistake) -> set[Check]:
    """Return the checks that show a mistake which is in only some of the code, or not alone."""
    recorded = mistake.failures
    if found.keys() < recorded.keys():
        shown = {test: recorded[test] for test in found}
        evidence = _telling(shown)
        is_sure = any(_is_distinctive(value) for value in evidence.values())
        return set(evidence) if is_sure and _fits(found, shown) else set()
    evidence = _telling(recorded)
    if not (_fails_wherever(found, recorded) and _agrees(found, evidence)):
        return set()
    if any(_is_distinctive(value) for value in evidence.values()):
        return set(evidence)
    # Many bugs give a round number, an infinity or endless recursion, so more must agree.
    if all(value.get("kind") in ("infinite", "recursion") for value in evidence.values()):
        return set(evidence) if found.keys() == recorded.keys() else set()
    return set(evidence) if _fits({test: found[test] for test in recorded}, recorded) else set()


def _with_another_constant(found: Failures, mistake: KnownMistake) -> set[Check]:
    """A mistake's values with two constants span a line, on which those of a third must lie."""
    first, second, ours = (_telling(one) for one in (mistake.failures, mistake.varied, found))
    if not (second and first.keys() <= ours.keys() and _fails_wherever(found, mistake.failures)):
        return set()
    if any(ours[check]["size"] != first[check]["size"] for check in first):
        return set()
    points = [
        (a, b - a, c, first[check]["atol"] + first[check]["rtol"] * abs(c))
        for check in first
        for a, b, c in zip(
            *(one[check]["values"][:-1] for one in (first, second, ours)), strict=True
        )
    ]
    moving = [start for start, step, _, slack in points if abs(step) > slack]
    if len(moving) < 2 or any(start * value < 0 for start, _, value, _ in points):
        return set()
    # A cap gives one value throughout, but so does any code that saturates.
    if _are_near(moving, moving[:1] * len(moving)) and not _is_otherwise_nearly_right(
        found, mistake.failures
    ):
        return set()
    start, step, value, _ = max(points, key=lambda point: abs(point[1]))
    distance = (value - start) / step
    fits = all(
        abs(start + distance * step - value) <= slack + _CURVATURE * abs(distance * step)
        for start, step, value, slack in points
    )
    return set(first) if fits else set()


def _is_otherwise_nearly_right(found: Failures, recorded: Failures) -> bool:
    others = (
        seen
        for test, checks in found.items()
        for index, seen in enumerate(checks)
        if seen is not True and recorded.get(test, [])[index : index + 1] in ([], [True])
    )
    return all(
        seen and "expected" in seen and _are_near(seen["values"], seen["expected"])
        for seen in others
    )


def _are_near(values: list[float], others: list[float]) -> bool:
    return all(abs(a - b) <= _CURVATURE * abs(b) for a, b in zip(values, others, strict=True))


def _telling(failures: Failures) -> dict[Check, dict[str, Any]]:
    return {
        (test, index): seen
        for test, checks in failures.items()
        for index, seen in enumerate(checks)
        if isinstance(seen, dict)
    }


def _fails_wherever(found: Failures, recorded: Failures) -> bool:
    return all(
        test in found and (seen is True or found[test][index : index + 1] != [True])
        for test, checks in recorded.items()
        for index, seen in enumerate(checks)
    )


def _agrees(found: Failures, evidence: Mapping[Check, dict[str, Any]]) -> bool:
    ours = _telling(found)
    return all(_same(ours.get(check), value) for check, value in evidence.items())


def _is_distinctive(signature: dict[str, Any]) -> bool:
    """Tell whether it holds a number with so many digits that no other bug gives it by chance."""
    return any(float(f"{value:.5g}") != value for value in signature["values"][:-1])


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
