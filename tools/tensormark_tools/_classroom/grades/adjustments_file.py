"""Find adjustments.csv and read its cells. Whatever would go unread is an error."""

from __future__ import annotations

import re
from pathlib import Path

from tensormark._support.errors import CourseError
from tensormark_tools._classroom.people.names import plain
from tensormark_tools._classroom.people.sheets import read_sheet

ADJUSTMENTS = "adjustments.csv"
COLUMNS = (
    *("id", "problem", "points", "days_late", "reason", "extension_days", "partner_of", "void"),
    *("handin", "same_as", "stands", "absent", "name", "email", "notes"),
)
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
Cells = dict[str, str]  # One row's, by column.


def find_adjustments(folder: Path) -> Path:
    """Return the file's path, whether it exists or not."""
    files = sorted(path for path in folder.glob("*") if path.is_file())
    near = [one for one in files if "adjust" in one.name.lower() and one.name[0] not in ".~"]
    path = next((one for one in near if one.name.lower() == ADJUSTMENTS), folder / ADJUSTMENTS)
    for other in (one for one in near if one != path):
        suffix = other.suffix.lower()
        if suffix in (".csv", ".tsv", ".txt", "") or (not path.exists() and suffix != ".bak"):
            raise CourseError(
                f"{other} looks like adjustments, but only {ADJUSTMENTS} is read. "
                "Put its rows there, and move it away."
            )
        if suffix in _WORKBOOKS and other.stat().st_mtime > path.stat().st_mtime + 60:
            raise CourseError(f"{other} is newer than {ADJUSTMENTS}. Save it as that file again.")
    return path


def read_rows(path: Path) -> dict[int, Cells]:
    """Return each row's cells, by its number in a spreadsheet."""
    if not path.exists() or not path.read_bytes().strip(b"\xef\xbb\xbf\xff\xfe\0\r\n\t ,;"):
        return {}
    sheet = read_sheet(path, f"Its first row should be {','.join(COLUMNS[:5])}")
    columns: dict[str, int] = {}
    for index, heading in enumerate(sheet.headings):
        name = re.sub(r"[ -]", "_", plain(heading))
        if name in COLUMNS and columns.setdefault(name, index) != index:
            raise CourseError(f'{path} has two columns called "{name}".')
        if name not in COLUMNS and sheet.cells(index):
            raise CourseError(
                f'{path}: the column "{heading}" would not be read. '
                f"The columns are {', '.join(COLUMNS)}."
            )
    rows = {}
    for at in range(sheet.header + 1, len(sheet.rows)):
        cells = dict.fromkeys(COLUMNS, "") | {n: sheet.text(at, c) for n, c in columns.items()}
        if "reason" in columns:  # It may have several lines.
            cells["reason"] = sheet.typed(at, columns["reason"]).strip()
        rows[at + 1] = cells
    return rows
