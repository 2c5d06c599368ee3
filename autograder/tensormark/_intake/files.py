"""A file of the submission, whether it lies in a folder or in an archive."""

import errno
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tensormark._intake.limits import (
    LONGEST_NAME,
    MAX_FOLDER_DEPTH,
    MAX_TEXT_BYTES,
    MB,
    Refusal,
    Unreadable,
)
from tensormark._intake.notes import one_line

Parts = tuple[str, ...]

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_UNPORTABLE = re.compile(
    r'[\x00-\x1f<>:"|?*\\\ud800-\udfff]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)',
    re.IGNORECASE,
)
_HEAD_BYTES = 512
_MAGIC = {
    b"PK\x03\x04": "zip",
    b"PK\x05\x06": "zip",
    b"\x1f\x8b": "tar",
    b"BZh": "tar",
    b"\xfd7zXZ": "tar",
    b"Rar!\x1a": "RAR",
    b"7z\xbc\xaf": "7z",
}


@dataclass(frozen=True, eq=False)
class File:
    parts: Parts  # An archive inside the submission counts as a folder.
    size: int
    chunks: Callable[[], Iterator[bytes]]  # Spends from the budget; raises Unreadable or Refusal.
    on_disk: str | None = None

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def folder(self) -> Parts:
        return self.parts[:-1]

    @cached_property
    def shown(self) -> str:
        return show(self.parts)

    @property
    def is_archive(self) -> bool:
        return self.name.lower().endswith(ARCHIVE_SUFFIXES)

    def is_reserved(self, reserved: Collection[str]) -> bool:
        """Tell whether this file, or a folder around it, has one of the release's own names.

        The work may lie inside a reserved zip, since that is what `check.py --pack` writes.
        """
        folders = (name for name in self.folder if not name.endswith(".zip"))
        return any(name in reserved for name in (*folders, self.name))

    @cached_property
    def head(self) -> bytes:
        """Enough of the start to tell the format by, or nothing if the file cannot be read."""
        head = b""
        with suppress(Unreadable):
            for chunk in self.chunks():
                if len(head := head + chunk) >= _HEAD_BYTES:
                    break
        return head[:_HEAD_BYTES]

    @property
    def packing(self) -> str | None:
        """The kind of archive that the content shows this to be."""
        kind = next((kind for magic, kind in _MAGIC.items() if self.head.startswith(magic)), None)
        return kind or ("tar" if self.head[257:262] == b"ustar" else None)

    def read(self) -> bytes:
        if self.size > MAX_TEXT_BYTES:
            raise Unreadable(f"it is past the limit of {MAX_TEXT_BYTES // MB} MB")
        return b"".join(self.chunks())


def try_writing(path: Path, chunks: Iterable[bytes]) -> bool:
    """Write a whole file or none. Return False if the system rejects its name."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        stream = path.open("wb")
    except (OSError, ValueError) as error:  # Too long, or a file stands where a folder should.
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            raise  # A full disk is the grader's fault.
        return False
    try:
        with stream:
            stream.writelines(chunks)
    except Unreadable:
        path.unlink()
        raise
    return True


def show(parts: Parts) -> str:
    return one_line("/".join(parts))


def shallowest_first(file: File) -> tuple[int, list[str]]:
    """A total order that no file system affects. Lower case sorts before upper case."""
    return len(file.parts), [part.swapcase() for part in file.parts] + list(file.parts)


def shared_depth(first: Parts, second: Parts) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((n for n, (a, b) in pairs if a != b), min(len(first), len(second)))


def is_portable(name: str) -> bool:
    """Whether every system takes this name. Windows rejects some, or reads them as devices."""
    return not _UNPORTABLE.search(name) and len(name.encode()) <= LONGEST_NAME


def check_depth(parts: Parts) -> None:
    if len(parts) > MAX_FOLDER_DEPTH:
        raise Refusal(
            f"The submission nests folders past the limit of {MAX_FOLDER_DEPTH}. "
            "Hand in your files in one folder."
        )


def points_outside(name: str) -> Refusal:
    return Refusal(
        f"{one_line(name)} points outside the submission. "
        "Copy the real files into one folder, without links, and hand that in."
    )
