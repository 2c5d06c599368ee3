"""Score a run."""

from __future__ import annotations

from fractions import Fraction
from pathlib import Path

from tensormark._grading.diagnosis import diagnose
from tensormark._grading.grader import Grader
from tensormark._model import (
    Assignment,
    Case,
    CaseResult,
    Job,
    Key,
    Outcome,
    ProblemResult,
    Report,
    Run,
    exact,
)
from tensormark._support import listing

_FAULT = "The grader failed here, and not your code. Please tell the course staff."


def grade(grader: Grader, key: Key, submission: Path, seconds: float | None = None) -> Report:
    """Run all of the key's tests on a submission, and score it."""
    job = Job(submission, [case.id for case in key.cases], key.recordings, seconds)
    return make_report(grader.assignment, key, grader.run(job))


def make_report(assignment: Assignment, key: Key, run: Run) -> Report:
    """Every case in the key gets a result, so the maximum never depends on what happened to run."""
    results = [_score(case, run.outcomes.get(case.id) or _unrun(case, run)) for case in key.cases]
    failing = {r.case.problem for r in results if not r.passed and r.case.visibility == "visible"}
    problems = []
    for problem in assignment.problems:
        own = [result for result in results if result.case.problem == problem.id]
        earlier = [
            other.id for other in assignment.prerequisites([problem.id]) if other.id in failing
        ]
        blocked = earlier and not all(result.passed for result in own)
        signature = diagnose(problem.id, assignment, key, run.outcomes)
        failed = (r.case.id for r in own if r.case.public and not r.passed)
        problems.append(
            ProblemResult(
                problem,
                own,
                key.withheld_points.get(problem.id, Fraction(0)),
                advice=f"Fix {listing(earlier)} first: this builds on it." if blocked else "",
                mistake=signature.mistake if signature else None,
                hint=signature.hint if signature else "",
                wrong_values={t: run.outcomes[t].observations for t in failed if t in run.outcomes},
            )
        )
    faults = [fault for fault in (run.fault, *(o.fault for o in run.outcomes.values())) if fault]
    arrival, posts = run.arrival, [outcome.leaderboard for outcome in run.outcomes.values()]
    return Report(
        assignment.title,
        "grader_error" if faults else "no_submission" if arrival.empty else "graded",
        problems,
        arrival.notes,
        arrival.device,
        arrival.guards,
        run.seconds,
        faults,
        list({post[0]: post for post in posts if post}.values()),  # The last for each column.
        doubts=arrival.doubts,
        points_by_hand=assignment.points_by_hand,
    )


def _unrun(case: Case, run: Run) -> Outcome:
    if run.fault:
        return Outcome(case.id, fault=run.fault)
    reason = "there was nothing to grade" if run.arrival.empty else "earlier tests used up the time"
    return Outcome(case.id, failures=[f"Not run: {reason}."], cause="not run")


def _score(case: Case, outcome: Outcome) -> CaseResult:
    earned = case.points * exact(outcome.credit)
    if outcome.fault:
        return CaseResult(case, Fraction(0), False, "fault", _FAULT, "")
    if outcome.passed:
        return CaseResult(case, earned, True, "", "", "")
    if case.hide_errors is not None:
        return CaseResult(case, earned, False, "", case.hide_errors, "")
    message = "\n".join(outcome.failures) or "This earned part of its points."
    return CaseResult(case, earned, False, outcome.cause, message, outcome.output)
