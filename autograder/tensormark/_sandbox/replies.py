"""Read what a worker sent, believing none of it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, TypeVar

from tensormark._protocol.calls import Catchable
from tensormark._protocol.codec import CodecError, decode
from tensormark._protocol.messages import Frame, Raised, unpack
from tensormark._support.text import printable, shorten

Expected = TypeVar("Expected", bound=tuple[Any, ...])
_DUMPED_FRAME = re.compile(r'^  File "(.*)", line (\d{1,9}) in (.*)$', re.MULTILINE)


@dataclass
class StudentError(Exception):
    """A call did not return a value."""

    kind: str
    message: str = ""
    frames: tuple[Frame, ...] = ()  # Outermost first.
    catchable: Catchable | None = None


def read_reply(message: bytes, limit: float, *kinds: type[Expected]) -> Expected:
    """Return a reply of one of these kinds, or raise the error that it stands for."""
    try:
        reply: Any = unpack(message, *kinds, Raised, limit=limit)
    except CodecError:
        raise StudentError("garbled") from None
    if isinstance(reply, Raised):
        kind = reply.kind if reply.kind in ("unimplemented", "memory", "forbidden") else "exception"
        frames = tuple(Frame(clean(file), line, clean(name)) for file, line, name in reply.frames)
        raise StudentError(kind, clean(reply.message), frames, reply.catchable)
    expected: Expected = reply
    return expected


def read_value(message: bytes, limit: float) -> Any:
    try:
        return decode(message, limit)
    except CodecError:
        raise StudentError("garbled") from None


def clean(text: str) -> str:
    return printable(shorten(text, 800))


def read_stack(dump: str, root: str) -> tuple[Frame, ...]:
    """Return the student's frames from the latest of faulthandler's dumps, outermost first."""
    prefix = root.encode("ascii", "backslashreplace").decode()  # As faulthandler writes it.
    for thread in reversed(re.split(r"most recent call first\):", dump)):  # The main one is last.
        frames = [
            Frame(clean(_unescaped(file[len(prefix) + 1 :])), int(line), clean(_unescaped(name)))
            for file, line, name in _DUMPED_FRAME.findall(thread)
            if file.startswith(prefix)
        ]
        if frames:
            return tuple(reversed(frames))
    return ()


def _unescaped(text: str) -> str:
    """Undo faulthandler's escapes of letters beyond ASCII. Other backslashes are Windows'."""
    escape = r"\\x([89a-f][0-9a-f])|\\u([0-9a-f]{4})"
    return re.sub(escape, lambda m: chr(int(m[1] or m[2], 16)), text).replace("\\", "/")


def cause_of_death(status: int, dump: str) -> str:
    """Say why a process ended, from its exit status and what faulthandler wrote."""
    recursion = "which endless recursion can cause"
    if status == -6 or "Fatal Python error: Aborted" in dump:
        return "it aborted (SIGABRT), as os.abort() does"
    if status == -11 or "Fatal Python error: Segmentation fault" in dump:
        return f"a segmentation fault (SIGSEGV), {recursion}"
    if status == -9:
        return "it was killed (SIGKILL), which often means that memory ran out"
    if status < 0:
        return f"it was ended by signal {-status}"
    if status >= 0xC0000000:  # Windows gives the code of the exception that ended it.
        causes = {
            0xC0000005: "an access violation (a segmentation fault)",
            0xC00000FD: f"a stack overflow, {recursion}",
            0xC0000409: "it aborted, as os.abort() does",
        }
        return causes.get(status, f"it crashed with Windows error {status:#x}")
    return f"it exited with status {status}, as os._exit() does"
