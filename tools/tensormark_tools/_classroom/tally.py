"""Add a class's reports up one at a time, keeping only a short row for each student."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from tensormark._gradescope import cents_after_penalty
from tensormark._model import Report
from tensormark_tools._classroom.roster import Attempt, Handin, Person
from tensormark_tools._classroom.wrong_answers import WrongAnswers


@dataclass(frozen=True)
class Row:
    student: Person
    handin: Handin
    submitted: str
    folder: str
    status: Literal["graded", "no_submission", "grader_error"]
    cents: int | None  # None when the grader failed, as each of `problem_cents` then is.
    problem_cents: list[int | None]
    mistakes: list[str]
    remark: str  # Why there is no score, or nothing to grade.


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


def final_cents(handin: Handin, report: Report) -> int:
    return min(cents_after_penalty(report.earned, handin.late_percent), report.cents)


class Tally:
    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.passes: Counter[str] = Counter()  # Students, by test id.
        self.mistakes: dict[str, MistakeTally] = {}
        self.wrong_answers = WrongAnswers()
        self.boards: dict[str, Board] = {}
        self.conditions: Counter[str] = Counter()

    def add(
        self, handin: Handin, attempt: Attempt, report: Report, folders: dict[str, str]
    ) -> None:
        final = report.status != "grader_error"
        named = {problem.mistake: problem for problem in report.problems if problem.mistake}
        remarks = report.notes if report.status == "no_submission" else report.faults
        for student in handin.students:
            self.rows.append(
                Row(
                    student,
                    handin,
                    attempt.submitted,
                    folders[student.id],
                    report.status,
                    final_cents(handin, report) if final else None,
                    [problem.cents if final else None for problem in report.problems],
                    list(named) if final else [],
                    remarks[0].strip().rpartition("\n")[2][:300] if remarks else "",
                )
            )
        if report.status != "graded":
            return
        ids = [student.id for student in handin.students]
        self.conditions[report.conditions] += len(ids)
        self.passes.update({result.case.id: len(ids) for result in report.results if result.passed})
        for name, problem in named.items():
            mistake = MistakeTally(name, problem.problem.title, problem.hint)
            self.mistakes.setdefault(name, mistake).ids.extend(ids)
        for problem in report.problems:
            self.wrong_answers.add(problem, ids)
        for column, value, order in report.leaderboard:
            self.boards.setdefault(column, Board(order == "asc")).entries.append((value, ids))

    def with_status(self, status: str) -> list[Row]:
        return [row for row in self.rows if row.status == status]

    @property
    def cents(self) -> dict[str, int]:
        return {row.student.id: row.cents for row in self.rows if row.cents is not None}
