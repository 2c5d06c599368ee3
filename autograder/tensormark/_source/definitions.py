"""What a module defines and imports, and which global names its code uses."""

import ast
import re
import symtable
from collections.abc import Iterator
from typing import NamedTuple

from tensormark._source.parsing import MAX_PARSED, UNPARSABLE, quietly
from tensormark._support.graphs import reachable

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef
ImportStatement = ast.Import | ast.ImportFrom


def bindings(top: ast.Module | ast.stmt, prefix: str = "") -> Iterator[tuple[str, ast.stmt]]:
    """Yield each name that importing this code binds, with the statement that binds it.

    The names come in order. Those in a class are qualified, as in "MLP.forward".
    """
    for statement in top.body if isinstance(top, ast.Module) else [top]:
        pending: list[tuple[ast.AST, ast.stmt]] = [(statement, statement)]
        while pending:  # Recursion could overflow on a student's long expression.
            node, owner = pending.pop()
            owner = node if isinstance(node, ast.stmt) else owner
            if isinstance(node, Definition):
                yield prefix + node.name, node
                if isinstance(node, ast.ClassDef):
                    yield from bindings(ast.Module(node.body, []), f"{prefix}{node.name}.")
            elif isinstance(node, ast.alias):
                yield prefix + (node.asname or node.name.partition(".")[0]), owner
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                yield prefix + node.id, owner
            elif not isinstance(node, (ast.comprehension, ast.Lambda)):
                skipped = guarded_by_main(node)
                children = [one for one in ast.iter_child_nodes(node) if one not in skipped]
                pending += [(child, owner) for child in reversed(children)]


def bound_names(top: ast.Module | ast.stmt) -> set[str]:
    """Return the global names that this code binds."""
    return {name for name, _ in bindings(top) if "." not in name}


def functions(top: ast.Module | ast.stmt, prefix: str = "") -> Iterator[tuple[str, Function]]:
    """Yield functions and methods with their qualified names."""
    return ((name, node) for name, node in bindings(top, prefix) if isinstance(node, Function))


def variables(top: ast.Module | ast.stmt, prefix: str = "") -> list[str]:
    """Return the qualified names of the module's variables, and of its classes' variables."""
    others = Definition | ImportStatement
    return [name for name, node in bindings(top, prefix) if not isinstance(node, others)]


def guarded_by_main(node: ast.AST) -> list[ast.stmt]:
    """Return the body of an `if __name__ == "__main__":`, and nothing for any other node."""
    if not isinstance(node, ast.If):
        return []
    for test in ast.walk(node.test):
        if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Eq | ast.In):
            sides = (test.left, *test.comparators)
            if any(isinstance(side, ast.Name) and side.id == "__name__" for side in sides):
                return node.body
    return []


def first_line(node: ast.stmt) -> int:
    """Return the line where a statement starts, counting its decorators."""
    return min([node.lineno, *(mark.lineno for mark in getattr(node, "decorator_list", ()))])


def line_indices(node: ast.stmt) -> range:
    """Return where a statement lies in the list of its module's lines."""
    return range(first_line(node) - 1, node.end_lineno or node.lineno)


def global_names(text: str) -> set[str]:
    """Return the global names that code reads or binds. If it is damaged, any word may be one."""
    try:
        with quietly():
            top = symtable.symtable(text, "code", "exec") if len(text) <= MAX_PARSED else None
    except UNPARSABLE:
        top = None
    if top is None:
        return set(re.findall(r"\w+", text))
    names = set(top.get_identifiers())
    for table in reachable([top], lambda table: table.get_children()):
        names.update(symbol.get_name() for symbol in table.get_symbols() if symbol.is_global())
    return names


class Import(NamedTuple):
    """One imported name. `from ..a import b` has level 2 and the path ("a", "b")."""

    level: int
    path: tuple[str, ...]


def imports_of(node: ast.AST) -> list[Import]:
    """Return what an import statement imports, and nothing for any other node."""
    if isinstance(node, ast.Import):
        return [Import(0, tuple(alias.name.split("."))) for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        package = node.module.split(".") if node.module else []
        return [Import(node.level, (*package, alias.name)) for alias in node.names]
    return []


def imports_in(tree: ast.AST) -> list[Import]:
    """Return all that a module imports, inside its functions too."""

    def inside(node: ast.AST) -> list[ast.AST]:  # Most nodes are expressions, which hold no import.
        return [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr)]

    return [one for node in reachable([tree], inside) for one in imports_of(node)]
