"""Describe an exception from student code as plain data."""

from __future__ import annotations

import os
import traceback
from typing import Any

from tensormark._support import shorten


class UnavailableError(Exception):
    """A test called something that the submission lacks."""


def _text_of(error: BaseException) -> str:
    try:
        return shorten(str(error), 600)
    except BaseException:
        return ""


def summarise(error: BaseException) -> str:
    return ": ".join(filter(None, [type(error).__name__, _text_of(error)]))


def describe(error: BaseException, root: str) -> dict[str, Any]:
    """Return its kind, its message, and its frames under `root`, outermost first."""
    frames = [
        (frame.f_code.co_filename, line or 0, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    from_adapter = frames[-1][0] == os.path.join(root, "adapters.py")
    kind, message = "exception", summarise(error)
    if isinstance(error, NotImplementedError) and frames[-1][0].startswith(root):
        kind = "unimplemented"
    elif isinstance(error, MemoryError) or "can't allocate memory" in message:
        kind = "memory"
    elif isinstance(error, SystemExit):
        message = f"Your code called exit({_text_of(error)}) where it should have returned."
    elif isinstance(error, UnavailableError) or (
        from_adapter and isinstance(error, AssertionError)
    ):
        message = _text_of(error) or message
        frames = [frame for frame in frames[:-1] if frame[0] != os.path.join(root, "adapters.py")]
    elif isinstance(error, SyntaxError) and (error.filename or "").startswith(root):
        message = shorten(str(error.msg), 600)
        frames[-1] = (str(error.filename), error.lineno or 0, frames[-1][2])
    own = [
        [os.path.relpath(file, root).replace(os.sep, "/"), line, function]
        for file, line, function in frames
        if file.startswith(root)
    ]
    return {"kind": kind, "message": message, "frames": own[-50:]}
