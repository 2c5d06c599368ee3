"""Explain a name that the answers need, and that only code which grading skips would define."""

import ast
import re
from collections.abc import Iterator, Sequence

from tensormark._intake.notebook.ungraded import as_python, is_ungraded
from tensormark._intake.notes import listed
from tensormark._intake.sources import StudentCode
from tensormark._source.definitions import bound_names, global_names, guarded_by_main, line_indices
from tensormark._source.parsing import salvage
from tensormark._support.graphs import reachable

_BINDING = re.compile(r"^ *(?:def |class |\w+ *=)", re.MULTILINE)  # Parsing all prose is slow.


def notes_on_skipped_code(code: StudentCode, stubs: Sequence[str]) -> Iterator[str]:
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
