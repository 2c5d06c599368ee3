"""Add a class's reports up one at a time, keeping only a short row for each student."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from tensormark._model.report import ProblemResult, Report
from tensormark_tools._classroom.downloads.handins import Handin, Person
from tensormark_tools._classroom.totals import Total
from tensormark_tools._classroom.wrong_answers import WrongAnswers


@dataclass(frozen=True)
class Row:
    student: Person
    handin: Handin
    submitted: str
    folder: str
    status: Literal["graded", "no_submission", "grader_error"]
    total: Total
    mistakes: list[str]
    remark: str  # Why there is no score, or nothing to grade.

    @classmethod
    def of(
        cls,
        student: Person,
        handin: Handin,
        submitted: str,
        folder: str,
        report: Report,
        total: Total,
    ) -> Row:
        remarks = report.notes if report.status == "no_submission" else report.faults
        remark = remarks[0].strip().rpartition("\n")[2][:300] if remarks else ""
        mistakes = [] if report.status == "grader_error" else list(_by_mistake(report))
        return cls(student, handin, submitted, folder, report.status, total, mistakes, remark)

    @property
    def cents(self) -> int | None:
        return self.total.cents

    @property
    def problem_cents(self) -> list[int | None]:
        is_lost = self.status == "grader_error" and self.total.tests_cents is None
        return [None if is_lost else part.cents for part in self.total.problems]

    @property
    def is_late(self) -> bool:
        days = self.total.lateness.days
        return self.handin.late if days is None else days > 0


def _by_mistake(report: Report) -> dict[str, ProblemResult]:
    return {problem.mistake: problem for problem in report.problems if problem.mistake}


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
        self.rows: list[Row] = []
        self.passes: Counter[str] = Counter()  # Students, by test id.
        self.mistakes: dict[str, MistakeTally] = {}
        self.wrong_answers = WrongAnswers()
        self.boards: dict[str, Board] = {}
        self.conditions: Counter[str] = Counter()

    def add(self, rows: list[Row], report: Report) -> None:
        """`rows` are those of one hand-in's students."""
        self.rows += rows
        if report.status != "graded":
            return
        ids = [row.student.id for row in rows]
        self.conditions[report.conditions] += len(ids)
        self.passes.update({result.case.id: len(ids) for result in report.results if result.passed})
        for name, problem in _by_mistake(report).items():
            mistake = MistakeTally(name, problem.problem.title, problem.hint)
            self.mistakes.setdefault(name, mistake).ids.extend(ids)
        for problem in report.problems:
            self.wrong_answers.add(problem, ids)
        for column, value, order in report.leaderboard:
            self.boards.setdefault(column, Board(order == "asc")).entries.append((value, ids))

    def with_status(self, status: str) -> list[Row]:
        return [row for row in self.rows if row.status == status]

    @property
    def is_itemised(self) -> bool:
        """Whether any score is more than the sum of its tests."""
        totals = (row.total for row in self.rows)
        return any(
            one.by_hand
            or one.lateness.days
            or one.lateness.percent
            or one.adjustments
            or one.unmarked
            for one in totals
        )

    @property
    def is_marked(self) -> bool:
        return not any(row.total.unmarked for row in self.rows)

    @property
    def scores(self) -> list[int]:
        """Of those whose work was graded: their totals, or their tests' until all is marked."""
        totals = [row.total for row in self.with_status("graded")]
        scores = (
            [one.cents for one in totals] if self.is_marked else [one.tests_cents for one in totals]
        )
        return [cents for cents in scores if cents is not None]

    @property
    def cents(self) -> dict[str, int]:
        return {row.student.id: row.cents for row in self.rows if row.cents is not None}
