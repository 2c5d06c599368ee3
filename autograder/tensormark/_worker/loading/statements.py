"""Compile a module one top-level statement at a time, so that each can fail alone."""

from __future__ import annotations
import __future__

import ast
import warnings
from types import CodeType
from typing import NamedTuple


class Statement(NamedTuple):
    line: int
    code: CodeType
    defines: str | None  # The name of the function or class, if it is a definition.


def compile_statements(
    source: str, filename: str, lazy_annotations: bool = False
) -> list[Statement]:
    flags = __future__.annotations.compiler_flag if lazy_annotations else 0
    statements = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for position, node in enumerate(ast.parse(source, filename).body):
            if position and isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                continue  # Compiled alone, a stray string would become the module's docstring.
            defines = isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef))
            name = getattr(node, "name", None) if defines else None
            for part in _one_name_each(node):
                code = compile(ast.Module([part], []), filename, "exec", flags, dont_inherit=True)
                flags |= code.co_flags & __future__.annotations.compiler_flag
                statements.append(Statement(node.lineno, code, name))
    return statements


def _one_name_each(node: ast.stmt) -> list[ast.stmt]:
    """Split `import a, b`, so that a missing `a` does not cost `b`."""
    if isinstance(node, ast.Import):
        return [ast.copy_location(ast.Import([name]), node) for name in node.names]
    if isinstance(node, ast.ImportFrom):
        parts = (ast.ImportFrom(node.module, [name], node.level) for name in node.names)
        return [ast.copy_location(part, node) for part in parts]
    return [node]
