"""Put one edit after another into the student's loaded code, by swapping a function's code."""

from __future__ import annotations

import ast
import copy
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from tensormark._protocol.messages import Edit, Edits, ListEdits, Settings, TryEdit
from tensormark._support.modules import import_name
from tensormark._worker.edits.candidates import SourceFunction, definitions_in, list_edits
from tensormark._worker.edits.scopes import LineTracer
from tensormark._worker.loading.repair import repair

_MAX_DEPTH = 6  # Of classes and decorators around a function.


class Editor:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._tracer = LineTracer({})
        self._has_while = False
        self._definitions: dict[str, list[SourceFunction]] = {}
        self._functions: dict[tuple[str, int], list[FunctionType]] = {}
        self._originals: list[tuple[FunctionType, CodeType]] = []

    def start(self, request: TryEdit) -> None:
        """Undo the last edit, and make this one. Without one, the next calls are watched."""
        self._undo()
        if request.edit:
            self._apply(Edit(*request.edit))
        self._tracer = LineTracer({self._path(file): file for file in request.files}, request.steps)
        # Counting lines is slow, and only a `while` loop is likely to become endless.
        if self._has_while if request.steps else not request.edit:
            self._tracer.start()

    def stop(self) -> None:
        """Forget the loaded code, in a process that will import it again."""
        if self._functions or self._tracer.steps:
            self._undo()
            self._functions.clear()

    def edits(self, request: ListEdits) -> Edits:
        sys.settrace(None)
        scopes = self._tracer.scopes
        files = sorted({file for file, _ in scopes}) if request.most else []
        definitions = [one for file in files for one in self._definitions_of(file)]
        edits = list_edits(definitions, scopes, request)
        return Edits([edit[:] for edit in edits], sorted(scopes), self._tracer.steps)

    def _undo(self) -> None:
        sys.settrace(None)
        while self._originals:
            function, code = self._originals.pop()
            function.__code__ = code

    def _path(self, file: str) -> str:
        return os.path.join(self._settings.root, *file.split("/"))

    def _definitions_of(self, file: str) -> list[SourceFunction]:
        if file not in self._definitions:
            required = {path: name for name, path in self._settings.modules.items()}
            name = import_name(required.get(file, file), self._settings.pythonpath)
            source = Path(self._path(file)).read_text("utf-8", "replace").removeprefix("\ufeff")
            tree = ast.parse(repair(source, file)[0])
            self._has_while |= any(isinstance(node, ast.While) for node in ast.walk(tree))
            self._definitions[file] = [*definitions_in(file, name, tree)]
        return self._definitions[file]

    def _apply(self, edit: Edit) -> None:
        definition = next(
            one
            for one in self._definitions_of(edit.file)
            if one.node.lineno <= edit.line <= (one.node.end_lineno or 0)
        )
        path, place = self._path(edit.file), (edit.file, definition.first_line)
        if place not in self._functions:
            self._functions[place] = _loaded_functions(path, definition)
        code = _compile(definition, edit, path)
        for function in self._functions[place]:
            self._originals.append((function, function.__code__))
            function.__code__ = code


def _compile(definition: SourceFunction, edit: Edit, path: str) -> CodeType:
    def swap(node: Any) -> Any:
        if not isinstance(node, (ast.stmt, ast.ExceptHandler, ast.match_case)):
            return node
        if getattr(node, "lineno", 0) == edit.statement_line and node.col_offset == edit.column:  # type: ignore[union-attr]
            return ast.parse(edit.text).body[0]
        if getattr(node, "end_lineno", edit.statement_line) < edit.statement_line:
            return node
        if getattr(node, "lineno", 0) > edit.statement_line:
            return node
        changed = copy.copy(node)
        blocks = ((name, value) for name, value in vars(node).items() if isinstance(value, list))
        vars(changed).update({name: [*map(swap, block)] for name, block in blocks})
        return changed

    # Inside its class, `super()` and private names mean what they did.
    module = ast.parse(f"class {definition.owner}: pass" if definition.owner else "")
    holder: Any = module.body[0] if definition.owner else module
    holder.body = [swap(definition.node)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        code = compile(module, path, "exec", dont_inherit=True)
    for name in filter(None, [definition.owner, definition.node.name]):
        code = next(c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == name)
    return code


def _loaded_functions(path: str, definition: SourceFunction) -> list[FunctionType]:
    """Find a definition's function, also behind decorators and in a class that was redefined."""
    modules = (vars(one) for one in list(sys.modules.values()) if hasattr(one, "__dict__"))
    level = [
        value for names in modules if names.get("__file__") == path for value in names.values()
    ]
    wanted, found = (path, definition.first_line, definition.node.name), []
    for _ in range(_MAX_DEPTH):
        for value in level:
            code = value.__code__ if isinstance(value, FunctionType) else None
            if code and (code.co_filename, code.co_firstlineno, code.co_name) == wanted:
                found.append(value)
        level = list({id(inner): inner for value in level for inner in _inside(value)}.values())
    return list(dict.fromkeys(found))


def _inside(value: Any) -> Iterator[Any]:
    if isinstance(value, type):
        members = (member for kind in value.__mro__ for member in vars(kind).values())
        yield from (one for one in members if not isinstance(one, type))
    elif isinstance(value, property):
        yield value.fget
    elif isinstance(value, (staticmethod, classmethod)):
        yield value.__func__
    elif isinstance(value, Callable):  # type: ignore[arg-type]
        yield getattr(value, "__dict__", {}).get("__wrapped__")
        for cell in value.__closure__ or () if isinstance(value, FunctionType) else ():
            try:
                yield cell.cell_contents
            except ValueError:  # Its variable has no value yet.
                continue
