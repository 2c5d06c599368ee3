"""The reference's definitions that a second run may swap in, each with what it needs to run."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from tensormark._model.key import Definitions
from tensormark._support.modules import import_name
from tensormark_tools._course.source import AssignmentSource

_IMPORTS = (ast.Import, ast.ImportFrom)
# Annotations may name what the student's module lacks, so they are never evaluated.
_LAZY_ANNOTATIONS = "from __future__ import annotations\n"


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
                texts = source.reference[file], source.starter[file]
                definitions.setdefault(file, {})[name] = _statements_for(name, *texts, answers)
    return definitions


def _statements_for(name: str, reference: str, starter: str, answers: set[str]) -> list[str]:
    """Return a definition after its imports and private helpers.

    Names that the starter gives come from the student's module. A student may have deleted one, so
    the starter's statements for it are put in `__spares__`, which the worker falls back on.
    """
    body, given = ast.parse(reference).body, ast.parse(starter).body
    given_names = {bound for node in given for bound in _binds(node)}
    private = [n for n in body if isinstance(n, _IMPORTS) or set(_binds(n)) - given_names]
    needed = _with_needs([node for node in body if name in _binds(node)], private)
    spares: dict[str, str] = {}
    spare_nodes = _with_needs(needed, [node for node in given if answers.isdisjoint(_binds(node))])
    for node in (node for node in given if node in spare_nodes):
        for bound in dict.fromkeys(_binds(node)):
            spares[bound] = spares.get(bound, _LAZY_ANNOTATIONS) + ast.unparse(node) + "\n"
    statements = [_LAZY_ANNOTATIONS + ast.unparse(node) for node in body if node in needed]
    return [f"__spares__.update({spares!r})", *statements]


def _with_needs(statements: list[ast.stmt], others: list[ast.stmt]) -> list[ast.stmt]:
    """Add those of `others` that define a name which the statements use, directly or not."""
    nodes = (node for statement in statements for node in ast.walk(statement))
    used = {"*", *(node.id for node in nodes if isinstance(node, ast.Name))}
    more = [node for node in others if node not in statements and used.intersection(_binds(node))]
    return _with_needs(statements + more, others) if more else statements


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
