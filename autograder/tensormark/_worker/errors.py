"""Describe an exception from student code as plain data."""

from __future__ import annotations

import errno
import os
import socket
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path

from tensormark._protocol.calls import Catchable
from tensormark._protocol.messages import Frame, Raised
from tensormark._support.text import shorten

_FORBIDDEN = (
    "Grading forbids the network, files outside your own folder, and reaching other programs."
)
_HUB_IS_OFFLINE = ("LocalEntryNotFoundError", "OfflineModeIsEnabled")


class UnavailableError(Exception):
    """A test called something that the submission lacks."""


_NOT_CATCHABLE = (NotImplementedError, UnavailableError, MemoryError, RecursionError)
_REFUSALS = (errno.EACCES, errno.EPERM, errno.EFBIG)  # The errors that guards and limits cause.


def _text_of(error: BaseException, length: int = 600) -> str:
    try:
        return shorten(str(error), length)
    except BaseException:
        return ""


def summarise(error: BaseException) -> str:
    summary = ": ".join(filter(None, [type(error).__name__, _text_of(error)]))
    if any(type(link).__name__ in _HUB_IS_OFFLINE for link in _chain(error)):
        return f"{type(error).__name__}: {_only_declared_models()}"
    is_denial = any(isinstance(link, (PermissionError, socket.gaierror)) for link in _chain(error))
    return f"{summary.rstrip('.')}. {_FORBIDDEN}" if is_denial else summary


def _only_declared_models() -> str:
    """The libraries' own message advises checking the connection, which would not help."""
    offered = Path(os.environ.get("HF_HUB_CACHE", "")).glob("models--*")
    names = sorted(path.name.removeprefix("models--").replace("--", "/") for path in offered)
    return (
        "That model or file is not available. Grading is offline, and has only the `models` that "
        f"the assignment declares, by these exact names: {', '.join(names) or 'none'}."
    )


def _chain(error: BaseException | None, most: int = 10) -> Iterator[BaseException]:
    """Yield an error and those that led to it, since libraries wrap what the guards raise."""
    if error is not None and most:
        yield error
        yield from _chain(error.__cause__ or error.__context__, most - 1)


def catchable(error: BaseException) -> Catchable | None:
    """Describe an exception for `pytest.raises`, unless a stub or a limit led to it."""
    for link in _chain(error):
        is_refusal = isinstance(link, OSError) and link.errno in _REFUSALS
        if is_refusal or isinstance(link, _NOT_CATCHABLE) or not isinstance(link, Exception):
            return None
    classes = [kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins"]
    return classes, _text_of(error, 10_000)


def describe(error: BaseException, root: str) -> Raised:
    """Describe an exception, with only those of its frames that are in files under `root`."""
    frames = [
        (frame.f_code.co_filename, line or 0, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    adapters = getattr(sys.modules.get("adapters"), "__file__", None)
    kind, message = "exception", summarise(error)
    caught = None
    if isinstance(error, NotImplementedError) and frames[-1][0].startswith(root):
        kind = "unimplemented"
    elif isinstance(error, MemoryError) or "can't allocate memory" in message:
        kind = "memory"
    elif isinstance(error, SystemExit):
        message = f"Your code called exit({_text_of(error)}) where it should have returned."
    elif isinstance(error, UnavailableError) or (
        frames[-1][0] == adapters and isinstance(error, AssertionError) and error.args
    ):
        message = _text_of(error) or message
        frames = [frame for frame in frames[:-1] if frame[0] != adapters]
    elif isinstance(error, SyntaxError) and (error.filename or "").startswith(root):
        message = shorten(str(error.msg), 600)
        frames[-1] = (str(error.filename), error.lineno or 0, frames[-1][2])
    else:
        caught = catchable(error)
    return Raised(kind, message, frames_under(root, frames), caught)


def frames_under(root: str, frames: list[tuple[str, int, str]]) -> list[Frame]:
    """Return the last frames that are in the submission, with paths from its folder."""
    own = (frame for frame in frames if frame[0].startswith(root))
    return [Frame(path_in(root, file), line, function) for file, line, function in own][-50:]


def path_in(root: str, file: str) -> str:
    return os.path.relpath(file, root).replace(os.sep, "/")
