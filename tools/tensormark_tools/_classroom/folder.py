"""A graded class, read from its folder alone: neither the course nor the download is needed."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from tensormark._grading.scoring import make_report
from tensormark._intake.written.answers import Answer
from tensormark._model.assignment import (
    GRADER_FOLDER,
    KEY_PATH,
    MANIFEST_PATH,
    Assignment,
    dump_assignment,
)
from tensormark._model.key import Definitions, Key, dump_key, load_release
from tensormark._model.policies import Late
from tensormark._model.report import Report
from tensormark._support.digests import digest
from tensormark._support.errors import CourseError
from tensormark._support.files import json_bytes
from tensormark_tools._classroom.answers import as_addresses, from_addresses, load_answers
from tensormark_tools._classroom.downloads.handins import (
    Attempt,
    Handin,
    Person,
    Roster,
    folder_names,
)
from tensormark_tools._classroom.format_1 import read_format_1
from tensormark_tools._classroom.notices import Notice
from tensormark_tools._classroom.records import Record, load_format_1, load_record
from tensormark_tools._classroom.store import refresh
from tensormark_tools._classroom.student_code import load_code
from tensormark_tools._course.layout import Layout

MANUAL = "manual"  # What `[manual]`'s points are called, where a question has its id.
GIVEN_GRADEBOOK = f"{GRADER_FOLDER}/gradebook.csv"
_ROSTER, _TERMS, _CHOICES = "roster.json", "terms.json", "choices.json"
_FORMAT = 1


@dataclass(frozen=True)
class MarkingGuide:
    """A written question, with all that its marker needs."""

    id: str
    title: str
    points: float
    rubric: list[tuple[str, float]]  # The course's items, as `Marks.rubric` takes them.
    prompt: str  # Markdown, as `model_answer` is.
    model_answer: str
    figures: dict[str, bytes]  # Of both, by the names that they link to.


@dataclass(frozen=True)
class Terms:
    """What the course says about the total, beyond the tests."""

    questions: list[MarkingGuide] = field(default_factory=list)
    late: Late | None = None
    due: str = ""  # In ISO 8601, with an offset.
    # Of `[manual]`. None in results of format 1, which did not say whether there are any.
    manual_points: float | None = 0
    sources: str = ""  # A hash of the course's files.


@dataclass(frozen=True)
class StaffChoices:
    final: bool = False
    column: str | None = None  # The gradebook's.


@dataclass(frozen=True)
class ClassFolder:
    """A student's work is read when it is asked for, so a large class is never all in memory."""

    path: Path
    assignment: Assignment
    key: Key  # Without the reference's values.
    terms: Terms
    roster: Roster  # As downloaded, without the attempts' files.
    stamps: dict[str, str]  # Of the records that go with all this, by id. Format 1 has none.

    @cached_property
    def names(self) -> dict[str, str]:
        return folder_names(student.id for student in self.roster.students)

    def folder_of(self, student: Person) -> Path:
        return self.path / "students" / self.names[student.id]

    def report(self, student: Person) -> Report:
        """The tests' results, before any override or adjustment."""
        return self.graded(student)[0]

    def graded(self, student: Person) -> tuple[Report, Record | None]:
        path = self.folder_of(student) / "record.json"
        with suppress(OSError, ValueError):
            if not self.stamps:
                return load_format_1(path.read_bytes()), None
            if (record := load_record(path.read_bytes())).stamp == self.stamps[student.id]:
                report = make_report(self.assignment, self.key, record.run)
                notes = list(dict.fromkeys(report.notes + record.left_out[:10]))
                return replace(report, notes=notes), record
        raise CourseError(
            f"{path} is damaged, or is from a run that has not finished. Run grade-class again: "
            "the marks are kept."
        )

    def answers(self, student: Person) -> dict[str, Answer]:
        """By question."""
        return load_answers(self.folder_of(student)) if self.terms.questions else {}

    def code(self, student: Person) -> dict[str, str]:
        """By file name. Results of format 1 have none."""
        return load_code(self.folder_of(student)) or {}

    def code_hash(self, student: Person) -> str:
        """What tells whether an override was made on this work, or "" if that is not known."""
        code = self.code(student)
        return digest([ascii(sorted(code.items()))]) if code else ""


