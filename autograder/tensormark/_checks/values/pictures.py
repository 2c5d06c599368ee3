"""Choose what to draw of a failed check."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensormark._checks.values.compare import as_array, difference, excess_error, worst_index
from tensormark._checks.values.describe import subject
from tensormark._checks.values.precision import Tolerance
from tensormark._model.pictures import Curve, Matrices, Picture

_FEWEST_VALUES = 4  # The message shows fewer in full.
_LONGEST_SIDE = 32
_LONGEST_CURVE = 20_000


def picture_of_difference(
    actual: Any, expected: Any, label: str, tolerance: Tolerance, path: str = ""
) -> Picture | None:
    """Draw the first array that differs, which is the one that the message is about."""
    ours, right = as_array(actual), as_array(expected)
    if ours is None or right is None or isinstance(expected, tuple):
        for key in _shared_keys(actual, expected):
            if difference(actual[key], expected[key], "", tolerance):
                inner = f"{path}[{key!r}]"
                return picture_of_difference(actual[key], expected[key], label, tolerance, inner)
        return None
    if ours.shape != right.shape or right.size < _FEWEST_VALUES:
        return None
    title = subject(label, path) if path else label
    if isinstance(expected, list) and _is_curve(expected):
        return Curve(title, ours.astype(float).tolist(), right.tolist())
    is_exact = right.dtype.kind in "biu" and tolerance.is_default
    excess = excess_error(ours, right, *((0, 0) if is_exact else tolerance.bounds(expected)))
    ours, right, excess = np.atleast_2d(ours, right, excess)
    *outer, row, column = worst_index(excess)
    top, left = (at - at % _LONGEST_SIDE for at in (row, column))
    part: Any = (*outer, slice(top, top + _LONGEST_SIDE), slice(left, left + _LONGEST_SIDE))
    if outer:
        title += f", at [{', '.join(map(str, outer))}, :, :]"
    if max(right.shape[-2:]) > _LONGEST_SIDE:
        title += ", around its worst place"
    wanted, got = (one[part].astype(float).tolist() for one in (right, ours))
    return Matrices(title, wanted, got, (excess[part] > 0).tolist(), (top, left))


def curve_in(result: Any, function: str, value: float, bound: float) -> Curve | None:
    """Find a list of floats in what a function returned, before `value` missed its bound."""
    parts = list(result.values()) if isinstance(result, dict) else result
    for part in (result, *parts) if isinstance(result, (dict, tuple)) else (result,):
        if isinstance(part, np.ndarray) and part.ndim == 1 and value in part:
            part = part.tolist()
        if isinstance(part, list) and _is_curve(part):
            # The bound may be on something else, such as the accuracy that these losses led to.
            shown_bound = bound if value in part else None
            return Curve(f"what {function} returned", list(map(float, part)), bound=shown_bound)
    return None


def _is_curve(values: list[Any]) -> bool:
    is_floats = all(isinstance(one, (float, np.floating)) for one in values)
    return is_floats and _FEWEST_VALUES <= len(values) <= _LONGEST_CURVE


def _shared_keys(actual: Any, expected: Any) -> list[Any]:
    if isinstance(actual, dict) and isinstance(expected, dict):
        return list(expected) if actual.keys() == expected.keys() else []
    are_lists = isinstance(actual, (list, tuple)) and isinstance(expected, (list, tuple))
    return list(range(len(expected))) if are_lists and len(actual) == len(expected) else []
