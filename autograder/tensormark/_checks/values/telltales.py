"""Find a simple relation between wrong numbers and the right ones, such as a flipped sign."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]
_RTOL = 1e-4
_MAX_FACTOR = 1000  # Beyond this, any ratio is near a whole number.


@np.errstate(all="ignore")
def telltale(actual: Floats, expected: Floats, batch_size: int | None = None) -> str | None:
    """Name a relation between two arrays of one shape, if it is too exact to be chance."""
    actual, expected = actual.astype(np.float64), expected.astype(np.float64)
    if not np.isfinite(actual).all():
        kind = "NaN" if np.isnan(actual).any() else "infinity"
        return f"It contains {kind}: look for an overflow, 0/0 or log(0)."
    if not 0 < np.abs(expected).max() < np.inf:
        return None
    if _resembles(actual, expected):
        return "It is very nearly right: is precision lost, or a small constant added?"
    if not actual.any():
        return "It is all zeros." if actual.size > 1 else None
    if _resembles(-actual, expected):
        return "It is negated: the sign is wrong."
    if pattern := _factor(actual, expected, batch_size) or misplaced(actual, expected):
        return pattern
    offset = float(np.mean(actual - expected))
    if np.ptp(expected) and _resembles(actual - offset, expected) and expected.size > 2:
        return f"Every entry is {abs(offset):.4g} too {'large' if offset > 0 else 'small'}."
    return None


@np.errstate(all="ignore")
def misplaced(actual: Floats, expected: Floats) -> str | None:
    """Name a way in which the right numbers are in the wrong places. It suits whole numbers too."""
    actual, expected = actual.astype(np.float64), expected.astype(np.float64)
    if not (np.isfinite(actual).all() and np.isfinite(expected).all()):
        return None
    if not (expected.size and _is_varied(expected)):
        return None
    is_square = actual.ndim > 1 and actual.shape[-1] == actual.shape[-2]
    if is_square and _resembles(actual.swapaxes(-1, -2), expected):
        return "It is transposed."
    for offset, word in ((1, "more"), (-1, "less")):
        if (np.abs(actual - expected - offset) <= _RTOL).all():
            return f"Every entry is 1 {word} than it should be."
    for axis in range(actual.ndim):
        ours, right = np.moveaxis(actual, axis, 0), np.moveaxis(expected, axis, 0)
        along = f" along axis {axis}" if actual.ndim > 1 else ""
        if len(right) < 2:
            continue
        if _resembles(ours[::-1], right):
            return f"It is in reverse order{along}."
        if _is_varied(right[1:]) and _resembles(ours[:-1], right[1:]):
            return f"It is one step ahead{along}: each entry is what the next should be."
        if _is_varied(right[:-1]) and _resembles(ours[1:], right[:-1]):
            return f"It is one step behind{along}: each entry is what the one before should be."
        if right[-1].any() and _resembles(ours[-1], right[-1]) and len(right) > 2:
            if not ours[:-1].any() and all(part.any() for part in right[:-1]):
                return f"Only the last item{along} is filled in: is a line outside its loop?"
            if _resembles(ours, np.broadcast_to(right[-1], right.shape)):
                return f"Every item{along} is what the last should be."
    if _resembles(np.sort(actual, axis=None), np.sort(expected, axis=None)):
        return "It has the right numbers, in another order."
    return None


def _factor(actual: Floats, expected: Floats, batch_size: int | None) -> str | None:
    largest = np.argmax(np.abs(expected))
    ratio = float(actual.flat[largest] / expected.flat[largest])
    if not 1e-9 < abs(ratio) < 1e9 or not _resembles(actual / ratio, expected):
        return None
    factor, size = (ratio, "large") if abs(ratio) > 1 else (1 / ratio, "small")
    if batch_size and batch_size > 1 and np.isclose(factor, batch_size, rtol=_RTOL / 10):
        return f"It is too {size} by a factor of {batch_size}, the batch size."
    if np.count_nonzero(expected) > 1:
        return f"Every entry is {ratio:.4g} times what it should be."
    # One number is always some factor off, so only a whole factor means something.
    if 1.5 < factor < _MAX_FACTOR and abs(factor - round(factor)) < _RTOL:
        return f"It is {round(factor)} times too {size}."
    return None


def _resembles(actual: Floats, expected: Floats) -> bool:
    sizes = np.abs(expected)  # This is `np.allclose`, which is slow for small arrays.
    return bool((np.abs(actual - expected) <= _RTOL * sizes + 1e-6 * sizes.max()).all())


def _is_varied(values: Floats) -> bool:
    """Fewer than three different values could fall into a pattern by chance."""
    return bool(((values > values.min()) & (values < values.max())).any())
