"""A module or notebook as Python source."""

import ast
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from tensormark._intake.files import File
from tensormark._intake.limits import MAX_CODE_BYTES, MB, Unreadable
from tensormark._intake.names import declares_code, module_of
from tensormark._intake.notebook.cells import WrittenFile, join_cells
from tensormark._intake.notebook.exports import Export, read_export
from tensormark._intake.notebook.reading import NotebookCell, looks_like_notebook, read_cells
from tensormark._intake.notes import one_line
from tensormark._intake.progress import is_unwritten
from tensormark._intake.result import CellStart, Origin
from tensormark._intake.text import read_source
from tensormark._source.definitions import (
    Import,
    ImportStatement,
    bindings,
    imports_in,
)
from tensormark._source.parsing import salvage


@dataclass(eq=False)
class StudentCode:
    file: File
    text: str
    origin: Origin
    starter_stubs: Collection[str] = ()  # What `stub_sources` returned for the starter.
    notes: list[str] = field(default_factory=list)
    cells: Sequence[NotebookCell] | None = None  # Set for a notebook, or an export of one.
    export: Export | None = None
    written: dict[str, WrittenFile] = field(default_factory=dict)  # By `%%writefile`.
    merged: frozenset[str] = frozenset()  # Written files whose code is in `text` too.
    path: str | None = None  # Set if this is a file that a cell writes.

    @cached_property
    def tree(self) -> ast.Module:
        """Parsing a data file line by line would be slow, so one with no sign of code is empty."""
        is_code = declares_code(self.file.name) or self.cells or "def " in self.text
        return salvage(self.text if is_code else "")

    @cached_property
    def defined(self) -> dict[str, ast.stmt]:
        """Map each qualified name to its last definition."""
        found = bindings(self.tree)
        return {name: node for name, node in found if not isinstance(node, ImportStatement)}

    @cached_property
    def imports(self) -> list[Import]:
        return imports_in(self.tree) if "import" in self.text else []

    @property
    def is_notebook(self) -> bool:
        return self.cells is not None and self.export is None

    def finished(self, stubs: Sequence[str]) -> set[str]:
        present = self.defined.keys() & set(stubs)
        return {one for one in present if not is_unwritten(self.defined[one], self.starter_stubs)}

    def written_code(self, path: str) -> "StudentCode":
        text, starts = self.written[path].text, self.written[path].cells
        origin = _origin(self.file, starts, text, self.export)
        return replace(self, text=text, origin=origin, merged=frozenset(), path=path)

    def as_module(self, module: str, stubs: Sequence[str]) -> "StudentCode":
        """Return the code that stands for a required module, which `%%writefile` may hold."""
        scripts = {path: self.written_code(path) for path in self.written if path.endswith(".py")}
        if not scripts:
            return self
        own = self.finished(stubs)
        holders = {path for path, code in scripts.items() if code.finished(stubs) - own}
        name = module_of(module).rpartition("/")[2]
        for path, code in scripts.items():
            is_whole = own <= code.finished(stubs) and holders <= {path}
            if path.rpartition("/")[2] == name and is_whole:
                return code
        return _joined(self, holders) if holders else self


def read_code(file: File, starter_stubs: Collection[str]) -> StudentCode:
    """This can raise Unreadable."""
    text, guess = read_source(file.read())
    notes = [f"{file.shown} is not UTF-8, and was read as {guess}."] if guess else []
    code = StudentCode(file, text, Origin(file.shown), starter_stubs, notes)
    if looks_like_notebook(file.name, text):
        code.cells = read_cells(text)
        _check_size(sum(len(cell.source) for cell in code.cells if cell.is_code))
        if file.name.lower().endswith(".py"):
            notes.append(f"{file.shown} is really a notebook, and was read as one.")
    else:
        _check_size(len(text))
        code.export = read_export(text)
        if code.export is None:
            return code
        code.cells = code.export.cells
    return _joined(code, ())


def _joined(code: StudentCode, merged: Collection[str]) -> StudentCode:
    export = code.export
    joined = join_cells(code.cells or (), merged, skip_ungraded=not export or export.has_headings)
    notes = list(code.notes)
    for number, magic in joined.unknown_magics:
        place = f"line {export.lines[number][0]}" if export else f"cell {number}"
        notes.append(
            f"{code.file.shown}, {place}, was skipped: grading does not know %%{one_line(magic)}. "
            "If the cell holds answers, write them as plain Python."
        )
    origin = _origin(code.file, joined.cells, joined.text, export)
    return replace(
        code,
        text=joined.text,
        origin=origin,
        notes=notes,
        written=joined.written,
        merged=frozenset(merged),
    )


def _origin(file: File, starts: tuple[CellStart, ...], text: str, export: Export | None) -> Origin:
    origin = Origin(file.shown, starts)
    if export is None or not starts:
        return origin
    lines = []
    for staged in range(1, text.count("\n") + 1):
        line, cell = origin.place(staged)
        assert cell
        in_file = export.lines[cell]
        lines.append(in_file[min(line, len(in_file)) - 1])
    return Origin(file.shown, lines=tuple(lines))


def _check_size(characters: int) -> None:
    if characters > MAX_CODE_BYTES:
        raise Unreadable(f"its code is past the limit of {MAX_CODE_BYTES // MB} MB")
