"""A graded class, indexed for marking: who gave which answer, without the answers themselves."""

from __future__ import annotations

import os
from pathlib import Path

from tensormark._intake.written.answers import Answer
from tensormark._support.digests import digest
from tensormark._support.errors import CourseError
from tensormark_tools._classroom.grades.rules import ClassPeople
from tensormark_tools._classroom.store.locking import open_class
from tensormark_tools._classroom.store.marks.changes import MarkChange
from tensormark_tools._classroom.store.marks.ledger import Marks
from tensormark_tools._classroom.store.standing import input_files
from tensormark_tools._output.files import dates_digest


def class_version(folder: Path) -> str:
    """A hash that changes with a regrade, with adjustments.csv, or with the term's files."""
    return dates_digest(input_files(folder))


class Cohort:
    def __init__(self, path: Path) -> None:
        self.version = class_version(path)  # First, so that a change while reading is noticed.
        self.folder = folder = open_class(path)
        self.trouble = ""  # Why adjustments.csv cannot be read. Marking goes on without it.
        try:
            self.people = ClassPeople(folder)
        except CourseError as error:
            self.trouble = str(error)
            self.people = ClassPeople(folder, adjustments=Path(os.devnull))
        self.rulings = self.people.rulings
        self.guides = {guide.id: guide for guide in folder.terms.questions}
        # Somebody who was named as a partner has the grade of the other's hand-in.
        counted = [one for one in folder.download.students if one.id not in self.rulings.partners]
        # In the order of a hash, which gives no hint of a name and is the same for every marker.
        self.aliases = {one.id: digest([folder.assignment.name, one.id]) for one in counted}
        self.students = {one.id: one for one in sorted(counted, key=lambda s: self.aliases[s.id])}
        self.code_hashes: dict[str, str] = {}
        self.without_work: set[str] = set()
        self.groups: dict[str, dict[str, list[str]]] = {id_: {} for id_ in self.guides}
        """For each question, the students who gave each answer, by its hash."""
        self.blank: set[str] = set()  # The hashes of answers that score 0 with no marking.
        for id_, student in self.students.items():
            record = folder.record(student)
            self.code_hashes[id_] = record.work
            if record.arrival.empty and not record.unread:
                self.without_work.add(id_)
            for question, answer in folder.answers(student).items():
                self.groups.get(question, {}).setdefault(answer.hash, []).append(id_)
                if answer.is_empty:
                    self.blank.add(answer.hash)

    def marks(self, changes: list[MarkChange]) -> Marks:
        return self.folder.marks(changes, self.people.directory.former_ids)

    def answer(self, question: str, student: str, hash_: str) -> Answer:
        """Never an answer other than the one whose hash a mark would be stored under."""
        person = self.students.get(student)
        answer = self.folder.answers(person).get(question) if person else None
        if answer is None or answer.hash != hash_:
            raise CourseError("This answer has changed. It will show when grade-class finishes.")
        return answer
