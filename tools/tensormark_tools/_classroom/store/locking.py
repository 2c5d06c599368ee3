"""Take the output folder for writing, without harming any file that is not ours."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import filelock

from tensormark._model.assignment import GRADER_FOLDER
from tensormark._support.errors import CourseError
from tensormark_tools._classroom.store.folder import ClassFolder, read_class
from tensormark_tools._classroom.store.state import ClassState
from tensormark_tools._classroom.store.terms import Terms
from tensormark_tools._classroom.store.upgrade import is_older, upgrade
from tensormark_tools._output.files import file_digest, share

SET_ASIDE = "replaced"
_WAIT_SECONDS = 15  # The marking page holds the lock while it brings the grades up to date.


def open_class(path: Path) -> ClassFolder:
    """Open what `grade-class` wrote, in any release."""
    if is_older(path):
        with locked(path):
            pass  # Taking the folder converts it.
    return read_class(path)


@contextmanager
def locked(path: Path, assignment: str = "") -> Iterator[ClassState]:
    """Give the class's state. With `assignment`, a folder that is new is made that one's."""
    path.mkdir(parents=True, exist_ok=True)
    with ExitStack() as cleanup:
        busy = f"Another grade-class is writing to {path}. Wait for it, or use another --out."
        take_lock(path / ".lock", cleanup, busy)
        cleanup.callback(share, path)
        if not (path / ClassState.FILE).exists():
            _require_unused(path)
            ClassState(assignment=assignment).write(path)
        state = ClassState.read(path, "Restore it, or move it away and grade again.")
        if assignment and state.assignment not in (assignment, ""):
            raise CourseError(
                f"{path} holds the results of {state.assignment}. "
                f"Use another --out for {assignment}."
            )
        if is_older(path):
            upgrade(path, state)
        yield state


def take_lock(file: Path, cleanup: ExitStack, busy: str) -> None:
    """The system releases a lock however the process ends, so it is never stale."""
    try:
        with suppress(NotImplementedError):  # Some network file systems have no locks.
            cleanup.enter_context(filelock.FileLock(file, timeout=_WAIT_SECONDS))
    except filelock.Timeout as error:
        raise CourseError(busy) from error


def _require_unused(path: Path) -> None:
    if (path / Terms.FILE).exists():  # Ours, with its state moved away.
        return
    for name in ("students", "similar", GRADER_FOLDER):
        if any((path / name).glob("*")):
            raise CourseError(f"{path / name} is not tensormark's. Use another --out.")


def set_aside(path: Path, written: dict[str, str]) -> list[Path]:
    """Move a file out of the way, unless it is as we left it. Return where it went."""
    if not path.is_file() or file_digest(path) == written.get(path.name):
        return []
    folder = path.with_name(SET_ASIDE)
    folder.mkdir(exist_ok=True)
    places = (folder / f"{path.stem}-{number}{path.suffix}" for number in itertools.count(1))
    return [path.rename(next(place for place in places if not place.exists()))]
