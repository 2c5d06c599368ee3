"""Each student's total for the term. Nothing here reads or writes a file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from tensormark._model.rounding import exact, score_cents
from tensormark_tools._classroom.downloads.handins import Person
from tensormark_tools._classroom.people.term import Term
from tensormark_tools._classroom.store.standing import ABSENT, Entry, Standing

_LOW_SHARE = Fraction(3, 5)
_FALL = Fraction(1, 5)


@dataclass(frozen=True)
class TermGrade:
    student: Person
    entries: dict[str, Entry]  # Of the assignments that are graded, by name, in order.
    shares: dict[str, Fraction]  # Of full marks, in those that count and are not held.
    dropped: list[str]
    holds: list[str]
    percent: Fraction | None  # None while it is held, or if nothing counts yet.

    @property
    def cents(self) -> int | None:
        return None if self.percent is None else score_cents(self.percent, Fraction(100))

    @property
    def late_days_used(self) -> int:
        return sum(entry.late_days_used for entry in self.entries.values())

    @property
    def worry(self) -> str:
        """Why the student may be falling behind, if they may be."""
        if not self.shares:
            return ""
        *earlier, latest = self.shares
        if not self.entries[latest].has_work:
            return f"handed in nothing for {latest}"
        if self.percent is not None and self.percent < 100 * _LOW_SHARE:
            return f"has a total under {float(_LOW_SHARE):.0%}"
        usual = sum(map(self.shares.__getitem__, earlier)) / len(earlier) if earlier else 0
        if usual - self.shares[latest] >= _FALL:
            return f"fell from {float(usual):.0%} to {float(self.shares[latest]):.0%} in {latest}"
        return ""


def term_grades(term: Term, standings: Mapping[str, Standing]) -> list[TermGrade]:
    staying = (one for one in term.roster.people.values() if not term.accommodation(one.id).left)
    return [_term_grade(student, term, standings) for student in staying]


def _term_grade(student: Person, term: Term, standings: Mapping[str, Standing]) -> TermGrade:
    entries = {name: _entry(student, term, name, one) for name, one in standings.items()}
    weights = {one.name: exact(one.weight) for one in term.config.assignments}
    counted = [
        name
        for name, entry in entries.items()
        if not entry.is_excused and weights[name] and standings[name].max_cents
    ]
    holds = [f"{name}: {entries[name].held}" for name in counted if entries[name].cents is None]
    shares = {
        name: Fraction(cents, standings[name].max_cents)
        for name in counted
        if (cents := entries[name].cents) is not None
    }
    if holds or not shares:
        return TermGrade(student, entries, shares, [], holds, None)
    # Of two equally low scores, dropping the heavier helps more. One assignment always stays.
    lowest = sorted(shares, key=lambda name: (shares[name], -weights[name]))
    dropped = lowest[: min(term.config.drop_lowest, len(lowest) - 1)]
    kept = lowest[len(dropped) :]
    earned = sum((weights[name] * shares[name] for name in kept), Fraction())
    percent = 100 * earned / sum(weights[name] for name in kept)
    return TermGrade(student, entries, shares, dropped, [], percent)


def _entry(student: Person, term: Term, name: str, standing: Standing) -> Entry:
    entry = standing.entries.get(student.id, ABSENT)
    if term.is_excused(student.id, name):
        return replace(entry, is_excused=True)
    if student.id not in standing.entries and standing.unmatched:
        return Entry(None, f"unmatched: the hand-in of {standing.unmatched[0]} may be theirs")
    return entry
