"""The options of grade-class, and what local and cluster grading share."""

from __future__ import annotations

import errno
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tensormark._model.assignment import Assignment
from tensormark._model.key import Key
from tensormark._protocol.guards import Guard
from tensormark_tools._classroom.store.state import Points
from tensormark_tools._course.layout import Layout

DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    scheduler: str | None = None
    device: str = "auto"
    gradebook: Path | None = None
    column: str | None = None
    points: Points | None = None
    regrade: bool = False
    unguarded: bool = False
    keep_better: bool | None = None
    final: bool | None = None  # Whether students' pages show totals. None leaves that as it was.
    earlier: Sequence[Path] = ()  # Downloads whose code the class is compared with.
    importer: int | None = None  # From `import_early`.
    # Called with the submissions that are done, and all of them, before and after each is graded.
    on_progress: Callable[[int, int], None] = lambda done, total: None
    on_message: Callable[[str], None] = lambda message: None  # Told why grading waits or repeats.


@dataclass(frozen=True)
class Batch:
    layout: Layout
    assignment: Assignment
    key: Key
    options: Options
    secrets: tuple[Path, ...]
    scratch: Path
    guards: tuple[Guard, ...] = ()  # No student code runs without these.
