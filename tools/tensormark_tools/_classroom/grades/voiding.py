"""Give a voided test's points to everybody who handed in work."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from fractions import Fraction

from tensormark._model.report import CarriedCredit, ProblemResult, Report
from tensormark._model.rounding import exact, total


def without_voided(report: Report, voided: Collection[str], second: Mapping[str, float]) -> Report:
    """`second` has each test's credit in the second run."""
    if not voided or report.status == "no_submission":
        return report
    problems = []
    for problem in report.problems:
        results = [
            replace(one, points=one.possible, passed=True, cause="", message="", output="", call="")
            if one.case.id in voided
            else one
            for one in problem.results
        ]
        carried = _less_regained(problem, {test: second[test] for test in voided if test in second})
        problems.append(replace(problem, results=results, carried=carried))
    mended = replace(report, problems=problems)
    if any(map(has_fault, report.problems)) and not any(map(has_fault, problems)):
        return replace(mended, status="graded", faults=[])
    return mended


def has_fault(problem: ProblemResult) -> bool:
    return any(result.cause == "fault" for result in problem.results)


def _less_regained(problem: ProblemResult, voided: Mapping[str, float]) -> CarriedCredit | None:
    """What a voided test regained in the second run must not count twice."""
    if problem.carried is None:
        return None
    gains = (
        max(one.possible * exact(voided[one.case.id]) - one.earned, Fraction())
        for one in problem.results
        if one.case.id in voided
    )
    return replace(problem.carried, points=max(problem.carried.points - total(gains), Fraction()))
