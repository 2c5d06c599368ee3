"""Moodle's "Download all submissions", with a folder for each student or flat."""

from __future__ import annotations

import re
import unicodedata

from tensormark._support.errors import CourseError
from tensormark_tools._classroom.downloads.handins import Attempt, Download, Handin, Person
from tensormark_tools._classroom.downloads.items import Item

PLATFORM = "Moodle"
_NAME = re.compile(  # The "Default group" of those who are in no team has no number.
    r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?", re.DOTALL
)


def read(items: list[Item]) -> Download:
    handins: dict[str, Handin] = {}
    unassigned = []
    for item in items:
        match = _NAME.fullmatch(item.name)
        if match and (item.is_folder or match["file"]):
            name = unicodedata.normalize("NFC", match["name"])
            student = Person(match["id"] or name, name)
            handin = handins.setdefault(student.id, Handin([student], [Attempt()]))
            if (first := handin.students[0]) != student:
                raise CourseError(
                    f"{first.name} and {student.name} both have the number {student.id}. "
                    "Does the download mix several Moodle assignments?"
                )
            handin.attempts[0].items.append((match["file"] or "", item))
        else:
            unassigned.append(item.shown)
    return Download(platform=PLATFORM, handins=list(handins.values()), unassigned=unassigned)
