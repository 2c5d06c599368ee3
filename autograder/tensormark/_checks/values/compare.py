"""Compare plain data, and say where it differs."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tensormark._checks.values.contrasts import (
    how_they_differ,
    side_by_side,
    which_entries,
    which_places,
)
from tensormark._checks.values.describe import form_of, show, show_apart, subject
from tensormark._checks.values.precision import Tolerance
from tensormark._checks.values.telltales import misplaced, telltale
from tensormark._protocol.codec import Opaque
from tensormark._protocol.tables import LabelledTable, as_table, is_sparse

Array = NDArray[Any]
_EXACT_IN_FLOAT64 = 2**53  # Larger integers are rounded when they become floats.


def as_array(value: Any, *, allow_complex: bool = False) -> Array | None:
    """Return numbers, or evenly nested lists of them, as an array; anything else as None."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            array = np.asarray(value)
        if array.dtype == object and all(isinstance(one, (int, float)) for one in array.flat):
            array = array.astype(np.float64)  # It holds an integer of more than 64 bits.
    except (ValueError, TypeError, OverflowError, Warning):
        return None
    return array if array.dtype.kind in ("biufc" if allow_complex else "biuf") else None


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
    if table := as_table(expected):
        return _table_difference(actual, table, label, tolerance)
    if is_sparse(expected):
        expected = expected.toarray()
    if isinstance(expected, Opaque):
        return (
            f"{label} cannot be compared with {form_of(expected)}, which is not plain data. "
            "The test should compare its attributes instead."
        )
    if isinstance(expected, dict):
        if not isinstance(actual, dict):
            return wrong_kind(label, actual, "a dict")
        if actual.keys() != expected.keys():
            return f"{label} has the wrong keys. {how_they_differ(actual, expected)}"
        parts = [(actual[key], expected[key], f"{path}[{key!r}]") for key in expected]
    elif isinstance(expected, (list, tuple)):
        if isinstance(actual, np.ndarray) and actual.ndim:
            actual = list(actual)
        if not isinstance(actual, (list, tuple)):
            return wrong_kind(label, actual, f"a list of {len(expected)}")
        if len(actual) != len(expected):
            lengths = f"{label} has {len(actual)} items, but should have {len(expected)}."
            return f"{lengths} {how_they_differ(actual, expected)}".strip()
        parts = [
            (*pair, f"{path}[{i}]") for i, pair in enumerate(zip(actual, expected, strict=True))
        ]
    elif isinstance(expected, np.ndarray) and expected.dtype.kind not in "biufc":
        return difference(actual, expected.tolist(), whole, tolerance, path)
    elif as_array(expected, allow_complex=True) is not None:
        return _numeric_difference(actual, expected, label, tolerance, batch_size)
    elif isinstance(expected, (set, frozenset)) and isinstance(actual, (set, frozenset)):
        differs = actual != expected
        return (
            f"{label} has the wrong items. {how_they_differ(actual, expected)}" if differs else None
        )
    else:
        same = not isinstance(actual, np.ndarray) and actual == expected
        return None if same else f"{label} is {show(actual)}, but should be {show(expected)}."
    failures = (
        difference(one, other, whole, tolerance, at, batch_size) for one, other, at in parts
    )
    failure = next(filter(None, failures), None)
    if failure and isinstance(expected, dict) and not path:
        is_wrong = [bool(difference(one, other, "", tolerance)) for one, other, _ in parts]
        return f"{failure} {which_entries(list(expected), is_wrong)}".strip()
    if failure and isinstance(expected, (list, tuple)):
        ours, right = as_array(actual), as_array(expected)
        if ours is not None and right is not None and ours.shape == right.shape:
            pattern = misplaced(ours, right)
            if pattern and pattern not in failure:
                return f"{failure} Taken whole, {pattern[0].lower()}{pattern[1:]}"
        if not path and len(expected) > 1 and (sides := side_by_side(actual, expected)):
            return f"{failure} {sides}"
    return failure


