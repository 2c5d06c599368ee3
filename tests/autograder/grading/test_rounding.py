"""Points are exact, and are rounded once."""

import random
from fractions import Fraction

import pytest

from tensormark._model.assignment import Problem
from tensormark._model.key import VISIBILITIES, Case, Key, Recording, dump_key, load_key
from tensormark._model.report import (
    CaseResult,
    ProblemResult,
    Report,
)
from tensormark._model.rounding import exact
from tensormark._render.results import to_results

CREDITS = [0, 0, 1, 1, 1, Fraction(1, 3), Fraction(99999, 100000)]


def random_cases(rng):
    cases = []
    for problem in "abcdef"[: rng.randint(1, 6)]:
        weights = [rng.choice([0, 1, 1, 2, 7]) for _ in range(rng.randint(0, 6))] + [1]
        worth = Fraction(rng.choice(["1", "10", "0.05", "33.33", "2.5", "0.125"]))
        for at, weight in enumerate(weights):
            visibility = rng.choice(["visible", *VISIBILITIES])
            points = worth * weight / sum(weights)
            cases.append(Case(f"{problem}{at}", "", problem, points, visibility, "", [problem]))
    return cases


def report_of(cases, credits, extra=()):
    results = [
        CaseResult(case, case.points * credit, credit == 1, "", "", "")
        for case, credit in zip(cases, credits, strict=True)
    ]
    problems = []
    for name in dict.fromkeys(case.problem for case in cases):
        own = [result for result in results if result.case.problem == name]
        problem = Problem(name, name, 0, [], [], extra_credit=name in extra)
        problems.append(ProblemResult(problem, own, Fraction(0), "", None, "", {}))
    return Report("", "graded", problems, [], "cpu", [], 0)


def added(tests, field):
    numbers = [Fraction(str(test[field])) for test in tests]
    assert all(number >= 0 and (number * 100).denominator == 1 for number in numbers)
    return sum(numbers)


def test_extra_credit_adds_to_the_score_and_not_to_the_maximum():
    rng = random.Random(1)
    for _ in range(200):
        cases = random_cases(rng)
        report = report_of(cases, [rng.choice(CREDITS) for _ in cases], extra="bd")
        results = to_results(report)
        assert report.possible == sum(case.points for case in cases if case.problem not in "bd")
        assert report.earned == sum(result.earned for result in report.results)
        assert float(added(results["tests"], "score")) == results["score"]
        assert float(added(results["tests"], "max_score")) == report.max_score


def test_the_tests_add_up_to_the_score_and_tell_nothing_of_hidden_ones():
    rng = random.Random(0)
    for _ in range(200):
        cases = random_cases(rng)
        credits = [rng.choice(CREDITS) for _ in cases]
        report = report_of(cases, credits)
        results = to_results(report)
        assert float(added(results["tests"], "score")) == results["score"]
        assert float(added(results["tests"], "max_score")) == results["extra_data"]["max_score"]
        assert abs(report.earned * 100 - report.cents) <= Fraction(3, 2)
        assert (report.score == report.max_score) == (report.earned == report.possible)
        for test, credit in zip(results["tests"], credits, strict=True):
            assert test["score"] <= test["max_score"]
            assert credit not in (0, 1) or test["score"] == credit * test["max_score"]

        pairs = zip(cases, credits, strict=True)
        varied = [c if case.visibility == "visible" else rng.choice(CREDITS) for case, c in pairs]
        other = to_results(report_of(cases, varied))
        assert other["output"] == results["output"]
        for first, second in zip(results["tests"], other["tests"], strict=True):
            assert first == second or first["visibility"] != "visible"


@pytest.mark.parametrize("credit", [0, 1])
def test_each_problem_adds_up_for_the_starter_and_the_reference(credit):
    rng = random.Random(1)
    for _ in range(100):
        cases = random_cases(rng)
        report = report_of(cases, [credit] * len(cases))
        tests = to_results(report)["tests"]
        if all((problem.possible * 100).denominator == 1 for problem in report.problems):
            for problem in report.problems:
                own = [test for test in tests if test["tags"] == [problem.id]]
                assert added(own, "max_score") == problem.possible


def sixths_and_thirds():
    shares = [("a", Fraction(50, 6))] * 6 + [("b", Fraction(50, 3))] * 3
    return [
        Case(f"{problem}{at}", "", problem, points, "hidden" if at % 3 == 2 else "visible", "", [])
        for at, (problem, points) in enumerate(shares)
    ]


def test_no_stray_hundredth_is_shown():
    assert report_of(sixths_and_thirds(), [1, 0, 0, 0, 0, 0, 1, 0, 0]).score == 25
    overview = to_results(report_of(sixths_and_thirds(), [1] * 9))["output"]
    assert "66.67 / 66.67.\nHidden tests hold 33.33 more" in overview


def test_a_float_stands_for_a_simple_fraction():
    assert [exact(x) for x in (0.1, 100 / 3, 7, 1e-9)] == [
        *(Fraction(1, 10), Fraction(100, 3), 7, Fraction(1, 10**9))
    ]


def test_keys_are_stored_exactly(tmp_path):
    cases = sixths_and_thirds()
    key = Key("", cases, {"a0": Recording()}, [], {"a": Fraction(1, 3)})
    (tmp_path / "key.json").write_bytes(dump_key(key))
    assert load_key(tmp_path / "key.json") == key
