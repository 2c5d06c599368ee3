"""Read a time as the platforms write it, in English or ISO 8601."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = r",?\s+(?P<hour>\d\d?)\D?(?P<minute>\d\d)(?::\d\d)?\s*(?:(?P<half>[ap])\.?m\.?)?"
_FORMS = [
    re.compile(rf"(?:[^\W\d]+, )?{date}{_CLOCK}", re.IGNORECASE)  # A weekday may come first.
    for date in (
        r"(?P<month>[a-z]+)\.? (?P<day>\d+),? (?P<year>\d{4})",
        r"(?P<day>\d+) (?P<month>[a-z]+)\.?,? (?P<year>\d{4})",
        r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)",
    )
]


def read_time(text: str) -> datetime | None:
    """Read "Mar 2, 2026 930 PM" and the like. strptime would follow this machine's locale."""
    if match := next(filter(None, (form.fullmatch(text) for form in _FORMS)), None):
        hour, month = int(match["hour"]), match["month"][:3].lower()
        if match["half"]:
            hour = hour % 12 + 12 * (match["half"].lower() == "p")
        with suppress(ValueError):
            number = int(month) if month.isdigit() else _MONTHS.index(month) + 1
            day = int(match["year"]), number, int(match["day"])
            return datetime(*day, hour, int(match["minute"]))
    return None


def stored_time(text: str) -> datetime | None:
    """Read a time that tensormark stored. One that it did not understand is kept as it came."""
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    return None


def clock_changes(start: datetime, end: datetime) -> set[timedelta]:
    """Return how far clocks may have gone forward between two local times, wherever they are.

    If `start` has an offset, only the places that had that offset then count.
    """
    changes = set()
    for zone in _zones():
        before = zone.utcoffset(start) or timedelta()
        if start.utcoffset() in (None, before):
            # Of an hour that is repeated, `fold` takes the second time.
            changes.add((zone.utcoffset(end.replace(fold=1)) or timedelta()) - before)
    return changes


@cache
def _zones() -> list[ZoneInfo]:
    return list(map(ZoneInfo, available_timezones()))
