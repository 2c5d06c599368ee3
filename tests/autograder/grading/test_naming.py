"""A mistake is named on the tests where it shows, and an error's shape without any list."""

import numpy as np
import pytest

from helpers import bench, named_mistakes, small_course, write_files
from tensormark._checks.values.compare import difference
from tensormark._checks.values.precision import Tolerance
from tensormark._checks.values.signatures import signature
from tensormark._checks.values.telltales import telltale
from tensormark._grading.diagnosis import best_match
from tensormark._model.key import KnownMistake

RIGHT = np.array([[1.5, -2.25, 4.0], [0.5, 7.0, -3.0], [6.0, 2.5, 9.0]])


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        (-RIGHT, "negated"),
        (RIGHT * 0.3, "Every entry is 0.3 times"),
        (RIGHT / 3, "too small by a factor of 3, the batch size"),
        (RIGHT.T, "transposed"),
        (RIGHT + 1, "1 more"),
        (RIGHT[::-1], "reverse order along axis 0"),
        (np.roll(RIGHT, -1, axis=1), "one step ahead along axis 1"),
        (np.roll(RIGHT, 1, axis=0), "one step behind along axis 0"),
        (RIGHT * [[0], [0], [1]], "Only the last item"),
        (RIGHT[[2, 2, 2]], "what the last should be"),
    ],
)
def test_shapes_are_named(wrong, said):
    assert said in telltale(wrong, RIGHT, batch_size=3)


def test_lists_and_single_numbers_have_shapes_too():
    assert "one step behind" in difference([0, 4, 9, 2], [4, 9, 2, 7], "ids", Tolerance())
    assert "5 times too large" in difference(5 * 1.2345, 1.2345, "loss", Tolerance())


def test_unrelated_numbers_have_no_shape():
    rng = np.random.default_rng(0)
    for shape in [(), (2,), (3, 3), (2, 3, 4)] * 50:
        assert telltale(rng.normal(size=shape), rng.normal(size=shape), 3) is None


def seen(*values):
    return signature(np.array(values), np.zeros(len(values)), Tolerance())


def listed(name, **failures):
    return KnownMistake(name, "", "problem", failures)


ODD, OTHER = seen(0.123456789, 2.3456789), seen(7.6543219, 1.23456789)


@pytest.mark.parametrize(
    ("found", "recorded", "is_named"),
    [
        ({"a": [ODD, OTHER], "b": [False]}, {"a": [ODD, True]}, True),
        ({"a": [ODD]}, {"a": [ODD], "b": [OTHER]}, True),
        ({"a": [seen(1.0), True], "b": [False]}, {"a": [seen(1.0), True]}, True),
        ({"a": [seen(1.0), OTHER]}, {"a": [seen(1.0), True]}, False),
        ({"a": [ODD], "b": [ODD]}, {"a": [ODD], "b": [OTHER]}, False),
        ({"a": [ODD], "c": [False]}, {"a": [ODD], "b": [OTHER]}, False),
        ({"a": [seen(np.inf, 1.0)], "b": [OTHER]}, {"a": [seen(np.inf, 1.0)]}, False),
    ],
)
def test_part_of_a_match_is_enough_only_if_nothing_speaks_against_it(found, recorded, is_named):
    assert (best_match(found, [listed("slip", **recorded)]) is not None) == is_named


def test_of_two_partial_matches_only_a_wider_one_is_named():
    found = {"a": [ODD, OTHER], "b": [False]}
    narrow, wide = listed("narrow", a=[ODD, True]), listed("wide", a=[ODD, OTHER])
    assert best_match(found, [narrow, wide]) is wide
    assert best_match(found, [narrow, listed("twin", a=[ODD, True])]) is None


WORK = """
    import numpy as np

    def surprise(p):
        # BEGIN SOLUTION
        return -np.log(p)
        # END SOLUTION

    def spread(x):
        # BEGIN SOLUTION
        return x.var()
        # END SOLUTION

    def length(n):
        # BEGIN SOLUTION
        return n
        # END SOLUTION

    def path(x):
        # BEGIN SOLUTION
        return [x * step for step in (1, 2, 3)]
        # END SOLUTION
"""
TESTS = """
    import numpy as np

    def test_surprise(student, expect):
        expect.like_reference(student.work.surprise(np.array([0.3, 1e-40, 1e-90])))

    def test_spread(student, rng, expect):
        x = rng.normal(size=6)
        expect.one_of(student.work.spread(x), {"n": x.var(), "n - 1": x.var(ddof=1)})

    def test_length(student, expect):
        expect.close(student.work.length(5000), 5000)

    def test_path(student, rng, expect):
        for step in student.work.path(rng.normal(size=4)):
            expect.like_reference(step)
"""
MISTAKES = {
    "capped": "def surprise(p):\n    return -np.log(p + 1e-12)",
    "deviation": "def spread(x):\n    return x.std()",
    "recursive": "def length(n):\n    return n and 1 + length(n - 1)",
}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    course = small_course(tmp_path_factory.mktemp("course"), WORK, TESTS)
    files = {f"{name}.py": f'"""A hint."""\n\n{text}\n' for name, text in MISTAKES.items()}
    write_files(course / "solutions/small/mistakes", files)
    with bench("small", course) as warm:
        yield warm


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("def surprise(p):\n    return -np.log(np.maximum(p, 1e-15))", {"capped"}),
        ("def surprise(p):\n    return -np.log(p) * [1, 0.5, 0.5]", set()),
        ("def surprise(p):\n    return 1 - np.log(p + 1e-3)", set()),
        ("def spread(x):\n    return np.sqrt(np.mean((x - x.mean()) ** 2))", {"deviation"}),
        ("def length(n):\n    return length(n - 1) + 1 if n else 0", {"recursive"}),
        ("def length(n):\n    return n[0]", set()),
    ],
)
def test_mistakes_are_named_however_they_are_written(small, code, names):
    report = small.grade(small.with_definitions(code))
    assert report.score < report.max_score
    assert named_mistakes(report) == names


@pytest.mark.parametrize(("steps", "said"), [("0, 1, 2", "behind"), ("2, 3, 4", "ahead")])
def test_a_path_that_is_out_of_step_is_told_so(small, steps, said):
    report = small.grade(
        small.with_definitions(f"def path(x):\n    return [x * s for s in ({steps})]")
    )
    assert any(f"one step {said}" in result.message for result in report.results)