def _table_difference(
    actual: Any, expected: LabelledTable, label: str, tolerance: Tolerance
) -> str | None:
    """Labels and their order count, and dtypes do not. A missing value equals another."""
    ours = as_table(actual)
    if ours is None or ours.kind != expected.kind:
        return wrong_kind(label, actual, form_of(expected))
    if _first_other(ours.columns or [], expected.columns or [], tolerance) is not None:
        found, wanted = show(ours.columns), show(expected.columns)
        return f"{label} has the columns {found}, but should have {wanted}."
    if len(ours.rows) != len(expected.rows):
        return f"{label} has {len(ours.rows)} rows, but should have {len(expected.rows)}."
    if (at := _first_other(ours.rows, expected.rows, tolerance)) is not None:
        found, wanted = show(ours.rows[at]), show(expected.rows[at])
        return f"{label} has the row {found} at position {at}, but should have {wanted} there."
    for index, (own, right) in enumerate(zip(ours.values, expected.values, strict=True)):
        if (at := _first_other(own, right, tolerance)) is not None:
            column = f", column {show(expected.columns[index])}" if expected.columns else ""
            found, wanted = show(own[at]), show(right[at])
            return (
                f"{label} is wrong in row {show(expected.rows[at])}{column}: "
                f"expected {wanted}, got {found}."
            )
    return None


def _first_other(actual: Any, expected: Any, tolerance: Tolerance) -> int | None:
    """Return the first position at which two columns differ."""
    if len(actual) != len(expected):
        return min(len(actual), len(expected))
    positions: Iterable[int] = range(len(expected))
    if isinstance(actual, np.ndarray) and isinstance(expected, np.ndarray):
        # Few places are left to look at one by one.
        is_float = expected.dtype.kind in "fc"
        differs = (
            excess_error(actual, expected, *tolerance.bounds(expected))
            if is_float
            else actual != expected
        )
        positions = np.flatnonzero(differs).tolist()
    for at in positions:
        pair = actual[at], expected[at]
        are_missing = all(
            one is None or (isinstance(one, float | np.floating) and np.isnan(one)) for one in pair
        )
        if not are_missing and difference(*pair, "", tolerance):
            return at
    return None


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
    actual: Any, expected: Any, label: str, tolerance: Tolerance, batch_size: int | None
) -> str | None:
    right = as_array(expected, allow_complex=True)
    assert right is not None
    array = as_array(actual, allow_complex=np.iscomplexobj(right))
    if array is None and isinstance(actual, int):  # Too large even for a float.
        return f"{label} is {show(actual)}, but should be {show(expected)}."
    if array is None:
        return wrong_kind(label, actual, form_of(right) if right.ndim else "a number")
    if right.ndim == 0 and array.size == 1:
        array = array.reshape(())
    if mismatch := wrong_shape(label, array.shape, right.shape):
        return mismatch if right.ndim else wrong_kind(label, array, "a single number")
    is_whole = isinstance(expected, int) or right.dtype.kind in "biu"
    is_exact = is_whole and tolerance.is_default
    ours, theirs = array, right
    if is_whole and (np.abs(right.astype(np.float64)) >= _EXACT_IN_FLOAT64).any():
        ours, theirs = np.array(actual, object).reshape(right.shape), np.array(expected, object)
    excess = excess_error(ours, theirs, *((0, 0) if is_exact else tolerance.bounds(expected)))
    wrong = int(np.count_nonzero(excess))
    if not wrong:
        return None
    index = worst_index(excess)
    got, wanted = show_apart(ours[index], theirs[index])
    if right.ndim == 0:
        message = f"{label} is {got}, but should be {wanted}."
    else:
        message = (
            f"{label} is wrong in {wrong} of {array.size} places. The worst is at {list(index)}: "
            f"expected {wanted}, got {got}."
        )
    if theirs.dtype.kind in "cO":  # The patterns are looked for in float64.
        return message
    pattern = misplaced(array, right) if is_exact else telltale(array, right, batch_size)
    contrast = side_by_side(array, right) if array.size > 1 else ""
    if not (pattern and np.isfinite(array).all()):  # A pattern says more than the places would.
        contrast = contrast or which_places(excess > 0)
    return " ".join(filter(None, [message, pattern, contrast]))


def excess_error(actual: Array, expected: Array, rtol: float, atol: float) -> Array:
    """Return each element's error where it is beyond the tolerance, and 0 elsewhere."""
    wide = np.result_type(actual, expected, np.float64)  # Python's own integers stay exact.
    actual, expected = actual.astype(wide), expected.astype(wide)
    with np.errstate(all="ignore"):
        error = np.asarray(np.abs(actual - expected), np.float64)
        allowed = np.asarray(atol + rtol * np.abs(expected), np.float64)
        within = (actual == expected) | (np.isfinite(error) & (error <= allowed) & (allowed > 0))
    return np.where(within, 0.0, np.where(error > 0, error, np.inf))


def worst_index(excess: Array) -> tuple[int, ...]:
    return tuple(int(axis) for axis in np.unravel_index(np.argmax(excess), excess.shape))
