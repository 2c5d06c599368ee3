"""Tell a student why a call returned nothing, and where."""

from __future__ import annotations

import os
import re

from tensormark._model.assignment import Limits
from tensormark._protocol.messages import Frame
from tensormark._sandbox.folders import Folders
from tensormark._sandbox.replies import StudentError
from tensormark._support.text import printable, shorten

_SHOWN_FRAMES = 3


def explain(error: StudentError, called: str, limits: Limits, folders: Folders) -> str:
    own = [frame for frame in error.frames if frame.file != folders.adapters]
    name = own[-1].function if own and not own[-1].function.startswith("<") else called
    if error.kind == "unimplemented" and own:
        place = folders.locate(own[-1].file, own[-1].line)
        return f"{_stub_name(error, own[-1], name)} is not implemented yet ({place})."
    lines = [headline(error, name, limits)]
    if error.kind == "time" and any(_is_past_a_while(frame, folders) for frame in own):
        lines[0] += " Does a loop never end?"
    for frame in list(dict.fromkeys(reversed(own)))[:_SHOWN_FRAMES]:
        lead = "at" if len(lines) == 1 else "called from"
        lines.append(f"  {lead} {folders.locate(frame.file, frame.line)}, in {frame.function}")
        if source := folders.source_line(frame.file, frame.line):
            lines.append(f"    {printable(shorten(source, 160))}")
    if error.frames and not own and error.kind == "exception":
        frame = error.frames[-1]
        lines.append(f"  while {frame.function} at adapters.py:{frame.line} used your code")
    return "\n".join(lines)


def _is_past_a_while(frame: Frame, folders: Folders) -> bool:
    """Code with `for` loops alone is more often slow than endless."""
    numbers = range(folders.definition_line(frame) or frame.line, frame.line + 1)
    return any(re.match(r"while\b", folders.source_line(frame.file, n)) for n in numbers[-200:])


def in_own_terms(text: str, root: str, folders: Folders) -> str:
    """Replace the paths of a worker's copy of the submission by the names that the student gave."""

    def place(found: re.Match[str]) -> str:
        file = found["file"].replace(os.sep, "/")
        if found["line"]:
            return folders.locate(file, int(found["line"]))
        return found["quote"] + file.removeprefix(f"{folders.submission.home}/")

    path = rf'(?P<quote>"?){re.escape(root + os.sep)}(?P<file>[^\n":]*)'
    return re.sub(rf'{path}(?:(?::|", line )(?P<line>\d{{1,9}}))?', place, text)


def _stub_name(error: StudentError, frame: Frame, name: str) -> str:
    """Stubs raise their own qualified name, which says more than `__init__` does."""
    raised = error.message.partition(": ")[2]
    return raised if raised.endswith(f".{frame.function}") else name


def headline(error: StudentError, name: str, limits: Limits) -> str:
    return {
        "forbidden": f"This problem forbids {error.message}, and your code uses it.",
        "time": f"{name} was still running after {limits.cpu_seconds:g} s.",
        "wall": f"{name} was still running after {limits.wall_limit:g} s on the clock.",
        "deadline": f"{name} was still running when the time for the whole submission ran out.",
        "memory": f"{name} needed more than the {limits.memory_mb:g} MB of memory allowed.",
        "processes": f"{name} started more than {limits.processes:g} processes and threads.",
        "crash": f"Python stopped during {name}: {error.message}.",
        "garbled": f"{name} disturbed the grader's pipe. Does it write to files it did not open?",
    }.get(error.kind, error.message)
