"""Scan what is about to ship for solutions and for hidden tests."""

from __future__ import annotations

import ast
import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

from tensormark._intake.names import declares_code
from tensormark._model.assignment import CARRY_FOLDER, HIDDEN_FOLDER
from tensormark._model.key import Key
from tensormark._source.definitions import functions
from tensormark._source.parsing import try_parsing
from tensormark._support.text import with_lf
from tensormark_tools._build.contents import RUNTIME_PREFIX
from tensormark_tools._course.markers import (
    lines_inside,
    marker_key,
    marker_lines,
    resembles_marker,
)
from tensormark_tools._course.questions import read_model_answers
from tensormark_tools._course.source import AssignmentSource
from tensormark_tools._course.templates import Files

_MIN_LENGTH = 16  # Shorter lines, such as `return x`, turn up anywhere and give nothing away.
_COMMON = ("import ", "from ", "raise NotImplementedError")  # So do lines that start like these.


def _squeeze(line: str) -> str:
    """Drop the comment and all spaces, so that reformatting does not hide a copy."""
    return "".join(re.sub(r"(^|\s)#.*", "", line).split())


def solution_lines(source: AssignmentSource) -> dict[str, str]:
    """Map each line that must stay secret to where it is."""
    allowed = {_squeeze(line) for line in source.config.not_secret}
    secret = {}
    for marked, starter in _marked_lines(source):
        given = allowed | {_squeeze(line) for line in starter.split("\n")}
        for text, where in marked.items():
            line, is_common = _squeeze(text), text.lstrip().startswith(_COMMON)
            if len(line) >= _MIN_LENGTH and not is_common and line not in given:
                secret[line] = where
    return secret


def repeated_lines(source: AssignmentSource, texts: list[str]) -> list[str]:
    """Return the secret lines that any of these texts holds, as the solution has them."""
    secret, squeezed = solution_lines(source), ["".join(text.split()) for text in texts]
    lines = {_squeeze(line): line.strip() for marked, _ in _marked_lines(source) for line in marked}
    return [lines[line] for line in secret if any(line in text for text in squeezed)]


def _marked_lines(source: AssignmentSource) -> Iterator[tuple[dict[str, str], str]]:
    """Yield, for each file, its regions' lines with their places, and the code that is given."""
    yield from ((one.solution_lines, one.starter) for one in source.markdown.values())
    for file, stripped in source.stripped.items():
        if file in source.notebooks:
            yield source.notebooks[file].solution_lines, stripped.starter
            continue
        spans = ((region.first, region.last) for region in stripped.regions)
        yield lines_inside(spans, source.reference[file].split("\n"), file), stripped.starter


def find_leaks(source: AssignmentSource, key: Key, student: Files, autograder: Files) -> list[str]:
    scanned = {name: one for name, one in autograder.items() if not name.startswith(CARRY_FOLDER)}
    solutions = [*find_solutions(source, student), *find_solutions(source, scanned)]
    leaks = [*solutions, *_hidden_tests_in(student, autograder), *_answers_in(key.for_students())]
    shipped = [*student.items(), *autograder.items()]
    for secret, what in _secret_files(source):
        leaks += (f"{name} is {what}." for name, content in shipped if content == secret)
    return list(dict.fromkeys(leaks))


def find_solutions(source: AssignmentSource, files: Files) -> list[str]:
    secret = solution_lines(source)
    added = {one.name: one.set_up_position + 1 for one in source.notebooks.values()}
    return [
        leak
        for name, content in files.items()
        if not name.startswith(RUNTIME_PREFIX)  # It is the same in every course.
        for place, text in _texts(name, content, added.get(name, 0))
        for leak in _solution_in(place, text, secret, source.config.markers)
    ]