def open_class(path: Path) -> ClassFolder:
    """Open what `grade-class` wrote, in any format."""
    if not (path / GRADER_FOLDER / _ROSTER).exists():
        assignment, key, roster = read_format_1(path)
        return ClassFolder(path, assignment, key, Terms(manual_points=None), roster, {})
    roster, stamps = _read(path, _ROSTER, lambda stored: (_roster(stored), stored["stamps"]))
    return ClassFolder(path, *load_release(path), _read(path, _TERMS, _terms), roster, stamps)


def save_class(folder: ClassFolder) -> None:
    refresh(folder.path / MANIFEST_PATH, dump_assignment(folder.assignment))
    # Scoring asks only which definitions can be carried forward.
    carry: Definitions = {
        file: {name: [] for name in own} for file, own in folder.key.carry.items()
    }
    refresh(folder.path / KEY_PATH, dump_key(replace(folder.key, recordings={}, carry=carry)))
    terms, roster = folder.terms, folder.roster
    questions = [vars(one) | {"figures": as_addresses(one.figures)} for one in terms.questions]
    _write(folder.path, _TERMS, asdict(terms) | {"questions": questions})
    handins = [
        vars(handin)
        | {"students": list(map(vars, handin.students))}
        | {"attempts": [attempt.submitted for attempt in handin.attempts]}
        for handin in roster.handins
    ]
    plain = {"handins": handins, "notices": list(map(vars, roster.notices))}
    _write(folder.path, _ROSTER, vars(roster) | plain | {"stamps": folder.stamps})


def current_terms(layout: Layout, out: Path) -> Terms:
    """Read the course only if it has changed, since that takes longer than the rest of a rerun."""
    sources = layout.sources_digest()
    with suppress(CourseError):
        if (stored := _read(out, _TERMS, _terms)).sources == sources:
            return stored
    from tensormark_tools._course.config import read_config
    from tensormark_tools._course.questions import read_model_answers
    from tensormark_tools._course.source import read_source

    config = read_config(layout.config)
    models = read_model_answers(read_source(layout).assignment) if config.written else {}
    questions = [
        MarkingGuide(
            table.id,
            table.title,
            table.points,
            [(item.text, item.points) for item in table.rubric],
            *models[table.id],
        )
        for table in config.written
    ]
    late = Late(**config.late.model_dump()) if config.late else None
    due = config.late.due.isoformat() if config.late and config.late.due else ""
    return Terms(questions, late, due, config.manual.points if config.manual else 0, sources)


def read_choices(path: Path) -> StaffChoices:
    if not (path / GRADER_FOLDER / _CHOICES).exists():
        return StaffChoices()
    return _read(path, _CHOICES, lambda stored: StaffChoices(**stored))


def save_choices(path: Path, choices: StaffChoices) -> None:
    _write(path, _CHOICES, vars(choices))


def _write(folder: Path, name: str, stored: dict[str, Any]) -> None:
    refresh(folder / GRADER_FOLDER / name, json_bytes({"format": _FORMAT, **stored}))


_Stored = TypeVar("_Stored")


def _read(folder: Path, name: str, build: Callable[[dict[str, Any]], _Stored]) -> _Stored:
    path = folder / GRADER_FOLDER / name
    try:
        stored = json.loads(path.read_bytes())
        if (found := stored.pop("format")) != _FORMAT:
            raise CourseError(f"{path} has format {found}; this tensormark reads format {_FORMAT}.")
        return build(stored)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise CourseError(
            f"{path} is damaged. Delete it, and run grade-class again: the marks are kept."
        ) from error


def _terms(stored: dict[str, Any]) -> Terms:
    questions = [
        replace(
            MarkingGuide(**one),
            rubric=[(text, points) for text, points in one["rubric"]],
            figures=from_addresses(one["figures"]),
        )
        for one in stored["questions"]
    ]
    late = stored["late"] and Late(**stored["late"])
    return replace(Terms(**stored), questions=questions, late=late)


def _roster(stored: dict[str, Any]) -> Roster:
    handins = [
        replace(
            Handin(**one),
            students=[Person(**student) for student in one["students"]],
            attempts=[Attempt(submitted=time) for time in one["attempts"]],
        )
        for one in stored["handins"]
    ]
    notices = [Notice(**notice) for notice in stored["notices"]]
    lists = stored["unassigned"], stored["superseded"]
    return Roster(stored["platform"], handins, *lists, notices, stored["anonymous"])
