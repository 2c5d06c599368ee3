"""The files in `DIR/marks/`, which are only ever appended to.

Each run of the server writes a file that no other will, even under the same marker's name. So
nothing needs a lock, Git merges without conflicts, and a torn line is always its file's last.
"""

from __future__ import annotations

import json
import os
import re
import secrets
from collections.abc import Iterable
from pathlib import Path

from tensormark._support.errors import CourseError
from tensormark_tools._classroom.store.marks.changes import FORMATS, MarkChange
from tensormark_tools._output.files import dates_digest, share
from tensormark_tools._output.stored import Stored

MARKS = "marks"


class _SeenMarks(Stored):
    FILE, FORMAT = ".marks-seen.json", 1
    files: dict[str, str] = {}  # The name of each file of marks, by the id of its last change.


class Journal:
    """Reads every marker's changes, and appends one marker's. Not safe across threads."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / MARKS
        self._own: Path | None = None
        self._read: dict[Path, tuple[str, list[MarkChange]]] = {}

    def read(self) -> list[MarkChange]:
        """All changes, in no meaningful order. Only files that changed are read again."""
        files = marks_files(self._folder.parent)
        self._read = {path: self._read[path] for path in files if path in self._read}
        for path in files:
            stamp = dates_digest([path])
            if path not in self._read or self._read[path][0] != stamp:
                self._read[path] = (stamp, _changes_in(path))
        return [change for path in files for change in self._read[path][1]]

    def read_whole(self) -> list[MarkChange]:
        """Files of marks only ever grow, so a change that has gone means that marks are lost."""
        changes, out = self.read(), self._folder.parent
        seen = _SeenMarks.read_or_new(out).files
        if lost := seen.keys() - {change.id for change in changes}:
            raise CourseError(
                f"Marks that were in {self._folder / seen[min(lost)]} are gone. Restore that "
                f"file, or delete {out / _SeenMarks.FILE} to go on without them."
            )
        if changes:
            files = {own[-1].id: path.name for path, (_, own) in self._read.items() if own}
            _SeenMarks(files=files).write(out)
        return changes

    def append(self, changes: Iterable[MarkChange]) -> None:
        """Once this returns, the changes are on the disk."""
        if not (new := list(changes)):
            return
        # Forgotten until the write succeeds, so that nothing is ever added to a torn line.
        path, self._own = self._own, None
        if path not in self._read or dates_digest([path]) != self._read[path][0]:
            name = re.sub(r"\W+", "-", new[0].marker).strip("-")[:40] or "marker"
            path = self._folder / f"{name}-{secrets.token_hex(6)}.jsonl"
            self._folder.mkdir(exist_ok=True)
            path.touch()
            share(self._folder.parent)
        with path.open("ab") as file:
            file.write("".join(change.model_dump_json() + "\n" for change in new).encode())
            file.flush()
            os.fsync(file.fileno())
        earlier = self._read[path][1] if path in self._read else []
        self._read[path] = (dates_digest([path]), earlier + new)
        self._own = path


def marks_files(folder: Path) -> list[Path]:
    """A sync client may have renamed the folder to "marks (1)", or a file in it."""
    found = folder.glob(f"{MARKS}*/**/*.jsonl*")
    return sorted(path for path in found if not path.name.startswith("."))


def _changes_in(path: Path) -> list[MarkChange]:
    lines = path.read_bytes().split(b"\n")
    changes = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            data = json.loads(line)
            if isinstance(data, dict) and data.get("format", 1) not in FORMATS:
                raise CourseError(
                    f"{path} holds marks in format {data['format']}, and this tensormark reads "
                    f"up to format {FORMATS[-1]}. Upgrade tensormark."
                )
            changes.append(MarkChange.model_validate(data))
        except ValueError:
            if number == len(lines):  # Torn by a crash, or still being written.
                continue
            raise CourseError(
                f"Line {number} of {path} is not a change to the marks, so a mark may be lost. "
                "Restore the file, or delete that line to go on without it."
            ) from None
    return changes
