"""What Moodle's grading worksheet says of each hand-in: its time, extension and lateness."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from tensormark_tools._classroom.downloads.times import read_time
from tensormark_tools._classroom.people import headings
from tensormark_tools._classroom.people.class_list import ClassList

_UNITS = {  # As their names begin, in the languages of `headings`.
    "day|tag|jour|d[ií]a|giorn|dag": timedelta(days=1),
    "hour|stund|heure|hora|or[ae]|uur": timedelta(hours=1),
    "min": timedelta(minutes=1),
    "se[ckg]": timedelta(seconds=1),
}
_DRAFT = re.compile(r"draft|entwurf|brouillon|borrador|bozza|concept|rascunho")
_YEAR = re.compile(r"\b20\d\d\b")


@dataclass(frozen=True)
class WorksheetRow:
    is_understood: bool = False  # If so, a hand-in with no `late_by` is on time in Moodle's eyes.
    is_draft: bool = False
    submitted: datetime | None = None
    extension: datetime | None = None
    has_extension: bool = False  # Even if its date is not understood.
    late_by: tuple[timedelta, timedelta] | None = None  # At least and at most: Moodle rounds down.


def read_worksheet(gradebook: ClassList) -> dict[int, WorksheetRow]:
    """Return nothing for another kind of gradebook, or for a worksheet without these columns."""
    sheet = gradebook.sheet
    statuses, dates = sheet.find(headings.WORKSHEET_STATUS), date_columns(gradebook)
    if not gradebook.participants or not (statuses or dates):
        return {}
    found = {}
    for row in gradebook.rows:
        time = sheet.text(row, dates[0]) if dates else ""
        found[row] = _read(sheet.text(row, statuses[0]).lower() if statuses else "", time)
    return found


def date_columns(gradebook: ClassList) -> list[int]:
    """Return "Last modified (submission)" and "Last modified (grade)", in any language."""
    return [at for at, heading in enumerate(gradebook.sheet.headings) if heading.endswith(")")]


def _read(status: str, time: str) -> WorksheetRow:
    """A status reads like "Submitted for grading - 2 days 3 hours late - Not marked"."""
    is_understood = bool(status) and "no submission" not in status
    extension, has_extension, late_by = None, False, None
    for part in status.split(" - "):
        if _YEAR.search(part):
            extension, has_extension = read_time(part.partition(": ")[2]), True
        elif re.search(r"\d", part) and "early" not in part:
            late_by = _duration(part)
            is_understood &= late_by is not None
    is_draft = bool(_DRAFT.search(status))
    return WorksheetRow(is_understood, is_draft, read_time(time), extension, has_extension, late_by)


def _duration(text: str) -> tuple[timedelta, timedelta] | None:
    least, units = timedelta(), []
    for count, word in re.findall(r"(\d{1,5})\s*(\D*)", text):
        units.append(next((u for start, u in _UNITS.items() if re.match(start, word)), timedelta()))
        least += int(count) * units[-1]
    if not all(units):
        return None
    # Moodle gives the two largest units, and leaves the second out if it is 0.
    steps = [unit for unit in _UNITS.values() if unit < units[0]]
    second = timedelta(seconds=1)  # "2 days late" is all but surely more than two days.
    return least + second, least + next(iter(steps), second)
