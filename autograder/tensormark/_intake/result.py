"""A submission, as intake hands it to everything else."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from tensormark._support.text import place_name

if TYPE_CHECKING:
    from tensormark._intake.written.answers import Answer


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
        return place_name(self.name, *self.place(line))

    def place(self, line: int) -> tuple[int, int | None]:
        """Return the student's own number for a staged line, and its cell if it has one."""
        if not self.cells:
            return self.lines[line - 1] if 0 < line <= len(self.lines) else line, None
        index = max(bisect_right(self.cells, line, key=lambda cell: cell[0]) - 1, 0)
        start = self.cells[index]
        return start.line + max(line - start.staged_line, 0), start.cell


@dataclass(frozen=True)
class Submission:
    """All that one reading found. Nothing reads the files that were handed in again."""

    folder: Path  # Holds the staged work.
    origins: dict[str, Origin] = field(default_factory=dict)  # Of each staged .py file, by path.
    missing: tuple[str, ...] = ()  # The required modules that were not found.
    notes: tuple[str, ...] = ()  # For the student.
    # Why nothing can be graded: no required module was found, or the whole submission was
    # refused, for instance because it is past a limit. `refusal` says so to the student.
    failure: Literal["no work", "refused"] | None = None
    refusal: str | None = None
    home: str = ""  # The staged folder that Python starts in, or "" for the top.
    # Where each required module that was found is staged. Its path from `home` is its import name.
    modules: dict[str, str] = field(default_factory=dict)
    # Files that may hold work, and that were not read: damaged, encrypted, in a format such as
    # RAR or 7z, or past a limit.
    unread: tuple[str, ...] = ()
    artifacts: tuple[str, ...] = ()  # Each staged path of the artifacts that were handed in.
    doubts: tuple[str, ...] = ()  # For staff: choices between files that may have been wrong.
    # The size of each file that was handed in, by its path. An opened archive counts as a folder.
    files: dict[str, int] = field(default_factory=dict)
    answers: dict[str, Answer] = field(default_factory=dict)  # By question, if they were asked for.
    release: str = ""  # The one that the student checked their work against, if that is known.

    def text_of(self, path: str) -> str:
        """Return a staged module's text as graded. A notebook is the module that it amounts to."""
        return (self.folder / path).read_text("utf-8", "replace")
