"""Read submission_metadata.json. Whatever is missing or odd becomes None, never an error."""

from __future__ import annotations

import contextlib
import json
import math
import re
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

_TIMESTAMP = re.compile(
    r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d)?)(?:\.(\d+))? ?(?:Z|([+-]\d\d):?(\d\d))"
)
_PLAUSIBLE_YEARS = range(2000, 3000)  # Outside it, a date is a placeholder for "not set".


@dataclass(frozen=True)
class Submitter:
    names: list[str]  # Email and student id, in lower case.
    due: datetime | None  # The member's own, which is where Gradescope puts an extension.
    readable: bool


@dataclass(frozen=True)
class Earlier:
    time: datetime
    score: float | None
    platform_error: bool
    results: dict[str, Any]


@dataclass(frozen=True)
class Metadata:
    submitted: datetime | None
    due: datetime | None
    members: list[Submitter]
    earlier: list[Earlier]  # Oldest first.
    later: list[Earlier]  # In a regrade, what was handed in afterwards. Oldest first.
    total_points: float | None
    autograder_points: float | None


def read_metadata(path: Path) -> Metadata:
    try:
        return parse_metadata(json.loads(path.read_bytes()))
    except (OSError, ValueError, RecursionError):
        return parse_metadata(None)


def parse_metadata(stored: object) -> Metadata:
    top = as_table(stored)
    assignment = as_table(top.get("assignment"))
    submitted = as_time(top.get("created_at"))
    entries = map(as_table, as_list(top.get("previous_submissions")))
    # In a regrade, the list may hold this very submission.
    others = (one for one in entries if one.get("id") is None or one["id"] != top.get("id"))
    previous = sorted(filter(None, map(_earlier, others)), key=lambda one: one.time)
    outline = map(as_table, as_list(assignment.get("outline")))
    weights = (part.get("weight") for part in outline if part.get("type") == "ProgrammingQuestion")
    return Metadata(
        submitted,
        as_time(assignment.get("due_date")),
        [_member(as_table(user)) for user in as_list(top.get("users"))],
        [one for one in previous if submitted and one.time < submitted],
        [one for one in previous if submitted and one.time > submitted],
        as_number(assignment.get("total_points")),
        as_number(next(weights, None)),
    )


def _member(user: dict[str, Any]) -> Submitter:
    given = (user.get("email"), user.get("sid"))
    names = [str(name).strip().casefold() for name in given if isinstance(name, (str, int))]
    dates = user.get("assignment")
    written = dates.get("due_date") if isinstance(dates, dict) else dates
    due = as_time(written)
    return Submitter(
        [*filter(None, names)], due, bool(user) and (written is None or due is not None)
    )


def _earlier(stored: object) -> Earlier | None:
    entry = as_table(stored)
    time, results = as_time(entry.get("submission_time")), as_table(entry.get("results"))
    if time is None:
        return None
    tests = [as_number(as_table(test).get("score")) for test in as_list(results.get("tests"))]
    known = [score for score in tests if score is not None]
    total = as_number(round(sum(known), 2)) if known else None
    scores = (as_number(results.get("score")), as_number(entry.get("score")), total)
    score = next((score for score in scores if score is not None), None)
    return Earlier(time, score, entry.get("autograder_error") not in (None, False), results)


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
