"""Put the scores in, and account for every row, every hand-in and every grade replaced."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tensormark._support.errors import CourseError
from tensormark._support.text import points
from tensormark_tools._classroom.downloads.handins import Person, Roster
from tensormark_tools._classroom.downloads.platforms import brightspace, moodle
from tensormark_tools._classroom.gradebook.columns import (
    EXCUSED,
    Column,
    as_number,
    choose_column,
    holds_grade,
    maximum_of,
)
from tensormark_tools._classroom.gradebook.matching import Matching, match_rows
from tensormark_tools._classroom.gradebook.names import plain
from tensormark_tools._classroom.gradebook.people import People
from tensormark_tools._classroom.gradebook.sheets import read_sheet
from tensormark_tools._classroom.notices import Notice, listed

_ADVICE = {
    moodle.PLATFORM: "Pass this very assignment's grading worksheet, which also names the teams.",
    brightspace.PLATFORM: "Export it with first and last names, and for groups their membership.",
}


@dataclass(frozen=True)
class Filled:
    content: bytes
    column: str
    count: int
    rows: int
    notices: list[Notice]


@dataclass(frozen=True)
class Gradebook:
    people: People
    students: list[Person]
    matching: Matching
    column: Column
    warnings: list[str]

    def fill(
        self, cents: Mapping[str, int], max_cents: int, unmarked: Collection[str] = ()
    ) -> Filled:
        """Students without a score, and those marked as excused, keep what they have."""
        people, sheet, mark = self.people, self.people.sheet, self._decimal_mark()
        owners = {row: id_ for id_, rows in self.matching.rows.items() for row in rows}
        values, replaced, unfilled = {}, [], []
        for row in people.rows:
            who, before = people.describe(row), sheet.text(row, self.column.index)
            if plain(before) in EXCUSED:
                unfilled.append(f"{who}: excused")
            elif owners.get(row) not in cents:
                reason = "the grader failed" if row in owners else "no hand-in was matched"
                reason = "not wholly marked" if owners.get(row) in unmarked else reason
                unfilled.append(f"{who}: {reason}" + f", so {before} stays" * holds_grade(before))
            else:
                score = cents[owners[row]]
                values[row] = points(score).replace(".", mark)
                if holds_grade(before) and as_number(before) != score / 100:
                    replaced.append(f"{who}: {before} -> {values[row]}")
        unmatched = [
            self._unmatched(student)
            for student in self.students
            if student.id not in self.matching.rows
        ]
        notices = [
            *map(Notice, [*self.warnings, *self._about_maximum(max_cents)]),
            *listed(
                "Warning: matched by id alone, so check these", self.matching.doubts, whole=True
            ),
            *listed("Grades that were replaced", replaced, whole=True),
            *listed("Not found in the gradebook", unmatched, whole=True),
            *listed("Rows left as they were", unfilled, whole=True),
        ]
        content = sheet.with_column(self.column.index, values)
        return Filled(content, self.column.heading, len(values), len(people.rows), notices)

    def _unmatched(self, student: Person) -> str:
        return ": ".join(filter(None, [student.label, self.matching.obstacles.get(student.id)]))

    def _about_maximum(self, max_cents: int) -> list[str]:
        maximum, ours = maximum_of(self.people, self.column), points(max_cents)
        if maximum is None:
            return [
                f"The gradebook gives no maximum for that column. The scores are out of {ours}."
            ]
        if round(100 * maximum) == max_cents:
            return []
        return [
            f"Warning: that column is out of {maximum:g}, but the scores are out of {ours}. "
            "They were not scaled."
        ]

    def _decimal_mark(self) -> str:
        """Follow the file's own numbers. Without any, semicolons imply decimal commas."""
        sheet = self.people.sheet
        cells = (cell.strip() for row in sheet.rows for cell in row)
        marks = [match[1] for text in cells if (match := re.fullmatch(r"\d+([.,])\d\d?", text))]
        return max(".,", key=marks.count) if marks else "," if sheet.delimiter == ";" else "."


def read_gradebook(
    path: Path, column: str | None, titles: Sequence[str], roster: Roster
) -> Gradebook:
    """`titles` are the assignment's names, one of which its column probably has."""
    if roster.anonymous:
        raise CourseError(
            "The download is anonymous, and no gradebook has its ids. Post the grades or turn "
            "anonymous grading off, and download again. Or leave out --gradebook, and enter the "
            "scores of grades.csv by anonymous id."
        )
    people = People(read_sheet(path))
    matching = match_rows(people, roster)
    if not matching.rows:
        student = min(roster.students, key=lambda one: one.id not in matching.obstacles)
        obstacle = matching.obstacles.get(student.id)
        raise CourseError(
            f"None of the download's students, such as {student.label}, has a row in {path}"
            f"{f': {obstacle}' if obstacle else ''}. "
            + _ADVICE.get(roster.platform, "Is it this course's?")
        )
    own_worksheet = roster.platform == moodle.PLATFORM and bool(people.participants)
    chosen, warnings = choose_column(people, column, titles, own_worksheet)
    return Gradebook(people, roster.students, matching, chosen, warnings)
