"""Turn collected tests into cases: each with its problem, points and number."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import PurePosixPath

from tensormark._model.assignment import HIDDEN_FOLDER, Assignment, Problem, suite_problem
from tensormark._model.key import Case
from tensormark._model.rounding import exact
from tensormark._scorer.found import FoundTest
from tensormark._scorer.suites.points import SuiteTest, price
from tensormark._support.errors import CourseError


def make_cases(
    own: list[FoundTest], assignment: Assignment, suite_tests: list[SuiteTest]
) -> list[Case]:
    """Return the cases in running order: visible ones first, and then by problem."""
    problems = {test.id: problem_of(test, assignment) for test in own}
    siblings = Counter(test.id.partition("[")[0] for test in own)
    only_in_suites = {suite_problem(file) for file in assignment.suites} - assignment.claims.keys()
    cases: list[Case] = []
    for position, problem in enumerate(assignment.problems, 1):
        tests = [test for test in own if problems[test.id] is problem]
        tests.sort(key=lambda test: test.is_hidden)
        weights = [
            test.weight(usual=0 if test.given.posts else 1) / siblings[test.id.partition("[")[0]]
            for test in tests
        ]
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
            case, usual_number = test.as_case(problem.id, share), next(numbers)
            if case.public and case.visibility != "visible":
                raise test.error(
                    f"it is {case.visibility}, but students get its file. "
                    f"Move it to {HIDDEN_FOLDER}."
                )
            slow = test.limits.get("cpu_seconds", 0) > assignment.limits.cpu_seconds
            cases.append(replace(case, number=case.number or usual_number, slow=slow))
        cases += [replace(case, number=case.number or next(numbers)) for case in existing]
    return sorted(
        cases, key=lambda case: (case.visibility != "visible", not case.public, case.slow)
    )


def problem_of(test: FoundTest, assignment: Assignment) -> Problem:
    if {"skip", "skipif", "xfail"}.intersection(test.given.marks):
        raise test.error("a graded test cannot be skipped or expected to fail. Remove the mark.")
    problems = {problem.id: problem for problem in assignment.problems}
    named = problems_named(test.id, test.given.tags, assignment)
    if len(named) != 1 or named[0] not in problems:
        raise test.error(f"give it @tags with exactly one of the problems {', '.join(problems)}.")
    return problems[named[0]]


def problems_named(test: str, tags: list[str], assignment: Assignment) -> list[str]:
    """Return the problems among a test's tags, or else the one that its file is named for."""
    ids = {problem.id for problem in assignment.problems}
    of_file = PurePosixPath(test.partition("::")[0]).stem.removeprefix("test_")
    return [tag for tag in tags if tag in ids] or [of_file]


def _numbers(position: int, problems: int, tests: int) -> Iterator[str]:
    """Number one problem's tests. Padded, in case Gradescope sorts numbers as text."""
    for index in range(1, tests + 1):
        yield f"{position:0{len(str(problems))}}.{index:0{len(str(tests))}}"


def _divide(problem: Problem, worth: Fraction, weights: list[Fraction]) -> list[Fraction]:
    if not weights or (worth and not any(weights)):
        raise CourseError(
            f'Problem "{problem.id}" has no test with a weight. Tag one with @tags("{problem.id}").'
        )
    return [worth * weight / (sum(weights) or 1) for weight in weights]
