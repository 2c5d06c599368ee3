"""Find what a cell needs of earlier test cells. nbgrader runs all in one kernel, and we do not."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tensormark._source.definitions import (
    Definition,
    ImportStatement,
    bound_names,
    global_names,
    guarded_by_main,
)
from tensormark._source.parsing import statements_of
from tensormark._support.graphs import reachable


class ReplayStep(NamedTuple):
    """A statement of a test cell."""

    cell: int
    line: int
    statement: ast.stmt

    @property
    def is_definition(self) -> bool:
        return isinstance(self.statement, Definition | ImportStatement)


class Replays:
    def __init__(self) -> None:
        self._steps: dict[str, list[ReplayStep]] = {}  # Those that gave each name its value now.
        self._libraries: set[str] = set()

    def follow(self, source: str, test_cell: int = 0) -> None:
        """Take in the next cell. `test_cell` is its number, if it is a test."""
        for statement in _statements(source):
            bound, step = bound_names(statement), ReplayStep(test_cell, statement.lineno, statement)
            if isinstance(statement, ImportStatement):
                self._libraries |= bound
            for name in bound - _read_by(statement) if test_cell else bound:
                self._steps[name] = []
            for name in bound | (set(_changed_by(statement)) - self._libraries):
                if test_cell:
                    self._steps.setdefault(name, []).append(step)

    def needed_by(self, source: str) -> list[ReplayStep]:
        free, own = set[str](), set[str]()
        for statement in _statements(source):
            free |= _read_by(statement) - own
            own |= bound_names(statement)

        def behind(names: Iterable[str]) -> list[ReplayStep]:
            return [step for name in names for step in self._steps.get(name, ())]

        steps = reachable(behind(free), lambda step: behind(_read_by(step.statement)))
        return sorted(steps, key=lambda step: (step.cell, step.line, ast.unparse(step.statement)))


def _statements(source: str) -> list[ast.stmt]:
    """In a kernel, the body of a main guard runs."""
    return [inner for one in statements_of(source) for inner in guarded_by_main(one) or [one]]


def _read_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.Assign):  # It may read the name that it binds.
        names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        return {name.id for name in names if isinstance(name.ctx, ast.Load)}
    used = global_names(ast.unparse(statement))
    return used if isinstance(statement, ast.AugAssign) else used - bound_names(statement)


def _changed_by(statement: ast.stmt) -> Iterator[str]:
    """Yield `x` for `x.fit()`, `x.size = 1` and `x[0] = 1`."""
    for node in () if isinstance(statement, Definition) else ast.walk(statement):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            target: ast.AST = node.value.func
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            target = node
        else:
            continue
        if isinstance(target, ast.Attribute | ast.Subscript):
            yield ast.unparse(target).partition(".")[0].partition("[")[0]
