"""How late a student of a class is, and what that costs. The prices are those on Gradescope."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from tensormark._gradescope.lateness import days_late, deadline_of, percent_for
from tensormark._gradescope.metadata import Submitter
from tensormark_tools._classroom.adjustments import Adjustments, Ruling
from tensormark_tools._classroom.downloads.handins import Handin
from tensormark_tools._classroom.folder import Terms


@dataclass(frozen=True)
class Lateness:
    days: int | None = None  # None if that is not known.
    percent: float = 0
    reasons: tuple[str, ...] = ()  # What staff changed.


def lateness_of(
    handin: Handin, submitted: str, given: Ruling[int] | None, terms: Terms, ruled: Adjustments
) -> Lateness:
    """What Gradescope charged stands in for the download's time, so it is never charged twice."""
    days, reasons = handin.late_days, []
    if given:
        days = given.value
        reasons.append(_explained(f"Staff set the days late to {days}", given))
    elif days is None and not handin.late_percent:
        days = _days_by_the_clock(handin, submitted, terms)
    # A group has its most favoured member's deadline, as on Gradescope.
    granted = [ruled.extensions[one.id] for one in handin.students if one.id in ruled.extensions]
    if extension := max(granted, key=lambda ruling: ruling.value, default=None):
        days = days and max(days - extension.value, 0)
        unit = "day" if extension.value == 1 else "days"
        reasons.append(_explained(f"An extension of {extension.value} {unit}", extension))
    if days == handin.late_days:
        return Lateness(days, handin.late_percent * (days != 0), tuple(reasons))
    percent = percent_for(terms.late, days) if terms.late and days else 0
    return Lateness(days, percent, tuple(reasons))


def _explained(change: str, ruling: Ruling[int]) -> str:
    return f"{change}: {ruling.reason}" if ruling.reason else f"{change}."


def _days_by_the_clock(handin: Handin, submitted: str, terms: Terms) -> int | None:
    if not (terms.late and terms.due):
        return None
    due = datetime.fromisoformat(terms.due)
    try:
        time = datetime.fromisoformat(submitted)
    except ValueError:
        return None
    names = ([one.id.casefold(), one.email.casefold()] for one in handin.students)
    deadline = deadline_of([Submitter(own, None, True) for own in names], terms.late, due) or due
    return days_late(terms.late, time if time.tzinfo else time.replace(tzinfo=due.tzinfo), deadline)
