"""Fill in one column of a gradebook from Canvas or Moodle."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tensormark._support import CourseError, points
from tensormark_tools._classroom.matching import find_header, match_rows, plain
from tensormark_tools._classroom.roster import Roster
from tensormark_tools._classroom.sheets import Sheet, readings

_ASSIGNMENT = re.compile(  # Canvas's "Title (id)", and Moodle's "Assignment: Title (Real)".
    r"(?P<canvas>.+)\(\d+\)|[^:]+:(?P<moodle>.+)\(real\)"
)
_WORKSHEET_GRADE = ("grade", "bewertung", "note", "calificación", "valutazione", "cijfer", "nota")
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NUMBER = re.compile(r"\d+(?:(?P<mark>[.,])\d+)?")


@dataclass(frozen=True)
class Filled:
    content: bytes
    column: str
    count: int
    rows: int
    unmatched: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class Gradebook:
    sheet: Sheet
    header: int
    column: int
    rows: dict[str, list[int]]  # By student id.

    def fill(self, cents: Mapping[str, int], max_cents: int) -> Filled:
        """Students without a score, and those marked as excused, keep what they have."""
        sheet, mark = self.sheet, self._decimal_mark()
        values, warnings = {}, []
        for id_, score in cents.items():
            for row in self.rows[id_]:
                if plain(sheet.text(row, self.column)) in ("ex", "excused"):
                    warnings.append(f"{id_} is excused, and stays so.")
                else:
                    values[row] = points(score).replace(".", mark)
        if (possible := self._points_possible()) not in (None, max_cents / 100):
            warnings.append(
                f"Warning: that column is out of {possible:g}, but the scores are out of "
                f"{points(max_cents)}. They were not scaled."
            )
        below = (sheet.texts(row) for row in range(self.header + 1, len(sheet.rows)))
        return Filled(
            sheet.with_column(self.column, values),
            sheet.text(self.header, self.column),
            len(values),
            sum(any(cells[:2]) and "points possible" not in map(plain, cells) for cells in below),
            [id_ for id_, rows in self.rows.items() if not rows],
            warnings,
        )

    def _decimal_mark(self) -> str:
        """Follow the file's own numbers. Without any, semicolons imply decimal commas."""
        cells = (cell.text.strip() for row in self.sheet.rows for cell in row)
        marks = [match[1] for text in cells if (match := re.fullmatch(r"\d+([.,])\d\d?", text))]
        return max(".,", key=marks.count) if marks else "," if self.sheet.delimiter == ";" else "."

    def _points_possible(self) -> float | None:
        sheet, names = self.sheet, [plain(name) for name in self.sheet.texts(self.header)]
        for row in range(self.header + 1, len(sheet.rows)):
            if "points possible" in map(plain, sheet.texts(row)):
                text = sheet.text(row, self.column)
            elif "maximum grade" in names:
                text = sheet.text(row, names.index("maximum grade"))
            else:
                continue
            if _NUMBER.fullmatch(text):
                return float(text.replace(",", "."))
        return None


def read_gradebook(
    path: Path, column: str | None, titles: Sequence[str], roster: Roster
) -> Gradebook:
    """`titles` are the assignment's names, one of which its column probably has."""
    content = path.read_bytes()
    if content.startswith(_WORKBOOK_MARKS):
        raise CourseError(f"{path} is a workbook. Save it as CSV, and pass that.")
    found = [(sheet, row) for sheet in readings(content) if (row := find_header(sheet)) is not None]
    if not found:
        raise CourseError(
            f"{path} has no column that identifies students, such as ID, SIS User ID, Identifier "
            "or Email address. Pass Canvas's gradebook export or Moodle's grading worksheet."
        )
    sheet, header = max(found, key=lambda one: len(one[0].rows[one[1]]))
    rows = match_rows(sheet, header, roster)
    if not any(rows.values()):
        raise CourseError(
            f"None of the download's students, such as {roster.students[0].id}, is in {path}. "
            "Is it this course's? For Moodle, pass this assignment's grading worksheet."
        )
    return Gradebook(sheet, header, _choose_column(path, sheet.texts(header), column, titles), rows)


def _choose_column(path: Path, names: list[str], asked: str | None, titles: Sequence[str]) -> int:
    assignments = {
        index: plain(match["canvas"] or match["moodle"])
        for index, name in enumerate(names)
        if (match := _ASSIGNMENT.fullmatch(plain(name)))
    }
    wanted = [plain(title) for title in ([asked] if asked else titles)]
    words = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, wanted))})(?!\w)")
    guesses = [
        [index for index, name in enumerate(names) if plain(name) in wanted],
        [index for index, title in assignments.items() if title in wanted],
    ]
    if not asked:
        guesses += [
            [index for index, title in assignments.items() if words.search(title)],
            list(assignments),
            [index for index, name in enumerate(names) if plain(name) in _WORKSHEET_GRADE],
        ]
    fitting = next(filter(None, guesses), [])
    if len(fitting) == 1:
        return fitting[0]
    choices = "".join(f"\n  {names[i]}" for i in fitting or assignments or range(len(names)))
    problem = f'has no single column "{asked}"' if asked else f"has no clear column for {titles[0]}"
    raise CourseError(f"{path} {problem}. Pass --column with one of:{choices}")
