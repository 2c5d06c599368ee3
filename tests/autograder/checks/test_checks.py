"""Each check passes right values, and explains wrong ones."""

import numpy as np
import pytest

from tensormark._checks.expect import Expect
from tensormark._checks.state import TestState
from tensormark._checks.values.compare import difference
from tensormark._checks.values.precision import Tolerance
from tensormark._protocol.calls import TestEnded
from tensormark._protocol.codec import Opaque

MATRIX = np.array([[1.0, 2.0], [3.0, 5.0]])


@pytest.fixture
def state():
    return TestState("test", None, None, 0, [])


@pytest.fixture
def expect(state):
    return Expect(state)


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (np.array([0.5]), 0.5),
        ([0.5, MATRIX.tolist()], (0.5, MATRIX)),
        (np.array([1, 2]), [1, 2]),
        (MATRIX * (1 + 1e-9), MATRIX),
        (MATRIX + 1e-5, MATRIX.astype(np.float32)),
        ({2: "a", 1: -np.inf}, {1: -np.inf, 2: "a"}),
        (33.0, 33),
    ],
)
def test_other_forms_of_the_right_value_pass(expect, actual, expected):
    assert expect.close(actual, expected)


@pytest.mark.parametrize(
    ("actual", "expected", "explanation"),
    [
        (MATRIX[:, :1], MATRIX[:, 0], "has shape (2, 1), but should have (2,)"),
        (np.ones((3, 2)), np.ones((2, 3)), "Is it transposed?"),
        (-MATRIX, MATRIX, "at [1, 1]: expected 5, got -5. It is negated"),
        (MATRIX * np.nan, MATRIX, "contains NaN"),
        (np.nan, np.nan, "is nan"),
        (1e308, np.inf, "should be inf"),
        (10**7 + 1, 10**7, "is 10000001"),
        ({"W": None}, {"W": MATRIX}, "x['W'] is None"),
        ({"w": 1}, {"W": 1}, "It lacks 'W'. It should not have 'w'."),
        ([1, 2], [1, 2, 3], "has 2 items, but should have 3"),
        ([[1], [2, 3]], MATRIX, "should be an array of shape (2, 2)"),
        (Opaque("Yes"), "a", "<a Yes object>"),
    ],
)
def test_wrong_values_are_explained(expect, state, actual, expected, explanation):
    assert not expect.close(actual, expected, "x", hint="Think.")
    assert explanation in state.outcome.failures[0]
    assert state.outcome.failures[0].endswith("Hint: Think.")


@pytest.mark.parametrize(
    ("claim", "pattern"),
    [
        (-2 * MATRIX, "yours is -10, but nudging that entry measures 10. It is negated"),
        (2 * MATRIX.T, "It is transposed"),
        (14 * MATRIX, "too large by a factor of 7, the batch size"),
        (2 * MATRIX / 7, "too small by a factor of 7, the batch size"),
        (MATRIX, "worst at [1, 1]"),
    ],
)
def test_a_gradient_check_says_what_is_right_and_what_is_wrong(expect, state, claim, pattern):
    def loss(params):
        return np.sum(params["W"] ** 2) + params["b"].sum()

    params = {"W": MATRIX, "b": np.zeros(2)}
    assert expect.gradients(loss, params, {"W": 2 * MATRIX, "b": np.ones(2)})
    assert not expect.gradients(loss, params, {"W": claim, "b": np.ones(2)}, batch_size=7)
    right, wrong = state.outcome.failures[0].splitlines()
    assert right == "The gradient is right for b."
    assert wrong.startswith("The gradient of W is wrong")
    assert pattern in wrong


def test_frequencies_keep_their_false_alarm_rate_and_catch_a_bias(expect):
    rng, right = np.random.RandomState(0), [0.7, 0.2, 0.1, 0.0]
    verdicts = [
        expect.frequencies(rng.choice(4, 300, p=right), right, false_alarm=0.05) for _ in range(400)
    ]
    assert verdicts.count(False) <= 0.05 * 400
    assert not expect.frequencies(rng.choice(4, 3000, p=[0.6, 0.3, 0.1, 0]), right)
    assert not expect.frequencies([*rng.choice(4, 300, p=right), 3], right)
    assert not expect.frequencies([0, 7], right)


def test_thresholds_record_margins_and_refuse_nan(expect, state):
    assert [expect.at_most(value, 2) for value in (2, 2.1, np.nan, None)] == [True] + [False] * 3
    assert [expect.at_least(value, 2) for value in (2, 1.9, np.nan)] == [True, False, False]
    assert [margin.value for margin in state.outcome.margins[:2]] == [2, 2.1]


def test_conventions_types_and_differences(expect):
    assert expect.one_of(2.0, {"inside": 1.0, "outside": 2.0}) == "outside"
    assert expect.one_of(3.0, {"inside": 1.0, "outside": 2.0}) is None
    assert [expect.dtype(MATRIX, name) for name in ("float", "float64", "int")] == [
        True,
        True,
        False,
    ]
    assert not expect.dtype(MATRIX, "float", tensor=True)
    assert [expect.shape(MATRIX, shape) for shape in ((None, 2), (2,))] == [True, False]
    assert [expect.differs(value, value) for value in (MATRIX, np.nan)] == [False, False]
    assert expect.differs(MATRIX, MATRIX + 1e-12)


@pytest.mark.parametrize(
    ("check", "value"),
    [("number", np.inf), ("number", MATRIX), ("array", [np.nan]), ("items", 1.0)],
)
def test_a_value_that_is_unsafe_to_use_ends_the_test(expect, state, check, value):
    with pytest.raises(TestEnded):
        getattr(expect, check)(value)
    assert len(state.outcome.failures) == 1


@pytest.mark.parametrize(
    ("actual", "expected", "told"),
    [
        ({"a": 1, "c": 3}, {"a": 1, "b": 2}, "It lacks 'b'. It should not have 'c'."),
        ({1, 2}, {2, 3}, "It lacks 3. It should not have 1."),
        ([*range(40)], [*range(20), *range(21, 40)], "should not have 20. The first difference is"),
        ({"a": 1, "b": 0, "c": 3}, {"a": 1, "b": 2, "c": 3}, "The other entries are right."),
        (np.array([1, 0, 0]), np.array([1, 1, 0]), "In all, expected [1, 1, 0], got [1, 0, 0]."),
        (np.arange(20.0) + 0.5, np.arange(20.0), "Every entry is 0.5 too large."),
        (np.arange(24).reshape(6, 4).T.ravel(), np.arange(24), "right numbers, in another order"),
        (np.ones((4, 5)) * [1, 1, 7, 1, 1], np.ones((4, 5)), "axis 1, it is wrong only at index 2"),
    ],
)
def test_collections_are_shown_by_their_difference(actual, expected, told):
    assert told in difference(actual, expected, "x", Tolerance())
