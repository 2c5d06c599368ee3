"""A CSV file, however a platform or a spreadsheet saved it."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from tensormark._support.errors import CourseError
from tensormark._support.text import decode_text
from tensormark_tools._classroom.people import headings
from tensormark_tools._classroom.people.names import plain

_DELIMITERS = ",;\t|"
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Cells = dict[int, str]  # One column's cells that are not empty, by row.


@dataclass(frozen=True)
class Sheet:
    path: Path
    rows: list[list[str]]
    header: int
    delimiter: str
    damage: str = ""  # Why the rest could not be read. Another delimiter may read it all.
    encoding: str = "utf-8"
    line_end: str = "\n"

    @cached_property
    def headings(self) -> list[str]:
        return [_tidy(cell) for cell in self.rows[self.header]]

    def text(self, row: int, column: int) -> str:
        return _tidy(self.typed(row, column))

    def typed(self, row: int, column: int) -> str:
        """Spreadsheets can drop the empty cells at a row's end."""
        return self.rows[row][column] if column < len(self.rows[row]) else ""

    def find(self, wanted: Collection[str]) -> list[int]:
        return [index for index, heading in enumerate(self.headings) if plain(heading) in wanted]

    def cells(self, column: int) -> Cells:
        below = range(self.header + 1, len(self.rows))
        return {row: text for row in below if (text := self.text(row, column))}

    def saved_alike(self, rows: Iterable[Sequence[str]]) -> bytes:
        """Return other rows as a file with this one's delimiter, encoding and line ends."""
        text = io.StringIO()
        for cells in rows:
            line = io.StringIO()  # Only with its own line end does csv quote both CR and LF.
            csv.writer(line, delimiter=self.delimiter).writerow(cells)
            text.write(line.getvalue().removesuffix("\r\n") + self.line_end)
        return text.getvalue().encode(self.encoding)


def read_sheet(path: Path, advice: str = "Pass the gradebook as your platform exports it") -> Sheet:
    content = path.read_bytes()
    if content.startswith(_WORKBOOK_MARKS):
        raise CourseError(f"{path} is a workbook. Save it as CSV, and use that.")
    text, encoding = decode_text(content)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # Moodle includes typed answers.
    splits = (_split(path, text, delimiter) for delimiter in _DELIMITERS)
    sheet = max(filter(None, splits), key=_likelihood, default=None)
    if sheet is None:
        raise CourseError(
            f"{path} has no column that identifies students, such as ID, Username, Identifier or "
            f"Email address. {advice}."
        )
    if sheet.damage:
        raise CourseError(f"{path}, {sheet.damage}.")
    for number, cells in enumerate(sheet.rows[sheet.header :], sheet.header + 1):
        if any(map(str.strip, cells[len(sheet.headings) :])):
            raise CourseError(f"{path}, row {number}: it has more cells than there are headings.")
    line_end = re.search(rb"\r\n|\r|\n", content.replace(b"\0", b""))  # UTF-16 adds NULs.
    encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else encoding
    return replace(sheet, encoding=encoding, line_end=line_end[0].decode() if line_end else "\n")


def _likelihood(sheet: Sheet) -> tuple[bool, int]:
    return bool(sheet.find(headings.IDENTIFYING)), len(sheet.headings)


def _split(path: Path, text: str, delimiter: str, spaced: bool = False) -> Sheet | None:
    """Return the file as split at this delimiter, if that gives it a header."""
    lines = io.StringIO(text, newline="")
    rows: list[list[str]] = []
    error = None
    try:
        rows.extend(csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True))
    except csv.Error as caught:
        error = caught
    if (header := _find_header(rows)) is None:
        return None
    if not spaced and all(cell.startswith(" ") for cell in rows[header][1:]):
        return _split(path, text, delimiter, spaced=True)
    damage = f"row {len(rows) + 1}: its quotes are not valid CSV ({error})" if error else ""
    return Sheet(path, rows, header, delimiter, damage)


def _find_header(rows: list[list[str]]) -> int | None:
    """Titles and empty rows may precede it."""
    wide = [row for row, cells in enumerate(rows) if sum(map(bool, cells)) > 1]
    for row in wide:
        if headings.IDENTIFYING.intersection(map(plain, rows[row])):
            return row
    # A Moodle worksheet in another language is known by its first column.
    numbered = (at for at, row in enumerate(wide) if headings.PARTICIPANT.fullmatch(rows[row][0]))
    first = next(numbered, 0)
    if first:
        return wide[first - 1]
    # Ids can stand under any heading. A title has fewer cells than the header.
    return max(wide, key=lambda row: sum(map(bool, rows[row])), default=None)


def _tidy(cell: str) -> str:
    return " ".join(cell.split())
