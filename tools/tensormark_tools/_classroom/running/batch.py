"""What local and cluster grading share."""

from __future__ import annotations

import errno
from dataclasses import dataclass
from pathlib import Path

from tensormark._model.assignment import Assignment
from tensormark._model.key import Key
from tensormark._protocol.guards import Guard
from tensormark_tools._course.layout import Layout

DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


@dataclass(frozen=True)
class Batch:
    layout: Layout
    assignment: Assignment
    key: Key
    device: str
    secrets: tuple[Path, ...]
    scratch: Path
    guards: tuple[Guard, ...]  # No student code runs without these.
