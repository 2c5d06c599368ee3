"""What is compared."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

Code = dict[str, str]  # Text, by file name.


@dataclass(frozen=True)
class ComparedWork:
    """One hand-in. Its code is read when needed, so that a class's is never all in memory."""

    students: dict[str, str]  # Each one's name for a reader, by id.
    stamp: str  # A hash that changes when the code does.
    read: Callable[[], Code]
