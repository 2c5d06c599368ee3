"""Choose a gradebook's column for the assignment, and read what it holds."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from tensormark._model.rounding import exact, to_cents
from tensormark._support.errors import CourseError
from tensormark._support.text import points
from tensormark_tools._classroom.people import headings
from tensormark_tools._classroom.people.class_list import ClassList
from tensormark_tools._classroom.people.names import plain
from tensormark_tools._classroom.store.state import Points

_NUMBER = r"\d+(?:[.,]\d+)*"
_HEADING_FORMS = [
    re.compile(form)
    for form in (
        # Blackboard: "Title [Total Pts: 20 Score] |123"
        rf"(?P<title>.+?) ?\[[^\[\]:]+:\D*(?P<maximum>{_NUMBER}) ?(?P<kind>[^\]]*)\](?: ?\|.*)?",
        # Brightspace: "Title Points Grade <Numeric MaxPoints:20 Weight:5>"
        rf"(?P<title>.+) (?P<kind>points grade|grade symbol|text grade|scheme symbol)"
        rf"(?: ?<(?:[^>]*?maxpoints: ?(?P<maximum>{_NUMBER}))?[^>]*>)?",
        rf"(?P<title>.+?) ?<[^>]*?maxpoints: ?(?P<maximum>{_NUMBER})[^>]*>",
        # Canvas: "Title (123)"
        r"(?P<title>.+?) ?\(\d+\)",
        # Moodle's grade export: "Assignment: Title (Real)"
        r"[^:]+: ?(?P<title>.+?) ?\((?P<kind>[^()\d]+)\)",
    )
]
_NOT_POINTS = re.compile(r"perc|pro[zc]ent|pourcent|porcent|lett|letra|buchstabe|text|compl|symbol")
_NO_GRADE = ("", "-", "--", "n/a", "needs grading", "needs marking", "in progress")
_EXCUSED = ("ex", "excused", "exempt")


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    title: str = ""  # The assignment's, if the heading has a platform's form.
    kind: str = ""
    maximum: float | None = None


@dataclass(frozen=True)
class Target:
    gradebook: ClassList
    column: Column
    scale: Fraction

    def cell(self, row: int) -> str:
        return self.gradebook.sheet.text(row, self.column.index)

    def cents_in(self, row: int) -> int | None:
        number = as_number(self.cell(row))
        return None if number is None else round(100 * number)

    def is_excused(self, row: int) -> bool:
        return plain(self.cell(row)) in _EXCUSED

    def scaled(self, cents: int) -> int:
        return to_cents(self.scale * cents / 100)

    def uploaded(self, cents: int) -> int:
        """Moodle passes over a worksheet's grade above the maximum, so that is capped."""
        if self.gradebook.participants and self.column.maximum is not None:
            return min(self.scaled(cents), round(100 * self.column.maximum))
        return self.scaled(cents)


def as_number(text: str) -> float | None:
    """Read either decimal mark. One that three digits follow separates thousands."""
    text = re.sub(r"(?<=[1-9])[., ](?=\d{3}(?:[.,]\d+)?$)", "", text.lstrip("'"))
    return float(text.replace(",", ".")) if re.fullmatch(r"-?\d+(?:[.,]\d+)?", text) else None


def find_target(
    people: ClassList,
    asked: str | None,
    titles: Sequence[str],
    max_cents: int,
    choice: Points | None,
) -> Target:
    """Find the column that was asked for, or that has one of the assignment's `titles`."""
    sheet = people.sheet
    columns = [
        _parse(index, heading)
        for index, heading in enumerate(sheet.headings)
        if heading and index not in people.columns
    ]
    assignments = [column for column in columns if column.title]
    wanted = [plain(title) for title in ([asked] if asked else titles)]
    grades = [column for column in columns if plain(column.heading) in headings.WORKSHEET_GRADE]
    fitting = (
        [column for column in columns if plain(column.heading) in wanted]
        or [column for column in assignments if column.title in wanted]
        or (grades if people.participants and not asked else [])
    )
    # A platform may export one assignment both as points and as letters.
    fitting = [column for column in fitting if not _NOT_POINTS.search(column.kind)] or fitting
    if len(fitting) != 1:
        choices = "".join(f"\n  {column.heading}" for column in fitting or assignments or columns)
        lacks = f'no single column "{asked}"' if asked else f"no clear column for {titles[0]}"
        raise CourseError(f"{sheet.path} has {lacks}. Pass --column with one of:{choices}")
    column = replace(fitting[0], maximum=_maximum_of(people, fitting[0]))
    return Target(people, column, _scale_of(people, column, max_cents, choice))


def _scale_of(people: ClassList, column: Column, max_cents: int, choice: Points | None) -> Fraction:
    """Return what a score is multiplied by in the column. Where that is not plain, staff say."""
    named = f'"{column.heading}" in {people.sheet.path}'
    if choice != "raw" and (sign := _sign_of_no_points(people, column)):
        raise CourseError(
            f"{named} does not seem to hold points: {sign}. Have the platform show it as points "
            "and export again, or pass --points raw to write points all the same."
        )
    if choice == "raw" or column.maximum is None or round(100 * column.maximum) == max_cents:
        return Fraction(1)
    if choice is None or not max_cents:
        raise CourseError(
            f"{named} is out of {column.maximum:g}, and the scores are out of {points(max_cents)}. "
            "Pass --points scaled to convert them, or --points raw to write them as they are."
        )
    return exact(column.maximum) * 100 / max_cents


def is_assignment(heading: str) -> bool:
    return bool(_parse(0, heading).title)


def _maximum_of(people: ClassList, column: Column) -> float | None:
    """Find it by its place, since its label is in the course's language."""
    sheet = people.sheet
    if column.maximum is not None:
        return column.maximum
    if people.participants:  # Moodle repeats it in each row, beside the grade.
        beside = next(iter(sheet.find(headings.WORKSHEET_MAXIMUM)), column.index + 1)
        numbers = {as_number(sheet.text(row, beside)) for row in people.rows} - {None}
        return numbers.pop() if len(numbers) == 1 else None
    # Canvas has a row for it, which is no student's.
    students = set(people.rows)
    others = (
        as_number(text) for row, text in sheet.cells(column.index).items() if row not in students
    )
    return next((number for number in others if number is not None), None)


def _parse(index: int, heading: str) -> Column:
    match = next(filter(None, (form.fullmatch(plain(heading)) for form in _HEADING_FORMS)), None)
    parts = match.groupdict("") if match else {}
    maximum = as_number(parts.get("maximum", ""))
    return Column(index, heading, parts.get("title", ""), parts.get("kind", ""), maximum)


def _sign_of_no_points(people: ClassList, column: Column) -> str:
    if _NOT_POINTS.search(column.kind):
        return f'its heading says "{column.kind}"'
    if people.participants and people.sheet.find(headings.WORKSHEET_SCALE):
        return "the assignment is graded on a scale"
    cells = (people.sheet.text(row, column.index) for row in people.rows)
    held = (text for text in cells if plain(text) not in (*_NO_GRADE, *_EXCUSED))
    return next((f'it has "{text}"' for text in held if as_number(text) is None), "")
