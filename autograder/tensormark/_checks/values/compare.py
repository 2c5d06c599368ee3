"""Compare plain data, and say where it differs."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tensormark._checks.values.describe import form_of, show, show_apart, subject
from tensormark._checks.values.precision import Tolerance
from tensormark._checks.values.telltales import misplaced, telltale

Array = NDArray[Any]


def as_array(value: Any) -> Array | None:
    """Return numbers, or evenly nested lists of them, as an array; anything else as None."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            array = np.asarray(value)
    except (ValueError, TypeError, OverflowError, Warning):
        return None
    return array if array.dtype.kind in "biuf" else None


def difference(
    actual: Any,
    expected: Any,
    whole: str,
    tolerance: Tolerance,
    path: str = "",
    batch_size: int | None = None,
) -> str | None:
    """Describe the first difference in the value called `whole`, or return None."""
    label = subject(whole, path)
    if isinstance(expected, dict):
        if not isinstance(actual, dict):
            return wrong_kind(label, actual, "a dict")
        if actual.keys() != expected.keys():
            found, wanted = show(list(actual)), show(list(expected))
            return f"{label} has the keys {found}, but should have {wanted}."
        parts = [(actual[key], expected[key], f"{path}[{key!r}]") for key in expected]
    elif isinstance(expected, (list, tuple)):
        if isinstance(actual, np.ndarray) and actual.ndim:
            actual = list(actual)
        if not isinstance(actual, (list, tuple)):
            return wrong_kind(label, actual, f"a list of {len(expected)}")
        if len(actual) != len(expected):
            lengths = f"{label} has {len(actual)} items, but should have {len(expected)}"
            if any(isinstance(item, (dict, np.ndarray)) for item in expected):
                return f"{lengths}."
            return f"{lengths}: expected {show(expected)}, got {show(actual)}."
        parts = [
            (*pair, f"{path}[{i}]") for i, pair in enumerate(zip(actual, expected, strict=True))
        ]
    elif (numbers := as_array(expected)) is not None:
        exact = numbers.dtype.kind != "f" and tolerance.is_default
        return _numeric_difference(
            actual, numbers, label, None if exact else tolerance.bounds(expected), batch_size
        )
    elif isinstance(expected, np.ndarray):
        return difference(actual, expected.tolist(), whole, tolerance, path)
    else:
        same = not isinstance(actual, np.ndarray) and actual == expected
        return None if same else f"{label} is {show(actual)}, but should be {show(expected)}."
    failures = (
        difference(one, other, whole, tolerance, at, batch_size) for one, other, at in parts
    )
    failure = next(filter(None, failures), None)
    if failure and isinstance(expected, (list, tuple)):
        ours, right = as_array(actual), as_array(expected)
        if ours is not None and right is not None and ours.shape == right.shape:
            pattern = misplaced(ours, right)
            if pattern and pattern not in failure:
                return f"{failure} Taken whole, {pattern[0].lower()}{pattern[1:]}"
    return failure


def wrong_kind(label: str, actual: Any, wanted: str) -> str:
    return f"{subject(label)} is {form_of(actual)}, but should be {wanted}."


def wrong_shape(label: str, found: tuple[int, ...], wanted: tuple[int | None, ...]) -> str | None:
    fits = len(found) == len(wanted) and all(
        w in (f, None) for f, w in zip(found, wanted, strict=True)
    )
    if fits:
        return None
    shown = str(wanted).replace("None", "any")
    advice = " Is it transposed?" if len(found) > 1 and found[::-1] == wanted else ""
    return f"{subject(label)} has shape {found}, but should have {shown}.{advice}"


def _numeric_difference(
    actual: Any,
    expected: Array,
    label: str,
    bounds: tuple[float, float] | None,
    batch_size: int | None,
) -> str | None:
    """`bounds` are rtol and atol. Without them, the numbers must be equal."""
    array = as_array(actual)
    if array is None and isinstance(actual, int):  # Too large for numpy.
        return f"{label} is {show(actual)}, but should be {show(expected)}."
    if array is None:
        return wrong_kind(label, actual, form_of(expected) if expected.ndim else "a number")
    if expected.ndim == 0 and array.size == 1:
        array = array.reshape(())
    if mismatch := wrong_shape(label, array.shape, expected.shape):
        return mismatch if expected.ndim else wrong_kind(label, array, "a single number")
    excess = excess_error(array, expected, *(bounds or (0, 0)))
    wrong = int(np.count_nonzero(excess))
    if not wrong:
        return None
    index = worst_index(excess)
    got, wanted = show_apart(array[index], expected[index])
    if expected.ndim == 0:
        message = f"{label} is {got}, but should be {wanted}."
    else:
        message = (
            f"{label} is wrong in {wrong} of {array.size} places. The worst is at {list(index)}: "
            f"expected {wanted}, got {got}."
        )
    pattern = telltale(array, expected, batch_size) if bounds else misplaced(array, expected)
    return f"{message} {pattern}" if pattern else message


def excess_error(actual: Array, expected: Array, rtol: float, atol: float) -> Array:
    """Return each element's error where it is beyond the tolerance, and 0 elsewhere."""
    with np.errstate(all="ignore"):
        error = np.abs(actual.astype(np.float64) - expected)
        within = (actual == expected) | (
            np.isfinite(error) & (error <= atol + rtol * np.abs(expected, dtype=np.float64))
        )
    return np.where(within, 0.0, np.where(error > 0, error, np.inf))


def worst_index(excess: Array) -> tuple[int, ...]:
    return tuple(int(axis) for axis in np.unravel_index(np.argmax(excess), excess.shape))
