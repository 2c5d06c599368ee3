"""The reference's definitions that a second run may swap in, each with what it needs to run."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from tensormark._model.key import Definitions
from tensormark._support.modules import import_name
from tensormark_tools._course.source import AssignmentSource

_IMPORTS = (ast.Import, ast.ImportFrom)


def carried_definitions(source: AssignmentSource) -> Definitions:
    """Only what some problem builds on is given, since the rest is never swapped."""
    assignment = source.assignment
    later = [problem.id for problem in assignment.problems if problem.covers]
    covers = [cover for problem in assignment.prerequisites(later) for cover in problem.covers]
    definitions: Definitions = {}
    for file, stubs in assignment.stubs.items() if assignment.carry_forward else ():
        module = import_name(file)
        answers = {stub.partition(".")[0] for stub in stubs}
        for name in sorted(answers):
            path = f"{module}.{name}."
            if any(path.startswith(f"{cover}.") or cover.startswith(path) for cover in covers):
                statements = _statements_for(name, source.reference[file], source.starter[file])
                definitions.setdefault(file, {})[name] = statements
    return definitions


def _statements_for(name: str, reference: str, starter: str) -> list[str]:
    """Return a definition after its imports and private helpers. Given names are left out."""
    body = ast.parse(reference).body
    given = {bound for node in ast.parse(starter).body for bound in _binds(node)}
    needed: list[ast.stmt] = [node for node in body if name in _binds(node)]
    for statement in needed:  # It grows as it goes.
        used = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)} | {"*"}
        for node in body:
            brought = set(_binds(node)) - (set() if isinstance(node, _IMPORTS) else given)
            if used & brought and node not in needed:
                needed.append(node)
    # Annotations may name what the student's module lacks, and are never needed.
    lazy = "from __future__ import annotations\n"
    return [lazy + ast.unparse(node) for node in body if node in needed]


def _binds(statement: ast.AST) -> Iterator[str]:
    """Yield the module's names that a top-level statement defines, or stores into."""
    if isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        yield statement.name
    elif isinstance(statement, _IMPORTS):
        yield from (alias.asname or alias.name.partition(".")[0] for alias in statement.names)
    elif isinstance(statement, ast.Name) and isinstance(statement.ctx, ast.Store):
        yield statement.id
    elif isinstance(statement, ast.Subscript) and isinstance(statement.ctx, ast.Store):
        yield from [statement.value.id] if isinstance(statement.value, ast.Name) else []
    elif not isinstance(statement, (ast.comprehension, ast.Lambda)) and not _is_main(statement):
        for child in ast.iter_child_nodes(statement):
            yield from _binds(child)


def _is_main(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and "__name__" in ast.unparse(node.test)
