"""The operations that a question may use, and the sentence that explains each on a sheet."""

from __future__ import annotations

import ast
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tensormark._source.definitions import bound_names
from tensormark_tools._course.layout import TOOLS_FOLDER, parse_toml
from tensormark_tools._quiz.samples import Sample

_MAX_PARTS, _MAX_AXES = 13, 5  # Of one stated value. Its parts are its lists and their items.
_OPERATIONS = parse_toml(TOOLS_FOLDER / "templates/quiz/operations.toml")


@dataclass(frozen=True)
class Glossary:
    """What one kind of question may use, in one of a student's functions."""

    library: str  # "numpy" or "torch". The two give some names different meanings.
    for_shapes: bool
    imports: dict[str, str]  # As `global_paths` gives them.

    def explain(self, name: str) -> str | None:
        """Return None for an operation that is not allowed, and "" for one that is plain."""
        shapes = _OPERATIONS["shapes"] if self.for_shapes else {}
        for table in (shapes, _OPERATIONS["values"]):
            for key in (f"{self.library}.{name}", name):
                if key in table:
                    return str(table[key])
        return None

    def knows(self, name: str) -> bool:
        """Tell whether a global name is Python's own, or something of a known library."""
        if name not in self.imports:
            return name in _OPERATIONS["builtins"] and "*" not in self.imports
        first, *rest = self.imports[name].split(".")
        is_known = first in (self.library, "math", "itertools")
        return is_known and all(self.explain(part) is not None for part in rest)

    def allows(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Attribute):
            return isinstance(node.ctx, ast.Load) and self.explain(node.attr) is not None
        if isinstance(node, ast.keyword):
            return node.arg in _OPERATIONS["keywords"]
        if isinstance(node, ast.Constant) and isinstance(node.value, float):
            return self.for_shapes or is_round(node.value)
        return not isinstance(node, (ast.Is, ast.IsNot))  # A stated value is never None.

    def can_state(self, sample: Sample) -> bool:
        other = "array" if self.library == "torch" else "tensor"
        return len(list(sample.parts())) <= _MAX_PARTS and all(
            part.kind != other
            and len(part.sizes) <= _MAX_AXES
            and (part.has_distinct_axes if self.for_shapes else not part.is_layer)
            for part in sample.parts()
        )

    def notes(self, body: Iterable[ast.stmt]) -> dict[str, str | None]:
        """Return what `explain` gives for each operation in these statements."""
        return {name: self.explain(name) for one in body for name in self._operations_in(one)}

    def _operations_in(self, statement: ast.stmt) -> Iterator[str]:
        for node in ast.walk(statement):
            if isinstance(node, ast.Attribute):
                yield node.attr
            elif isinstance(node, ast.keyword) and node.arg in ("keepdim", "keepdims"):
                yield node.arg
            elif isinstance(node, ast.Name) and "." in self.imports.get(node.id, ""):
                yield self.imports[node.id].rpartition(".")[2]


def is_round(number: float) -> bool:
    """Tell whether a number is one that people reach by hand: a small multiple of 0.05."""
    return number == 0 or (0.01 < abs(number) <= 300 and abs(math.remainder(number, 0.05)) < 1e-6)


def global_paths(tree: ast.Module) -> dict[str, str]:
    """Return the path that each imported name stands for, and "" for the module's own names."""
    paths = dict.fromkeys(bound_names(tree), "")
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                paths[alias.asname or top] = alias.name if alias.asname else top
        elif isinstance(node, ast.ImportFrom):
            paths |= {one.asname or one.name: f"{node.module}.{one.name}" for one in node.names}
    return paths
