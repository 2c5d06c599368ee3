"""`check.py --watch`: notice when the student saves their work."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from tensormark._intake.containers.junk import is_junk
from tensormark._intake.names import declares_code
from tensormark._model.assignment import GRADER_FOLDER, Assignment

_POLL_SECONDS = 0.05


def saves(assignment: Assignment) -> Iterator[None]:
    """Yield at once, and then after each save. One that comes during a check is not missed."""
    checked, before = None, _stamps(assignment)
    while True:
        now = _stamps(assignment)
        # An editor may save in several steps, so wait until two looks agree.
        if now == before and now != checked:
            checked = now
            yield
        before = now
        time.sleep(_POLL_SECONDS)


def _stamps(assignment: Assignment) -> dict[str, tuple[int, int]]:
    """Look only at code, answers and artifacts, since training may write logs all the time."""
    named = [*assignment.artifacts, *(question.file for question in assignment.questions)]
    paths = [os.path.join(assignment.folder, name) for name in named]
    for parent, folders, files in os.walk(assignment.folder):
        siblings, parent_name = {*folders, *files}, os.path.basename(parent)
        own = {name for name in siblings if not is_junk(name, parent_name, siblings)}
        folders[:] = [name for name in folders if name in own and name != GRADER_FOLDER]
        paths += [
            os.path.join(parent, name) for name in files if name in own and declares_code(name)
        ]
    stamps = {}
    for path in paths:
        with suppress(OSError):
            status = os.stat(path)
            stamps[path] = status.st_mtime_ns, status.st_size
    return stamps
