"""What local and cluster grading share: every hand-in ends in a report, whatever goes wrong."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tensormark._grading import make_report
from tensormark._intake import Refusal
from tensormark._model import Arrival, Assignment, Key, Report, Run
from tensormark_tools._classroom.parcels import pack
from tensormark_tools._classroom.roster import Handin
from tensormark_tools._course import Layout

DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


@dataclass(frozen=True)
class Marking:
    layout: Layout
    assignment: Assignment
    key: Key
    device: str
    secrets: tuple[Path, ...]
    scratch: Path

    @contextmanager
    def packed(self, handin: Handin) -> Iterator[tuple[Path, list[str]]]:
        """Give a zip of the hand-in, and notes on what it lacks."""
        folder = self.scratch / os.urandom(8).hex()
        folder.mkdir()
        parcel = folder / "submission.zip"
        try:
            yield parcel, pack(handin, parcel)
        finally:
            parcel.unlink(missing_ok=True)
            folder.rmdir()

    def failed(self, error: BaseException) -> Report:
        """Report on a hand-in that never reached the tests. A full disk is everyone's problem."""
        if isinstance(error, OSError) and error.errno in DISK_FULL:
            raise error
        if isinstance(error, Refusal):
            run = Run(Arrival([str(error)], empty=True))
        else:
            run = Run(fault=f"{type(error).__name__}: {error}")
        return make_report(self.assignment, self.key, run)


def with_notes(report: Report, notes: list[str]) -> Report:
    return replace(report, notes=[*report.notes, *notes[:10]])
