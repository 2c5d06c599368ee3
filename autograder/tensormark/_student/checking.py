"""One check of a student's work, as `check.py` and a notebook's `check()` both make it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import click

from tensormark._grading.grader import Grader
from tensormark._grading.scoring import make_report, run_tests
from tensormark._intake.notes import missing_note
from tensormark._intake.result import Submission
from tensormark._model.assignment import GRADER_FOLDER, Assignment, Question
from tensormark._model.key import Key
from tensormark._model.report import Report
from tensormark._student.forecast import forecast
from tensormark._student.names import problems_meant
from tensormark._student.update import require_loaded
from tensormark._support.errors import CourseError
from tensormark._support.files import read_versioned, versioned_bytes, write_atomically
from tensormark._support.text import listing

# A check of some problems remembers how the others last went. An update drops this.
_PROGRESS_PATH = f"{GRADER_FOLDER}/progress.json"
_PROGRESS_FORMAT = 1


@dataclass(frozen=True)
class Checked:
    report: Report  # Of the problems that were asked for.
    warnings: list[str]
    # For each problem with public tests, whether it passed them. None if it was never checked.
    passed: dict[str, bool | None]
    next_problem: str | None
    unanswered: list[str]  # The files with written questions that are still blank.

    @property
    def done(self) -> str:
        verdicts = list(self.passed.values())
        unknown = f" ({verdicts.count(None)} not checked yet)" if None in verdicts else ""
        return f"Done: {verdicts.count(True)} of {len(verdicts)} problems{unknown}."

    def ending(self, command: str, when_done: str) -> str:
        """Return the last lines of a check. `command` is how to check a problem."""
        if self.next_problem:
            verb = "check" if self.passed[self.next_problem] is None else "work on"
            step = f"{verb} {self.next_problem}: {command.format(self.next_problem)}"
        elif self.unanswered:
            step = f"answer the written questions in {listing(self.unanswered)}."
        else:
            step = when_done
        lines = [f"Warning: {warning}" for warning in self.warnings]
        return "\n".join([*lines, click.style(f"{self.done} Next, {step}", bold=True)])


def check_work(
    grader: Grader, key: Key, work: Submission, names: Sequence[str] = (), in_full: bool = False
) -> Checked:
    """Run the public tests of the problems that `names` stand for, or of all."""
    assignment = grader.assignment
    require_loaded(assignment.folder, key.release)
    asked = problems_meant(names, assignment, key)
    tested = {case.problem for case in key.cases}
    if tested.isdisjoint(asked):
        raise CourseError(
            "There are no public tests for that. Hand your work in to have it graded."
        )
    # The problems that these build on run too: they decide "fix that first" and the diagnosis.
    needed = {*asked, *(problem.id for problem in assignment.prerequisites(asked))}
    key = replace(key, cases=[case for case in key.cases if case.problem in needed])
    report = make_report(assignment, key, run_tests(grader, key, work, in_full=in_full))

    known = _record_progress(assignment.folder, report)
    passed = {one.id: known.get(one.id) for one in assignment.problems if one.id in tested}
    left = [id_ for id_ in passed if not passed[id_]]
    if any(id_ in left for id_ in asked):
        left = [id_ for id_ in left if id_ in needed]

    report = replace(
        report,
        title=f"{report.title} (release {key.release})" if key.release else report.title,
        problems=[one for one in report.problems if one.id in asked],
    )
    warnings = forecast(assignment, work)
    if names:
        report = _without_the_rest(report, assignment.artifacts)
    else:
        warnings += about_answers(assignment, work)
    files = list(_unanswered(assignment, work))
    return Checked(report, warnings, passed, next(iter(left), None), files)


def _without_the_rest(report: Report, artifacts: list[str]) -> Report:
    """Drop the written points, and each missing file that none of these problems failed for."""
    failures = "\n".join(result.message for result in report.results)
    unneeded = [missing_note(name) for name in artifacts if name not in failures]
    notes = [note for note in report.notes if note not in unneeded]
    return replace(report, notes=notes, points_by_hand=0)


def _record_progress(folder: Path, report: Report) -> dict[str, bool]:
    """Return whether each problem passed when it was last checked, now or earlier."""
    passed: dict[str, bool] = {}
    path = folder / _PROGRESS_PATH
    with suppress(CourseError):
        passed = read_versioned(path, _PROGRESS_FORMAT).get("passed", {})
    for problem in report.problems:
        if problem.tests:
            passed[problem.id] = all(result.passed for result in problem.tests)
    with suppress(OSError):  # The folder may be read-only.
        write_atomically(path, versioned_bytes(_PROGRESS_FORMAT, {"passed": passed}))
    return passed


def _unanswered(assignment: Assignment, submission: Submission) -> dict[str, list[Question]]:
    """Return the blank questions by file, or none if the answers were not read."""
    by_file: dict[str, list[Question]] = {}
    for question in assignment.questions:
        if submission.answers and submission.answers[question.id].is_empty:
            by_file.setdefault(question.file, []).append(question)
    return by_file


def about_answers(assignment: Assignment, submission: Submission) -> list[str]:
    """Say which written questions are unanswered, and what staff will not see."""
    answers = submission.answers
    warnings = [f"Question {id_}: {note}" for id_, one in answers.items() for note in one.notes]
    for file, questions in _unanswered(assignment, submission).items():
        named = listing([f"{question.id} ({question.title})" for question in questions])
        is_missing = answers[questions[0].id].state == "missing"
        where = ", which is missing" if is_missing else ", as last saved"
        warnings.append(f"Still unanswered in {file}{where}: {named}.")
    return warnings
