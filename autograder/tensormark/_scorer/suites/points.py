"""In the scorer: the problem that each test of a suite belongs to, and what it is worth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from tensormark._model.assignment import Assignment, Problem, selects, suite_problem
from tensormark._model.key import Case
from tensormark._model.rounding import exact, to_cents, total
from tensormark._support.errors import CourseError
from tensormark._support.text import listing, points


@dataclass(frozen=True)
class SuiteTest:
    case: Case  # Its points are its weight.
    share: Fraction  # Without a weight: 1, which the cases of a parametrised test divide. Else 0.
    is_unittest: bool


def problem_of(test: str, marks: list[str], tags: list[str], assignment: Assignment) -> str:
    """The closest claim wins: by the test's name, a mark or tag, its file, or the file's name."""
    claims = [
        (problem, selector)
        for problem, selectors in assignment.claims.items()
        for selector in selectors
        if selects(selector, test, marks)
    ]
    file, ids = test.partition("::")[0], [problem.id for problem in assignment.problems]
    named = [*marks, *tags] if file in assignment.pytest_suites else []
    for claimants in (
        {problem for problem, selector in claims if "::" in selector},
        {problem for problem, selector in claims if selector.isidentifier()},
        assignment.claims.keys() & named,
        {problem for problem, _ in claims},
        {suite_problem(file)}.intersection(ids),
    ):
        if len(claimants) > 1:
            both = listing(sorted(claimants))
            raise CourseError(
                f"{assignment.folder / test} is claimed by the problems {both}. "
                "Name the test in the `tests` of one of them, in assignment.toml."
            )
        if claimants:
            return claimants.pop()
    raise CourseError(
        f"{assignment.folder / test} belongs to no problem. In assignment.toml, list it, its file "
        "or one of its marks in a problem's `tests`, or in `leave_out`."
    )


def price(
    problem: Problem, tests: Sequence[SuiteTest], other_weights: list[Fraction], declared: bool
) -> tuple[list[Case], Fraction]:
    """Return the cases with their points, and what that leaves for the problem's other tests.

    Weights are points. Tests without one share the rest with the other tests, except that those
    of a `TestCase` are only a status, as in `JSONTestRunner`, while anything else has a weight.
    """
    worth, taken = exact(problem.points), total(test.case.points for test in tests)
    alone = declared and not other_weights and all(test.share for test in tests)
    shares = [test.share if alone or not test.is_unittest else Fraction(0) for test in tests]
    parts = sum(shares) + sum(other_weights, Fraction(0))
    shown = points(to_cents(taken))
    lead = f'Problem "{problem.id}" has an existing suite whose weights add up to {shown}.'
    if not declared and not other_weights:
        left = parts  # A point for each.
    elif other_weights or any(shares):
        left = worth - taken
        if taken and left <= 0:
            raise CourseError(
                f"{lead} Give it more points than that, to leave its other tests some."
            )
    elif worth and to_cents(worth) != to_cents(taken):
        raise CourseError(f"{lead} Write points = {shown} for it in assignment.toml.")
    else:
        left = Fraction(0)
    earned = [left * share / (parts or 1) for share in shares]
    pairs = zip(tests, earned, strict=True)
    cases = [replace(test.case, points=test.case.points + more) for test, more in pairs]
    return cases, left - sum(earned)
