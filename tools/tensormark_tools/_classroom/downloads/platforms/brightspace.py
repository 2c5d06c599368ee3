"""Brightspace's download: a folder "USER-FOLDER - NAME - TIME", or flat, with " - FILE" added."""

from __future__ import annotations

import re

from tensormark._support.errors import CourseError
from tensormark_tools._classroom.downloads.handins import Attempt, Download, Handin, Person
from tensormark_tools._classroom.downloads.items import Item
from tensormark_tools._classroom.downloads.times import read_time

PLATFORM = "Brightspace"
_NAME = re.compile(  # The time is in the course's language: a part with a day and a year.
    r"(?P<id>\d+)-(?P<folder>\d+) ?- ?(?P<name>.+?) ?- "
    r"(?P<time>(?:[^\W\d]+\.? \d\d?,? |\d\d?\.? [^\d-]+ )20\d\d(?:(?! - ).)*?"
    r"|20\d\d-\d\d-\d\d(?:(?! - ).)*?)(?: - (?P<file>.+))?",
    re.DOTALL,
)
_COMMENTS = "index.html"


def read(items: list[Item]) -> Download:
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
    return Download(platform=PLATFORM, handins=handins, unassigned=unassigned)


def _sortable(text: str) -> str:
    return f"{time:%Y-%m-%d %H:%M}" if (time := read_time(text)) else ""
