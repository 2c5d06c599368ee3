"""A term's budget of late days. It is worked out anew each time, in the term's order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tensormark_tools._classroom.people.term import Term
from tensormark_tools._classroom.store.standing import STANDING_FILE, Standing


class Balance(NamedTuple):
    """The days that a student has left. The two differ while an earlier lateness is unknown."""

    most: int
    least: int


@dataclass(frozen=True)
class LateDays:
    """What each student can spend on one assignment."""

    cap: int | None
    balances: dict[str, Balance]  # By the roster's id.

    def balance(self, ids: Sequence[str]) -> Balance:
        """A team with one grade has what its poorest member has."""
        own = [self.balances[id_] for id_ in ids]
        return Balance(min(one.most for one in own), min(one.least for one in own))

    def spent(self, days: int, left: int) -> int:
        return min(days, left, days if self.cap is None else self.cap)


def late_days_for(term: Term, name: str) -> LateDays | None:
    """Read what the earlier assignments spent, as they were last brought up to date."""
    if (rules := term.config.late_days) is None:
        return None
    budgets = {
        id_: rules.budget + term.accommodation(id_).extra_late_days for id_ in term.roster.people
    }
    days = LateDays(rules.per_assignment, {id_: Balance(own, own) for id_, own in budgets.items()})
    for earlier in term.names[: term.names.index(name)]:
        if not (path := term.path / earlier / STANDING_FILE).exists():
            continue
        for id_, entry in Standing.read(path).entries.items():
            if id_ in days.balances:
                most, least = days.balances[id_]
                at_most = least if entry.days_late is None else entry.days_late
                most -= entry.late_days_used
                days.balances[id_] = Balance(most, min(least - days.spent(at_most, least), most))
    return days
