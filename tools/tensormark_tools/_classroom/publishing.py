"""Write a class's grades, pages and gradebook, from what its folder holds."""

from __future__ import annotations

import statistics
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from tensormark._model.rounding import to_cents
from tensormark._support.errors import CourseError
from tensormark._support.text import points, printable
from tensormark_tools._classroom import pages
from tensormark_tools._classroom.adjustments import read_adjustments
from tensormark_tools._classroom.folder import (
    GIVEN_GRADEBOOK,
    ClassFolder,
    open_class,
    read_choices,
    save_choices,
    save_class,
)
from tensormark_tools._classroom.gradebook.filling import Filled, read_gradebook
from tensormark_tools._classroom.grades import grades_csv
from tensormark_tools._classroom.notices import Notice, listed
from tensormark_tools._classroom.returning import FEEDBACK_ZIP
from tensormark_tools._classroom.scoring import ClassScoring
from tensormark_tools._classroom.store import Store, open_store, refresh
from tensormark_tools._classroom.tally import Tally
from tensormark_tools._classroom.wrong_answers import SharedAnswer
from tensormark_tools._similarity.findings import (
    SIMILAR_TABLE,
    Similarities,
    stored_similar,
)

_GRADEBOOK = "gradebook.csv"


@dataclass(frozen=True)
class StudentGrade:
    """One row of `grades.csv`.

    Attributes:
        id: As the download gives it.
        name: Empty if the download gives none.
        status: "graded", "no_submission", or "grader_error".
        score: In points. None after a "grader_error", and while an answer is unmarked.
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
        max_score: The points to be had, with those marked by hand.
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


def update_class(path: Path, final: bool | None = None) -> ClassResult:
    """Bring the totals up to date with the marks and adjustments. No test runs.

    `final` says whether students' pages show their totals. With None, that stays as it is.
    """
    folder = open_class(path)
    with open_store(path, folder.assignment.name, folder.roster) as store:
        folder = open_class(path)  # A run may have ended while this waited for the lock.
        if not folder.stamps:  # Format 1's roster is in grades.csv, which is about to be replaced.
            if (path / _GRADEBOOK).exists() and not (path / GIVEN_GRADEBOOK).exists():
                refresh(path / GIVEN_GRADEBOOK, (path / _GRADEBOOK).read_bytes())
            save_class(folder)
        return publish(folder, store, final, [], lambda _: stored_similar(path))


def publish(
    folder: ClassFolder,
    store: Store,
    final: bool | None,
    lines: list[str],
    compare: Callable[[list[SharedAnswer]], Similarities | None],
) -> ClassResult:
    """`lines` are for the summary."""
    choices = read_choices(folder.path)
    if final is not None:
        save_choices(folder.path, choices := replace(choices, final=final))
    scoring = ClassScoring(folder, read_adjustments(folder), choices.final)
    tally, notices = scoring.tally, scoring.notices()
    similar = compare(tally.wrong_answers.shared())
    notices += listed("Not wholly compared for similar.csv", similar.unread if similar else ())
    lines = [f"Layout: {folder.roster.platform}. Students: {len(tally.rows)}.", *lines]
    lines += _about_totals(tally, choices.final)
    if filled := _fill(folder, scoring, choices.column, notices):
        lines.append(
            f'Gradebook: filled {filled.count} of {filled.rows} rows of "{filled.column}".'
        )
        notices += filled.notices
    cases, roster = folder.key.cases, scoring.roster
    files = {
        "grades.csv": grades_csv(tally),
        "report.html": pages.class_report(
            folder.assignment, cases, roster, tally, notices, similar
        ),
        **({_GRADEBOOK: filled.content} if filled else {}),
    }
    for name, content in (files | {FEEDBACK_ZIP: scoring.feedback.content()}).items():
        refresh(folder.path / name, content)
    store.remember(tally.cents)
    # These depend on earlier runs, so they stay out of the report.
    notices = _about_earlier_runs(tally, store) + notices
    written = [folder.path / name for name in (*files, *([SIMILAR_TABLE] if similar else []))]
    lines += [notice.text(brief=True) for notice in notices]
    lines += ["Wrote:", *(f"  {path}" for path in (*written, folder.path / FEEDBACK_ZIP))]
    students = [
        StudentGrade(
            row.student.id,
            row.student.name,
            row.status,
            None if row.cents is None else row.cents / 100,
        )
        for row in tally.rows
    ]
    warnings, maximum = [notice.text() for notice in notices], to_cents(scoring.totaller.maximum)
    return ClassResult(students, maximum / 100, warnings, written, printable("\n".join(lines)))


def _about_totals(tally: Tally, final: bool) -> list[str]:
    first, lines = tally.rows[0].total, []
    tests = to_cents(first.tests_maximum)
    if scores := tally.scores:
        mean, median = (points(round(of(scores))) for of in (statistics.fmean, statistics.median))
        scale = points(first.max_cents) if tally.is_marked else f"{points(tests)} for the tests"
        lines.append(f"Mean {mean} and median {median}, out of {scale}.")
    if by_hand := first.max_cents - tests:
        lines.append(f"Of {points(first.max_cents)} points, staff grade {points(by_hand)} by hand.")
    if not final:
        return [*lines, "Students' pages show no total until you say that grades are --final."]
    blank = len(tally.rows) - len(tally.cents)
    but = f", but for the {blank} whose score is blank" if blank else ""
    return [*lines, f"Grades are final: students' pages show totals and hidden tests{but}."]


def _fill(
    folder: ClassFolder, scoring: ClassScoring, column: str | None, notices: list[Notice]
) -> Filled | None:
    """Fill in the gradebook that was last given, or add to `notices` why not."""
    given, filled = folder.path / GIVEN_GRADEBOOK, folder.path / _GRADEBOOK
    stale = f"{filled.name} is from an earlier run. Pass --gradebook to bring it up to date."
    if not given.exists():
        notices += [Notice(stale)] if filled.exists() else []
        return None
    titles, tally = (folder.assignment.name, folder.assignment.title), scoring.tally
    try:
        gradebook = read_gradebook(given, column, titles, scoring.roster)
    except CourseError as error:
        notices.append(Notice(f"Warning: {stale} The one that was given no longer fits: {error}"))
        return None
    unmarked = {row.student.id for row in tally.rows if row.total.unmarked}
    return gradebook.fill(tally.cents, to_cents(scoring.totaller.maximum), unmarked)


def _about_earlier_runs(tally: Tally, store: Store) -> list[Notice]:
    before = store.last_cents
    moved = [
        f"{id_}: {points(before[id_])} -> {points(cents)}"
        for id_, cents in tally.cents.items()
        if before.get(id_, cents) != cents
    ]
    gone = sorted(before.keys() - {row.student.id for row in tally.rows})
    notices = listed("Scores that moved", moved, whole=True)
    notices += listed("Not in this download, so kept only under students/", gone, whole=True)
    return notices
