"""The worker's own copy of the student's folder, put back as it was after each test."""

from __future__ import annotations

import contextlib
import os
import shutil
import stat
import tempfile
import time
from pathlib import Path

from tensormark._protocol.messages import Settings
from tensormark._support.digests import digest
from tensormark._support.files import remove_tree

_FOLDER = (-1, -1, -1)
_CLOCK_TICK = 0.02  # Writes within one tick of the file system's clock can get the same time.
Stamp = tuple[int, int, int]


class WorkingFolder:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._temporary = os.path.join(settings.scratch, "tmp")
        self._stamps: dict[str, Stamp] = {}
        self._originals: dict[str, str] = {}  # What each file is restored from.
        self._positions: dict[int, int] = {}  # In the files that importing left open.
        self._remembered = False

    def enter(self) -> None:
        """Make the copy, and start where the student's Python would."""
        staged, root = self._settings.staged, self._settings.root
        os.mkdir(self._temporary)
        for parent, _, names in os.walk(staged):
            folder = root + parent[len(staged) :]
            os.mkdir(folder)
            for name in names:
                self._originals[os.path.join(folder, name)] = os.path.join(parent, name)
        self._stamps = dict.fromkeys(self._originals, _FOLDER)
        self._copy(list(self._originals))
        os.chdir(self._settings.home)
        os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "TEMP", "TMP"), self._temporary))
        tempfile.tempdir = self._temporary

    def remember(self) -> None:
        """Take the folder as it is, with whatever importing wrote, as the start of every test."""
        if self._remembered:
            return
        self._remembered = True
        self._positions = _open_files(self._settings.scratch) if self._settings.forks else {}
        copied, self._stamps = self._stamps, {}
        pending = [self._settings.root, self._temporary]
        while pending:
            path = pending.pop()
            self._stamps[path] = _stamp(path)
            if self._stamps[path] == _FOLDER:
                pending += (os.path.join(path, name) for name in os.listdir(path))
            elif self._stamps[path] != copied.get(path):
                self._originals.pop(path, None)
                if stat.S_ISREG(os.lstat(path).st_mode):
                    backup = os.path.join(self._settings.scratch, f"backup-{digest([path])}")
                    self._originals[path] = shutil.copyfile(path, backup)

    def forget(self) -> None:
        """More of the import is about to run, and what that writes is to be remembered too."""
        self._remembered = False

    def restore(self) -> None:
        """Undo a test's changes. Most tests make none, and then this only reads."""
        for descriptor, position in self._positions.items():  # A fork shares these.
            os.lseek(descriptor, position, os.SEEK_SET)
        changed = []
        for path, stamp in self._stamps.items():  # A folder comes before its contents.
            if _stamp(path) != stamp:
                _remove(path)
                if stamp == _FOLDER:
                    os.mkdir(path)
                elif path in self._originals:
                    changed.append(path)
            elif stamp == _FOLDER:
                inside = (os.path.join(path, name) for name in os.listdir(path))
                for added in [one for one in inside if one not in self._stamps]:
                    _remove(added)
        self._copy(changed)

    def restore_artifacts(self) -> None:
        """Undo a top-level statement that saved over a file which was handed in to be tested."""
        for name in self._settings.artifacts:
            path = os.path.join(self._settings.root, *name.split("/"))
            with contextlib.suppress(OSError, KeyError):  # The assignment's own files replace some.
                if _stamp(path) != self._stamps[path]:
                    _remove(path)
                    os.makedirs(os.path.dirname(path), exist_ok=True)
                    self._copy([path])

    def _copy(self, paths: list[str]) -> None:
        for path in paths:
            shutil.copyfile(self._originals[path], path)
            try:
                os.utime(path, (1e9, 1e9))  # Any write then changes its stamp.
            finally:
                self._stamps[path] = _stamp(path)
        if paths and self._stamps[paths[-1]][2] != 10**18:  # The guards may not allow that.
            time.sleep(_CLOCK_TICK)


def _open_files(folder: str) -> dict[int, int]:
    """Return the position of each descriptor that is open on a file under `folder`."""
    positions = {}
    with contextlib.suppress(OSError):
        for descriptor in map(int, os.listdir("/proc/self/fd")):
            with contextlib.suppress(OSError):
                if os.readlink(f"/proc/self/fd/{descriptor}").startswith(folder):
                    positions[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
    return positions


def _stamp(path: str) -> Stamp:
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return (0, 0, 0)
    if stat.S_ISDIR(status.st_mode):
        return _FOLDER
    return status.st_mode, status.st_size, status.st_mtime_ns


def _remove(path: str) -> None:
    if _stamp(path) == _FOLDER:
        remove_tree(Path(path))
    else:
        Path(path).unlink(missing_ok=True)
