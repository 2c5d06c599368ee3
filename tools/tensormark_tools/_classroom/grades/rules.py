"""All that a class's grades depend on: its people and rules, read once, and each hand-in."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from tensormark._intake.written.answers import Answer
from tensormark._model.report import ProblemResult, Report
from tensormark._model.rounding import to_cents, total
from tensormark._support.errors import CourseError
from tensormark_tools._classroom.downloads.handins import Attempt, Handin, Person, folder_names
from tensormark_tools._classroom.gradebook.columns import Target, find_target
from tensormark_tools._classroom.gradebook.worksheet import read_worksheet
from tensormark_tools._classroom.grades.adjustments import read_rulings
from tensormark_tools._classroom.grades.adjustments_file import find_adjustments
from tensormark_tools._classroom.grades.grade import Part
from tensormark_tools._classroom.grades.late_days import late_days_for
from tensormark_tools._classroom.grades.lateness import Clock
from tensormark_tools._classroom.grades.voiding import without_voided
from tensormark_tools._classroom.people.directory import Directory
from tensormark_tools._classroom.people.matching import read_gradebook
from tensormark_tools._classroom.people.term import term_above
from tensormark_tools._classroom.store.folder import GIVEN_GRADEBOOK, MANUAL, ClassFolder
from tensormark_tools._classroom.store.marks.changes import ChangeKey, MarkChange, student_of
from tensormark_tools._classroom.store.records import Record


@dataclass(frozen=True)
class Work:
    """One hand-in, and all who get a grade for it."""

    handin: Handin
    owner: Person  # Whose folder holds it.
    students: list[Person]
    record: Record
    report: Report  # With voided tests given back.
    answers: dict[str, Answer]
    older_hashes: dict[str, str]

    @property
    def mistakes(self) -> dict[str, ProblemResult]:
        """The problem in which each was recognised, by the mistake's name."""
        problems = self.report.problems if self.report.status == "graded" else []
        return {problem.mistake: problem for problem in problems if problem.mistake}


class ClassPeople:
    """Who is in the class, and what staff have ruled about them."""

    def __init__(
        self, folder: ClassFolder, gradebook: Path | None = None, adjustments: Path | None = None
    ) -> None:
        """`gradebook` and `adjustments` take the place of the folder's own."""
        self.folder = folder
        path = gradebook or folder.path / GIVEN_GRADEBOOK
        self.gradebook = read_gradebook(path, folder.download) if path.exists() else None
        self.term = term_above(folder.path)
        roster = self.term.roster if self.term else None
        self.directory = Directory(folder.download, self.gradebook, roster)
        for former in folder.download.former:
            self._follow(former.person)
        self.rulings = read_rulings(
            folder, self.directory, adjustments or find_adjustments(folder.path)
        )
        self.members: dict[str, list[str]] = {}  # Of each team.
        for member, team in self.directory.teams.items():
            self.members.setdefault(team, []).append(member)
        self.name = folder.path.resolve().name  # The assignment's, in its term.
        self.folders = folder_names(self.directory.people) | folder.names  # Under students/, by id.

    def _follow(self, former: Person) -> None:
        """Only an email is sure to be the same person's: platforms reuse their numbers."""
        email = former.email or former.id
        with suppress(CourseError):  # The email may fit two people.
            if "@" in email and (now := self.directory.find(email)):
                self.directory.add_former_id(former.id, now)

    def enrolled(self, id_: str) -> list[str]:
        """Return whom on the roster a grade counts for: one student, or the members of a team."""
        members = (one for one in self.members.get(id_, ()) if one not in self.rulings.graded)
        return list(filter(None, map(self.directory.enrolled.get, (id_, *members))))

    def is_excused(self, id_: str) -> bool:
        term, enrolled = self.term, self.enrolled(id_)
        return bool(term and enrolled and all(term.is_excused(one, self.name) for one in enrolled))

    def owner_of(self, id_: str) -> str:
        """Return whose hand-in counts for a student."""
        if partner := self.rulings.partners.get(id_):
            return partner.value
        has_own = id_ in self.directory.handins or id_ in self.rulings.handins
        return id_ if has_own else self.directory.teams.get(id_, id_)

    def works(self, only: Collection[str] = ()) -> Iterator[Work]:
        """Read one at a time, in a fixed order. `only` narrows them to these students' work."""
        folder, directory = self.folder, self.directory
        groups: dict[Handin, list[Person]] = {one: [] for one in folder.download.handins}
        handins = dict(directory.handins)
        for id_ in [*directory.handins, *sorted(self.rulings.graded - directory.handins.keys())]:
            if (owner := self.owner_of(id_)) not in handins:
                handins[owner] = Handin([directory.people[owner]], [Attempt()], is_added=True)
            groups.setdefault(handins[owner], []).append(directory.people[id_])
        for handin, students in groups.items():
            if any(student.id in only or not only for student in students):
                owner_, record = handin.students[0], folder.record(handin.students[0])
                report = record.report(folder.assignment, folder.key)
                report = without_voided(report, self.rulings.voided, record)
                stored = folder.stored_answers(owner_)
                answers = stored.by_question()
                yield Work(handin, owner_, students, record, report, answers, stored.older_hashes)


class ClassRules:
    """How the class is marked, timed and uploaded."""

    def __init__(self, people: ClassPeople, changes: list[MarkChange]) -> None:
        self.people, self.folder, self.rulings = people, people.folder, people.rulings
        folder, gradebook = people.folder, people.gradebook
        self.marks = folder.marks(changes, people.directory.former_ids)
        self.rubrics = self.marks.rubrics(folder.terms.questions)
        self.worksheet = read_worksheet(gradebook) if gradebook else {}
        self.clock = Clock(folder.terms, folder.download, self.worksheet)
        self.tests_maximum = folder.assignment.maximum(folder.key.cases)
        titles = {one.id: one.title for one in folder.terms.questions}
        self.by_hand = [
            Part(id_, titles.get(id_, "Marked by hand"), maximum)
            for id_, maximum in folder.maxima_by_hand.items()
            if maximum or self._has_manual_marks()
        ]
        self.maximum = self.tests_maximum + total(one.maximum or Fraction() for one in self.by_hand)
        self.max_cents = to_cents(self.maximum)
        self.target: Target | None = None
        self.misfit: CourseError | None = None  # Why the gradebook cannot be filled in.
        if gradebook:
            names, choices = (folder.assignment.name, folder.assignment.title), folder.choices
            try:
                self.target = find_target(
                    gradebook, choices.column, names, self.max_cents, choices.points
                )
            except CourseError as error:
                self.misfit = error
        self.overrides: dict[str, list[ChangeKey]] = {}  # All that is one student's own, by id.
        for key, latest in self.marks.latest.items():
            if student_of(key) and any(change.value for change in latest):
                self.overrides.setdefault(student_of(key), []).append(key)
        self.late_days = late_days_for(people.term, people.name) if people.term else None

    def _has_manual_marks(self) -> bool:
        """Results of format 1 do not say whether there is a `[manual]`, so its marks must."""
        is_problem = any(problem.id == MANUAL for problem in self.folder.assignment.problems)
        if not is_problem and any(problem == MANUAL for _, problem in self.rulings.points):
            return True
        latest = self.marks.latest.items()
        return any(key[0] == MANUAL and any(one.value for one in last) for key, last in latest)
