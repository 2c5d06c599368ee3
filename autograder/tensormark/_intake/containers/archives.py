"""Open a zip or tar archive as a list of files, within a submission's limits."""

import importlib
import io
import posixpath
import re
import stat
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from tensormark._intake.containers.junk import TELLING_NAMES, is_junk
from tensormark._intake.files import File, Parts, check_depth, points_outside, try_writing
from tensormark._intake.limits import MB, Budget, Refusal, Unreadable
from tensormark._intake.notes import bounded, unread_note

_CODECS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ": "lzma"}
_INDEX_BYTES_PER_ENTRY = 160  # What a usual name takes in a zip, so that one limit serves both.
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
# zipfile unpacks all the bzip2 or LZMA that it has read at once, and 40 bytes can hold 45 MB.
_UNBOUNDED_METHODS = (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_SMALL_STEP = 32
_LONGEST_LINK = 4096
_OUTSIDE = re.compile(r"/|[A-Za-z]:|\.\.(/|$)")


class ArchiveEntry(NamedTuple):
    name: str
    size: int
    chunks: Callable[[], Iterator[bytes]]  # For a link, its target, relative to the link's folder.
    is_link: bool = False


def list_archive(
    archive: File, prefix: Parts, budget: Budget, streams: ExitStack, unread: list[str]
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
        return _as_files(_zip_entries(stream, budget), prefix, budget)
    damage: list[Exception] = []
    codec = next((name for magic, name in _CODECS.items() if archive.head.startswith(magic)), None)
    if codec:  # A tar has no index, so all of it is unpacked.
        stream = _spooled(_decompressed(codec, stream, budget, damage), streams)
    entries = _tar_entries(stream, budget, damage)
    if damage and not entries:
        raise Unreadable("it is damaged, or compressed without being a zip or tar archive")
    if damage:
        unread.append(
            unread_note(archive.shown, "it is damaged, so only its first files were used")
        )
    return _as_files(entries, prefix, budget)


def _spooled(chunks: Iterator[bytes], streams: ExitStack) -> IO[bytes]:
    stream = streams.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    stream.writelines(chunks)
    stream.seek(0)
    return stream


def _decompressed(
    codec: str, stream: IO[bytes], budget: Budget, damage: list[Exception]
) -> Iterator[bytes]:
    reader = importlib.import_module(codec).open(stream)
    try:
        while chunk := reader.read1(MB):
            budget.read.spend(len(chunk))
            yield chunk
    except Refusal:
        raise
    except Exception as error:  # Each codec has its own type.
        damage.append(error)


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
            chunks = partial(_tar_chunks, archive, header, budget)
            entries.append(ArchiveEntry(header.name, header.size, chunks))
    return entries


def _tar_chunks(
    archive: tarfile.TarFile, header: tarfile.TarInfo, budget: Budget
) -> Iterator[bytes]:
    try:
        stream = archive.extractfile(header)
        while stream and (chunk := stream.read(MB)):
            budget.read.spend(len(chunk))
            yield chunk
    except (tarfile.TarError, OSError, ValueError, OverflowError) as error:
        raise Unreadable("it is cut short") from error


def entry_name(entry: zipfile.ZipInfo) -> str:
    """The format says cp437 unless flagged, but macOS writes UTF-8 without the flag."""
    if not entry.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


def unpack_entries(
    archive: zipfile.ZipFile, entries: Sequence[tuple[str, zipfile.ZipInfo]], into: Path
) -> list[str]:
    """Write one student's entries of a class download into a folder, under the names given.

    Junk is skipped. Returns a note for each file that is left out, and raises `Refusal` past a
    submission's limits. A full disk raises OSError.
    """
    budget = Budget()
    into.mkdir(parents=True, exist_ok=True)
    notes = []
    for file in _as_files([_entry(archive, *named, budget) for named in entries], (), budget):
        try:
            if not try_writing(into.joinpath(*file.parts), file.chunks()):
                notes.append(f"{file.shown} was left out: no file can have that name here.")
        except Unreadable as error:
            notes.append(unread_note(file.shown, error))
    return list(bounded(notes))


def _zip_entries(stream: IO[bytes], budget: Budget) -> list[ArchiveEntry]:
    metered = _IndexMeter(stream, budget)
    try:
        archive = zipfile.ZipFile(cast("IO[bytes]", metered))
    except Refusal:
        raise
    except Exception as error:  # zipfile reports damage with many types of exception.
        raise Unreadable("it is empty, damaged or cut short") from error
    metered.is_on = False
    return [_entry(archive, entry_name(info), info, budget) for info in archive.infolist()]


class _IndexMeter:
    """Charges for a zip's index before zipfile parses it, since that takes far more memory."""

    def __init__(self, stream: IO[bytes], budget: Budget) -> None:
        self._stream, self._budget, self.is_on = stream, budget, True

    def read(self, size: int = -1) -> bytes:
        if self.is_on and size > 0:
            start = self._stream.tell()
            available = self._stream.seek(0, io.SEEK_END) - start
            self._stream.seek(start)
            self._budget.index.spend(min(size, available))
        return self._stream.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _entry(
    archive: zipfile.ZipFile, name: str, info: zipfile.ZipInfo, budget: Budget
) -> ArchiveEntry:
    is_link = stat.S_ISLNK(info.external_attr >> 16)
    return ArchiveEntry(name, info.file_size, partial(_zip_chunks, archive, info, budget), is_link)


def _zip_chunks(archive: zipfile.ZipFile, info: zipfile.ZipInfo, budget: Budget) -> Iterator[bytes]:
    if info.flag_bits & _ENCRYPTED:
        raise Unreadable("it is protected by a password")
    step = _SMALL_STEP if info.compress_type in _UNBOUNDED_METHODS else MB
    # Charge for the packed size too: many entries could share input that unpacks to nothing.
    budget.read.spend(max(info.compress_size - info.file_size, 0))
    try:
        with archive.open(info) as opened:
            stream = cast("zipfile.ZipExtFile", opened)
            stream.MIN_READ_SIZE = step
            while chunk := stream.read1(step):
                budget.read.spend(len(chunk))
                yield chunk
    except Refusal:
        raise
    except NotImplementedError as error:
        raise Unreadable("it uses an unusual compression method") from error
    except Exception as error:  # Each codec has its own type.
        raise Unreadable("it is damaged") from error


def _as_files(entries: Sequence[ArchiveEntry], prefix: Parts, budget: Budget) -> list[File]:
    """Turn the entries of any archive into files: safe names, no junk, no links."""
    paths = [_split(entry.name) for entry in entries]
    telling: dict[Parts, set[str]] = {}
    for parts in paths:
        for depth, part in enumerate(parts):
            if part in TELLING_NAMES:
                telling.setdefault(parts[:depth], set()).add(part)

    # Of two entries with one name the later counts, as it does when unpacking.
    regular: dict[Parts, ArchiveEntry] = {}
    links: dict[Parts, ArchiveEntry] = {}
    for parts, entry in zip(paths, entries, strict=True):
        if not parts or any(
            is_junk(part, parts[depth - 1] if depth else "", telling.get(parts[:depth], ()))
            for depth, part in enumerate(parts)
        ):
            continue
        budget.entries.spend(1)
        budget.unpacked.spend(entry.size)
        if not entry.name.endswith(("/", "\\")):
            (links if entry.is_link else regular)[parts] = entry
    for parts, link in links.items():
        if (target := _follow(parts, link)) in regular:
            regular[parts] = regular[target]
    return [File(prefix + parts, entry.size, entry.chunks) for parts, entry in regular.items()]


def _split(name: str) -> Parts:
    path = posixpath.normpath(name.replace("\\", "/"))
    if name != "/" and _OUTSIDE.match(path):  # Dropbox writes an entry "/" for the root.
        raise points_outside(name)
    parts = tuple(part for part in path.split("/") if part not in ("", "."))
    check_depth(parts)
    return parts


def _follow(parts: Parts, link: ArchiveEntry) -> Parts:
    try:
        content = b"".join(link.chunks()) if link.size <= _LONGEST_LINK else b""
    except Unreadable:
        return ()
    target = content.decode("utf-8", "replace").replace("\\", "/")
    path = posixpath.normpath(posixpath.join(*parts[:-1], target))
    if re.match("[A-Za-z]:", target) or _OUTSIDE.match(path):
        raise points_outside("/".join(parts))
    return tuple(path.split("/"))
