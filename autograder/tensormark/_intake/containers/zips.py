"""Read zip files through zipfile, within a submission's limits."""

import io
import stat
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from tensormark._intake.containers.entries import ArchiveEntry, as_files
from tensormark._intake.files import try_writing
from tensormark._intake.limits import MB, Budget, Refusal, Unreadable
from tensormark._intake.notes import Unread, bounded

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
# zipfile unpacks all the bzip2 or LZMA that it has read at once, and 40 bytes can hold 45 MB.
_UNBOUNDED_METHODS = (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_SMALL_STEP = 32


def entry_name(entry: zipfile.ZipInfo) -> str:
    """The format says cp437 unless flagged, but macOS writes UTF-8 without the flag."""
    if not entry.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


def unpack_entries(
    archive: zipfile.ZipFile, entries: Sequence[tuple[str, zipfile.ZipInfo]], into: Path
) -> list[str]:
    """Write one student's entries of a class download into a folder, under the names given.

    Junk is skipped. Returns a note for each file that is left out, and raises `Refusal` past a
    submission's limits. A full disk raises OSError.
    """
    budget = Budget()
    into.mkdir(parents=True, exist_ok=True)
    notes = []
    for file in as_files([_entry(archive, *named, budget) for named in entries], (), budget):
        try:
            if not try_writing(into.joinpath(*file.parts), file.chunks()):
                notes.append(f"{file.shown} was left out: no file can have that name here.")
        except Unreadable as error:
            notes.append(str(Unread(file.shown, str(error))))
    return list(bounded(notes))


def zip_entries(stream: IO[bytes], budget: Budget) -> list[ArchiveEntry]:
    metered = _IndexMeter(stream, budget)
    try:
        archive = zipfile.ZipFile(cast("IO[bytes]", metered))
    except Refusal:
        raise
    except Exception as error:  # zipfile reports damage with many types of exception.
        raise Unreadable("it is empty, damaged or cut short") from error
    metered.is_on = False
    return [_entry(archive, entry_name(info), info, budget) for info in archive.infolist()]


class _IndexMeter:
    """Charges for a zip's index before zipfile parses it, since that takes far more memory."""

    def __init__(self, stream: IO[bytes], budget: Budget) -> None:
        self._stream, self._budget, self.is_on = stream, budget, True

    def read(self, size: int = -1) -> bytes:
        if self.is_on and size > 0:
            start = self._stream.tell()
            available = self._stream.seek(0, io.SEEK_END) - start
            self._stream.seek(start)
            self._budget.index.spend(min(size, available))
        return self._stream.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _entry(
    archive: zipfile.ZipFile, name: str, info: zipfile.ZipInfo, budget: Budget
) -> ArchiveEntry:
    is_link = stat.S_ISLNK(info.external_attr >> 16)
    return ArchiveEntry(name, info.file_size, partial(_chunks, archive, info, budget), is_link)


def _chunks(archive: zipfile.ZipFile, info: zipfile.ZipInfo, budget: Budget) -> Iterator[bytes]:
    if info.flag_bits & _ENCRYPTED:
        raise Unreadable("it is protected by a password")
    step = _SMALL_STEP if info.compress_type in _UNBOUNDED_METHODS else MB
    # Charge for the packed size too: many entries could share input that unpacks to nothing.
    budget.read.spend(max(info.compress_size - info.file_size, 0))
    try:
        with archive.open(info) as opened:
            stream = cast("zipfile.ZipExtFile", opened)
            stream.MIN_READ_SIZE = step
            while chunk := stream.read1(step):
                budget.read.spend(len(chunk))
                yield chunk
    except Refusal:
        raise
    except NotImplementedError as error:
        raise Unreadable("it uses an unusual compression method") from error
    except Exception as error:  # Each codec has its own type.
        raise Unreadable("it is damaged") from error
