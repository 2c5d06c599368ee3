"""The reference's definitions that a second run may swap in, each with what it needs to run."""

from __future__ import annotations

import ast

from tensormark._model.key import Definitions
from tensormark._source.covers import holds_cover, is_covered
from tensormark._source.definitions import Definition, ImportStatement, bound_names
from tensormark._support.graphs import reachable
from tensormark_tools._course.source import AssignmentSource

# Annotations may name what the student's module lacks, so they are never evaluated.
_LAZY_ANNOTATIONS = "from __future__ import annotations\n"


def carried_definitions(source: AssignmentSource) -> Definitions:
    """Only what some problem builds on is given, since the rest is never swapped."""
    assignment = source.assignment
    later = [problem.id for problem in assignment.problems if problem.covers]
    covers = [cover for problem in assignment.prerequisites(later) for cover in problem.covers]
    definitions: Definitions = {}
    for file, stubs in assignment.stubs.items() if assignment.carry_forward else ():
        module = assignment.module_name(file)
        answers = {stub.partition(".")[0] for stub in stubs}
        for name in sorted(answers):
            path = f"{module}.{name}"
            if is_covered(path, covers) or holds_cover(path, covers):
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
    private = [n for n in body if isinstance(n, ImportStatement) or _binds(n) - given_names]
    needed = _with_needs([node for node in body if name in _binds(node)], private)
    spares: dict[str, str] = {}
    finished = [node for node in given if answers.isdisjoint(_binds(node))]
    for node in sorted(_with_needs([*needed], finished) - needed, key=given.index):
        for bound in sorted(_binds(node)):
            spares[bound] = spares.get(bound, _LAZY_ANNOTATIONS) + ast.unparse(node) + "\n"
    statements = [_LAZY_ANNOTATIONS + ast.unparse(node) for node in body if node in needed]
    return [f"__spares__.update({spares!r})", *statements]


def _with_needs(statements: list[ast.stmt], others: list[ast.stmt]) -> set[ast.stmt]:
    """Add those of `others` that define a name which the statements use, directly or not."""
    binds = {node: _binds(node) for node in others}

    def needs(statement: ast.stmt) -> list[ast.stmt]:
        used = {"*", *(node.id for node in ast.walk(statement) if isinstance(node, ast.Name))}
        return [node for node in others if used & binds[node]]

    return set(reachable(statements, needs))


def _binds(statement: ast.stmt) -> set[str]:
    """Return the module's names that a statement defines, or stores into as `TABLE[key] = x`."""
    nodes = () if isinstance(statement, Definition) else ast.walk(statement)
    stores = (n.value for n in nodes if isinstance(n, ast.Subscript) and type(n.ctx) is ast.Store)
    return bound_names(statement) | {one.id for one in stores if isinstance(one, ast.Name)}
