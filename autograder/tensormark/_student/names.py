"""Find the problems that a student means by a problem's, a function's or a file's name."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence
from pathlib import PureWindowsPath

from tensormark._model.assignment import Assignment
from tensormark._model.key import Key
from tensormark._source.covers import holds_cover, is_covered
from tensormark._support.errors import CourseError


def problems_meant(names: Sequence[str], assignment: Assignment, key: Key) -> list[str]:
    """Return ids in the handout's order. With no names, all problems are meant."""
    ids = [problem.id for problem in assignment.problems]
    meanings: dict[str, set[str]] = {}
    for name, problem in _other_names(assignment, key):
        meanings.setdefault(name, set()).add(problem)
    meanings |= {id_: {id_} for id_ in ids}
    meant: set[str] = set()
    for name in names:
        # A path may be typed from any folder, with either kind of slash.
        known = next(filter(meanings.get, _endings(PureWindowsPath(name).parts, "/")), None)
        if known is None:
            by_lower_case = {other.lower(): other for other in meanings}
            close = difflib.get_close_matches(name.lower(), by_lower_case, 1)
            guess = f' Did you mean "{by_lower_case[close[0]]}"?' if close else ""
            raise CourseError(
                f'There is no problem "{name}", nor a function or file of that name to check.'
                f"{guess}\nThe problems are: {', '.join(ids)}."
            )
        meant |= meanings[known]
    return [id_ for id_ in ids if id_ in meant or not names]


def _other_names(assignment: Assignment, key: Key) -> Iterator[tuple[str, str]]:
    """Yield each name of a file, module, class or function, with a problem that tests it."""
    for case in key.cases:
        for name in _endings(case.id.partition("::")[0].split("/"), "/"):
            yield name, case.problem
    for problem in assignment.problems:
        for module, (file, stubs) in zip(
            assignment.modules, assignment.hand_in.items(), strict=True
        ):
            names = [f"{module}.{stub}" for stub in stubs]
            names = [name for name in names if is_covered(name, problem.covers)]
            if names or holds_cover(module, problem.covers):
                yield from ((name, problem.id) for name in _endings(file.split("/"), "/"))
            for parts in (name.split(".") for name in names):
                for end in range(1, len(parts) + 1):
                    yield from ((name, problem.id) for name in _endings(parts[:end], "."))


def _endings(parts: Sequence[str], separator: str) -> list[str]:
    """For a.b.c, return a.b.c, b.c and c."""
    return [separator.join(parts[start:]) for start in range(len(parts))]
