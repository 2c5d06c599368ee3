"""The column that grades go to, and what the platform holds there now."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from tensormark._model.rounding import to_cents
from tensormark_tools._classroom.gradebook.columns import EXCUSED, Column, as_number
from tensormark_tools._classroom.people.class_list import ClassList
from tensormark_tools._classroom.people.names import plain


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
        return plain(self.cell(row)) in EXCUSED

    def scaled(self, cents: int) -> int:
        return to_cents(self.scale * cents / 100)

    def uploaded(self, cents: int) -> int:
        """Moodle passes over a worksheet's grade above the maximum, so that is capped."""
        if self.gradebook.participants and self.column.maximum is not None:
            return min(self.scaled(cents), round(100 * self.column.maximum))
        return self.scaled(cents)
