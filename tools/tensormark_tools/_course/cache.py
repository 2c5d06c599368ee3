"""Keep what can be made again, for as long as what it was made from stays the same."""

from __future__ import annotations

import contextlib
import pickle
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from tensormark._support.digests import digest
from tensormark._support.files import write_atomically

Value = TypeVar("Value")
_KEPT_SECONDS = 7 * 24 * 3600


class Cache:
    """One file for each name. A new value replaces the old one, so edits do not make it grow."""

    def __init__(self, folder: Path, version: str) -> None:
        """What was stored under another `version` is never read."""
        self._folder = folder
        self._version = version
        self._used: set[Path] = set()

    def remember(
        self, name: str, inputs: Iterable[bytes | str], make: Callable[[], Value]
    ) -> Value:
        """Return what `make` gave for these inputs. If it raises, nothing is kept."""
        stamp = digest(inputs)
        stored: tuple[str, Value] | None = self.read(name)
        if stored is None or stored[0] != stamp:
            stored = stamp, make()
            self.write(name, stored)
        return stored[1]

    def read(self, name: str) -> Any:
        """Return None for an entry that is missing, damaged or of another version."""
        try:
            checksum, _, content = self._path(name).read_bytes().partition(b"\n")
        except OSError:
            return None
        return pickle.loads(content) if checksum == self._checksum(content) else None

    def write(self, name: str, value: object) -> None:
        content = pickle.dumps(value)
        with contextlib.suppress(OSError):  # A full disk then costs only time.
            write_atomically(self._path(name), self._checksum(content) + b"\n" + content)

    def forget_unused(self) -> None:
        """Remove each entry that this object has not used, once it is a week old."""
        for path in set(self._folder.glob("[!.]*")) - self._used:
            with contextlib.suppress(OSError):
                if time.time() - path.stat().st_mtime > _KEPT_SECONDS:
                    path.unlink()

    def _checksum(self, content: bytes) -> bytes:
        return digest([self._version, content]).encode()

    def _path(self, name: str) -> Path:
        path = self._folder / digest([name])[:32]
        self._used.add(path)
        return path
