"""Read submission_metadata.json. Whatever is missing or odd becomes None, never an error."""

from __future__ import annotations

import contextlib
import json
import math
import re
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

_TIMESTAMP = re.compile(
    r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d)?)(?:\.(\d+))? ?(?:Z|([+-]\d\d):?(\d\d))"
)
_PLAUSIBLE_YEARS = range(2000, 3000)  # Outside it, a date is a placeholder for "not set".


class Submitter:
    def __init__(self, user: dict[str, Any]) -> None:
        given = (user.get("email"), user.get("sid"))
        names = (str(name).strip().casefold() for name in given if isinstance(name, (str, int)))
        self.names = [name for name in names if name]
        dates = user.get("assignment")
        written = dates.get("due_date") if isinstance(dates, dict) else dates
        self.due = as_time(written)  # The member's own, where Gradescope puts an extension.
        self.readable = bool(user) and (written is None or self.due is not None)


class Earlier:
    def __init__(self, entry: dict[str, Any], time: datetime) -> None:
        self.time = time
        self.platform_error = entry.get("autograder_error") not in (None, False)
        self.results = results = as_table(entry.get("results"))
        extra = as_table(results.get("extra_data"))
        self.status, self.ledger = extra.get("status"), as_table(extra.get("attempts"))
        tests = [as_number(as_table(test).get("score")) for test in as_list(results.get("tests"))]
        known = [score for score in tests if score is not None]
        total = as_number(round(sum(known), 2)) if known else None
        scores = (as_number(results.get("score")), as_number(entry.get("score")), total)
        self.score = next((score for score in scores if score is not None), None)


class Metadata:
    def __init__(self, stored: object) -> None:
        top = as_table(stored)
        assignment = as_table(top.get("assignment"))
        self.submitted = now = as_time(top.get("created_at"))
        self.due = as_time(assignment.get("due_date"))
        self.members = [Submitter(as_table(user)) for user in as_list(top.get("users"))]

        others = []
        for entry in map(as_table, as_list(top.get("previous_submissions"))):
            # In a regrade, the list may hold this very submission, and later ones.
            is_this = entry.get("id") is not None and entry["id"] == top.get("id")
            if not is_this and (time := as_time(entry.get("submission_time"))):
                others.append(Earlier(entry, time))
        others.sort(key=lambda one: one.time)
        self.earlier = [one for one in others if now and one.time < now]
        self.later = [one for one in others if now and one.time > now]

        outline = map(as_table, as_list(assignment.get("outline")))
        weights = (one.get("weight") for one in outline if one.get("type") == "ProgrammingQuestion")
        self.autograder_points = as_number(next(weights, None))
        self.total_points = as_number(assignment.get("total_points"))


def read_metadata(path: Path) -> Metadata:
    try:
        return Metadata(json.loads(path.read_bytes()))
    except (OSError, ValueError, RecursionError):
        return Metadata(None)


def as_table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_number(value: object) -> float | None:
    """Gradescope sends some numbers as strings."""
    with contextlib.suppress(ValueError, OverflowError):
        if isinstance(value, (int, float, str)) and not isinstance(value, bool):
            return float(value) if math.isfinite(float(value)) else None
    return None


def as_time(value: object) -> datetime | None:
    """Return a moment in UTC. Without an offset there is no telling which moment is meant."""
    parts = _TIMESTAMP.fullmatch(value.strip()) if isinstance(value, str) else None
    if parts is None or int(parts[1][:4]) not in _PLAUSIBLE_YEARS:
        return None
    day, clock, fraction, hours, minutes = parts.groups()
    micro = f".{fraction[:6]:0<6}" if fraction else ""
    try:  # In the one spelling that Python 3.10 reads.
        moment = datetime.fromisoformat(f"{day}T{clock}{micro}{hours or '+00'}:{minutes or '00'}")
    except ValueError:
        return None
    return moment.astimezone(timezone.utc)
