"""What intake hands to the rest of the runtime."""

from bisect import bisect_right
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Origin:
    """Where a staged module came from, in the student's own terms."""

    name: str
    cells: tuple[tuple[int, int], ...] = ()  # (first staged line, cell number), ascending

    def locate(self, line: int) -> str:
        """Describe a line of the staged module so that the student can find it."""
        if not self.cells:
            return f"{self.name}, line {line}"
        index = max(bisect_right(self.cells, line, key=lambda cell: cell[0]) - 1, 0)
        first_line, number = self.cells[index]
        return f"{self.name}, cell {number}, line {max(line - first_line + 1, 1)}"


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
