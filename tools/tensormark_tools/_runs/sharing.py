"""Spot a test module in which one test can leave something behind for the next."""

from __future__ import annotations

import ast
import re

_MUTATORS = frozenset(
    {"append", "extend", "insert", "add", "update", "setdefault", "pop", "popitem", "remove"}
    | {"discard", "clear", "sort", "reverse", "fill", "appendleft", "popleft"}
)
_STREAM = re.compile(r"\b(random|Random|RandomState|default_rng|Generator|itertools|iter|count)\b")


def keeps_state(module: ast.Module) -> bool:
    """Tell whether its functions change or draw from something that its top level made."""
    outside = _outside_functions(module)
    if any(isinstance(node, ast.Call) and "seed" in ast.unparse(node.func) for node in outside):
        return True
    variables = {
        _root(target): bool(_STREAM.search(ast.unparse(node.value)))
        for node in outside
        if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value
        for target in (node.targets if isinstance(node, ast.Assign) else [node.target])
    }
    variables.pop("", None)
    for node in set(ast.walk(module)).difference(outside):
        if isinstance(node, ast.Global) or (isinstance(node, ast.Name) and variables.get(node.id)):
            return True
        if isinstance(node, (ast.Attribute, ast.Subscript)) and _root(node) in variables:
            stores = not isinstance(node.ctx, ast.Load)
            if stores or getattr(node, "attr", "") in _MUTATORS:
                return True
    return False


def _outside_functions(module: ast.Module) -> list[ast.AST]:
    nodes: list[ast.AST] = [module]
    for node in nodes:
        if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)):
            nodes += ast.iter_child_nodes(node)
    return nodes


def _root(node: ast.expr) -> str:
    """Return `a` for `a.b[c]`."""
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
