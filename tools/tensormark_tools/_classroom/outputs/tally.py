"""Add a class's reports up one at a time, keeping only the grade of each student."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field

from tensormark._grading.diagnosis import is_telling
from tensormark._model.report import ProblemResult
from tensormark_tools._classroom.grades.grade import Grade
from tensormark_tools._classroom.grades.holds import Hold
from tensormark_tools._classroom.grades.rules import Work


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


@dataclass(frozen=True)
class SharedAnswer:
    problem: str
    test: str  # The first that fails, with what the first student was told there.
    message: str
    values: array[float]
    slack: array[float]
    handins: list[list[str]] = field(default_factory=list)  # The students' ids.

    @property
    def ids(self) -> list[str]:
        return [id_ for handin in self.handins for id_ in handin]


class Tally:
    def __init__(self) -> None:
        self.grades: list[Grade] = []
        self.passes: Counter[str] = Counter()  # Students, by test id.
        self.mistakes: dict[str, MistakeTally] = {}
        self._wrong_answers: dict[Hashable, list[SharedAnswer]] = {}  # By their pattern.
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
            self._add_wrong_answer(problem, ids)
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

    def _add_wrong_answer(self, problem: ProblemResult, ids: list[str]) -> None:
        """Group students who give the same wrong values, where no mistake explains them."""
        failures = problem.wrong_values
        # With advice, the wrong values may come from the earlier problem that it names.
        if problem.mistake or problem.advice or not is_telling(failures):
            return
        pattern = tuple(
            (test, *((seen["size"],) if isinstance(seen, dict) else seen for seen in checks))
            for test, checks in failures.items()
        )
        signatures = [
            seen for checks in failures.values() for seen in checks if isinstance(seen, dict)
        ]
        values = array("d", (value for signature in signatures for value in signature["values"]))
        known = self._wrong_answers.setdefault(pattern, [])
        answer = next((answer for answer in known if _matches(values, answer)), None)
        if answer is None:
            slack = (
                s["atol"] + s["rtol"] * abs(value) for s in signatures for value in s["values"]
            )
            first = next(result for result in problem.tests if result.case.id in failures)
            answer = SharedAnswer(
                problem.problem.title, first.case.name, first.message, values, array("f", slack)
            )
            known.append(answer)
        answer.handins.append(ids)

    def shared_answers(self) -> list[SharedAnswer]:
        """Return the wrong answers of more than one submission, the commonest first."""
        answers = (one for known in self._wrong_answers.values() for one in known)
        return sorted(
            (one for one in answers if len(one.handins) > 1), key=lambda one: -len(one.ids)
        )


def _matches(values: array[float], answer: SharedAnswer) -> bool:
    # The last value is a mean, which sets most answers apart at once.
    return abs(values[-1] - answer.values[-1]) <= answer.slack[-1] and all(
        abs(a - b) <= slack for a, b, slack in zip(values, answer.values, answer.slack, strict=True)
    )
