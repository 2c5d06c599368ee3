"""Give a voided test's points to everybody who handed in work."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from fractions import Fraction

from tensormark._model.report import CarriedCredit, ProblemResult, Report
from tensormark._model.rounding import exact, total
from tensormark_tools._classroom.store.records import Record


def without_voided(report: Report, voided: Collection[str], record: Record) -> Report:
    if not voided or report.status == "no_submission":
        return report
    second = {one.test: one.credit for one in record.carried if one.test in voided}
    problems = []
    for problem in report.problems:
        results = [
            replace(one, earned=one.possible, passed=True, cause="", message="", output="", call="")
            if one.case.id in voided
            else one
            for one in problem.tests
        ]
        problems.append(replace(problem, tests=results, carried=_less_regained(problem, second)))
    mended = replace(report, problems=problems)
    if any(map(has_fault, report.problems)) and not any(map(has_fault, problems)):
        return replace(mended, status="graded", faults=[])
    return mended


def has_fault(problem: ProblemResult) -> bool:
    return any(result.cause == "fault" for result in problem.tests)


def _less_regained(problem: ProblemResult, voided: Mapping[str, float]) -> CarriedCredit | None:
    """What a voided test regained in the second run must not count twice."""
    if problem.carried is None:
        return None
    gains = (
        max(one.possible * exact(voided[one.case.id]) - one.earned, Fraction())
        for one in problem.tests
        if one.case.id in voided
    )
    return replace(problem.carried, points=max(problem.carried.points - total(gains), Fraction()))
