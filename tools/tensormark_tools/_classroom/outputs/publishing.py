"""Write a class's grades, pages, gradebook and standing, from what its folder holds."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tensormark._support.errors import CourseError
from tensormark._support.text import points
from tensormark_tools._classroom.grades.grade import Grade
from tensormark_tools._classroom.grades.late_days import LateDays, late_days_for
from tensormark_tools._classroom.grades.rules import ClassPeople, ClassRules
from tensormark_tools._classroom.outputs.notices import class_notices, listed
from tensormark_tools._classroom.outputs.report import class_report
from tensormark_tools._classroom.outputs.returning import FEEDBACK_ZIP, write_feedback_zip
from tensormark_tools._classroom.outputs.standings import standing_of
from tensormark_tools._classroom.outputs.students import write_students
from tensormark_tools._classroom.outputs.summary import summary
from tensormark_tools._classroom.outputs.table import grades_csv
from tensormark_tools._classroom.outputs.tally import Tally
from tensormark_tools._classroom.outputs.upload import write_upload
from tensormark_tools._classroom.people.term import Term, term_above
from tensormark_tools._classroom.store.folder import (
    GRADEBOOK,
    ClassFolder,
    StoredDownload,
    read_class,
)
from tensormark_tools._classroom.store.locking import locked, open_class, set_aside
from tensormark_tools._classroom.store.marks.journal import Journal
from tensormark_tools._classroom.store.standing import (
    Standing,
    inputs_digest,
    outputs_digest,
)
from tensormark_tools._classroom.store.state import ClassState
from tensormark_tools._classroom.store.upgrade import is_older
from tensormark_tools._output.files import file_digest, refresh
from tensormark_tools._similarity.findings import SIMILAR_TABLE, Similarities, stored_similar

_OUTPUTS = ("grades.csv", "report.html", GRADEBOOK, SIMILAR_TABLE, FEEDBACK_ZIP)
Compare = Callable[[Tally], Similarities]


@dataclass(frozen=True)
class StudentGrade:
    """One row of `grades.csv`.

    Attributes:
        id: As the download gives it.
        name: Empty if neither the download nor the gradebook gives one.
        status: "graded", "no_submission", or "grader_error".
        score: In points. None while the grade is held.
        held: Why it is held, or nothing. The wording may change.
    """

    id: str
    name: str
    status: Literal["graded", "no_submission", "grader_error"]
    score: float | None
    held: tuple[str, ...] = ()


@dataclass(frozen=True)
class ClassResult:
    """A graded class.

    Attributes:
        students: A `StudentGrade` for each.
        max_score: The points to be had, with those marked by hand.
        warnings: The holds, and the lists of the report. The wording may change.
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
    """Bring the grades up to date with the marks and adjustments. No test runs.

    `final` says whether students' pages show their totals. With None, that stays as it is.
    """
    open_class(path)  # Refuses a folder that is no class's, before anything is written there.
    with in_term_order(path):
        return _update(path, final)


def _update(path: Path, final: bool | None = None) -> ClassResult:
    with locked(path) as state:
        folder = read_class(path)  # A run may have ended while this waited for the lock.
        if final is not None:
            folder.choices.final = final
            folder.choices.write(path)
        return publish(folder, state)


@contextmanager
def in_term_order(path: Path) -> Iterator[None]:
    """Late days pass from one assignment to the next, so update the others before and after."""
    if not ((term := term_above(path)) and term.config.late_days):
        yield
        return
    place = term.names.index(path.resolve().name)
    for name in term.names[:place]:
        current_standing(term, name)
    yield
    for name in term.names[place + 1 :]:
        current_standing(term, name)


def current_standing(term: Term, name: str) -> Standing | None:
    """Update an assignment if anything has changed. One that is not graded yet has no standing."""
    out = term.path / name
    if not ((out / StoredDownload.FILE).exists() or is_older(out)):
        (out / Standing.FILE).unlink(missing_ok=True)
        return None
    with suppress(CourseError):
        standing = Standing.read(out)
        is_same = (standing.inputs, standing.outputs) == (inputs_digest(out), outputs_digest(out))
        if is_same and _update_days_left(out, standing, late_days_for(term, name)):
            return standing
    _update(out)
    return Standing.read(out)


