"""Turn collected pytest items into cases: each with its problem, points and visibility."""

from __future__ import annotations

import inspect
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

from tensormark._model.assignment import HIDDEN_FOLDER, Assignment, Limits, Problem, suite_problem
from tensormark._model.key import VISIBILITIES, Case
from tensormark._model.rounding import exact
from tensormark._scorer.limits import read_limits
from tensormark._scorer.suites.points import SuiteTest, price
from tensormark._support.decorators import Decorations, layers_of, read_decorators
from tensormark._support.errors import CourseError


def id_of(item: pytest.Item, folder: Path) -> str:
    """Return an id that does not depend on where pytest was started."""
    file = item.path.resolve().relative_to(folder.resolve())
    return f"{file.as_posix()}::{item.nodeid.partition('::')[2]}"


def layers(item: pytest.Item) -> list[object]:
    return layers_of(getattr(item, "function", None))


def decorations_of(item: pytest.Item) -> Decorations:
    return read_decorators([*layers(item), getattr(item, "cls", None)], usual_weight=1)


def limits_of(item: pytest.Item, defaults: Limits) -> Limits:
    marks = [(mark.args, mark.kwargs) for mark in item.iter_markers("limits")]
    return replace(defaults, **read_limits(reversed(marks), _place(item))) if marks else defaults


def make_cases(
    items: dict[str, pytest.Item], assignment: Assignment, suite_tests: list[SuiteTest]
) -> list[Case]:
    """Return the cases in running order: visible ones first, and then by problem."""
    problems = {test: _problem_id(item, assignment) for test, item in items.items()}
    siblings = Counter(test.partition("[")[0] for test in items)
    only_in_suites = {suite_problem(file) for file in assignment.suites} - assignment.claims.keys()
    cases = []
    for position, problem in enumerate(assignment.problems, 1):
        tests = [test for test in items if problems[test] == problem.id]
        tests.sort(key=lambda test: test.startswith(HIDDEN_FOLDER))
        weights = [_weight(items[test]) / siblings[test.partition("[")[0]] for test in tests]
        in_suites = [test for test in suite_tests if test.case.problem == problem.id]
        existing, worth = (
            price(problem, in_suites, weights, problem.id in assignment.claims)
            if in_suites
            else ([], exact(problem.points))
        )
        # A problem that stands for a suite's file is empty if all of the file's tests are skipped.
        needs_own = tests or not (existing or problem.id in only_in_suites)
        shares = _divide(problem, worth, weights) if needs_own else []
        numbers = _numbers(position, len(assignment.problems), len(tests) + len(existing))
        for test, share in zip(tests, shares, strict=True):
            item = items[test]
            marks, usual_number = decorations_of(item), next(numbers)
            case = Case(
                id=test,
                name=_name(item),
                problem=problem.id,
                points=share,
                visibility=_visibility(item, public=not test.startswith(HIDDEN_FOLDER)),
                number=usual_number if marks.number is None else marks.number,
                tags=list(dict.fromkeys([problem.id, *marks.tags])),
                hide_errors=None if marks.hide_errors is None else str(marks.hide_errors),
                slow=limits_of(item, assignment.limits).cpu_seconds > assignment.limits.cpu_seconds,
            )
            cases.append(case)
        cases += [replace(case, number=case.number or next(numbers)) for case in existing]
    return sorted(
        cases, key=lambda case: (case.visibility != "visible", not case.public, case.slow)
    )


def _numbers(position: int, problems: int, tests: int) -> Iterator[str]:
    """Number one problem's tests. Padded, in case Gradescope sorts numbers as text."""
    for index in range(1, tests + 1):
        yield f"{position:0{len(str(problems))}}.{index:0{len(str(tests))}}"


def _place(item: pytest.Item) -> str:
    return f"{item.path}, line {(item.location[1] or 0) + 1}, {item.name}"


def _error(item: pytest.Item, message: str) -> CourseError:
    return CourseError(f"{_place(item)}: {message}")


def _is_amount(value: object) -> bool:
    return isinstance(value, (int, float)) and math.isfinite(value) and value >= 0


def problem_of(item: pytest.Item, assignment: Assignment) -> Problem:
    name = _problem_id(item, assignment)
    return next(problem for problem in assignment.problems if problem.id == name)


def _problem_id(item: pytest.Item, assignment: Assignment) -> str:
    if any(mark.name in ("skip", "skipif", "xfail") for mark in item.iter_markers()):
        raise _error(item, "a graded test cannot be skipped or expected to fail. Remove the mark.")
    ids = [problem.id for problem in assignment.problems]
    tagged = [tag for tag in decorations_of(item).tags if tag in ids]
    named = tagged or [name for name in [item.path.stem.removeprefix("test_")] if name in ids]
    if len(named) != 1:
        raise _error(item, f"give it @tags with exactly one of the problems {', '.join(ids)}.")
    return str(named[0])


def _weight(item: pytest.Item) -> Fraction:
    weight = decorations_of(item).weight
    if not _is_amount(weight):
        raise _error(item, f"its weight must be a number, 0 or more, not {weight!r}.")
    return exact(weight)


def _divide(problem: Problem, worth: Fraction, weights: list[Fraction]) -> list[Fraction]:
    if not weights or (worth and not any(weights)):
        raise CourseError(
            f'Problem "{problem.id}" has no test with a weight. Tag one with @tags("{problem.id}").'
        )
    return [worth * weight / (sum(weights) or 1) for weight in weights]


def _name(item: pytest.Item) -> str:
    docstring = inspect.getdoc(getattr(item, "function", None)) or ""
    function, bracket, parameters = item.name.partition("[")
    title = docstring.partition("\n")[0] or function
    return f"{title} [{parameters}" if bracket else title


def _visibility(item: pytest.Item, public: bool) -> str:
    visibility = decorations_of(item).visibility or ("visible" if public else "after_published")
    if visibility not in VISIBILITIES:
        raise _error(item, f"its visibility must be one of {', '.join(VISIBILITIES)}.")
    if public and visibility != "visible":
        raise _error(
            item, f"it is {visibility}, but students get its file. Move it to {HIDDEN_FOLDER}."
        )
    return str(visibility)
