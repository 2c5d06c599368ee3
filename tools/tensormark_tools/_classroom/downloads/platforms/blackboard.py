"""Blackboard's "Assignment File Download": TITLE_USER_attempt_TIME_FILE, with receipts."""

from __future__ import annotations

import re
from itertools import takewhile

from tensormark._support.text import decode_text
from tensormark_tools._classroom.downloads.handins import Attempt, Download, Handin, Person
from tensormark_tools._classroom.downloads.items import Item

PLATFORM = "Blackboard"
_NAME = re.compile(  # The word "attempt" may be translated.
    r"(?P<stem>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
_RECEIPT_NAME = re.compile(r"[^:\n]+: *(?P<name>.*?) *\((?P<user>[^()\n]+)\)\s*$", re.MULTILINE)
_RECEIPT_BYTES = 1 << 16


def read(items: list[Item]) -> Download:
    attempts: dict[str, dict[str, Attempt]] = {}
    named: dict[str, Person | None] = {}
    unassigned = []
    for item in items:
        if item.is_folder or not (match := _NAME.fullmatch(item.name)):
            unassigned.append(item.shown)
            continue
        stem, time = match["stem"], f"{match['time'][:10]} {match['time'][11:].replace('-', ':')}"
        attempt = attempts.setdefault(stem, {}).setdefault(time, Attempt(submitted=time))
        if match["file"]:
            attempt.items.append((match["file"], item))
        named[stem] = named.get(stem) or (None if match["file"] else _from_receipt(stem, item))
    title = _title(named)
    handins = []
    for stem, own in attempts.items():
        latest_first = [own[time] for time in sorted(own, reverse=True)]
        with_files = [attempt for attempt in latest_first if attempt.items]  # Not only a comment.
        student = named[stem] or Person(stem.removeprefix(title))
        handins.append(Handin([student], with_files or latest_first[:1]))
    return Download(platform=PLATFORM, handins=handins, unassigned=unassigned)


def _title(named: dict[str, Person | None]) -> str:
    """Find what precedes the username. Both may hold underscores."""
    for stem, student in named.items():
        if student:
            return stem.removesuffix(student.id)
    places = zip(*(stem.split("_")[:-1] for stem in named), strict=False)
    return "".join(f"{words[0]}_" for words in takewhile(lambda w: len(set(w)) == 1, places))


def _from_receipt(stem: str, receipt: Item) -> Person | None:
    """A receipt starts with a line like "Name: Jane Doe (jdoe)"."""
    try:
        with receipt.open() as stream:
            match = _RECEIPT_NAME.match(decode_text(stream.read(_RECEIPT_BYTES))[0])
    except Exception:  # zipfile reports damage with many types of exception.
        return None
    if match and stem.endswith(f"_{match['user']}"):
        return Person(match["user"], match["name"])
    return None
