"""Add a class's reports up one at a time, keeping only the grade of each student."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from tensormark_tools._classroom.grades.grade import Grade
from tensormark_tools._classroom.grades.holds import Hold
from tensormark_tools._classroom.grades.rules import Work
from tensormark_tools._classroom.outputs.wrong_answers import WrongAnswers


@dataclass(frozen=True)
class MistakeTally:
    name: str
    problem: str
    hint: str
    ids: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Board:
    ascending: bool
    entries: list[tuple[float | str, list[str]]] = field(default_factory=list)  # Value and ids.


class Tally:
    def __init__(self) -> None:
        self.grades: list[Grade] = []
        self.passes: Counter[str] = Counter()  # Students, by test id.
        self.mistakes: dict[str, MistakeTally] = {}
        self.wrong_answers = WrongAnswers()
        self.boards: dict[str, Board] = {}
        self.conditions: Counter[str] = Counter()
        self.unanswered: list[str] = []
        self.left_out: list[str] = []

    def add(self, work: Work, grades: list[Grade]) -> None:
        """`grades` are those of one hand-in's students."""
        report, ids = work.report, [grade.student.id for grade in grades]
        self.grades += grades
        self.left_out += [f"{ids[0]}: {note}" for note in work.record.left_out]
        if empty := [id_ for id_, answer in work.answers.items() if answer.is_empty]:
            self.unanswered.append(f"{ids[0]}: {', '.join(empty)}")
        if report.status != "graded":
            return
        self.conditions[report.conditions] += len(ids)
        self.passes.update({result.case.id: len(ids) for result in report.results if result.passed})
        for name, problem in work.mistakes.items():
            mistake = MistakeTally(name, problem.problem.title, problem.hint)
            self.mistakes.setdefault(name, mistake).ids.extend(ids)
        for problem in report.problems:
            self.wrong_answers.add(problem, ids)
        for column, value, order in report.leaderboard:
            self.boards.setdefault(column, Board(order == "asc")).entries.append((value, ids))

    def with_status(self, status: str) -> list[Grade]:
        return [grade for grade in self.grades if grade.status == status]

    @property
    def holds(self) -> list[Hold]:
        return [hold for grade in self.grades for hold in grade.holds]

    @property
    def is_marked(self) -> bool:
        return not any(grade.unmarked for grade in self.grades)

    @property
    def scores(self) -> list[int]:
        """Of those whose work was graded: their grades, or their tests' until all is marked."""
        graded, is_marked = self.with_status("graded"), self.is_marked
        scores = (one.cents if is_marked else one.tests_cents for one in graded)
        return [cents for cents in scores if cents is not None]

    @property
    def cents(self) -> dict[str, int]:
        """The grades that are ready, by id."""
        return {one.student.id: cents for one in self.grades if (cents := one.cents) is not None}
