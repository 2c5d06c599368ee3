"""What a module imports."""

import ast
from typing import NamedTuple

from tensormark._support.graphs import reachable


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
