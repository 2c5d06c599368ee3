"""Turn the entries of any archive into files: safe names, no junk, no links."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tensormark._intake.containers.junk import TELLING_NAMES, is_junk
from tensormark._intake.files import File, Parts, check_depth, points_outside
from tensormark._intake.limits import Budget, Unreadable

_LONGEST_LINK = 4096
_OUTSIDE = re.compile(r"/|[A-Za-z]:|\.\.(/|$)")


class ArchiveEntry(NamedTuple):
    name: str
    size: int
    chunks: Callable[[], Iterator[bytes]]  # For a link, its target, relative to the link's folder.
    is_link: bool = False


def as_files(entries: Sequence[ArchiveEntry], prefix: Parts, budget: Budget) -> list[File]:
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
