"""What local and cluster grading share: every attempt ends in a run, whatever goes wrong."""

from __future__ import annotations

import errno
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from tensormark._intake.limits import Refusal
from tensormark._model.assignment import Assignment
from tensormark._model.jobs import Arrival, Run
from tensormark._model.key import Key
from tensormark._support.files import remove_tree
from tensormark_tools._classroom.downloads.handins import Attempt
from tensormark_tools._classroom.downloads.unpacking import unpack
from tensormark_tools._course.layout import Layout

DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


class Finished(NamedTuple):
    attempt: Attempt
    run: Run
    left_out: list[str]  # Notes on the files that did not get from the download to the grader.


@dataclass(frozen=True)
class Batch:
    layout: Layout
    assignment: Assignment
    key: Key
    device: str
    secrets: tuple[Path, ...]
    scratch: Path

    @contextmanager
    def unpacked(self, attempt: Attempt) -> Iterator[tuple[Path, list[str]]]:
        """Give a folder of the attempt's files, and notes on what it lacks."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        try:
            yield folder, unpack(attempt, folder)
        finally:
            remove_tree(folder)


def failed(attempt: Attempt, error: BaseException) -> Finished:
    """Account for an attempt that never reached the tests. A full disk is everyone's problem."""
    if isinstance(error, OSError) and error.errno in DISK_FULL:
        raise error
    if isinstance(error, Refusal):
        return Finished(attempt, Run(Arrival([str(error)], empty=True)), [str(error)])
    return Finished(attempt, Run(fault=f"{type(error).__name__}: {error}"), [])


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
