"""A student's files.json and files.zip: the files that they handed in, kept for staff to read."""

from __future__ import annotations

import zipfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tensormark._intake.files import File
from tensormark._intake.limits import MB, Refusal, Unreadable
from tensormark._intake.result import Origin
from tensormark._model.assignment import RELEASE_NAMES
from tensormark._support.errors import CourseError
from tensormark_tools._output.stored import Stored

_ARCHIVE = "files.zip"
# docs/reference/marking.md states these two.
_MOST_FILES = 200
_MOST_BYTES = 30 * MB
_DOCUMENTS = (".pdf", ".png", ".jpg", ".jpeg", ".md")
_FOR_READING = (*_DOCUMENTS, ".py", ".ipynb", ".txt")


@dataclass(frozen=True)
class HandedInFile:
    name: str
    size: int
    is_kept: bool  # If so, the zip has it under its place in the list.


class StoredFiles(Stored):
    FILE, FORMAT = "files.json", 1
    files: list[HandedInFile] = []
    unlisted: int = 0  # How many more files there were.
    origins: dict[str, Origin] = {}  # Of each graded module, by its name in code.json.

    def locate(self, module: str, line: int) -> str:
        """Describe a line of the code as graded, so that its student can find it."""
        return self.origins.get(module, Origin(module)).locate(line)


def stored_files(folder: Path) -> StoredFiles:
    """Results of earlier releases have none."""
    return StoredFiles.try_reading(folder) or StoredFiles()


def read_kept(folder: Path, place: int) -> bytes:
    try:
        with zipfile.ZipFile(folder / _ARCHIVE) as archive:
            return archive.read(str(place))
    except (OSError, KeyError, zipfile.BadZipFile) as error:
        raise CourseError("This file is not kept here. Open it from the download.") from error


def keep_files(folder: Path, files: Iterable[File], origins: Mapping[str, Origin]) -> None:
    """Keep what fits within the limits, beginning with what a marker is likely to read."""
    ordered = sorted(files, key=_unimportance)
    listed, room = list[HandedInFile](), _MOST_BYTES
    folder.mkdir(parents=True, exist_ok=True)
    (folder / StoredFiles.FILE).unlink(missing_ok=True)  # It must never describe another zip.
    with zipfile.ZipFile(folder / _ARCHIVE, "w") as archive:
        for place, file in enumerate(ordered[:_MOST_FILES]):
            content = _content(file) if file.size <= room else None
            if content is not None:
                archive.writestr(zipfile.ZipInfo(str(place)), content)
                room -= len(content)
            listed.append(HandedInFile(file.shown, file.size, content is not None))
    unlisted = len(ordered) - len(listed)
    StoredFiles(files=listed, unlisted=unlisted, origins=dict(origins)).write(folder)


def _unimportance(file: File) -> tuple[bool, int]:
    name = file.name.lower()
    kinds = (at for at, suffix in enumerate(_FOR_READING) if name.endswith(suffix))
    return file.is_reserved(RELEASE_NAMES), next(kinds, len(_FOR_READING))


def _content(file: File) -> bytes | None:
    """The course's own data and tests are listed, and not copied for every student."""
    is_released = file.is_reserved(RELEASE_NAMES)
    if is_released and not file.name.lower().endswith(_DOCUMENTS):
        return None
    with suppress(Unreadable, Refusal):
        return file.read()
    return None
