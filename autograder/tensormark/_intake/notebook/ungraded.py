"""Leave out a notebook's `# NOT GRADED` cells, except for the definitions that graded cells use."""

import ast
import re
from collections.abc import Iterator, Sequence

from tensormark._intake.notebook.lines import LineState
from tensormark._intake.notebook.magics import cell_magic, without_line_magics
from tensormark._intake.notebook.reading import NotebookCell
from tensormark._source.definitions import (
    Definition,
    ImportStatement,
    bound_names,
    global_names,
    line_indices,
)
from tensormark._source.parsing import statements_of

_HEADING = re.compile(r"\s*(?:%%.*\n\s*)?#+ *NOT GRADED\b")


def is_ungraded(cell: NotebookCell) -> bool:
    return cell.is_code and _HEADING.match(cell.source) is not None


def as_python(source: str) -> list[str]:
    """Return a cell's lines with IPython's own syntax neutralised."""
    lines = source.split("\n")
    if magic := cell_magic(lines):
        lines = magic.commented(lines, keep_body=magic.holds_python)
    return without_line_magics(lines, LineState())


def without_ungraded(cells: Sequence[NotebookCell]) -> Sequence[NotebookCell]:
    """Blank those cells line by line. Students do add their imports and helpers to them."""
    ungraded = {cell.number: as_python(cell.source) for cell in cells if is_ungraded(cell)}
    if not ungraded:
        return cells
    # By name: each import, definition or literal that graded code may use, with its cell.
    offers: dict[str, list[tuple[int, ast.stmt]]] = {}
    wanted = ["*"]  # A star import may bind anything.
    for number, lines in ungraded.items():
        for name, statement in _offered(statements_of("\n".join(lines))):
            offers.setdefault(name, []).append((number, statement))
            if isinstance(statement, ast.ClassDef):  # A pickled model may need it.
                wanted.append(name)
    for cell in cells:
        if cell.is_code and cell.number not in ungraded:
            wanted += global_names("\n".join(as_python(cell.source)))
    kept = {number: [""] * len(lines) for number, lines in ungraded.items()}
    while wanted:
        for number, statement in offers.pop(wanted.pop(), ()):
            span = line_indices(statement)
            kept[number][span.start : span.stop] = lines = ungraded[number][span.start : span.stop]
            wanted += global_names("\n".join(lines))
    return [
        cell._replace(source="\n".join(kept[cell.number])) if cell.number in kept else cell
        for cell in cells
    ]


def _offered(statements: list[ast.stmt]) -> Iterator[tuple[str, ast.stmt]]:
    """A literal that the cell goes on to change, as in `total += x`, would be the wrong value."""
    changed: set[str] = set()
    for statement in reversed(statements):
        names = bound_names(statement)
        if isinstance(statement, Definition | ImportStatement):
            yield from ((name, statement) for name in names)
        elif _assigns_a_literal(statement):
            yield from ((name, statement) for name in names - changed)
        else:
            changed |= names


def _assigns_a_literal(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.Assign | ast.AnnAssign) or statement.value is None:
        return False
    return not any(isinstance(part, ast.Name | ast.Call) for part in ast.walk(statement.value))
