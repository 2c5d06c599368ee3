"""The late penalty. In doubt there is none."""

from __future__ import annotations

import math
from datetime import datetime, timedelta
from fractions import Fraction
from typing import Any

from tensormark._gradescope.metadata import Metadata, Submitter
from tensormark._model.policies import Late
from tensormark._model.rounding import exact

_DAY = timedelta(days=1)


def charge_lateness(
    results: dict[str, Any], policy: Late, metadata: Metadata, earned: Fraction | None = None
) -> str:
    """Lower the total, of which `earned` is the exact value, and return a notice for the student.

    The notice gives a percentage: an amount in points would tell how the hidden tests went.
    """
    deadline = deadline_of(metadata.members, policy, metadata.due)
    if deadline is None or metadata.submitted is None:
        results["extra_data"]["late"] = {"not_checked": "The metadata lacks dates or students."}
        return ""
    days = days_late(policy, metadata.submitted, deadline)
    percent = percent_for(policy, days)
    results["extra_data"]["late"] = {
        "deadline": deadline.isoformat(),
        "days": days,
        "percent": percent,
        "score_before": results["score"],
    }
    if not percent:
        return ""
    before = exact(results["score"]) if earned is None else earned
    results["score"] = min(cents_after_penalty(before, percent) / 100, results["score"])
    return (
        f"This is {days} day{'s' * (days > 1)} late (due {deadline:%Y-%m-%d %H:%M} UTC), so "
        f"{percent:g}% is taken off the total. The tests' scores are shown before that."
    )


def days_late(policy: Late, submitted: datetime, deadline: datetime) -> int:
    """A day that has begun counts whole."""
    overdue = submitted - deadline - timedelta(minutes=policy.grace_minutes)
    return max(0, -(-overdue // _DAY))


def percent_for(policy: Late, days: int) -> float:
    return min(days * policy.percent_per_day, policy.max_percent)


def cents_after_penalty(earned: Fraction, percent: float) -> int:
    """Round up to a hundredth of a point, in the student's favour."""
    return math.ceil(earned * (100 - exact(percent)))


def deadline_of(members: list[Submitter], policy: Late, due: datetime | None) -> datetime | None:
    """A group has its most favoured member's deadline, so all of theirs must be known."""
    deadlines = [_own_deadline(member, policy, due) for member in members]
    known = [deadline for deadline in deadlines if deadline]
    return max(known) if known and len(known) == len(deadlines) else None


def _own_deadline(member: Submitter, policy: Late, due: datetime | None) -> datetime | None:
    usual = due or member.due
    if usual is None or not member.readable or (policy.extension_hours and not member.names):
        return None
    granted = policy.extension_hours.items()
    hours = [hours for name, hours in granted if name.strip().casefold() in member.names]
    return max(usual + timedelta(hours=max(hours, default=0)), member.due or usual)
