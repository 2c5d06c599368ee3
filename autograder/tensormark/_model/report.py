"""A graded submission, as plain data. Points are exact, and `cents` are hundredths, for display."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

from tensormark._model.assignment import Problem
from tensormark._model.jobs import Suspect
from tensormark._model.key import Case, Observations
from tensormark._model.pictures import Picture
from tensormark._model.rounding import score_cents, to_cents, total
from tensormark._model.traces import Trace


class _Scored:
    """Rounds the exact points in a result's `earned` and `possible`."""

    @property
    def cents(self: Any) -> int:
        return score_cents(self.earned, self.possible)

    @property
    def max_cents(self: Any) -> int:
        return to_cents(self.possible)

    @property
    def score(self) -> float:
        """The points earned, to two decimals. A failure never rounds to `max_score`."""
        return self.cents / 100

    @property
    def max_score(self) -> float:
        """The points to be had, to two decimals."""
        return self.max_cents / 100


@dataclass(frozen=True)
class CaseResult(_Scored):
    """One test's result: `name`, `passed`, `message`, `score` and `max_score`."""

    case: Case
    earned: Fraction
    passed: bool
    cause: str  # As in Outcome, or "fault".
    message: str
    output: str
    call: str = ""  # This and `call_number` are as in Outcome. Students see only a public test's.
    call_number: int | None = None
    picture: Picture | None = None  # Only a public test has one.

    @property
    def name(self) -> str:
        """The test's name, as students read it."""
        return self.case.name

    @property
    def possible(self) -> Fraction:
        return self.case.points


@dataclass(frozen=True)
class CarriedCredit:
    """What a problem got in its second run. Students see none of it until grades are published."""

    points: Fraction  # On top of its tests' own.
    explanation: str
    mistake: str | None


@dataclass(frozen=True)
class ProblemResult(_Scored):
    """One problem's result: `id`, `title`, `score`, `max_score`, `mistake` and `tests`."""

    problem: Problem
    tests: list[CaseResult]  # Hidden ones included.
    withheld_points: Fraction  # Held by hidden tests that a release does not have.
    advice: str  # Which problems to fix first, judged by visible tests alone.
    mistake: str | None
    hint: str
    wrong_values: dict[str, Observations]  # Of the failed public tests.
    carried: CarriedCredit | None = None
    suspect: Suspect | None = None
    trace: Trace | None = None
    mistake_stubs: list[str] = field(default_factory=list)  # As in KnownMistake.

    @property
    def failed(self) -> list[CaseResult]:
        """The failed tests, starting with the one to look at first."""
        failed = (result for result in self.tests if not result.passed)
        return sorted(failed, key=lambda one: (not self.trace_of(one), one.cause != "exception"))

    def trace_of(self, result: CaseResult) -> Trace | None:
        return self.trace if self.trace and self.trace.test == result.case.id else None

    def message_of(self, result: CaseResult) -> str:
        """Return a failure's message, with its hints only where they fit.

        A hint is about what sets its test apart. That is beside the point if the mistake is known,
        or if an earlier test fails too. Hidden tests have no say in what a public one shows.
        """
        peers = (one for one in self.tests if one.case.public or not result.case.public)
        if not self.mistake and result is next((one for one in peers if not one.passed), None):
            return result.message
        lines = result.message.split("\n")
        return "\n".join(line for line in lines if not line.startswith("Hint: "))

    def call_of(self, result: CaseResult, most_lines: int = 60) -> str:
        """Return what students are shown of a failure's inputs: its trace, or else its call."""
        trace = self.trace_of(result)
        return (trace and trace.text(most_lines)) or (result.call if result.case.public else "")

    @property
    def mistake_place(self) -> str:
        """Say where the student wrote the functions that the recognised mistake is about."""
        own = [one for one in self.trace.functions if one.is_covered] if self.trace else []
        own = [one for one in own if one.name in self.mistake_stubs] or own
        places = [f"{one.name} ({one.place})" for one in own[:3]]
        return f"Look in {' or '.join(places)}." if places else ""

    @property
    def id(self) -> str:
        """The problem's id in `assignment.toml`."""
        return self.problem.id

    @property
    def title(self) -> str:
        """The problem's title in `assignment.toml`."""
        return self.problem.title

    @cached_property
    def earned(self) -> Fraction:
        first = total(result.earned for result in self.tests)
        return first + self.carried.points if self.carried else first

    @cached_property
    def possible(self) -> Fraction:
        return total(result.possible for result in self.tests)


@dataclass(frozen=True)
class Report(_Scored):
    """A graded submission. These attributes are public, and any others are internal.

    Attributes:
        score: The points earned, rounded once from the exact sum.
        max_score: The points to be had, without extra credit.
        status: "graded", "no_submission", or "grader_error" if the score is not final.
        problems: Each with `id`, `title`, `score`, `max_score`, `mistake` and `tests`.
        notes: What the student is told about the files that they handed in.
    """

    title: str
    status: Literal["graded", "no_submission", "grader_error"]
    problems: list[ProblemResult]
    notes: list[str]
    device: str
    guards: list[str]
    seconds: float
    faults: list[str] = field(default_factory=list)  # For staff: these may describe hidden tests.
    leaderboard: list[tuple[str, float | str, str]] = field(default_factory=list)
    points_by_hand: float = 0  # What staff mark, on top of `max_score`.
    doubts: list[str] = field(default_factory=list)  # What staff should look into.
    credit_may_come: bool = False  # In a release: grading may carry an earlier error forward.

    @property
    def results(self) -> list[CaseResult]:
        return [result for problem in self.problems for result in problem.tests]

    @cached_property
    def earned(self) -> Fraction:
        return total(problem.earned for problem in self.problems)

    @cached_property
    def possible(self) -> Fraction:
        return total(one.possible for one in self.problems if not one.problem.extra_credit)

    @property
    def withheld_cents(self) -> int:
        """What a release's missing tests hold: with `max_cents`, the assignment's total."""
        withheld = total(
            one.withheld_points for one in self.problems if not one.problem.extra_credit
        )
        return to_cents(self.possible + withheld) - self.max_cents

    @property
    def conditions(self) -> str:
        guards = ", ".join(self.guards) or "process separation only"
        return f"Device: {self.device}. Guards: {guards}."
