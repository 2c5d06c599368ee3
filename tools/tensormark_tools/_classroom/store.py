"""The output folder. Each student's record is saved as it finishes; all else is made from those."""

from __future__ import annotations

import errno
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from tensormark._model import Report, report_from_json, report_to_json
from tensormark._support import CourseError, json_bytes, remove_tree, write_atomically
from tensormark_tools._classroom.roster import Roster, Student, folder_names

FORMAT = 1  # Of class.json and of each record.json.


@dataclass(frozen=True)
class Store:
    folder: Path
    assignment: str
    names: dict[str, str]  # Of the students' folders, by id.
    last_cents: dict[str, int]  # The scores when a run last finished, by id.

    @property
    def scratch(self) -> Path:
        return self.folder / ".scratch"

    def folder_of(self, student: Student) -> Path:
        return self.folder / "students" / self.names[student.id]

    def save(self, student: Student, stamp: str, report: Report) -> None:
        """`stamp` identifies the submission and the assignment that gave this report."""
        record = {"format": FORMAT, "stamp": stamp, "report": report_to_json(report)}
        write_atomically(self.folder_of(student) / "record.json", json.dumps(record).encode())

    def load(self, student: Student, stamp: str) -> Report | None:
        """Return the saved report, unless it is missing, damaged or out of date."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            record = json.loads((self.folder_of(student) / "record.json").read_bytes())
            if record["format"] == FORMAT and record["stamp"] == stamp:
                return report_from_json(record["report"])
        return None

    def remember(self, cents: dict[str, int]) -> None:
        state = {"format": FORMAT, "assignment": self.assignment, "cents": self.last_cents | cents}
        refresh(self.folder / "class.json", json_bytes(state))


@contextmanager
def open_store(folder: Path, assignment: str, roster: Roster) -> Iterator[Store]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("ab") as lock:
        _take(lock, folder)
        names = folder_names(student.id for student in roster.students)
        store = Store(folder, assignment, names, _last_cents(folder, assignment))
        store.remember({})
        remove_tree(store.scratch)  # What a killed run left.
        store.scratch.mkdir(0o700, exist_ok=True)
        try:
            yield store
        finally:
            remove_tree(store.scratch)


def refresh(path: Path, content: bytes) -> None:
    """Write a file unless it is already so, which keeps its date true."""
    with suppress(OSError):
        if path.read_bytes() == content:
            return
    write_atomically(path, content)


def _take(lock: IO[bytes], folder: Path) -> None:
    """The system releases this lock however the process ends, so it is never stale."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno in (errno.EAGAIN, errno.EACCES):  # Else this file system has no locks.
            raise CourseError(
                f"Another grade-class is writing to {folder}. Wait for it, or use another --out."
            ) from error


def _last_cents(folder: Path, assignment: str) -> dict[str, int]:
    path = folder / "class.json"
    try:
        state = json.loads(path.read_bytes())
        if state["format"] != FORMAT:
            raise CourseError(
                f"{path} has format {state['format']}; this tensormark reads format {FORMAT}. "
                "Use another --out."
            )
        if state["assignment"] != assignment:
            raise CourseError(
                f"{folder} holds the results of {state['assignment']}. "
                f"Use another --out for {assignment}."
            )
        return {str(id_): int(cents) for id_, cents in state["cents"].items()}
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CourseError(
            f"{path} is damaged, or is not tensormark's. Move it away: the results are kept."
        ) from error
