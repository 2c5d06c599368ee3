"""A download as a tree of items, whether it is a folder or a zip. Nothing is unpacked."""

from __future__ import annotations

import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from tensormark._intake.containers.archives import entry_name
from tensormark._intake.containers.junk import is_junk
from tensormark._support.errors import CourseError

# What a platform adds to a name. A student's name or file may itself look like junk: ". Lee".
_PLATFORM_PART = re.compile(r"_assignsubmission_|_\d+_\d+_|_\d{4}(-\d\d){5}|^\d+-\d+ - ")
_DEEPEST = 100  # Past intake's limit, so the rest of a path can stay in one name.


@dataclass(frozen=True)
class DiskItem:
    path: Path
    shown: str  # Its path within the download.

    @property
    def name(self) -> str:
        return _as_text(self.path.name)

    @property
    def is_folder(self) -> bool:
        return os.path.isdir(self.path)

    def children(self) -> list[Item]:
        paths = sorted(self.path.iterdir())
        return [DiskItem(path, _join(self.shown, _as_text(path.name))) for path in paths]

    def open(self) -> IO[bytes]:
        if not self.path.is_file():  # A pipe would never end.
            raise OSError(f"{self.shown} is not a regular file")
        return self.path.open("rb")


class Archive:
    """An open zip, which someone may overwrite meanwhile."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.version = self._read_version()
        self.index = zipfile.ZipFile(stream)

    def is_current(self) -> bool:
        return self._read_version() == self.version

    def _read_version(self) -> tuple[int, int]:
        status = os.fstat(self._stream.fileno())
        return status.st_size, status.st_mtime_ns


@dataclass(eq=False, slots=True)
class ZipItem:
    archive: Archive
    name: str
    shown: str
    entry: zipfile.ZipInfo | None = None  # None for a folder.
    inner: dict[tuple[str, bool], ZipItem] = field(default_factory=dict)

    @property
    def is_folder(self) -> bool:
        return self.entry is None

    def children(self) -> list[Item]:
        return [self.inner[key] for key in sorted(self.inner)]

    def open(self) -> IO[bytes]:
        """For the platform's own files only: students' are left packed, for intake to bound."""
        assert self.entry
        return self.archive.index.open(self.entry)

    def files(self, prefix: str) -> Iterator[tuple[str, zipfile.ZipInfo]]:
        """Yield the entries at or under this item, as named if it were called `prefix`."""
        if self.entry:
            yield prefix, self.entry
        for _, item in sorted(self.inner.items()):
            yield from item.files(_join(prefix, item.name))

    def add(self, entry: zipfile.ZipInfo) -> None:
        path = entry_name(entry).replace("\\", "/")
        parts = [part for part in path.split("/", _DEEPEST) if part not in ("", ".")]
        item = self
        for depth, part in enumerate(parts, 1):
            is_file = depth == len(parts) and not path.endswith("/")
            if (part, is_file) not in item.inner:
                item.inner[part, is_file] = ZipItem(self.archive, part, _join(item.shown, part))
            item = item.inner[part, is_file]
            if is_file:
                item.entry = entry


Item = DiskItem | ZipItem


@contextmanager
def open_download(path: Path) -> Iterator[Item]:
    if path.is_dir():
        yield DiskItem(path.resolve(), "")
        return
    with path.open("rb") as stream:
        try:
            archive = Archive(stream)
        except Exception as error:  # zipfile reports damage with many types of exception.
            raise CourseError(
                f"{path} is neither a folder nor a whole zip file. "
                "Download it again, or unpack it and pass the folder."
            ) from error
        root = ZipItem(archive, "", "")
        for entry in archive.index.infolist():
            root.add(entry)
        yield root


def contents(folder: Item) -> list[Item]:
    """List a folder, less what file managers and editors leave there."""
    return [item for item in folder.children() if not _is_litter(item.name)]


def _is_litter(name: str) -> bool:
    handed_in = _PLATFORM_PART.search(name) and not name.startswith("._")
    return name != ".." and not handed_in and is_junk(name, "", ())


def escapes(item: Item) -> bool:
    return re.fullmatch(r"\.\.|[A-Za-z]:", item.name) is not None


def _join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def _as_text(name: str) -> str:
    """Spell out bytes that are not UTF-8, so that different names stay different."""
    return os.fsencode(name).decode(errors="backslashreplace")
