"""An assignment and its key, from the cache when nothing that they were made from has changed."""

from __future__ import annotations

import contextlib
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from tensormark._grading.grader import Grader, default_route
from tensormark._model.assignment import Assignment, dump_assignment, load_assignment
from tensormark._model.key import Key, dump_key, load_key
from tensormark._model.report import Report
from tensormark._model.shipment import release_in
from tensormark._sandbox.interpreters import shared_import
from tensormark._support.digests import digest
from tensormark._support.errors import CourseError
from tensormark._support.files import write_atomically
from tensormark_tools._course.layout import Layout, packages_digest

_FILES = ("assignment.json", "key.json", "stamp")
LAST_STAMP = "release.txt"


def load_current(layout: Layout) -> tuple[Assignment, Key]:
    """The key names the release that `build` last wrote, since students can have no later one."""
    assignment, key = _load_or_record(layout)
    with contextlib.suppress(OSError):
        key = replace(key, release=release_in((layout.cache / LAST_STAMP).read_bytes()))
    return assignment, key


def _load_or_record(layout: Layout) -> tuple[Assignment, Key]:
    sources = layout.sources_digest()
    if stored := _stored(layout, sources):
        return stored

    # Imported late: validation takes as long as grading a small submission does.
    from tensormark_tools._course.source import read_source
    from tensormark_tools._runs.recording import record_key
    from tensormark_tools._runs.runner import Runner

    source = read_source(layout)
    with Runner(source) as runner:
        recorded = record_key(runner)
    store_key(layout, sources, source.assignment, recorded)
    return source.assignment, recorded


def _stored(layout: Layout, sources: str) -> tuple[Assignment, Key] | None:
    with contextlib.suppress(CourseError, OSError):
        manifest, key, stamp = (layout.cache / name for name in _FILES)
        if stamp.read_bytes() == _stamp(sources, manifest.read_bytes(), key.read_bytes()):
            return load_assignment(manifest, layout.assignment, layout.solution), load_key(key)
    return None


def store_key(layout: Layout, sources: str, assignment: Assignment, key: Key) -> None:
    """`sources` is the layout's digest from before the course was read."""
    contents = dump_assignment(assignment), dump_key(key)
    for name, content in zip(_FILES, (*contents, _stamp(sources, *contents)), strict=True):
        write_atomically(layout.cache / name, content)


def _stamp(sources: str, manifest: bytes, key: bytes) -> bytes:
    return digest([sources, packages_digest(), manifest, key]).encode()


def import_early(layout: Layout, secrets: list[Path]) -> AbstractContextManager[int | None]:
    """Start importing a class's packages while the command still imports its own, if it can."""
    stored = default_route() == "fork" and _stored(layout, layout.sources_digest())
    if not stored:
        return contextlib.nullcontext()
    return shared_import(stored[0], [*layout.secrets, *secrets])


def grade_in_course(layout: Layout, submission: Path, device: str) -> Report:
    assignment, key = load_current(layout)
    with Grader(assignment, device, secrets=[*layout.secrets, submission]) as grader:
        from tensormark._grading.scoring import grade  # Late, while the grader starts.

        return grade(grader, key, submission)
