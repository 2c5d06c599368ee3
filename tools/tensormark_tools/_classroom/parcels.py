"""One hand-in's files: their fingerprint, and a zip of them that a grader can take anywhere.

Entries of a zipped download are copied still compressed. Only intake unpacks them, under its
limits for one submission, so a bomb or a damaged entry costs nobody else anything.
"""

from __future__ import annotations

import hashlib
import os
import stat
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tensormark._intake import (
    ARCHIVE_SUFFIXES,
    MAX_KEPT_BYTES,
    MB,
    Budget,
    Refusal,
    declares_code,
    list_folder,
)
from tensormark._support import printable
from tensormark_tools._classroom.download import DiskItem, Item, ZipItem
from tensormark_tools._classroom.roster import Handin

_SIZES_FOLLOW = 0x8


@dataclass(frozen=True)
class _Piece:
    name: str
    size: int
    chunks: Callable[[], Iterator[bytes]]
    entry: zipfile.ZipInfo | None = None  # Set when the chunks are compressed as it says.


def fingerprint(handin: Handin) -> str:
    """Hash names and contents. Dates and junk in folders do not count."""
    hashed, notes = hashlib.sha256(), list[str]()
    try:
        for piece in _pieces(handin, notes):
            hashed.update(repr((piece.name, piece.size, piece.entry and piece.entry.CRC)).encode())
            for chunk in piece.chunks():
                hashed.update(chunk)
    except (Refusal, OSError) as error:  # Grading meets it again, and reports it.
        notes.append(str(error))
    hashed.update(repr(notes).encode())
    return hashed.hexdigest()


def path_on_disk(handin: Handin) -> Path | None:
    """Return the hand-in's own path, if it can be graded where it lies."""
    match handin.items:
        case [(name, DiskItem() as item)] if name in ("", item.name):
            return item.path
    return None


def pack(handin: Handin, target: Path) -> list[str]:
    """Write the hand-in as a zip, and return notes for the student. This can raise Refusal."""
    notes: list[str] = []
    with zipfile.ZipFile(target, "w") as archive:
        for piece in {piece.name: piece for piece in _pieces(handin, notes)}.values():
            if piece.entry:
                _copy_compressed(piece, piece.entry, archive)
                continue
            header = zipfile.ZipInfo(piece.name)
            with archive.open(header, "w") as stream:
                for chunk in piece.chunks():
                    stream.write(chunk)
    return notes


def _pieces(handin: Handin, notes: list[str]) -> Iterator[_Piece]:
    budget = Budget()
    for name, item in handin.items:
        for piece in _pieces_of(name, item, budget, notes):
            may_be_work = declares_code(piece.name) or piece.name.lower().endswith(ARCHIVE_SUFFIXES)
            if piece.size > MAX_KEPT_BYTES and not may_be_work:  # Intake would not read it.
                limit = MAX_KEPT_BYTES // MB
                notes.append(f"{printable(piece.name)} was left out: it is past {limit} MB.")
                continue
            budget.unpacked.spend(piece.entry.compress_size if piece.entry else piece.size)
            yield piece


def _pieces_of(name: str, item: Item, budget: Budget, notes: list[str]) -> Iterator[_Piece]:
    if isinstance(item, ZipItem):
        for path, entry in item.files(name):
            yield _Piece(path, entry.file_size, partial(item.archive.packed, entry), entry)
    elif item.is_folder:
        for file in list_folder(item.path, budget, notes):
            assert file.on_disk
            path = "/".join(filter(None, (name, *file.parts))).encode(errors="replace").decode()
            yield _Piece(path, file.size, partial(_chunks, file.on_disk))
    elif stat.S_ISREG((status := item.path.stat()).st_mode):
        yield _Piece(name, status.st_size, partial(_chunks, item.path))


def _chunks(path: str | os.PathLike[str]) -> Iterator[bytes]:
    with open(path, "rb") as stream:
        yield from iter(partial(stream.read, MB), b"")


def _copy_compressed(piece: _Piece, entry: zipfile.ZipInfo, archive: zipfile.ZipFile) -> None:
    """zipfile has no call for this, so write the entry, and let it add that to the index."""
    header = zipfile.ZipInfo(piece.name)
    for field in ("compress_type", "compress_size", "file_size", "CRC", "external_attr"):
        setattr(header, field, getattr(entry, field))
    header.flag_bits = entry.flag_bits & ~_SIZES_FOLLOW
    assert archive.fp
    header.header_offset = archive.fp.tell()
    archive.fp.write(header.FileHeader(zip64=True))
    archive.fp.writelines(piece.chunks())
    archive.filelist.append(header)
    archive.start_dir = archive.fp.tell()
