"""A module or notebook as Python source, with what the student should know about it."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from tensormark._intake.files import File
from tensormark._intake.limits import MAX_CODE_BYTES, MB, Unreadable
from tensormark._intake.names import declares_code, module_of
from tensormark._intake.notebook.cells import WrittenFile, join_cells
from tensormark._intake.notebook.exports import Export, read_export
from tensormark._intake.notebook.reading import NotebookCell, looks_like_notebook, read_cells
from tensormark._intake.notebook.ungraded import as_python, is_ungraded
from tensormark._intake.notes import listed, one_line
from tensormark._intake.result import CellStart, Origin
from tensormark._intake.text import read_source
from tensormark._source.definitions import (
    Definition,
    Function,
    Import,
    ImportStatement,
    bindings,
    bound_names,
    functions,
    global_names,
    guarded_by_main,
    imports_in,
    line_indices,
)
from tensormark._source.parsing import salvage
from tensormark._source.places import checks
from tensormark._support.graphs import reachable

REDEFINED = "The last definition counts"
_BINDING = re.compile(r"^ *(?:def |class |\w+ *=)", re.MULTILINE)  # Parsing all prose is slow.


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
        return {one for one in present if not _is_unwritten(self.defined[one], self.starter_stubs)}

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


def _is_unwritten(statement: ast.stmt, starter_stubs: Collection[str]) -> bool:
    """Tell whether a definition is as the starter has it, or can never give a result."""
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return isinstance(statement.value, ast.Constant) and statement.value.value is ...
    if not isinstance(statement, Function):
        return False
    return _always_raises(statement) or any(_is_same(statement, stub) for stub in starter_stubs)


def stub_sources(starter: str, stubs: Collection[str]) -> list[str]:
    """Return the source of each stub that can be told from an answer only by comparing them.

    Such a stub raises inside a loop or a branch, or after some given code that may return.
    """
    found = (node for name, node in functions(salvage(starter)) if name in stubs)
    return [ast.unparse(node) for node in found if not _always_raises(node)]


def _always_raises(function: Function) -> bool:
    for statement in function.body:
        match statement:
            case ast.Raise(ast.Name(id=name) | ast.Call(ast.Name(id=name))):
                return name == "NotImplementedError"
        if any(isinstance(n, ast.Return | ast.Yield | ast.YieldFrom) for n in ast.walk(statement)):
            break
    return False


def _is_same(function: Function, stub: str) -> bool:
    try:
        return f"def {function.name}" in stub and ast.dump(function) == _tree_of(stub)
    except RecursionError:  # No starter has an expression that long.
        return False


@cache
def _tree_of(stub: str) -> str:
    return "".join(ast.dump(function) for _, function in functions(salvage(stub)))
