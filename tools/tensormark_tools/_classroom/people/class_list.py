"""Who is in which row of a gradebook or a roster."""

from __future__ import annotations

import re
from collections.abc import Collection

from tensormark_tools._classroom.downloads.handins import Person
from tensormark_tools._classroom.people import headings
from tensormark_tools._classroom.people.names import bare_id, letters, spellings
from tensormark_tools._classroom.people.sheets import Cells, Sheet


class ClassList:
    def __init__(
        self, sheet: Sheet, known_ids: Collection[str] = (), may_be_worksheet: bool = True
    ) -> None:
        """`known_ids` tell a column of ids from the others, whatever its heading."""
        self.sheet = sheet
        self.participants: Cells = {}  # Their numbers, if this is a Moodle worksheet.
        self.participant_word = ""  # What blind marking calls everyone.
        others = range(len(sheet.headings))
        self.emails = sorted({*sheet.find(headings.EMAIL), *filter(self._holds_emails, others)})
        self.school_ids = sorted({*sheet.find(headings.SCHOOL_ID), *self.emails})
        id_columns = sheet.find(headings.PLATFORM_ID) + self.school_ids
        if untitled := self._untitled_ids(id_columns, set(map(bare_id, known_ids))):
            self.school_ids += untitled
            id_columns += untitled
        elif may_be_worksheet:
            id_columns = sorted({*id_columns, *self._read_worksheet()})
        name_columns = self._name_columns()
        self.id_columns, self.columns = id_columns, {*id_columns, *name_columns}
        self.names = self._joined(name_columns)
        self._ids = [sheet.cells(column) for column in id_columns]
        self.rows = sorted({row for cells in self._ids for row in cells} | self.names.keys())
        if own := self.cells(headings.PLATFORM_ID):
            # Canvas puts "Points Possible", in the course's language, in the column of names.
            self.rows = [row for row in self.rows if row >= min(own[0], default=0)]
        self._by_name: dict[str, list[int]] = {}
        for row in self.rows:
            for spelling in spellings(self.names.get(row, "")):
                self._by_name.setdefault(spelling, []).append(row)

    def cells(self, wanted: Collection[str]) -> list[Cells]:
        return [self.sheet.cells(column) for column in self.sheet.find(wanted)]

    def named(self, name: str) -> list[int]:
        return self._by_name.get(letters(name), [])

    def ids(self, row: int) -> list[str]:
        """Return all that the row calls its student, but for their name."""
        ids = [cells[row].removeprefix("#") for cells in self._ids if row in cells]
        return [self.participants[row], *ids] if row in self.participants else ids

    def person(self, row: int) -> Person:
        emails = (self.sheet.text(row, column) for column in self.emails)
        email = next((one for one in emails if "@" in one), "")
        return Person(next(iter(self.ids(row)), ""), self.names.get(row, ""), email)

    def describe(self, row: int) -> str:
        name, id_ = self.names.get(row), next((ids[row] for ids in self._ids if row in ids), "")
        return f"{name} ({id_})" if name and id_ else name or id_

    def _holds_emails(self, column: int) -> bool:
        cells = self.sheet.cells(column).values()
        is_unique = 0 < len(cells) == len(set(cells))  # A marker's address is in many rows.
        return is_unique and all(re.fullmatch(r"\S+@\S+", text) for text in cells)

    def _untitled_ids(self, titled: list[int], known: set[str]) -> list[int]:
        """Return the column that holds most of the known ids, if no heading of ours has any."""
        sheet = self.sheet

        def fit(column: int) -> int:
            cells = list(map(bare_id, sheet.cells(column).values()))
            return len(known.intersection(cells)) if len(set(cells)) == len(cells) else 0

        best = max(range(len(sheet.headings)), key=fit)
        return [best] if 2 * fit(best) > len(known) and not any(map(fit, titled)) else []

    def _read_worksheet(self) -> list[int]:
        """Return the column of participants, if there is one."""
        sheet = self.sheet
        titled = sheet.find(headings.WORKSHEET_ID)
        other = headings.SCHOOL_ID | headings.FULL_NAME | headings.FIRST_NAME | headings.LAST_NAME
        if not titled and 0 in sheet.find(other):
            return []
        cells = sheet.cells(column := titled[0] if titled else 0)
        found = {row: m for row in cells if (m := headings.PARTICIPANT.fullmatch(cells[row]))}
        is_worksheet = 2 * len(found) > len(cells)
        if not titled and not is_worksheet:
            return []
        self.participants = cells | {row: match["number"] for row, match in found.items()}
        self.participant_word = next((letters(match["word"]) for match in found.values()), "")
        return [column]

    def _name_columns(self) -> list[int]:
        sheet = self.sheet
        if first := sheet.find(headings.FIRST_NAME):
            return first[:1] + sheet.find(headings.LAST_NAME | {"name"})[:1]
        if full := sheet.find(headings.FULL_NAME):
            return full[:1]
        # In a language that is not known here, the names are where the platform puts them.
        if self.participants and not sheet.find(headings.WORKSHEET_ID):
            return [1]
        return [0] if sheet.find(headings.PLATFORM_ID) == [1] else []

    def _joined(self, columns: list[int]) -> Cells:
        parts = [self.sheet.cells(column) for column in columns]
        rows = {row for part in parts for row in part}
        return {row: " ".join(part[row] for part in parts if row in part) for row in rows}
