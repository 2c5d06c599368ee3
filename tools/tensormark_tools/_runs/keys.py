"""An assignment and its key, from the cache when nothing that they were made from has changed."""

from __future__ import annotations

import contextlib
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from tensormark._grading.grader import Grader, default_route
from tensormark._model.assignment import Assignment
from tensormark._model.key import Key
from tensormark._model.report import Report
from tensormark._model.shipment import release_in
from tensormark._sandbox.interpreters import shared_import
from tensormark_tools._course.cache import Cache
from tensormark_tools._course.layout import Layout, packages_digest

LAST_STAMP = "release.txt"


def load_current(layout: Layout) -> tuple[Assignment, Key]:
    """The key names the release that `build` last wrote, since students can have no later one."""
    sources = layout.sources_digest()
    assignment, key = _stored(layout, sources) or _record(layout, sources)
    with contextlib.suppress(OSError):
        key = replace(key, release=release_in((layout.cache / LAST_STAMP).read_bytes()))
    return assignment, key


def _record(layout: Layout, sources: str) -> tuple[Assignment, Key]:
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
    if not (stored := _cache(layout, sources).read("key")):
        return None
    assignment, key = stored  # The course may have been moved since.
    return replace(assignment, folder=layout.assignment, supplied_folder=layout.solution), key


def store_key(layout: Layout, sources: str, assignment: Assignment, key: Key) -> None:
    """`sources` is the layout's digest from before the course was read."""
    _cache(layout, sources).write("key", (assignment, key))


def _cache(layout: Layout, sources: str) -> Cache:
    return Cache(layout.cache / "key", sources + packages_digest())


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
