"""The late penalty. In doubt there is none."""

from __future__ import annotations

import math
from datetime import datetime, timedelta
from fractions import Fraction
from typing import Any

from tensormark._gradescope.metadata import Metadata, Submitter
from tensormark._model.policies import Late
from tensormark._model.rounding import exact

_HOUR = timedelta(hours=1)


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
    hours = hours_late(policy, metadata.submitted - deadline)
    days = math.ceil(hours / 24)
    percent = 0 if policy.left_to_term else percent_for(policy, hours)
    results["extra_data"]["late"] = {
        "deadline": deadline.isoformat(),
        "days": days,
        "percent": percent,
        "score_before": results["score"],
    }
    if not hours:
        return ""
    count, unit = (math.ceil(hours), "hour") if policy.percent_per_hour else (days, "day")
    plural = "" if count == 1 else "s"
    late = f"This is {count} {unit}{plural} late (due {deadline:%Y-%m-%d %H:%M} UTC)"
    if policy.left_to_term:
        return f"{late}. Late days and any penalty are applied later, and are not shown here."
    before = exact(results["score"]) if earned is None else earned
    results["score"] = min(cents_after_penalty(before, percent) / 100, results["score"])
    return (
        f"{late}, so {percent:g}% is taken off the total. The tests' scores are shown before that."
    )


def hours_late(policy: Late, overdue: timedelta) -> float:
    return max((overdue - timedelta(minutes=policy.grace_minutes)) / _HOUR, 0)


def percent_for(policy: Late, hours: float) -> float:
    """A day or an hour that has begun counts whole."""
    if policy.percent_per_hour:
        percent = math.ceil(hours) * exact(policy.percent_per_hour)
    else:
        percent = math.ceil(hours / 24) * exact(policy.percent_per_day or 0)
    return min(float(percent), policy.max_percent)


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
