"""Write a class's grades, pages and gradebook, from what its folder holds."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tensormark._model.rounding import to_cents
from tensormark._render.results import to_results
from tensormark._support.errors import CourseError
from tensormark._support.files import json_bytes
from tensormark_tools._classroom.downloads.handins import folder_names
from tensormark_tools._classroom.gradebook.target import Target
from tensormark_tools._classroom.grades.assessment import assess
from tensormark_tools._classroom.grades.grade import Grade, after_penalty
from tensormark_tools._classroom.grades.late_days import late_days_for
from tensormark_tools._classroom.grades.rules import ClassPeople, ClassRules, Work
from tensormark_tools._classroom.outputs.feedback import feedback_page
from tensormark_tools._classroom.outputs.notices import Notice, class_notices, listed, moved_scores
from tensormark_tools._classroom.outputs.report import class_report
from tensormark_tools._classroom.outputs.returning import FEEDBACK_ZIP, PAGE, write_feedback_zip
from tensormark_tools._classroom.outputs.standings import standing_of
from tensormark_tools._classroom.outputs.summary import summary
from tensormark_tools._classroom.outputs.table import grades_csv
from tensormark_tools._classroom.outputs.tally import Tally
from tensormark_tools._classroom.outputs.upload import GRADEBOOK, make_upload
from tensormark_tools._classroom.people.term import Term, term_above
from tensormark_tools._classroom.store.folder import (
    CHOICES_PATH,
    HANDINS_PATH,
    ClassFolder,
    read_class,
)
from tensormark_tools._classroom.store.locking import locked, open_class, set_aside
from tensormark_tools._classroom.store.marks.changes import MarkChange
from tensormark_tools._classroom.store.marks.journal import Journal
from tensormark_tools._classroom.store.standing import (
    STANDING_FILE,
    Standing,
    inputs_digest,
    outputs_digest,
)
from tensormark_tools._classroom.store.state import STATE_FILE, ClassState, SeenMarks
from tensormark_tools._classroom.store.upgrade import is_older
from tensormark_tools._output.files import file_digest, refresh
from tensormark_tools._similarity.findings import SIMILAR_TABLE, Similarities, stored_similar

_OUTPUTS = ("grades.csv", "report.html", GRADEBOOK, SIMILAR_TABLE, FEEDBACK_ZIP)
_SEEN_MARKS = ".marks-seen.json"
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
            folder.choices.write(path / CHOICES_PATH)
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
    if not ((out / HANDINS_PATH).exists() or is_older(out)):
        (out / STANDING_FILE).unlink(missing_ok=True)
        return None
    with suppress(CourseError):
        standing = Standing.read(out / STANDING_FILE)
        now = inputs_digest(out, late_days_for(term, name)), outputs_digest(out)
        if (standing.inputs, standing.outputs) == now:
            return standing
    _update(out)
    return Standing.read(out / STANDING_FILE)


def publish(
    folder: ClassFolder, state: ClassState, first: str = "", compare: Compare | None = None
) -> ClassResult:
    """`first` opens the summary. Without `compare`, the last comparison of code stands."""
    out = folder.path
    term = term_above(out)  # Its hash is taken first, so that a change meanwhile is noticed later.
    inputs = inputs_digest(out, late_days_for(term, out.resolve().name)) if term else ""
    rules = ClassRules(ClassPeople(folder), _all_marks(out))
    tally = _write_students(rules, state)
    names = [name for name in _OUTPUTS if compare or name != SIMILAR_TABLE]
    kept = [str(place) for name in names for place in set_aside(out / name, state.written)]
    changes = moved_scores(tally, state) + listed("Your own files, moved out of the way", kept)
    similar = compare(tally) if compare else stored_similar(out)
    notices = _write_upload(rules, tally, state) + class_notices(tally, rules)
    notices += listed("Not wholly compared for similar.csv", similar.unread if similar else ())
    notices += write_feedback_zip(rules.people, tally.rows)
    refresh(out / "grades.csv", grades_csv(tally, rules))
    refresh(out / "report.html", class_report(rules, tally, changes + notices, similar))
    _remember(out, state, tally, names)
    if rules.misfit:
        raise rules.misfit
    if term:
        standing = standing_of(rules, tally)
        standing.inputs, standing.outputs = inputs, outputs_digest(out)
        standing.write(out / STANDING_FILE)
    held = listed("Held", [f"{hold.student}: {hold.text}" for hold in tally.holds])
    return ClassResult(
        list(map(_as_row, tally.grades)),
        to_cents(rules.maximum) / 100,
        [notice.text() for notice in (*held, *changes, *notices)],
        [out / name for name in _OUTPUTS if name != FEEDBACK_ZIP and (out / name).exists()],
        summary(rules, tally, first, changes, notices),
    )


def _all_marks(out: Path) -> list[MarkChange]:
    """Files of marks only ever grow, so a change that has gone means that marks are lost."""
    journal, path = Journal(out), out / _SEEN_MARKS
    changes, seen = journal.read(), SeenMarks.read(path) if path.exists() else SeenMarks()
    if lost := seen.files.keys() - {change.id for change in changes}:
        raise CourseError(
            f"Marks that were in {out / 'marks' / seen.files[min(lost)]} are gone. Restore that "
            f"file, or delete {path} to go on without them."
        )
    if changes:
        SeenMarks(files=journal.last_changes()).write(path)
    return changes


def _write_students(rules: ClassRules, state: ClassState) -> Tally:
    folder, tally = rules.folder, Tally()
    folders = folder_names(rules.people.directory.people) | folder.names
    for work in rules.people.works():
        grades = [assess(student, work, rules, state) for student in work.students]
        for grade in grades:
            own, results = (
                folder.path / "students" / folders[grade.student.id],
                _results(grade, work),
            )
            page = feedback_page(grade, work, results, rules.rulings.voided, folder.choices.final)
            refresh(own / "results.json", json_bytes(results))
            refresh(own / PAGE, page)
        tally.add(work, grades, folders)
    return tally


def _results(grade: Grade, work: Work) -> dict[str, object]:
    results, report = to_results(work.report), work.report
    if percent := grade.lateness.percent:
        results["extra_data"]["late"] = {"percent": percent, "score_before": results["score"]}
        results["score"] = after_penalty(report.earned, report.possible, percent) / 100
    return results


def _write_upload(rules: ClassRules, tally: Tally, state: ClassState) -> list[Notice]:
    path, target, rows = rules.folder.path / GRADEBOOK, rules.target, rules.people.directory.rows
    if target is None:
        path.unlink(missing_ok=True)  # It is ours, and out of date.
        return []
    cents, corrected = dict[int, int](), list[int]()
    for grade in tally.grades:
        own = rows.get(grade.student.id, [])
        if _note_cells(grade, own, target, state):
            corrected += own
        if grade.cents is not None and not rules.people.is_excused(grade.student.id):
            cents |= dict.fromkeys(own, grade.cents)
    upload = make_upload(target, cents, set(corrected))
    refresh(path, upload.content)
    graded = {row for grade in tally.grades for row in rows.get(grade.student.id, ())}
    absent = [target.gradebook.describe(row) for row in target.gradebook.rows if row not in graded]
    count = f"{upload.count} of {len(target.gradebook.rows)} rows"
    filled = Notice(f'Gradebook: filled {count} of "{target.column.heading}".')
    return [filled, *upload.notices, *listed("In the gradebook, with no hand-in", absent)]


def _note_cells(grade: Grade, rows: list[int], target: Target, state: ClassState) -> bool:
    """Remember what the platform may have from us. Tell whether we have since changed it."""
    id_ = grade.student.id
    theirs = [cents for row in rows if (cents := target.cents_in(row)) is not None]
    if grade.cents is None:
        if not theirs:
            state.cells.setdefault(id_, [])
        return False
    if not state.cells.get(id_) or (
        id_ in state.sights and state.sights[id_].cell != grade.sight.cell
    ):
        state.cells[id_] = theirs.copy()  # A new export says which of our grades went up.
    if (ours := target.uploaded(grade.cents)) not in state.cells[id_]:
        state.cells[id_].append(ours)
    return bool(set(state.cells[id_]) - {ours, *theirs})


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
    state.write(out / STATE_FILE)


def _as_row(grade: Grade) -> StudentGrade:
    score = None if grade.cents is None else grade.cents / 100
    held = tuple(hold.text for hold in grade.holds)
    return StudentGrade(grade.student.id, grade.student.name, grade.status, score, held)
