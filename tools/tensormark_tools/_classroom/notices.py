"""What staff should read after a run: in the terminal, in the report, and in Python."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tensormark._support.text import printable

_SHOWN = 20


@dataclass(frozen=True)
class Notice:
    heading: str
    lines: Sequence[str] = ()
    whole: bool = False  # Each line concerns a grade, so the terminal leaves none out.

    def text(self, brief: bool = False) -> str:
        shown = self.lines[:_SHOWN] if brief and not self.whole else self.lines
        parts = [f"{self.heading} ({len(self.lines)}):" if self.lines else self.heading, *shown]
        if more := len(self.lines) - len(shown):
            parts.append(f"... and {more} more, listed in report.html.")
        return printable("\n  ".join(parts))


def listed(heading: str, lines: Sequence[str], whole: bool = False) -> list[Notice]:
    """Return a notice, or none if there is nothing to list."""
    return [Notice(heading, lines, whole)] if lines else []
