"""One student's grade: what it is made of, and what holds it back."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from tensormark._gradescope.lateness import cents_after_penalty
from tensormark._model.rounding import score_cents, to_cents, total
from tensormark._support.text import points
from tensormark_tools._classroom.downloads.handins import Handin, Person
from tensormark_tools._classroom.grades.holds import Hold
from tensormark_tools._classroom.grades.lateness import Lateness
from tensormark_tools._classroom.store.state import Sight


@dataclass(frozen=True)
class Part:
    """A problem, a written question, or `[manual]`."""

    id: str
    title: str
    maximum: Fraction | None  # None for `[manual]` in results of format 1.
    earned: Fraction | None = None  # None while the grade waits for it.
    is_set: bool = False  # By staff, in adjustments.csv or as an override.
    comment: str = ""  # The marker's, or the reason why it is set.
    items: tuple[tuple[str, int], ...] = ()  # What the marker ticked, with its cents.

    @property
    def cents(self) -> int | None:
        return None if self.earned is None else score_cents(self.earned, self.maximum or Fraction())

    @property
    def max_cents(self) -> int | None:
        return None if self.maximum is None else to_cents(self.maximum)

    @property
    def lost_points(self) -> bool:
        return (self.cents or 0) < (self.max_cents or 0)


@dataclass(frozen=True)
class Grade:
    student: Person
    folder: str  # Under students/.
    handin: Handin
    status: Literal["graded", "no_submission", "grader_error"]
    problems: list[Part]
    by_hand: list[Part]
    tests_maximum: Fraction
    maximum: Fraction
    lateness: Lateness
    sight: Sight
    failed: list[str]  # The ids of tests.
    mistakes: list[str]
    why_empty: str  # If there is no code to grade.
    set_total: Part | None = None  # What staff gave in place of all the above.
    partner: Person | None = None  # Whose hand-in it is, if it is not this student's own.
    remarks: list[str] = field(default_factory=list)  # From staff, for this student's eyes.
    holds: list[Hold] = field(default_factory=list)
    decisions: dict[str, Sight] = field(default_factory=dict)  # What each was decided on, by key.

    @property
    def cents(self) -> int | None:
        """The only way for a grade to leave. It is None while anything holds it."""
        return None if self.holds else self.cents_so_far

    @property
    def cents_so_far(self) -> int:
        """For staff: what the grade would be if the score stood."""
        if self.set_total:
            return self.set_total.cents or 0
        return after_penalty(_sum(self.parts), self.maximum, self.lateness.percent)

    @property
    def parts(self) -> list[Part]:
        return [*self.problems, *self.by_hand]

    @property
    def tests_cents(self) -> int | None:
        if any(part.earned is None for part in self.problems):
            return None
        return score_cents(_sum(self.problems), self.tests_maximum)

    @property
    def cents_before_penalty(self) -> int:
        return score_cents(_sum(self.parts), self.maximum)

    @property
    def penalty_cents(self) -> int | None:
        if self.cents is None or self.set_total:
            return None
        return self.cents_before_penalty - self.cents

    @property
    def max_cents(self) -> int:
        return to_cents(self.maximum)

    @property
    def unmarked(self) -> list[str]:
        return [hold.part for hold in self.holds if hold.kind in ("unmarked", "conflict")]

    @property
    def adjustments(self) -> list[str]:
        """What staff changed, in words."""
        changed = [
            ": ".join(filter(None, (f"{part.id} set to {points(part.cents or 0)}", part.comment)))
            for part in (*self.parts, self.set_total)
            if part and part.is_set
        ]
        partner = [f"Partner of {self.partner.id}"] if self.partner else []
        return [*changed, *self.remarks, *partner]


def _sum(parts: list[Part]) -> Fraction:
    return total(part.earned or Fraction() for part in parts)


def after_penalty(earned: Fraction, maximum: Fraction, percent: float) -> int:
    cents = score_cents(earned, maximum)
    return min(cents_after_penalty(earned, percent), cents) if percent else cents
