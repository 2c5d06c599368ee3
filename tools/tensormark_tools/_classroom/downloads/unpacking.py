"""One hand-in's files: their fingerprint, whether they have changed, and a folder of them.

Each is unpacked under intake's limits for one submission, so a bomb costs nobody else anything.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tensormark._intake.containers.archives import unpack_entries
from tensormark._intake.containers.folders import disk_file, files_in_folder
from tensormark._intake.files import ARCHIVE_SUFFIXES, File, try_writing
from tensormark._intake.limits import MAX_KEPT_BYTES, MB, Budget, Refusal, Unreadable
from tensormark._intake.names import declares_code
from tensormark._support.digests import digest
from tensormark._support.text import printable
from tensormark_tools._classroom.downloads.handins import Attempt
from tensormark_tools._classroom.downloads.items import DiskItem, Item, ZipItem

_MAX_HASHED_BYTES = 32 * MB  # A larger file is known by its size and date.


class HandinFiles:
    """A hand-in as it was before grading."""

    def __init__(self, attempts: list[Attempt]) -> None:
        self.attempts = attempts
        self._items = [named for attempt in attempts for named in attempt.items]
        self._archives = {item.archive for _, item in self._items if isinstance(item, ZipItem)}
        self._dates = self._read_dates()
        # Dates and junk do not count, so a new download of the same work has the same.
        self.fingerprint = digest(
            digest(part for named in attempt.items for part in _contents(*named))
            for attempt in attempts
        )
        # A zip's index says what an entry should hold, and not whether it does.
        self.copy = repr([archive.version for archive in self._archives])

    def is_current(self) -> bool:
        return all(one.is_current() for one in self._archives) and self._dates == self._read_dates()

    def _read_dates(self) -> list[tuple[int, int, int]]:
        dates = []
        for item in (item for _, item in self._items if isinstance(item, DiskItem)):
            with suppress(Refusal, OSError):
                files = _files(item, Budget(), [])
                paths = [item.path, *(Path(str(file.on_disk)) for file in files)]
                for status in map(os.stat, paths):
                    dates.append((status.st_size, status.st_mtime_ns, status.st_ctime_ns))
        return dates


def path_on_disk(attempt: Attempt) -> Path | None:
    """Return the attempt's own path, if it can be graded where it lies."""
    match attempt.items:
        case [(name, DiskItem() as item)] if name in ("", item.name):
            return item.path
    return None


def unpack(attempt: Attempt, into: Path) -> list[str]:
    """Fill a folder, and return a note for each file that it lacks. This can raise Refusal."""
    notes: list[str] = []
    budget = Budget()
    zipped = [(name, item) for name, item in attempt.items if isinstance(item, ZipItem)]
    if zipped:
        entries = [named for name, item in zipped for named in item.files(name)]
        entries = [(path, one) for path, one in entries if _is_wanted(path, one.file_size, notes)]
        notes += unpack_entries(zipped[0][1].archive.index, entries, into)
    on_disk = [(name, item) for name, item in attempt.items if isinstance(item, DiskItem)]
    for name, item in on_disk:
        for file in _files(item, budget, notes):
            path = "/".join(filter(None, (name, *file.parts))) if item.is_folder else name
            if not _is_wanted(path, file.size, notes):
                continue
            try:
                is_written = try_writing(into / path, file.chunks())
            except Unreadable as error:  # The download is ours, so this is not the student's fault.
                raise OSError(f"{item.shown} could not be read: {error}") from error
            if not is_written:
                notes.append(f"{printable(path)} was left out: no file can have that name here.")
    return notes


def _is_wanted(path: str, size: int, notes: list[str]) -> bool:
    """Leave out what intake would, before it uses up the limit for the whole submission."""
    if size <= MAX_KEPT_BYTES or declares_code(path) or path.lower().endswith(ARCHIVE_SUFFIXES):
        return True
    notes.append(f"{printable(path)} was left out: it is past {MAX_KEPT_BYTES // MB} MB.")
    return False


def _files(item: DiskItem, budget: Budget, notes: list[str]) -> list[File]:
    if item.is_folder:
        return files_in_folder(item.path, budget, notes)
    status = item.path.stat()
    regular = stat.S_ISREG(status.st_mode)
    return [disk_file(str(item.path), (item.name,), status.st_size, budget)] if regular else []


def _contents(name: str, item: Item) -> Iterator[str | bytes]:
    if isinstance(item, ZipItem):
        yield from (repr((path, one.file_size, one.CRC)) for path, one in item.files(name))
        return
    notes: list[str] = []
    try:
        files = _files(item, Budget(), notes)
    except (Refusal, OSError) as error:  # Grading meets it again, and reports it.
        files, notes = [], [str(error)]
    yield repr(notes)
    for file in files:
        yield repr((name, file.parts if item.is_folder else (), file.size))
        path = Path(str(file.on_disk))
        try:
            yield path.read_bytes() if file.size <= _MAX_HASHED_BYTES else str(path.stat().st_mtime)
        except OSError as error:
            yield str(error.errno)
