"""Leave out a notebook's `# NOT GRADED` cells, but for what the graded ones use."""

import ast
import re
import symtable
import warnings
from collections.abc import Sequence
from typing import NamedTuple

from tensormark._intake.lines import LineState
from tensormark._intake.notebook.magics import cell_magic, without_line_magics
from tensormark._intake.notebook.reading import NotebookCell
from tensormark._source.parsing import MAX_PARSED, UNPARSABLE, statements_of

_HEADING = re.compile(r"\s*(?:%%.*\n\s*)?#+ *NOT GRADED\b")


class _Offer(NamedTuple):
    """An import, definition or literal in an ungraded cell."""

    cell: int
    lines: range
    binds: set[str]
    text: str


def is_ungraded(cell: NotebookCell) -> bool:
    return cell.is_code and _HEADING.match(cell.source) is not None


def as_python(source: str) -> list[str]:
    """Return a cell's lines with IPython's own syntax neutralised."""
    lines = source.split("\n")
    magic = cell_magic(lines)
    if magic:
        lines = magic.commented(lines, keep_body=magic.holds_python)
    return without_line_magics(lines, LineState())


def without_ungraded(cells: Sequence[NotebookCell]) -> Sequence[NotebookCell]:
    """Blank those cells line by line. Students do add their imports and helpers to them."""
    ungraded = {cell.number: as_python(cell.source) for cell in cells if is_ungraded(cell)}
    if not ungraded:
        return cells
    offers: dict[str, list[_Offer]] = {}
    for number, lines in ungraded.items():
        for offer in _offers(number, lines):
            for name in offer.binds:
                offers.setdefault(name, []).append(offer)
    graded = (cell for cell in cells if cell.is_code and cell.number not in ungraded)
    wanted = ["*", *(name for cell in graded for name in _globals(as_python(cell.source)))]
    kept = {number: [""] * len(lines) for number, lines in ungraded.items()}
    while wanted:
        for offer in offers.pop(wanted.pop(), ()):
            wanted += _globals([offer.text])
            for index in offer.lines:
                kept[offer.cell][index] = ungraded[offer.cell][index]
    return [
        cell._replace(source="\n".join(kept[cell.number])) if cell.number in kept else cell
        for cell in cells
    ]


def _offers(cell: int, lines: list[str]) -> list[_Offer]:
    offers = []
    for node in statements_of("\n".join(lines)):
        first = min([node.lineno, *(mark.lineno for mark in getattr(node, "decorator_list", ()))])
        span = range(first - 1, node.end_lineno or first)
        offers.append(_Offer(cell, span, _binds(node), "\n".join(lines[span.start : span.stop])))
    return offers


def _binds(node: ast.stmt) -> set[str]:
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        return {node.name}
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        return {alias.asname or alias.name.partition(".")[0] for alias in node.names}
    if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
        computed = any(isinstance(part, (ast.Name, ast.Call)) for part in ast.walk(node.value))
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        return {target.id for target in targets if isinstance(target, ast.Name) and not computed}
    return set()


def _globals(lines: list[str]) -> set[str]:
    """Return the global names that code reads or binds. If it is damaged, any word may be one."""
    text = "\n".join(lines)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tables = [symtable.symtable(text, "cell", "exec")] if len(text) <= MAX_PARSED else []
    except UNPARSABLE:
        tables = []
    if not tables:
        return set(re.findall(r"\w+", text))
    names = set(tables[0].get_identifiers())
    for table in tables:  # Grows as it goes.
        tables += table.get_children()
        names.update(symbol.get_name() for symbol in table.get_symbols() if symbol.is_global())
    return names
