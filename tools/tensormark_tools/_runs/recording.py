"""Make the key, by running the tests on the reference and on each mistake."""

from __future__ import annotations

import shlex
import sys
from dataclasses import replace

from tensormark._model.jobs import Outcome
from tensormark._model.key import Definitions, Key
from tensormark._model.rounding import exact, to_cents
from tensormark._support.digests import digest
from tensormark._support.errors import CourseError
from tensormark._support.requirements import missing_requirements
from tensormark._support.text import points
from tensormark_tools._course.carry import carried_definitions
from tensormark_tools._course.layout import digest_of_files, own_digest
from tensormark_tools._runs.mistakes import signatures_of
from tensormark_tools._runs.runner import Outcomes, Runner, recording_digest

_SHOWN_LOSSES = 5


class ReferenceFailsError(CourseError):
    """The reference loses points: an error for `build` and `grade`, and a finding for `audit`."""


def record_key(runner: Runner) -> Key:
    """Give it a runner on the CPU, so that the key is the same with a GPU and without."""
    return with_signatures(runner, record_reference(runner))


def record_reference(runner: Runner) -> Key:
    """Return the key without the mistakes' signatures."""
    try:
        return _record_reference(runner)
    except CourseError as error:
        missing = missing_requirements(runner.source.config.requirements, any_version=True)
        if not (missing and "No module named" in str(error)):
            raise
        raise CourseError(
            f"{runner.source.layout.name} has requirements that are not installed here. Run:\n  "
            f"{shlex.join([sys.executable, '-m', 'pip', 'install', *missing])}\n{error}"
        ) from error


def _record_reference(runner: Runner) -> Key:
    source, pool = runner.source, runner.pool
    collected = pool.submit(runner.collect)
    solutions = {"reference": runner.written_reference(), "starter": source.starter}
    imports = [pool.submit(runner.require_clean_import, *one) for one in solutions.items()]
    sources = source.layout.sources_digest()
    source.mistakes()  # They are read while the graders start.
    cases = collected.result()
    for checked in imports:
        checked.result()
    outcomes = runner.run_reference(cases)
    in_suites = [outcomes[case.id] for case in cases if not case.protected and case.id in outcomes]
    shortfalls = {one.test: one.credit for one in in_suites if _is_shortfall(one)}
    key = Key(sources, cases, runner.recordings, shortfalls=shortfalls)
    if complaints := losses(key, outcomes):
        heading = f"The reference of {source.layout.name} does not get full marks."
        if any(not (one.passed or one.test in shortfalls) for one in in_suites):
            complaints.append(
                "To drop a suite's test, list it under `leave_out` in assignment.toml."
            )
        complaints.append(f"To debug it: tensormark test {source.layout.name} -x --pdb")
        raise ReferenceFailsError("\n  ".join([f"{heading} Fix it or the test:", *complaints]))
    carry = carried_definitions(source)
    return replace(key, tests_digest=_tests_digest(runner, carry), carry=carry)


def _is_shortfall(outcome: Outcome) -> bool:
    """A suite may score so that even its own solution gets only part of a test's points."""
    scored = outcome.credit > 0 or not outcome.failures
    return scored and not (outcome.passed or outcome.fault)


def does_as_well(outcome: Outcome, key: Key) -> bool:
    """Tell whether an outcome is as good as the reference's."""
    if outcome.test in key.shortfalls:
        return not outcome.fault and outcome.credit >= key.shortfalls[outcome.test]
    return outcome.passed


def shortfall_warnings(name: str, key: Key) -> list[str]:
    lines = []
    for case in (case for case in key.cases if case.id in key.shortfalls):
        earned = case.points * exact(key.shortfalls[case.id])
        lines.append(f"{case.id}: {points(to_cents(earned))} / {points(to_cents(case.points))}")
    heading = f"The reference of {name} does not get full marks, so students may not either:"
    return ["\n  ".join([heading, *lines])] if lines else []


def with_signatures(runner: Runner, key: Key) -> Key:
    found = [
        runner.pool.submit(signatures_of, runner, key, one) for one in runner.source.mistakes()
    ]
    return replace(key, signatures=[signature for one in found for signature in one.result()])


def losses(key: Key, outcomes: Outcomes) -> list[str]:
    """Describe the first few tests that neither passed nor did as well as the key says."""
    complaints = []
    for case in key.cases:
        outcome = outcomes.get(case.id)
        if outcome is None:
            complaints.append(f"{case.id}: not run within total_seconds.")
        elif not does_as_well(outcome, key):
            reason = "\n    ".join("\n".join(outcome.failures).splitlines())
            complaints.append(outcome.fault or f"{case.id}: {reason or 'only partial credit'}")
    more = len(complaints) - _SHOWN_LOSSES
    return [*complaints[:_SHOWN_LOSSES], f"... and {more} more."] if more > 0 else complaints


def _tests_digest(runner: Runner, carry: Definitions) -> str:
    """Adapters count by their text, since a student's messages hold their line numbers."""
    adapters = digest_of_files(runner.source.assignment.folder, ["adapters.py"])
    recorded = (recording_digest(runner.recordings[test]) for test in sorted(runner.recordings))
    problems = runner.source.assignment.problems if carry else []
    second_run = repr([carry, [(one.id, one.covers, one.needs) for one in problems]])
    return digest([own_digest(), runner.stamps.everything, adapters, second_run, *recorded])
