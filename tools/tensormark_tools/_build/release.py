"""Build a release in memory, check it, and only then write it."""

from __future__ import annotations

import io
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

from tensormark._model.assignment import Assignment
from tensormark._model.key import Key
from tensormark._model.shipment import stamp_of
from tensormark._support.errors import CourseError
from tensormark._support.files import write_atomically
from tensormark_tools._build.contents import (
    autograder_files,
    release_version,
    starter_files,
    student_files,
    written_files,
)
from tensormark_tools._build.handout import make_handout
from tensormark_tools._build.leaks import find_leaks, find_solutions
from tensormark_tools._build.replay import replaying
from tensormark_tools._build.writing import write_outputs
from tensormark_tools._course.layout import Layout
from tensormark_tools._course.source import read_source
from tensormark_tools._course.templates import Files
from tensormark_tools._runs.keys import LAST_STAMP, store_key
from tensormark_tools._runs.recording import record_reference, shortfall_warnings, with_signatures
from tensormark_tools._runs.runner import Runner


@dataclass(frozen=True)
class BuiltRelease:
    layout: Layout
    sources: str
    assignment: Assignment
    key: Key
    starter: Files
    student_zip: bytes
    autograder_zip: bytes
    warnings: list[str]


def make_release(layout: Layout) -> BuiltRelease:
    source = read_source(layout)  # First, since it may record the models' revisions.
    sources = layout.sources_digest()
    _refuse(find_solutions(source, written_files(source)), layout)  # Before a long recording.
    with Runner(source) as runner:
        key = record_reference(runner)
        # Signatures change no score, so the zips can be tried while those are recorded.
        with replaying(runner, key):
            key = with_signatures(runner, key)
            store_key(layout, sources, source.assignment, key)
            key = replace(key, release=release_version(source, key))
            student, autograder = student_files(source, key), autograder_files(source, key)
            _refuse(find_leaks(source, key, student, autograder), layout)
            zips = _zip(student), _zip(autograder)
    warnings = [*shortfall_warnings(layout.name, key), *make_handout(source).warnings]
    return BuiltRelease(
        layout, sources, source.assignment, key, starter_files(source), *zips, warnings
    )


def _refuse(leaks: list[str], layout: Layout) -> None:
    if leaks:
        advice = (
            "Remove each, or list a line that is no secret under not_secret in assignment.toml."
        )
        raise CourseError(
            "\n  ".join([f"The release of {layout.name} would leak:", *leaks, advice])
        )


def write_release(release: BuiltRelease, out: Path) -> list[Path]:
    """Write the zips and refresh the starter. Return the zips' paths.

    If a file that staff may have edited is replaced, the release gains a warning.
    """
    layout, folder = release.layout, out / release.layout.name
    zips = {"student.zip": release.student_zip, "autograder.zip": release.autograder_zip}
    folders = {folder: zips, layout.starter: release.starter}
    release.warnings.extend(write_outputs(layout, release.sources, folders))
    write_atomically(layout.cache / LAST_STAMP, stamp_of(release.key.release).encode())
    return [folder / name for name in zips]


def _zip(files: Files) -> bytes:
    """Fix the order, dates and modes, so that the same sources give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
            entry.create_system = 3  # Unix, so that the mode counts.
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
