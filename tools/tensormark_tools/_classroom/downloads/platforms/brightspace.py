"""Brightspace's download: a folder "USER-FOLDER - NAME - TIME", or flat, with " - FILE" added."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime

from tensormark._support.errors import CourseError
from tensormark_tools._classroom.downloads.handins import Attempt, Handin, Person, Roster
from tensormark_tools._classroom.downloads.items import Item

PLATFORM = "Brightspace"
_NAME = re.compile(  # The time is in the course's language: a part with a day and a year.
    r"(?P<id>\d+)-(?P<folder>\d+) ?- ?(?P<name>.+?) ?- "
    r"(?P<time>(?:[^\W\d]+\.? \d\d?,? |\d\d?\.? [^\d-]+ )20\d\d(?:(?! - ).)*?"
    r"|20\d\d-\d\d-\d\d(?:(?! - ).)*?)(?: - (?P<file>.+))?",
    re.DOTALL,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = r",?\s+(?P<hour>\d\d?)\D?(?P<minute>\d\d)\s*(?:(?P<half>[ap])\.?m\.?)?"
_TIMES = [
    re.compile(date + _CLOCK, re.IGNORECASE)
    for date in (
        r"(?P<month>[a-z]+)\.? (?P<day>\d+),? (?P<year>\d{4})",
        r"(?P<day>\d+) (?P<month>[a-z]+)\.?,? (?P<year>\d{4})",
        r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)",
    )
]
_COMMENTS = "index.html"


def read(items: list[Item]) -> Roster:
    attempts: dict[str, dict[str, Attempt]] = {}
    names, folders, unassigned = {}, set(), []
    for item in items:
        match = _NAME.fullmatch(item.name)
        if not match or not (item.is_folder or match["file"]):
            unassigned += [item.shown] if item.name != _COMMENTS else []
            continue
        time = _sortable(match["time"]) or match["time"]
        attempt = attempts.setdefault(match["id"], {}).setdefault(time, Attempt(submitted=time))
        attempt.items.append((match["file"] or "", item))
        names[match["id"], time] = match["name"]
        folders.add(match["folder"])
    if len(folders) > 1:
        raise CourseError(
            f"The download mixes Brightspace's assignments {' and '.join(sorted(folders)[:2])}. "
            "Pass one assignment's files."
        )
    handins = []
    for id_, own in attempts.items():
        times = sorted(own, reverse=True)
        student = Person(id_, names[id_, times[0]])
        if len(own) > 1 and (odd := next((time for time in own if not _sortable(time)), "")):
            raise CourseError(
                f'{student.label} has several attempts, and the time "{odd}" is not understood. '
                "Download with Brightspace set to English, or remove the earlier attempts."
            )
        handins.append(Handin([student], [own[time] for time in times], upload=min(folders)))
    return Roster(PLATFORM, handins, unassigned)


def _sortable(time: str) -> str:
    """Respell "Mar 2, 2026 930 PM" or "9:30 PM". strptime would follow this machine's locale."""
    if match := next(filter(None, (form.fullmatch(time) for form in _TIMES)), None):
        hour, month = int(match["hour"]), match["month"][:3].lower()
        if match["half"]:
            hour = hour % 12 + 12 * (match["half"].lower() == "p")
        with suppress(ValueError):
            number = int(month) if month.isdigit() else _MONTHS.index(month) + 1
            day = datetime(
                int(match["year"]), number, int(match["day"]), hour, int(match["minute"])
            )
            return f"{day:%Y-%m-%d %H:%M}"
    return ""
