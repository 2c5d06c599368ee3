"""Open a zip or tar archive, known by its content, as a list of files."""

import importlib
import posixpath
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO

from tensormark._intake.containers.entries import ArchiveEntry, as_files
from tensormark._intake.containers.zips import zip_entries
from tensormark._intake.files import File, Parts
from tensormark._intake.limits import MB, Budget, Unreadable
from tensormark._intake.notes import Unread

_CODECS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ": "lzma"}
_INDEX_BYTES_PER_ENTRY = 160  # What a usual name takes in a zip, so that one limit serves both.


def list_archive(
    archive: File, prefix: Parts, budget: Budget, streams: ExitStack, unread: list[Unread]
) -> list[File]:
    """List an archive's files under `prefix`. They can be read until `streams` is closed."""
    if archive.on_disk:
        try:
            stream: IO[bytes] = streams.enter_context(open(archive.on_disk, "rb"))  # noqa: SIM115
        except OSError as error:
            raise Unreadable(error.strerror) from error
    else:
        stream = _spooled(archive.chunks(), streams)
    if archive.packing != "tar":
        return as_files(zip_entries(stream, budget), prefix, budget)
    damage: list[Exception] = []
    codec = next((name for magic, name in _CODECS.items() if archive.head.startswith(magic)), None)
    if codec:  # A tar has no index, so all of it is unpacked.
        stream = _spooled(_decompressed(codec, stream, budget, damage), streams)
    entries = _tar_entries(stream, budget, damage)
    if damage and not entries:
        raise Unreadable("it is damaged, or compressed without being a zip or tar archive")
    if damage:
        unread.append(Unread(archive.shown, "it is damaged, so only its first files were used"))
    return as_files(entries, prefix, budget)


def _spooled(chunks: Iterator[bytes], streams: ExitStack) -> IO[bytes]:
    stream = streams.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    stream.writelines(chunks)
    stream.seek(0)
    return stream


def _decompressed(
    codec: str, stream: IO[bytes], budget: Budget, damage: list[Exception]
) -> Iterator[bytes]:
    reader = importlib.import_module(codec).open(stream)
    while True:
        try:
            chunk = reader.read1(MB)
        except Exception as error:  # Each codec has its own type.
            damage.append(error)
            return
        if not chunk:
            return
        budget.read.spend(len(chunk))
        yield chunk


class _SmallHeader(tarfile.TarInfo):
    """tarfile reads an extended header whole, whatever size it claims."""

    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> "_SmallHeader":
        header = super().frombuf(buf, encoding, errors)
        if header.size > MB and header.type not in tarfile.REGULAR_TYPES:
            raise tarfile.ReadError("the header is too large")
        return header


def _tar_entries(stream: IO[bytes], budget: Budget, damage: list[Exception]) -> list[ArchiveEntry]:
    headers = []
    try:
        archive = tarfile.TarFile(fileobj=stream, encoding="utf-8", tarinfo=_SmallHeader)
        while budget.index.left >= 0 and (header := archive.next()):
            budget.index.left -= _INDEX_BYTES_PER_ENTRY + len(header.name)
            headers.append(header)
    except Exception as error:  # tarfile reports damage with many types of exception.
        damage.append(error)
    budget.index.spend(0)
    entries = []
    for header in headers:
        if header.issym() or header.islnk():
            # A hard link's target is relative to the archive's root.
            up = "../" * posixpath.normpath(header.name).count("/") if header.islnk() else ""
            target = posixpath.join(up, header.linkname).encode("utf-8", "replace")
            entries.append(ArchiveEntry(header.name, 0, [target].__iter__, is_link=True))
        elif header.isfile() and header.size >= 0:
            chunks = partial(_chunks, archive, header, budget)
            entries.append(ArchiveEntry(header.name, header.size, chunks))
    return entries


def _chunks(archive: tarfile.TarFile, header: tarfile.TarInfo, budget: Budget) -> Iterator[bytes]:
    try:
        stream = archive.extractfile(header)
        while stream and (chunk := stream.read(MB)):
            budget.read.spend(len(chunk))
            yield chunk
    except (tarfile.TarError, OSError, ValueError, OverflowError) as error:
        raise Unreadable("it is cut short") from error
