"""Write a release's files, without losing any file or edit that `build` did not make itself."""

from __future__ import annotations

import itertools
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from tensormark._support.digests import digest
from tensormark._support.errors import CourseError
from tensormark._support.files import read_versioned, versioned_bytes, write_atomically
from tensormark_tools._course.layout import Layout

_FORMAT = 1
_RECORD = "built.json"


@dataclass
class BuildRecord:
    """What earlier builds wrote. Both maps are by a file's path from the course."""

    digests: dict[str, str] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)  # The `sources_digest` at that time.


def read_record(layout: Layout) -> BuildRecord:
    with suppress(CourseError, TypeError):  # With no record, every file is taken to be staff's.
        return BuildRecord(**read_versioned(layout.cache / _RECORD, _FORMAT))
    return BuildRecord()


def is_current(layout: Layout, path: Path) -> bool:
    """Tell whether `build` wrote this file from the sources as they are now."""
    return read_record(layout).sources.get(_name(path, layout)) == layout.sources_digest()


def write_outputs(layout: Layout, sources: str, folders: dict[Path, dict[str, bytes]]) -> list[str]:
    """Fill each folder with its files. Return a warning for each file of which a copy was kept."""
    record, warnings = read_record(layout), []

    def is_ours(path: Path) -> bool:
        return record.digests.get(_name(path, layout)) == digest([path.read_bytes()])

    for folder, files in folders.items():
        paths = {folder / name: content for name, content in files.items()}
        for path in filter(Path.is_file, (layout.course / name for name in record.digests)):
            if path.is_relative_to(folder) and path not in paths and is_ours(path):
                path.unlink()
        for path, content in paths.items():
            if not path.is_file() or path.read_bytes() != content:
                if path.is_file() and not is_ours(path):
                    kept = _keep_a_copy(path, folder)
                    warnings.append(
                        f"{path} may hold your edits, so its old content is kept as {kept}."
                    )
                write_atomically(path, content)
            record.digests[_name(path, layout)] = digest([content])
            record.sources[_name(path, layout)] = sources
    write_atomically(layout.cache / _RECORD, versioned_bytes(_FORMAT, asdict(record)))
    return warnings


def _name(path: Path, layout: Layout) -> str:
    """A relative name stays true when the course is moved."""
    path = path.parent.resolve() / path.name
    return str(path.relative_to(layout.course) if path.is_relative_to(layout.course) else path)


def _keep_a_copy(path: Path, folder: Path) -> Path:
    replaced = folder.parent / ".replaced"
    write_atomically(replaced / ".gitignore", b"*\n")
    places = (
        replaced / f"{folder.name}-{n}" / path.relative_to(folder) for n in itertools.count(1)
    )
    kept = next(place for place in places if not place.exists())
    write_atomically(kept, path.read_bytes())
    return kept
