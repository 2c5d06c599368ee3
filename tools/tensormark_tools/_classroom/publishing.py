"""Score the stored runs, and write the grades, the pages and the gradebook."""

from __future__ import annotations

import statistics
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from tensormark._grading import make_report
from tensormark._model import Assignment, Key, Report, cents_of
from tensormark._render import to_results
from tensormark._support import CourseError, json_bytes, points, printable
from tensormark_tools._classroom import pages
from tensormark_tools._classroom.gradebook.filling import Gradebook
from tensormark_tools._classroom.grades import grades_csv
from tensormark_tools._classroom.notices import Notice, listed
from tensormark_tools._classroom.roster import Handin, Roster
from tensormark_tools._classroom.similarity.findings import SIMILAR_TABLE, Similarities
from tensormark_tools._classroom.store import Store, refresh
from tensormark_tools._classroom.tally import Tally, final_cents
from tensormark_tools._classroom.wrong_answers import SharedAnswer


@dataclass(frozen=True)
class StudentGrade:
    """One row of `grades.csv`.

    Attributes:
        id: As the download gives it.
        name: Empty if the download gives none.
        status: "graded", "no_submission", or "grader_error".
        score: In points. None after a "grader_error".
    """

    id: str
    name: str
    status: Literal["graded", "no_submission", "grader_error"]
    score: float | None


@dataclass(frozen=True)
class ClassResult:
    """A graded class.

    Attributes:
        students: A `StudentGrade` for each.
        max_score: The points to be had.
        warnings: What staff should read before they use the grades. The wording may change.
        written: The paths of `grades.csv`, `report.html`, `gradebook.csv` if it was asked for,
            and `similar.csv`.
        summary: What `tensormark grade-class` prints. The wording may change.
    """

    students: list[StudentGrade]
    max_score: float
    warnings: list[str]
    written: list[Path]
    summary: str


def publish(
    assignment: Assignment,
    key: Key,
    store: Store,
    roster: Roster,
    gradebook: Gradebook | None,
    graded_now: int,
    compare: Callable[[list[SharedAnswer]], Similarities],
) -> ClassResult:
    tally, notices = _score(assignment, key, store, roster)
    notices = [*_about_scores(tally), *roster.notices, *notices]
    similar = compare(tally.wrong_answers.shared())
    notices += listed("Not wholly compared for similar.csv", similar.unread)
    max_cents = cents_of(key.cases)
    lines = [
        f"Layout: {roster.platform}. Students: {len(tally.rows)}.",
        f"Submissions: {graded_now} graded now, {len(roster.handins) - graded_now} unchanged.",
    ]
    if scores := [row.cents or 0 for row in tally.with_status("graded")]:
        mean, median = (points(round(of(scores))) for of in (statistics.fmean, statistics.median))
        lines.append(f"Mean {mean} and median {median}, out of {points(max_cents)}.")
    filled = gradebook.fill(tally.cents, max_cents) if gradebook else None
    if filled:
        lines.append(
            f'Gradebook: filled {filled.count} of {filled.rows} rows of "{filled.column}".'
        )
        notices += filled.notices
    files = {
        "grades.csv": grades_csv(tally.rows, assignment.problems, max_cents),
        "report.html": pages.class_report(assignment, key.cases, roster, tally, notices, similar),
        **({"gradebook.csv": filled.content} if filled else {}),
    }
    for name, content in files.items():
        refresh(store.folder / name, content)
    store.remember(tally.cents)
    # These depend on earlier runs, so they stay out of the report.
    notices = _about_earlier_runs(tally, store, bool(filled)) + notices
    written = [store.folder / name for name in (*files, SIMILAR_TABLE)]
    lines += [notice.text(brief=True) for notice in notices]
    lines += ["Wrote:", *(f"  {path}" for path in written)]
    students = [
        StudentGrade(
            row.student.id,
            row.student.name,
            row.status,
            None if row.cents is None else row.cents / 100,
        )
        for row in tally.rows
    ]
    warnings = [notice.text() for notice in notices]
    return ClassResult(students, max_cents / 100, warnings, written, printable("\n".join(lines)))


def _score(
    assignment: Assignment, key: Key, store: Store, roster: Roster
) -> tuple[Tally, list[Notice]]:
    """Read the records back in a fixed order, so that the output is the same however it was run."""
    tally = Tally()
    passed_over, left_out, penalties, superseded = [], [], [], list(roster.superseded)
    for handin in roster.handins:
        student = handin.students[0]
        if (record := store.load(student)) is None:
            folder = store.folder_of(student)
            raise CourseError(f"{folder} changed during the run. Run the same command again.")
        report = make_report(assignment, key, record.run)
        report = replace(report, notes=list(dict.fromkeys(report.notes + record.left_out[:10])))
        attempt = handin.attempts[record.attempt]
        tally.add(handin, attempt, report, store.names)
        _write_feedback(store, handin, report)
        if record.attempt:
            passed_over.append(f"{student.label}: that of {attempt.submitted} was graded")
        earlier = handin.attempts[record.attempt + 1 :]
        superseded += [item.shown for one in earlier for _, item in one.items]
        notes = (note for note in record.left_out if note not in record.run.arrival.notes)
        left_out += [f"{student.id}: {note}" for note in notes]
        if handin.late_percent and report.status == "graded":
            after = points(final_cents(handin, report))
            change = f"{points(report.cents)} -> {after}, less {handin.late_percent:g}%"
            penalties += [f"{one.label}: {change}" for one in handin.students]
    return tally, [
        *listed("Late penalties that Gradescope charged, taken off here too", penalties),
        *listed("The latest attempt holds no work that can be read", passed_over, whole=True),
        *listed("Graded without a file of the download", left_out),
        *listed("Not assigned to any student", roster.unassigned),
        *listed("Replaced by a later attempt", superseded),
    ]


def _write_feedback(store: Store, handin: Handin, report: Report) -> None:
    results = to_results(report)
    if handin.late_percent:
        late = {"percent": handin.late_percent, "score_before": results["score"]}
        results["score"], results["extra_data"]["late"] = final_cents(handin, report) / 100, late
    content = json_bytes(results)
    for student in handin.students:
        refresh(store.folder_of(student) / "results.json", content)
        refresh(store.folder_of(student) / "feedback.html", pages.feedback(student, handin, report))


def _about_scores(tally: Tally) -> list[Notice]:
    notices = []
    for status, heading in (
        ("no_submission", "Nothing to grade, so the score is 0"),
        ("grader_error", "The grader failed, so the score is blank until another run succeeds"),
    ):
        rows = tally.with_status(status)
        notices += listed(heading, [f"{row.student.id}: {row.remark}" for row in rows])
    return notices


def _about_earlier_runs(tally: Tally, store: Store, filled: bool) -> list[Notice]:
    before = store.last_cents
    moved = [
        f"{id_}: {points(before[id_])} -> {points(cents)}"
        for id_, cents in tally.cents.items()
        if before.get(id_, cents) != cents
    ]
    gone = sorted(before.keys() - {row.student.id for row in tally.rows})
    notices = listed("Scores that moved", moved, whole=True)
    notices += listed("Not in this download, so kept only under students/", gone, whole=True)
    if not filled and (earlier := store.folder / "gradebook.csv").exists():
        notices.append(
            Notice(f"{earlier} is from an earlier run. Pass --gradebook to bring it up to date.")
        )
    return notices
