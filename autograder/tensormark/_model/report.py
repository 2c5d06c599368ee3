"""A graded submission, as plain data."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from tensormark._model.assignment import Problem
from tensormark._model.key import Case, Observations


@dataclass(frozen=True)
class CaseResult:
    case: Case
    cents: int
    passed: bool
    cause: str  # As in Outcome, or "fault".
    message: str
    output: str


@dataclass(frozen=True)
class ProblemResult:
    problem: Problem
    results: list[CaseResult]
    withheld_cents: int  # Held by hidden tests that a release does not have.
    advice: str  # Which problems to fix first, judged by visible tests alone.
    mistake: str | None
    hint: str
    wrong_values: dict[str, Observations]  # Of the failed public tests.

    @property
    def cents(self) -> int:
        return sum(result.cents for result in self.results)

    @property
    def max_cents(self) -> int:
        return sum(result.case.cents for result in self.results)


@dataclass(frozen=True)
class Report:
    title: str
    status: Literal["graded", "no_submission", "grader_error"]
    problems: list[ProblemResult]
    notes: list[str]
    device: str
    guards: list[str]
    seconds: float
    faults: list[str] = field(default_factory=list)  # For staff: these may describe hidden tests.
    leaderboard: list[tuple[str, float | str, str]] = field(default_factory=list)

    @property
    def results(self) -> list[CaseResult]:
        return [result for problem in self.problems for result in problem.results]

    @property
    def cents(self) -> int:
        return sum(problem.cents for problem in self.problems)

    @property
    def max_cents(self) -> int:
        return sum(problem.max_cents for problem in self.problems)

    @property
    def conditions(self) -> str:
        guards = ", ".join(self.guards) or "process separation only"
        return f"Device: {self.device}. Guards: {guards}."
