"""Read what a worker sent, believing none of it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from tensormark._protocol import CodecError, decode
from tensormark._support import printable, shorten

_DUMPED_FRAME = re.compile(r'^  File "(.*)", line (\d{1,9}) in (.*)$', re.MULTILINE)


class Frame(NamedTuple):
    file: str  # Relative to the submission.
    line: int
    function: str


@dataclass
class StudentError(Exception):
    """A call did not return a value."""

    kind: str
    message: str = ""
    frames: tuple[Frame, ...] = ()  # Outermost first.


def fits(value: Any, form: Any) -> bool:
    """Match a type, `[form]` for a list of them, or a tuple of forms."""
    if isinstance(form, list):
        return isinstance(value, list) and all(fits(item, form[0]) for item in value)
    if isinstance(form, tuple):
        sized = isinstance(value, (list, tuple)) and len(value) == len(form)
        return sized and all(map(fits, value, form))
    return type(value) is form


def read_reply(message: bytes, limit: float, **fields: Any) -> dict[str, Any]:
    """Return a reply that has exactly these fields, or raise the error that it stands for."""
    reply = read_value(message, limit)
    if _has(reply, {"error": dict}):
        error = reply["error"]
        if _has(error, {"kind": str, "message": str, "frames": [(str, int, str)]}):
            known = error["kind"] in ("unimplemented", "memory")
            frames = tuple(Frame(clean(f), line, clean(name)) for f, line, name in error["frames"])
            raise StudentError(
                error["kind"] if known else "exception", clean(error["message"]), frames
            )
    if not _has(reply, fields):
        raise StudentError("garbled")
    return dict(reply)


def read_value(message: bytes, limit: float) -> Any:
    try:
        return decode(message, limit)
    except CodecError:
        raise StudentError("garbled") from None


def _has(reply: Any, fields: dict[str, Any]) -> bool:
    if not isinstance(reply, dict) or reply.keys() != fields.keys():
        return False
    return all(fits(reply[name], form) for name, form in fields.items())


def clean(text: str) -> str:
    return printable(shorten(text, 800))


def read_stack(dump: str, root: str) -> tuple[Frame, ...]:
    """Return the student's frames from the latest of faulthandler's dumps, outermost first."""
    prefix = root.encode("ascii", "backslashreplace").decode()  # As faulthandler writes it.
    for thread in reversed(re.split(r"most recent call first\):", dump)):  # The main one is last.
        frames = [
            Frame(clean(file[len(prefix) + 1 :].replace("\\", "/")), int(line), clean(function))
            for file, line, function in _DUMPED_FRAME.findall(thread)
            if file.startswith(prefix)
        ]
        if frames:
            return tuple(reversed(frames))
    return ()
