"""Tell which of a module's stubs a student has written."""

import ast
from collections.abc import Collection
from functools import cache

from tensormark._source.definitions import (
    Function,
    functions,
)
from tensormark._source.parsing import salvage


def is_unwritten(statement: ast.stmt, starter_stubs: Collection[str]) -> bool:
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
