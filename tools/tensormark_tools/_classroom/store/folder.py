"""A graded class, read from its folder alone: neither the course nor the download is needed."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from tensormark._intake.written.answers import Answer
from tensormark._model.assignment import (
    GRADER_FOLDER,
    KEY_PATH,
    MANIFEST_PATH,
    Assignment,
    dump_assignment,
)
from tensormark._model.key import Definitions, Key, dump_key, load_release
from tensormark._model.report import Report
from tensormark._model.rounding import exact, total
from tensormark._support.errors import CourseError
from tensormark_tools._classroom.downloads.handins import Download, Person, folder_names
from tensormark_tools._classroom.store.answers import StoredAnswers
from tensormark_tools._classroom.store.marks.changes import ChangeKey, MarkChange, student_of
from tensormark_tools._classroom.store.marks.ledger import Marks
from tensormark_tools._classroom.store.records import Record, StoredCode
from tensormark_tools._classroom.store.state import ClassState, StaffChoices
from tensormark_tools._classroom.store.terms import Terms
from tensormark_tools._output.files import refresh
from tensormark_tools._output.stored import Stored

MANUAL = "manual"  # What `[manual]`'s points are called, where a question has its id.
GRADEBOOK = "gradebook.csv"
GIVEN_GRADEBOOK = f"{GRADER_FOLDER}/{GRADEBOOK}"


@dataclass(frozen=True)
class FormerStudent:
    """Somebody who was in an earlier download, and is not in the latest."""

    person: Person
    successors: list[str]  # Those who appeared just then, and may be the same student.


class StoredDownload(Download, Stored):
    FILE, FORMAT = f"{GRADER_FOLDER}/roster.json", 2
    stamps: dict[str, str] = {}  # Of the records that go with all this, by id.
    former: list[FormerStudent] = []
    moved_marks: list[tuple[ChangeKey, ChangeKey]] = []  # Where an answer's hash has changed.

    @classmethod
    def of(cls, download: Download) -> StoredDownload:
        """Copy the hand-ins, without their files."""
        return cls.model_validate(download.model_dump())


@dataclass(frozen=True)
class ClassFolder:
    """A student's work is read when it is asked for, so a large class is never all in memory."""

    path: Path
    assignment: Assignment
    key: Key  # Without the reference's values.
    terms: Terms
    download: StoredDownload
    choices: StaffChoices

    @cached_property
    def names(self) -> dict[str, str]:
        return folder_names(student.id for student in self.download.students)

    @cached_property
    def problem_maxima(self) -> dict[str, Fraction]:
        return {
            problem.id: total(case.points for case in self.key.cases if case.problem == problem.id)
            for problem in self.assignment.problems
        }

    @cached_property
    def maxima_by_hand(self) -> dict[str, Fraction | None]:
        """Of each question. `[manual]` is one with no text, whose maximum format 1 did not keep."""
        maxima: dict[str, Fraction | None] = {q.id: exact(q.points) for q in self.terms.questions}
        if (manual := self.terms.manual_points) != 0:
            maxima[MANUAL] = exact(manual) if manual else None
        return maxima

    def folder_of(self, student: Person) -> Path:
        return self.path / "students" / self.names[student.id]

    def record(self, student: Person) -> Record:
        """Somebody who handed in nothing has an empty one."""
        if student.id not in self.names:
            return Record()
        record = Record.read(own := self.folder_of(student))
        if record.stamp != self.download.stamps.get(student.id):
            raise CourseError(
                f"{own / Record.FILE} is from a run that has not finished. Run grade-class again: "
                "the marks are kept."
            )
        return record

    def report(self, student: Person) -> Report:
        return self.record(student).report(self.assignment, self.key)

    def stored_answers(self, student: Person) -> StoredAnswers:
        if not self.terms.questions or student.id not in self.names:
            return StoredAnswers()
        return StoredAnswers.read(self.folder_of(student))

    def answers(self, student: Person) -> dict[str, Answer]:
        return self.stored_answers(student).by_question()

    def code(self, student: Person) -> dict[str, str]:
        """By file name. Results of format 1 have none."""
        with suppress(CourseError, KeyError):
            return StoredCode.read(self.folder_of(student)).files
        return {}

    def marks(self, changes: list[MarkChange], former_ids: Mapping[str, str] = {}) -> Marks:
        """Fold the markers' changes, following each question, answer and student to its id now."""
        moved = dict(self.download.moved_marks)

        def key_now(key: ChangeKey) -> ChangeKey:
            is_about_a_question = key[0] in ("item", "start", "mark")
            if is_about_a_question:
                key = (key[0], self.terms.renamed.get(key[1], key[1]), *key[2:])
            if (student := student_of(key)) in former_ids:
                place = 3 if is_about_a_question else 1
                key = (*key[:place], former_ids[student], *key[place + 1 :])
            return moved.get(key, key)

        return Marks(changes, key_now)

    def save(self) -> None:
        refresh(self.path / MANIFEST_PATH, dump_assignment(self.assignment))
        # Scoring asks only which definitions can be carried forward.
        carry: Definitions = {
            file: {name: [] for name in own} for file, own in self.key.carry.items()
        }
        refresh(self.path / KEY_PATH, dump_key(replace(self.key, recordings={}, carry=carry)))
        self.terms.write(self.path)
        self.choices.write(self.path)
        self.download.write(self.path)


def former_students(
    before: ClassFolder, now: ClassFolder, works: Mapping[str, str], state: ClassState
) -> list[FormerStudent]:
    """`works` has the hash of each student's work now, by id."""
    former = [one for one in before.download.former if one.person.id not in now.names]
    arrived = [one for one in now.download.students if one.id not in before.names]
    for gone in (one for one in before.download.students if one.id not in now.names):
        work = state.sights[gone.id].work if gone.id in state.sights else ""
        alike = [
            one.id
            for one in arrived
            if len(arrived) == 1
            or works.get(one.id) == work
            or (gone.name and one.name == gone.name)
        ]
        former.append(FormerStudent(gone, alike))
    return former


def read_class(path: Path) -> ClassFolder:
    """Read a folder of today's format. `open_class` converts older ones first."""
    if not (path / StoredDownload.FILE).exists():
        raise CourseError(
            f"{path} holds no finished results. Pass the --out folder of `tensormark grade-class`, "
            "after that has run to its end."
        )
    terms, download = Terms.read(path), StoredDownload.read(path)
    choices = StaffChoices.read_or_new(path)
    return ClassFolder(path, *load_release(path), terms, download, choices)
