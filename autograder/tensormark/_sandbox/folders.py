"""Lay a submission out for workers, with the assignment's own files beside it."""

from __future__ import annotations

import codecs
import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from tensormark._intake import take_in
from tensormark._model import RELEASE_NAMES, Assignment
from tensormark._support import remove_tree

# The student's data files are copied into each test's working folder, smallest first, up to this.
_COPIED_BYTES, _COPIED_FILES = 4 * 2**20, 100


class Folders:
    def __init__(self, assignment: Assignment, submission: Path, workspace: Path) -> None:
        self.assignment = assignment
        self.folder = Path(tempfile.mkdtemp(dir=workspace))
        self.root = self.folder / "submission"
        self.notes = self.folder / "notes"
        self.root.mkdir()
        self.notes.mkdir(0o700)
        self.user: int | None = None
        self.intake = take_in(submission, assignment.hand_in, self.root, RELEASE_NAMES)
        for name in assignment.supplied:
            self._supply(name)
        self.extra_files = self._small_data_files()
        for name in (*assignment.data, "adapters.py"):
            if (assignment.folder / name).exists():
                _copy(assignment.folder / name, self.root / name)

    def open_to(self, user: int | None) -> None:
        """Let this user, and no other, read the submission."""
        self.user = user
        if user is not None:
            for path in (self.root, *self.root.rglob("*")):
                path.chmod(0o755 if path.is_dir() else 0o644)
            os.chown(self.folder, 0, user)
            self.folder.chmod(0o710)

    def new_cell(self, reused: bool) -> dict[str, Any]:
        """Describe the folders for a new worker, which gets a scratch folder of its own."""
        scratch = tempfile.mkdtemp(dir=self.folder)
        if self.user is not None:
            os.chown(scratch, self.user, self.user)
        return {
            "root": str(self.root),
            "scratch": scratch,
            "stubs": self.assignment.stubs,
            "extra_files": self.extra_files,
            "reused": reused,
        }

    def locate(self, file: str, line: int) -> str:
        origin = self.intake.origins.get(file)
        return origin.locate(line) if origin else f"{file}, line {line}"

    def source_line(self, file: str, line: int) -> str:
        if file not in self.intake.origins:  # The name comes from a worker.
            return ""
        lines = (self.root / file).read_text("utf-8", "replace").split("\n")
        return lines[line - 1].strip() if 0 < line <= len(lines) else ""

    def remove(self) -> None:
        remove_tree(self.folder)

    def _supply(self, name: str) -> None:
        ours, staged = self.assignment.supplied_folder / name, self.root / name
        if staged.exists() and name not in self.assignment.read_only:
            return
        if staged.is_dir():
            remove_tree(staged)
        elif staged.exists() and _words(staged) != _words(ours):
            note = f"Your changes to {name} were not used: grading takes the supplied file."
            self.intake = replace(self.intake, notes=(*self.intake.notes, note))
        _copy(ours, staged)

    def _small_data_files(self) -> list[str]:
        files = (path for path in self.root.rglob("*") if path.is_file() and path.suffix != ".py")
        chosen, total = [], 0
        for size, path in sorted((path.stat().st_size, path) for path in files)[:_COPIED_FILES]:
            total += size
            if total <= _COPIED_BYTES:
                chosen.append(path.relative_to(self.root).as_posix())
        return chosen


def _words(path: Path) -> list[bytes]:
    """Saving a file with other line ends is no change."""
    return path.read_bytes().removeprefix(codecs.BOM_UTF8).split()


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
