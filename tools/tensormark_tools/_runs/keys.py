"""An assignment and its key, from the cache when nothing that they were made from has changed."""

from __future__ import annotations

import contextlib
from pathlib import Path

from tensormark._grading import Grader, grade
from tensormark._model import (
    Assignment,
    Key,
    Report,
    dump_assignment,
    dump_key,
    load_assignment,
    load_key,
)
from tensormark._support import CourseError, digest, write_atomically
from tensormark_tools._course import Layout


def load_current(layout: Layout) -> tuple[Assignment, Key]:
    sources = layout.sources_digest()
    manifest_path, key_path = layout.cache / "assignment.json", layout.cache / "key.json"
    stamp = layout.cache / "stamp"
    with contextlib.suppress(CourseError, OSError):
        if stamp.read_text() == digest(
            [sources, manifest_path.read_bytes(), key_path.read_bytes()]
        ):
            assignment = load_assignment(manifest_path, layout.assignment, layout.solution)
            return assignment, load_key(key_path)

    # Imported late: validation takes as long as grading a small submission does.
    from tensormark_tools._course import read_source
    from tensormark_tools._runs.recording import record_key

    source = read_source(layout)
    key = record_key(source)
    manifest, stored_key = dump_assignment(source.assignment), dump_key(key)
    write_atomically(manifest_path, manifest)
    write_atomically(key_path, stored_key)
    write_atomically(stamp, digest([sources, manifest, stored_key]).encode())
    return source.assignment, key


def grade_in_course(layout: Layout, submission: Path, device: str) -> Report:
    assignment, key = load_current(layout)
    with Grader(assignment, device, secrets=[*layout.secrets, submission]) as grader:
        return grade(grader, key, submission)
