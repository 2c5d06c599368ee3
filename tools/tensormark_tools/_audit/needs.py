"""Find the `needs` that an assignment lacks, from the functions that its tests run."""

from __future__ import annotations

from collections.abc import Iterator

from tensormark._model.key import Key
from tensormark._source.covers import holds_cover
from tensormark._source.definitions import first_line, functions
from tensormark._source.parsing import parse
from tensormark_tools._course.source import AssignmentSource
from tensormark_tools._runs.runner import Outcomes


def missing_needs(source: AssignmentSource, key: Key, reference: Outcomes) -> Iterator[str]:
    """Without its `needs`, a problem pays again for a bug in the code that it builds on."""
    assignment, names = source.assignment, dict(_functions(source))
    order = [problem.id for problem in assignment.problems]
    for problem in assignment.problems:
        settled = {problem.id, *(other.id for other in assignment.prerequisites([problem.id]))}
        for case in (case for case in key.cases if case.problem == problem.id):
            for place in reference[case.id].reached or ():
                # A problem's own class is never swapped, so it needs nothing for its methods.
                if place not in names or holds_cover(names[place][0], problem.covers):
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


def _functions(source: AssignmentSource) -> Iterator[tuple[tuple[str, int], tuple[str, str]]]:
    """Yield each function's place, with the names of its top-level definition and of itself."""
    for file, text in source.reference.items():
        module = source.assignment.module_name(file)
        for name, node in functions(parse(text)):
            top = name.partition(".")[0]
            yield (file, first_line(node)), (f"{module}.{top}", f"{module}.{name}")
