"""A term's roster.csv: each student, under all of their names."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

from tensormark._support.errors import CourseError
from tensormark_tools._classroom.downloads.handins import Person
from tensormark_tools._classroom.people import headings
from tensormark_tools._classroom.people.class_list import ClassList
from tensormark_tools._classroom.people.names import bare_id, letters, plain, spellings
from tensormark_tools._classroom.people.sheets import Sheet, read_sheet

_ID_HEADING = re.compile(r".*(\bid|user ?name|login|github|gitlab|e-?mail|alias|number)\b.*")
_ROUNDED = re.compile(r"\d[.,]\d+e\+\d+", re.IGNORECASE)  # What Excel makes of a long number.


class People:
    """Finds people by any of their names, however those are spelt."""

    def __init__(self) -> None:
        self.people: dict[str, Person] = {}
        self.names: dict[str, set[str]] = {}  # Each one's ids, emails and usernames, as written.
        self._by_id: dict[str, set[str]] = {}
        self._by_name: dict[str, set[str]] = {}

    def add(self, person: Person, names: Iterable[str] = ()) -> None:
        self.people[person.id] = person
        for name in filter(None, (person.id, person.email, *names)):
            self.names.setdefault(person.id, set()).add(name)
            self._by_id.setdefault(bare_id(name), set()).add(person.id)
        for spelling in spellings(person.name):
            self._by_name.setdefault(spelling, set()).add(person.id)


class Roster(People):
    """Its tables are by the roster's own id."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        sheet = read_sheet(path, "Its first row should be id,name,email")
        listed = ClassList(sheet, may_be_worksheet=False)
        if not listed.id_columns:
            raise CourseError(f"{path}, line {sheet.header + 1}: no column is headed id or email.")
        own = (sheet.find(headings.PLATFORM_ID) or listed.id_columns)[0]
        columns = [own, *_other_names(sheet, listed)]
        group = [
            at for at, one in enumerate(sheet.headings) if headings.GROUP.fullmatch(plain(one))
        ]
        self.groups: dict[str, list[str]] = {}  # The members, by the letters of the group's name.
        _require_unique(sheet, [own, *listed.emails])
        for row in _students_rows(sheet, listed, own):
            names = [sheet.text(row, column).lstrip("#'") for column in columns]
            if rounded := next(filter(_ROUNDED.fullmatch, names), ""):
                raise CourseError(
                    f"{path}, line {row + 1}: a spreadsheet rounded an id to {rounded}."
                )
            person = listed.person(row)
            self.add(Person(names[0], person.name, person.email), names)
            for name in filter(None, (sheet.text(row, column) for column in group)):
                self.groups.setdefault(letters(name), []).append(names[0])
        if not self.people:
            raise CourseError(f"{path} lists no students below line {sheet.header + 1}.")

    def candidates(self, ids: Iterable[str], name: str) -> set[str]:
        """Return whom these could stand for. A name that is somebody else's makes it two people."""
        found = {one for id_ in ids for one in self._by_id.get(bare_id(id_), ())}
        named = self._by_name.get(letters(name), set())
        return found if found & named else found | named

    def usernames(self, folders: Collection[str]) -> dict[str, str]:
        """Find USER in folders named like "course-hw1-USER" or "USER-hw1".

        Usernames have hyphens too, so what is cut off must be the same for the whole class.
        """
        cuts = Counter[tuple[str, str]]()
        for folder in folders:
            for at in (at for at, char in enumerate(folder) if char in "-_"):
                if bare_id(folder[at + 1 :]) in self._by_id:
                    cuts[folder[: at + 1], ""] += 1
                if bare_id(folder[:at]) in self._by_id:
                    cuts["", folder[at:]] += 1
        whole = sum(bare_id(folder) in self._by_id for folder in folders)
        best = max(cuts, key=lambda cut: (cuts[cut], -len("".join(cut))), default=None)
        if best is None or cuts[best] <= whole:
            return {}
        start, end = best
        fitting = (one for one in folders if one.startswith(start) and one.endswith(end))
        return {one: one.removeprefix(start).removesuffix(end) for one in fitting}


def _students_rows(sheet: Sheet, listed: ClassList, own: int) -> list[int]:
    rows = [
        row
        for row in range(sheet.header + 1, len(sheet.rows))
        if any(map(str.strip, sheet.rows[row]))
    ]
    if sheet.find(headings.PLATFORM_ID) == [1] and sheet.find({"student"}) == [0]:
        rows = [row for row in rows if row in listed.rows]  # Canvas has "Points Possible" first.
    if lacking := [row for row in rows if not sheet.text(row, own)]:
        heading = sheet.headings[own]
        raise CourseError(f'{sheet.path}, line {lacking[0] + 1}: its "{heading}" is empty.')
    for row in rows:  # Such as a count of students, at the foot.
        text = sheet.text(row, own)
        if sum(map(bool, sheet.rows[row])) == 1 and not re.fullmatch(r"\S*\w\S*", text):
            raise CourseError(f'{sheet.path}, line {row + 1}: "{text}" is no student. Delete it.')
    return rows


def _other_names(sheet: Sheet, listed: ClassList) -> list[int]:
    """A roster can be a gradebook's export, whose scores and sections name nobody."""
    columns = []
    for column, heading in enumerate(sheet.headings):
        cells = list(sheet.cells(column).values())
        is_words = all(re.fullmatch(r"[^\W\d][\w.@-]{2,}|\d{5,}", text) for text in cells)
        is_unique = len(set(cells)) == len(cells)
        is_name = column in listed.columns or headings.GROUP.fullmatch(plain(heading))
        is_id = _ID_HEADING.fullmatch(plain(heading)) or (is_words and not is_name)
        if column in listed.id_columns or (is_unique and is_id):
            columns.append(column)
    return columns


def _require_unique(sheet: Sheet, columns: list[int]) -> None:
    for column in columns:
        first: dict[str, int] = {}
        for row, text in sheet.cells(column).items():
            if (earlier := first.setdefault(bare_id(text), row)) != row:
                raise CourseError(
                    f'{sheet.path}, line {row + 1}: "{text}" is on line {earlier + 1} too.'
                )
