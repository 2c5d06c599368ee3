"""What intake hands to the rest of the runtime."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple


class CellStart(NamedTuple):
    staged_line: int
    cell: int
    line: int = 1  # The cell's line that is staged there.


@dataclass(frozen=True)
class Origin:
    """Where a staged module came from, in the student's own terms."""

    name: str
    cells: tuple[CellStart, ...] = ()  # Ascending.
    lines: tuple[int, ...] = ()  # For a notebook's export, each staged line's line in the file.

    def locate(self, line: int) -> str:
        """Describe a line of the staged module so that the student can find it."""
        line, cell = self.place(line)
        return f"{self.name}, {'' if cell is None else f'cell {cell}, '}line {line}"

    def place(self, line: int) -> tuple[int, int | None]:
        """Return the student's own number for a staged line, and its cell if it has one."""
        if self.cells:
            return self.cell_and_line(line)[::-1]
        return self.lines[line - 1] if 0 < line <= len(self.lines) else line, None

    def cell_and_line(self, line: int) -> tuple[int, int]:
        index = max(bisect_right(self.cells, line, key=lambda cell: cell[0]) - 1, 0)
        start = self.cells[index]
        return start.cell, start.line + max(line - start.staged_line, 0)


@dataclass(frozen=True)
class Intake:
    """What was staged, and what the student should be told about it."""

    origins: dict[str, Origin]  # by staged path, for every staged .py file
    missing: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    refusal: str | None = None  # set when nothing could be taken
    home: str = ""  # The staged folder that Python starts in, or "" for the top.
    # Where each required module that was found is staged. Its path from `home` is its import name.
    modules: dict[str, str] = field(default_factory=dict)
    doubts: tuple[str, ...] = ()  # For staff: choices between files that may have been wrong.
