"""The output folder. Each student's record is saved as it finishes; all else is made from those."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import filelock

from tensormark._model.report import Report
from tensormark._support.errors import CourseError
from tensormark._support.files import json_bytes, remove_tree, write_atomically
from tensormark_tools._classroom.downloads.handins import Person, Roster, folder_names
from tensormark_tools._classroom.records import (
    FORMAT,
    Record,
    dump_record,
    load_format_1,
    load_record,
)

_WAIT_SECONDS = 3  # The marking page holds the lock while it brings the totals up to date.


@dataclass(frozen=True)
class Store:
    folder: Path
    assignment: str
    names: dict[str, str]  # Of the students' folders, by id.
    last_cents: dict[str, int]  # The scores when a run last finished, by id.

    @property
    def scratch(self) -> Path:
        return self.folder / ".scratch"

    def folder_of(self, student: Person) -> Path:
        return self.folder / "students" / self.names[student.id]

    def save(self, student: Person, record: Record) -> None:
        write_atomically(self.folder_of(student) / "record.json", dump_record(record))

    def load(self, student: Person) -> Record | None:
        """Return the saved record, unless it is missing, damaged or of another format."""
        with suppress(OSError, ValueError):
            return load_record((self.folder_of(student) / "record.json").read_bytes())
        return None

    def old_report(self, student: Person) -> Report | None:
        """Return the saved report, if the record is of format 1."""
        with suppress(OSError, ValueError):
            return load_format_1((self.folder_of(student) / "record.json").read_bytes())
        return None

    def remember(self, cents: dict[str, int]) -> None:
        state = {"format": FORMAT, "assignment": self.assignment, "cents": self.last_cents | cents}
        refresh(self.folder / "class.json", json_bytes(state))


@contextmanager
def open_store(folder: Path, assignment: str, roster: Roster) -> Iterator[Store]:
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as cleanup:
        try:  # The system releases this lock however the process ends, so it is never stale.
            with suppress(NotImplementedError):  # Some network file systems have no locks.
                cleanup.enter_context(filelock.FileLock(folder / ".lock", timeout=_WAIT_SECONDS))
        except filelock.Timeout as error:
            raise CourseError(
                f"Another grade-class is writing to {folder}. Wait for it, or use another --out."
            ) from error
        names = folder_names(student.id for student in roster.students)
        found, last_cents = _read_state(folder, assignment)
        store = Store(folder, assignment, names, last_cents)
        for student in roster.students if found != FORMAT else ():
            # A run that was stopped left scores in its records alone, which are to be replaced.
            if (report := store.old_report(student)) and report.status != "grader_error":
                last_cents.setdefault(student.id, report.cents)
        store.remember({})
        remove_tree(store.scratch)  # What a killed run left.
        store.scratch.mkdir(0o700, exist_ok=True)
        cleanup.callback(remove_tree, store.scratch)
        yield store


def refresh(path: Path, content: bytes) -> None:
    """Write a file unless it is already so, which keeps its date true."""
    with suppress(OSError):
        if path.read_bytes() == content:
            return
    write_atomically(path, content)


def _read_state(folder: Path, assignment: str) -> tuple[int | None, dict[str, int]]:
    """Return the format of class.json, and its scores."""
    path = folder / "class.json"
    try:
        state = json.loads(path.read_bytes())
        if state["format"] not in (1, FORMAT):
            raise CourseError(
                f"{path} has format {state['format']}; this tensormark reads 1 and {FORMAT}. "
                "Use another --out."
            )
        if state["assignment"] != assignment:
            raise CourseError(
                f"{folder} holds the results of {state['assignment']}. "
                f"Use another --out for {assignment}."
            )
        return state["format"], {str(id_): int(cents) for id_, cents in state["cents"].items()}
    except FileNotFoundError:
        return None, {}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CourseError(
            f"{path} is damaged, or is not tensormark's. Move it away: the results are kept."
        ) from error
