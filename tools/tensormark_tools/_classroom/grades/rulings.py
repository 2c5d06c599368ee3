"""What staff decided in adjustments.csv and in `[late]`, by the id of whom it concerns."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Generic, TypeVar

ADJUSTMENTS = "adjustments.csv"
TOTAL = "total"  # As a problem, it stands for the whole grade.
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Ruling(Generic[_Value]):
    value: _Value
    reason: str
    row: int
    student: str  # Only this one's page shows the reason.
    key: str  # Tells it from other rulings, wherever its row is moved.


@dataclass
class Rulings:
    points: dict[tuple[str, str], Ruling[Fraction]] = field(default_factory=dict)  # And problem.
    days_late: dict[str, Ruling[int]] = field(default_factory=dict)
    extension_days: dict[str, Ruling[int]] = field(default_factory=dict)
    extension_hours: dict[str, float] = field(default_factory=dict)  # From `[late]`.
    partners: dict[str, Ruling[str]] = field(default_factory=dict)  # Whose hand-in is theirs too.
    handins: dict[str, Ruling[str]] = field(default_factory=dict)  # Paths, as typed.
    stands: dict[str, list[Ruling[tuple[str, str]]]] = field(default_factory=dict)  # Kind and part.
    comments: dict[str, list[Ruling[str]]] = field(default_factory=dict)  # With their problems.
    voided: dict[str, str] = field(default_factory=dict)  # The reason, by test id.
    absent: set[str] = field(default_factory=set)  # Staff know that they handed in nothing.
    graded: set[str] = field(default_factory=set)  # Who gets a grade, with a hand-in or without.
