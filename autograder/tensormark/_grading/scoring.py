"""Score a run."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from tensormark._grading.carry import SecondChance, run_again, second_chances
from tensormark._grading.diagnosis import diagnose
from tensormark._grading.explaining import explain
from tensormark._grading.grader import Grader
from tensormark._intake.pipeline import read_submission
from tensormark._intake.result import Submission
from tensormark._model.assignment import Assignment
from tensormark._model.jobs import Job, Outcome, Run
from tensormark._model.key import VISIBILITIES, Case, Key
from tensormark._model.report import CarriedCredit, CaseResult, ProblemResult, Report
from tensormark._model.rounding import exact, total
from tensormark._protocol.guards import Guard
from tensormark._support.text import listing

_FAULT = "The grader failed here, and not your code. Please tell the course staff."


def grade(grader: Grader, key: Key, path: Path, seconds: float | None = None) -> Report:
    """Take a submission in, run all of the key's tests on it, and score it."""
    start = time.monotonic()
    with read_submission(grader.assignment, path) as submission:
        seconds = seconds and max(seconds - (time.monotonic() - start), 1)
        return make_report(grader.assignment, key, run_tests(grader, key, submission, seconds))


def run_tests(
    grader: Grader,
    key: Key,
    submission: Submission,
    seconds: float | None = None,
    in_full: bool = False,
) -> Run:
    """Return all that a report is made from. `in_full` is as in `Job`."""
    job = Job([case.id for case in key.cases], key.recordings, seconds, in_full=in_full)
    start = time.monotonic()
    with grader.session(submission) as run_job:
        run = run_job(job)
        # Before the second run, whose length could otherwise decide what a student is shown.
        found = explain(grader.assignment, key, job, run, run_job)
        run.traces, run.suspects = found.traces, found.suspects
        run.seconds = time.monotonic() - start
        if any(outcome.left_state for outcome in run.outcomes.values()):
            run_job = _with_all_tests(run_job, [case.id for case in key.cases if case.protected])
        run.carried = run_again(grader.assignment, key, job, run, run_job)
    return run


def _with_all_tests(run_job: Callable[[Job], Run], tests: list[str]) -> Callable[[Job], Run]:
    """Where tests leave values for later ones in their modules, none can run alone."""

    def run_all(job: Job) -> Run:
        outcomes = run_job(replace(job, tests=tests)).outcomes
        return Run(outcomes={test: outcomes[test] for test in job.tests if test in outcomes})

    return run_all


def make_report(assignment: Assignment, key: Key, run: Run) -> Report:
    """Every case in the key gets a result, so the maximum never depends on what happened to run."""
    results = _score_all(key.cases, run)
    chances = {one.problem.id: one for one in second_chances(assignment, key, run.outcomes)}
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
                carried=_carried(chances.get(problem.id), own, assignment, key, run),
                suspect=None if signature else run.suspects.get(problem.id),
                trace=run.traces.get(problem.id),
                mistake_stubs=signature.stubs if signature else [],
            )
        )
    faults = [fault for fault in (run.fault, *(o.fault for o in run.outcomes.values())) if fault]
    arrival, posts = run.arrival, [outcome.leaderboard for outcome in run.outcomes.values()]
    return Report(
        assignment.title,
        "grader_error" if faults else "no_submission" if arrival.empty else "graded",
        problems,
        [*arrival.notes, *_other_release(arrival.release, key.release)],
        arrival.device,
        arrival.guards,
        run.seconds,
        faults,
        list({post[0]: post for post in posts if post}.values()),  # The last for each column.
        points_by_hand=assignment.points_by_hand,
        doubts=[*arrival.doubts, *_exposure(run), *_forgery(run)],
        credit_may_come=assignment.carry_forward
        and not key.carry
        and any(one.advice and one.problem.covers for one in problems),
    )


def _score_all(cases: list[Case], run: Run) -> list[CaseResult]:
    """A forbidden call fails its whole problem, but no visible test shows a hidden one's."""
    outcomes = {case.id: run.outcomes.get(case.id) or _unrun(case, run) for case in cases}
    for found in (case for case in cases if outcomes[case.id].cause == "forbidden"):
        for case in cases:
            shown_later = VISIBILITIES.index(case.visibility) >= VISIBILITIES.index(
                found.visibility
            )
            if case.problem == found.problem and shown_later and not outcomes[case.id].fault:
                outcomes[case.id] = replace(
                    outcomes[found.id], credit=0.0, call="", call_number=None, picture=None
                )
    return [_score(case, outcomes[case.id]) for case in cases]


def _carried(
    chance: SecondChance | None, first: list[CaseResult], assignment: Assignment, key: Key, run: Run
) -> CarriedCredit | None:
    """Each test keeps its better result."""
    if chance is None or not any(test in run.carried for test in chance.tests):
        return None
    outcomes = run.outcomes | run.carried
    second = _score_all([one.case for one in first], replace(run, outcomes=outcomes))
    gains = [
        max(new.earned - old.earned, Fraction(0)) for old, new in zip(first, second, strict=True)
    ]
    lines = [
        f"This builds on {listing(chance.earlier)}, where your code fails. So its failed tests ran "
        "again with the reference's code for that, and each kept its better result."
    ]
    pairs = zip(second, gains, strict=True)
    shown = [(one, gain) for one, gain in pairs if one.case.visibility != "hidden"]
    lines += [f"Regained: {one.name}" for one, gain in shown if gain]
    # The earlier problems are right now, so they no longer stand in the way of a diagnosis.
    earlier = {problem.id for problem in assignment.prerequisites([chance.problem.id])}
    passing = {case.id: Outcome(case.id, 1.0) for case in key.cases if case.problem in earlier}
    known = diagnose(chance.problem.id, assignment, key, outcomes | passing)
    lines += [f"Recognised mistake: {known.mistake}\n{known.hint}"] if known else []
    # Only names: a message or a value from this worker could quote the reference.
    lines += [f"Still fails: {one.name}" for one, _ in shown if not one.passed]
    return CarriedCredit(total(gains), "\n".join(lines), known.mistake if known else None)


def _other_release(used: str, current: str) -> list[str]:
    if not (used and current) or used == current:
        return []
    return [
        f"This work was checked against release {used}, and the current one is {current}. The "
        "tests of an older release may differ. To get the current tests and keep your work, "
        "download student.zip again, and run: python check.py --update student.zip"
    ]


def _exposure(run: Run) -> list[str]:
    if not (run.carried and run.arrival.missing_guards & {Guard.FILES, Guard.SYSTEM_CALLS}):
        return []
    return [
        "carry_forward gave this code the reference's definitions. Without both Landlock and "
        "seccomp, as here, it could have copied them out."
    ]


def _forgery(run: Run) -> list[str]:
    if not run.replaced:
        return []
    return [f"This code replaces {listing(run.replaced)}, so the tests that met that scored 0."]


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
        return CaseResult(case, earned, True, "", "", outcome.output)
    if case.hide_errors is not None:
        return CaseResult(case, earned, False, "", case.hide_errors, "")
    message = "\n".join(outcome.failures) or "This earned part of its points."
    call = "" if outcome.cause == "unimplemented" else outcome.call
    shown = message, outcome.output, call, outcome.call_number
    picture = outcome.picture if case.public else None
    return CaseResult(case, earned, False, outcome.cause, *shown, picture)
