"""Find the `needs` that an assignment lacks, from the functions that its tests run."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from tensormark._model.assignment import Problem
from tensormark._model.key import Key
from tensormark._support.modules import import_name
from tensormark_tools._course.markers import first_line
from tensormark_tools._course.source import AssignmentSource
from tensormark_tools._runs.runner import Outcomes

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def missing_needs(source: AssignmentSource, key: Key, reference: Outcomes) -> Iterator[str]:
    """Without its `needs`, a problem pays again for a bug in the code that it builds on."""
    assignment, names = source.assignment, dict(_functions(source))
    order = [problem.id for problem in assignment.problems]
    for problem in assignment.problems:
        settled = {problem.id, *(other.id for other in assignment.prerequisites([problem.id]))}
        for case in (case for case in key.cases if case.problem == problem.id):
            for place in reference[case.id].reached or ():
                if place not in names or _is_own(problem, names[place][0]):
                    continue
                function = names[place][1]
                owners = source.problems_covering([function])
                if owners and settled.isdisjoint(owners):
                    settled.add(owner := owners[0])
                    later = order.index(owner) > order.index(problem.id)
                    yield (
                        f"{case.id} runs {function}. Add {owner} to the `needs` of {problem.id}"
                        + (", and move it earlier." if later else ".")
                    )


def _is_own(problem: Problem, definition: str) -> bool:
    """A problem's own class is never swapped, so a `needs` on its methods would change nothing."""
    return any(f"{cover}.".startswith(f"{definition}.") for cover in problem.covers)


def _functions(source: AssignmentSource) -> Iterator[tuple[tuple[str, int], tuple[str, str]]]:
    """Yield each function's place, with the names of its top-level definition and of itself."""
    for file, text in source.reference.items():
        for node in ast.parse(text).body:
            if isinstance(node, _FUNCTIONS):
                name = f"{import_name(file)}.{node.name}"
                yield (file, first_line(node)), (name, name)
            elif isinstance(node, ast.ClassDef):
                name = f"{import_name(file)}.{node.name}"
                for method in (one for one in node.body if isinstance(one, _FUNCTIONS)):
                    yield (file, first_line(method)), (name, f"{name}.{method.name}")