def _update_days_left(out: Path, standing: Standing, late_days: LateDays | None) -> bool:
    """Redraw the pages of those whose late days changed. Tell whether that was all that did."""
    balances = late_days.balances if late_days else {}
    if not (changed := {id_ for id_ in balances if balances[id_] != standing.balances.get(id_)}):
        return True
    with locked(out) as state:
        people = ClassPeople(read_class(out))
        rules = ClassRules(people, Journal(out).read_whole())
        ids = [id_ for id_ in people.directory.people if changed.intersection(people.enrolled(id_))]
        tally = write_students(rules, state, ids)
        entries = standing_of(rules, tally).entries
        if any(entry != standing.entries.get(id_) for id_, entry in entries.items()):
            return False
        write_feedback_zip(people, tally.grades, keep_others=True)
        state.written[FEEDBACK_ZIP] = file_digest(out / FEEDBACK_ZIP)
        state.write(out)
        standing.balances, standing.outputs = dict(balances), outputs_digest(out)
        standing.write(out)
    return True


def publish(
    folder: ClassFolder, state: ClassState, first: str = "", compare: Compare | None = None
) -> ClassResult:
    """`first` opens the summary. Without `compare`, the last comparison of code stands."""
    out = folder.path
    inputs = inputs_digest(out)  # First, so that a change meanwhile is noticed later.
    rules = ClassRules(ClassPeople(folder), Journal(out).read_whole())
    tally = write_students(rules, state)
    names = [name for name in _OUTPUTS if compare or name != SIMILAR_TABLE]
    kept = [str(place) for name in names for place in set_aside(out / name, state.written)]
    moves = [
        f"{id_}: {points(state.cents[id_])} -> {points(cents)}"
        for id_, cents in tally.cents.items()
        if state.cents.get(id_, cents) != cents
    ]
    moved = listed("Scores that moved", moves)
    changes = moved + listed("Your own files, moved out of the way", kept)
    similar = compare(tally) if compare else stored_similar(out)
    notices = write_upload(rules, tally, state) + class_notices(tally, rules)
    notices += listed("Not wholly compared for similar.csv", similar.unread if similar else ())
    write_feedback_zip(rules.people, tally.grades)
    refresh(out / "grades.csv", grades_csv(tally.grades, rules))
    refresh(out / "report.html", class_report(rules, tally, moved + notices, similar))
    _remember(out, state, tally, names)
    if rules.misfit:
        raise rules.misfit
    if rules.people.term:
        standing = standing_of(rules, tally)
        standing.inputs, standing.outputs = inputs, outputs_digest(out)
        standing.write(out)
    held = listed("Held", [f"{hold.student}: {hold.text}" for hold in tally.holds])
    return ClassResult(
        list(map(_as_row, tally.grades)),
        rules.max_cents / 100,
        [notice.text() for notice in (*held, *changes, *notices)],
        [out / name for name in _OUTPUTS if name != FEEDBACK_ZIP and (out / name).exists()],
        summary(rules, tally, first, changes, notices),
    )


def _remember(out: Path, state: ClassState, tally: Tally, names: list[str]) -> None:
    state.cents |= tally.cents
    state.sights |= {grade.student.id: grade.sight for grade in tally.grades}
    for grade in (grade for grade in tally.grades if grade.status == "graded"):
        best, now = state.best.get(grade.student.id, grade.sight), grade.sight
        if best.work != now.work or sum(now.tests.values()) >= sum(best.tests.values()):
            state.best[grade.student.id] = now
    state.decisions = {key: seen for one in tally.grades for key, seen in one.decisions.items()}
    written = (name for name in names if (out / name).exists())
    state.written |= {name: file_digest(out / name) for name in written}
    state.write(out)


def _as_row(grade: Grade) -> StudentGrade:
    score = None if grade.cents is None else grade.cents / 100
    held = tuple(hold.text for hold in grade.holds)
    return StudentGrade(grade.student.id, grade.student.name, grade.status, score, held)
