"""Tell a student of answers that are defined twice, or that need code which grading skips."""

import ast
import re
from collections.abc import Iterator, Sequence

from tensormark._intake.notebook.ungraded import as_python, is_ungraded
from tensormark._intake.notes import listed
from tensormark._intake.sources import StudentCode
from tensormark._source.definitions import (
    Definition,
    bindings,
    bound_names,
    global_names,
    guarded_by_main,
    line_indices,
)
from tensormark._source.parsing import salvage
from tensormark._source.places import checks
from tensormark._support.graphs import reachable

REDEFINED = "The last definition counts"
_BINDING = re.compile(r"^ *(?:def |class |\w+ *=)", re.MULTILINE)  # Parsing all prose is slow.


def notes_on(code: StudentCode, stubs: Sequence[str]) -> Iterator[str]:
    if code.is_notebook:
        yield from _notes_on_redefinitions(code, stubs)
    elif stubs and not code.text.strip():  # With no stubs, it stands for written questions.
        yield f"{code.origin.name} is empty."
    yield from _notes_on_skipped_code(code, stubs)


def _notes_on_redefinitions(code: StudentCode, stubs: Sequence[str]) -> Iterator[str]:
    lines: dict[str, list[int]] = {}
    for name, node in bindings(code.tree):
        if isinstance(node, Definition):
            lines.setdefault(name, []).append(node.lineno)
    for stub in stubs:
        owner = stub.partition(".")[0]
        name = owner if len(lines.get(owner, ())) > 1 else stub
        last = lines.get(name, [])[-2:]
        # With a check cell between them, they may answer two problems.
        if len(last) > 1 and not any(last[0] < line < last[1] for line, _ in checks(code.text)):
            place = code.origin.locate(last[1])
            yield f"{name} is defined {len(lines[name])} times. {REDEFINED}: {place}."


def _notes_on_skipped_code(code: StudentCode, stubs: Sequence[str]) -> Iterator[str]:
    """Explain a name that the answers need, and that only code which grading skips defines."""
    defined = bound_names(code.tree)
    skipped = [(names - defined, place, why) for names, place, why in _skipped_code(code)]
    needed = _needed_by(stubs, code) if any(names for names, _, _ in skipped) else set()
    for names, place, why in skipped:
        if absent := sorted(names & needed):
            yield (
                f"{place}, defines {listed(absent)} but was skipped, since it is {why}. "
                "Move what your answers need into code that is graded."
            )


def _skipped_code(code: StudentCode) -> Iterator[tuple[set[str], str, str]]:
    """Yield the names that each piece of skipped code binds, its place, and why it is skipped."""
    for statement in code.tree.body:
        if body := guarded_by_main(statement):
            why = "under a main guard, which runs only when the file is the program"
            yield bound_names(ast.Module(body, [])), code.origin.locate(statement.lineno), why
    for cell in code.cells or () if code.is_notebook else ():
        place = f"{code.origin.name}, cell {cell.number}"
        if is_ungraded(cell):
            python = "\n".join(as_python(cell.source))
            yield bound_names(salvage(python)), place, "marked NOT GRADED"
        elif (not cell.is_code or "%%" in cell.source) and _BINDING.search(cell.source):
            yield bound_names(salvage(cell.source)), place, "not a Python code cell"


def _needed_by(stubs: Sequence[str], code: StudentCode) -> set[str]:
    """Return the stubs' global names, and all that their definitions use, directly or not."""
    lines = code.text.split("\n")
    binding: dict[str, list[range]] = {}
    for statement in code.tree.body:
        for name in bound_names(statement):
            binding.setdefault(name, []).append(line_indices(statement))

    def used_by(name: str) -> Iterator[str]:
        for span in binding.get(name, ()):
            yield from global_names("\n".join(lines[span.start : span.stop]))

    return set(reachable((stub.partition(".")[0] for stub in stubs), used_by))
