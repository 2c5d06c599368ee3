"""Put one edit after another into the student's loaded code."""

from __future__ import annotations

import ast
import copy
import sys
from typing import Any

from tensormark._protocol.messages import Edit, Edits, ListEdits, TryEdit
from tensormark._worker.edits.candidates import SourceFunction, list_edits
from tensormark._worker.edits.loaded import LoadedCode
from tensormark._worker.edits.scopes import LineTracer


class Editor:
    def __init__(self, code: LoadedCode) -> None:
        self._code = code
        self._tracer = LineTracer({})
        self._has_while = False
        self._definitions: dict[str, list[SourceFunction]] = {}

    def start(self, request: TryEdit) -> None:
        """Undo the last edit, and make this one. Without one, the next calls are watched."""
        sys.settrace(None)
        self._code.restore()
        if request.edit:
            self._apply(Edit(*request.edit))
        files = {self._code.path_of(file): file for file in request.files}
        self._tracer = LineTracer(files, request.steps)
        # Counting lines is slow, and only a `while` loop is likely to become endless.
        if self._has_while if request.steps else not request.edit:
            self._tracer.start()

    def stop(self) -> None:
        """Forget the loaded code, in a process that will import it again."""
        if self._tracer.steps:
            sys.settrace(None)
        self._code.forget()

    def edits(self, request: ListEdits) -> Edits:
        sys.settrace(None)
        scopes = self._tracer.scopes
        files = sorted({file for file, _ in scopes}) if request.most else []
        definitions = [one for file in files for one in self._definitions_of(file)]
        edits = list_edits(definitions, scopes, request)
        return Edits([edit[:] for edit in edits], sorted(scopes), self._tracer.steps)

    def _definitions_of(self, file: str) -> list[SourceFunction]:
        if file not in self._definitions:
            self._definitions[file] = self._code.read(file)
            nodes = (node for one in self._definitions[file] for node in ast.walk(one.node))
            self._has_while |= any(isinstance(node, ast.While) for node in nodes)
        return self._definitions[file]

    def _apply(self, edit: Edit) -> None:
        definition = next(
            one
            for one in self._definitions_of(edit.file)
            if one.node.lineno <= edit.line <= (one.node.end_lineno or 0)
        )
        code = self._code.compile(definition, _edited(definition.node, edit))
        self._code.replace(definition, code)


def _edited(node: Any, edit: Edit) -> Any:
    """Return a copy of a statement with the edit made. What does not change is shared."""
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
    vars(changed).update({name: [_edited(one, edit) for one in block] for name, block in blocks})
    return changed
