"""What grading may say of an untouched starter, although nothing is wrong with it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from tensormark._intake.notes import missing_note
from tensormark._model.assignment import Assignment


def complaints_about_starter(assignment: Assignment, notes: Iterable[str]) -> list[str]:
    """Drop the expected notes: missing artifacts, and cells that try out a blank answer."""
    expected = set(map(missing_note, assignment.artifacts))
    stems = "|".join(name.removesuffix(".ipynb") for name in assignment.notebooks)
    skipped = re.compile(
        rf"({stems})\.py:\d+: (Skipped|Not defined), after (?!ModuleNotFoundError)"
    )
    return [note for note in notes if note not in expected and not skipped.match(note)]
