"""What local and cluster grading share."""

from __future__ import annotations

import errno
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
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


def missing_requirements(requirements: Iterable[str], any_version: bool = False) -> list[str]:
    """Without one of these, right code that imports it would lose its points."""
    from packaging.requirements import Requirement

    missing = []
    for wanted in map(Requirement, requirements):
        if wanted.marker and not wanted.marker.evaluate():
            continue
        try:
            version = metadata.version(wanted.name)
        except metadata.PackageNotFoundError:
            version = ""
        if not (version and (any_version or wanted.specifier.contains(version, prereleases=True))):
            missing.append(str(wanted))
    return missing
