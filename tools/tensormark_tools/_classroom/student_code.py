"""A student's code.json: the text of their modules as graded, by staged file name."""

from __future__ import annotations

import json
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from tensormark._intake.limits import MB, Refusal
from tensormark._intake.pipeline import take_in
from tensormark._model.assignment import RELEASE_NAMES
from tensormark._support.files import remove_tree
from tensormark_tools._classroom.downloads.handins import Attempt
from tensormark_tools._classroom.downloads.unpacking import path_on_disk
from tensormark_tools._classroom.running.batch import DISK_FULL, Batch

CODE_FILE = "code.json"
_FORMAT = 1
_MAX_HELPER_BYTES = 2 * MB  # More is a library that was handed in along with the work.


def read_code(batch: Batch, attempt: Attempt) -> dict[str, str]:
    """Return the required modules, then the helpers. A notebook is the module it amounts to."""
    with ExitStack() as cleanup:
        staged = Path(tempfile.mkdtemp(dir=batch.scratch))
        cleanup.callback(remove_tree, staged)
        try:
            path = path_on_disk(attempt) or cleanup.enter_context(batch.unpacked(attempt))[0]
            intake = take_in(
                path, batch.assignment.hand_in, staged, RELEASE_NAMES, batch.assignment.name
            )
        except (Refusal, OSError) as error:  # Grading meets these too, and reports them.
            if isinstance(error, OSError) and error.errno in DISK_FULL:
                raise
            return {}
        names, room = list(intake.modules.values()), _MAX_HELPER_BYTES
        for name in sorted(intake.origins.keys() - names, key=lambda one: (one.count("/"), one)):
            if (size := (staged / name).stat().st_size) <= room:
                names.append(name)
                room -= size
        return {name: (staged / name).read_text("utf-8", "replace") for name in names}


def dump_code(files: dict[str, str]) -> bytes:
    return json.dumps({"format": _FORMAT, "files": files}).encode()


def load_code(folder: Path) -> dict[str, str] | None:
    """Return what a student's folder holds, unless it is missing, damaged or of another format."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        stored = json.loads((folder / CODE_FILE).read_bytes())
        if stored["format"] == _FORMAT:
            return {name: str(text) for name, text in stored["files"].items()}
    return None
