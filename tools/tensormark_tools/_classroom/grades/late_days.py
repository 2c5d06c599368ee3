"""A term's budget of late days."""

from __future__ import annotations

from collections.abc import Sequence

from tensormark_tools._classroom.people.term import LateDayRules, Term
from tensormark_tools._classroom.store.standing import Standing


class LateDays:
    """What each student can spend on one assignment. It is worked out anew, in the term's order."""

    def __init__(self, term: Term, rules: LateDayRules, name: str) -> None:
        """Read what the earlier assignments spent, as they were last brought up to date."""
        self._cap = rules.per_assignment
        # The most and the least that are left, by the roster's id. The two differ while an
        # earlier lateness is unknown.
        self.balances: dict[str, tuple[int, int]] = {}
        earlier = term.names[: term.names.index(name)]
        standings = [Standing.read_or_new(term.path / one) for one in earlier]
        for id_ in term.roster.people:
            most = least = rules.budget + term.accommodation(id_).extra_late_days
            for entry in (one.entries[id_] for one in standings if id_ in one.entries):
                at_most = least if entry.days_late is None else entry.days_late
                most -= entry.late_days_used
                least = min(least - self.spent(at_most, least), most)
            self.balances[id_] = most, least

    def balance(self, ids: Sequence[str]) -> tuple[int, int]:
        """A team with one grade has what its poorest member has."""
        most, least = zip(*(self.balances[id_] for id_ in ids), strict=True)
        return min(most), min(least)

    def spent(self, days: int, left: int) -> int:
        return min(days, left, days if self._cap is None else self._cap)


def late_days_for(term: Term, name: str) -> LateDays | None:
    return LateDays(term, term.config.late_days, name) if term.config.late_days else None