def _texts(name: str, content: bytes, added: int = 0) -> Iterator[tuple[str, bytes]]:
    """Read a zip by file and a notebook by cell, since packing or escapes would hide a copy.

    Cells have their numbers in the reference, which lacks the cell with the number `added`.
    """
    if name.lower().endswith(".zip"):
        with suppress(zipfile.BadZipFile, RuntimeError), zipfile.ZipFile(BytesIO(content)) as inner:
            for member in filter(declares_code, inner.namelist()):
                yield from _texts(f"{name}/{member}", inner.read(member))
    try:
        cells = list(json.loads(content)["cells"]) if name.endswith(".ipynb") else None
    except (ValueError, KeyError, TypeError):
        cells = None
    if cells is None:
        yield name, content
    for number, cell in enumerate(cells or (), 1):
        own_number = number - 1 if 0 < added < number else number
        yield f"{name}, cell {own_number}", _strings(cell).encode(errors="replace")


def _strings(value: object) -> str:
    if isinstance(value, dict):  # The source goes first, so that its line numbers are true.
        return "\n".join(_strings(value[key]) for key in sorted(value, key="source".__ne__))
    return "".join(map(_strings, value)) if isinstance(value, list) else str(value)


def _secret_files(source: AssignmentSource) -> Iterator[tuple[bytes, str]]:
    """Yield the content of each file that neither zip may hold, and what it is."""
    for id_, (_, answer, figures) in read_model_answers(source.assignment).items():
        for name in (name for name in figures if f"({name})" in answer):
            yield figures[name], f"a figure of the model answer to {id_}"
    for artifact in source.assignment.artifacts:
        if content := (source.layout.solution / artifact).read_bytes():
            yield content, f"a copy of the reference's {artifact}, which students are to make"


def _answers_in(key: Key) -> Iterator[str]:
    for test, recording in key.recordings.items():
        if any(record["is_answer"] for record in recording.values.values()):
            yield (
                f"{test} gives like_reference the result of a call with no inputs, or a module's "
                "variable, so the key would hold the answer itself. Check a property of that "
                "value instead, or hide the test."
            )


def _solution_in(
    name: str, content: bytes, secret: dict[str, str], markers: list[str]
) -> Iterator[str]:
    # The file may be binary, with any encoding inside. Markers and code are ASCII, which looks
    # the same in every encoding once the NULs of UTF-16 and UTF-32 are gone.
    text = content.replace(b"\0", b"").decode(errors="ignore").replace("\ufeff", "")
    lines = with_lf(text).split("\n")
    marked = set(marker_lines("\n".join(lines)))
    if own := set(map(marker_key, markers)):
        marked |= {number for number, line in enumerate(lines, 1) if marker_key(line) in own}
    if name.endswith(".py"):
        marked |= {number for number, line in enumerate(lines, 1) if resembles_marker(line)}
    for number in sorted(marked):
        yield f"{name}, line {number}, has a solution marker, but only `files` are stripped."
    squeezed = "".join(text.split())
    found = [line for line in secret if line in squeezed]
    for number, line in enumerate(lines if found else (), 1):
        for copy in [one for one in found if one in "".join(line.split())]:
            found.remove(copy)
            yield f"{name}, line {number}, repeats the solution in {secret[copy]}."
    yield from (f"{name} repeats the solution in {secret[line]}." for line in found)


def _hidden_tests_in(student: Files, autograder: Files) -> Iterator[str]:
    hidden = {
        name: content for name, content in autograder.items() if name.startswith(HIDDEN_FOLDER)
    }
    public_tests = {
        body for name, content in student.items() for body in _test_bodies(name, content)
    }
    for name, content in hidden.items():
        for other in (other for other, same in student.items() if same == content and same.strip()):
            yield f"{other} is a copy of {name}, and goes to students."
        for body, test in _test_bodies(name, content).items():
            if body in public_tests:
                yield f"The hidden test {test} in {name} is in a public file too."


def _test_bodies(name: str, content: bytes) -> dict[str, str]:
    if not (name.startswith("tests/") and name.endswith(".py")):
        return {}
    found = functions(try_parsing(content) or ast.Module([], []))
    return {ast.dump(node): test for test, node in found if node.name.startswith("test")}
