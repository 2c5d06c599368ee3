"""Let a notebook import a module that its own cells make up, as after `%%writefile`."""

import ast
from collections.abc import Collection

from tensormark._source.definitions import ImportStatement, line_indices
from tensormark._source.parsing import salvage


def without_imports_of(modules: Collection[str], text: str) -> str:
    """Make imports of `modules`, whose code is `text` itself, use that code. Lines keep numbers."""
    if not any(module in text for module in modules):
        return text
    lines = [line.encode(errors="replace") for line in text.split("\n")]  # Columns count bytes.
    imports = (node for node in ast.walk(salvage(text)) if isinstance(node, ImportStatement))
    for node in sorted(imports, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        if replacement := _replacement(node, modules):
            span = line_indices(node)
            before = lines[span.start][: node.col_offset]
            after = lines[span[-1]][node.end_col_offset :]
            lines[span.start : span.stop] = [b""] * len(span)
            lines[span.start] = before + replacement.encode() + after
    return b"\n".join(lines).decode()


def _replacement(node: ImportStatement, modules: Collection[str]) -> str | None:
    if isinstance(node, ast.ImportFrom):
        if node.level or node.module not in modules:
            return None
        return "; ".join(f"{one.asname} = {one.name}" for one in node.names if one.asname) or "pass"
    if all(one.name not in modules for one in node.names):
        return None
    return "; ".join(
        f'{one.asname or one.name} = __import__("sys").modules[__name__]'
        if one.name in modules
        else f"import {ast.unparse(one)}"
        for one in node.names
    )
