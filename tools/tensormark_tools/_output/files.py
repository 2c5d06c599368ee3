"""Write a table that a spreadsheet opens as it is, and leave unchanged files alone."""

from __future__ import annotations

import csv
import io
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from tensormark._support.digests import digest
from tensormark._support.files import write_atomically
from tensormark._support.text import printable

# Where Excel splits at semicolons, a formula can also start after one.
_FORMULA_START = re.compile(r"(^|[;\t\n])(?=[\s\"]*[-=+@])")


def refresh(path: Path, content: bytes) -> None:
    """Write a file unless it has this content already, which keeps its date true."""
    with suppress(OSError):
        if path.read_bytes() == content:
            return
    write_atomically(path, content)


def table_bytes(rows: Iterable[Iterable[str]]) -> bytes:
    """Return CSV in which no cell runs as a formula."""
    text = io.StringIO()
    for row in rows:
        csv.writer(text).writerow(_FORMULA_START.sub(r"\1'", printable(cell)) for cell in row)
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read accents.


def share(folder: Path) -> None:
    """Let whoever may write to a folder write to all that we made in it, whatever our umask."""
    status = folder.stat()
    shared = (0o070 if status.st_mode & 0o020 else 0) | (0o007 if status.st_mode & 0o002 else 0)
    if not shared or not hasattr(os, "chown"):
        return
    for path in (path for path in folder.rglob("*") if not path.is_symlink()):
        with suppress(OSError):  # It is another user's, who has shared it already.
            bits = shared if path.is_dir() else shared & 0o666
            path.chmod(path.stat().st_mode | bits)
            os.chown(path, -1, status.st_gid)


def file_digest(path: Path) -> str:
    """Read it in pieces: a class's feedback can be larger than memory."""
    with path.open("rb") as stream:
        return digest(iter(lambda: stream.read(1 << 20), b""))


def dates_digest(paths: Iterable[Path]) -> str:
    """Hash the names, sizes and dates of those that exist, to notice a change without reading."""
    parts = []
    for path in paths:
        with suppress(FileNotFoundError):
            status = path.stat()
            parts.append(f"{path.name} {status.st_size} {status.st_mtime_ns}")
    return digest(parts)
