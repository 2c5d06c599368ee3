"""Signatures: small, tolerant summaries of wrong values, by which a mistake is recognised."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from tensormark._checks.values.compare import Array, as_array
from tensormark._checks.values.precision import Tolerance

_SAMPLED = 64
_HUGE = 1e300  # Stands for infinity, which JSON lacks.
DEVICES = ("cpu", "cuda", "mps")  # The one input that may differ from the reference's run.


def _leaves(value: Any) -> Iterator[Array | None]:
    """Yield a value's numbers in a fixed order, and None for each part that has no numbers."""
    if isinstance(value, dict):
        for key in sorted(value, key=repr):
            yield from _leaves(value[key])
    elif isinstance(value, str):
        yield np.array(
            [0 if value in DEVICES else zlib.crc32(value.encode(errors="replace")) % 997]
        )
    elif (array := as_array(value, allow_complex=True)) is not None:
        yield np.ravel([array.real, array.imag] if np.iscomplexobj(array) else array)
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from _leaves(item)
    else:
        yield None


def numbers_in(value: Any) -> Array:
    return np.concatenate([np.zeros(0), *(leaf for leaf in _leaves(value) if leaf is not None)])


def signature(
    actual: Any, expected: Any, tolerance: Tolerance, kind: str = ""
) -> dict[str, Any] | None:
    """Summarise a wrong value, unless it is of a kind that many different bugs give.

    Its "expected" serves the search for the faulty line, and is left out of the key.
    """
    numbers = numbers_in(actual)
    if any(leaf is None for leaf in _leaves(actual)) or isinstance(actual, bool):
        return None
    if np.isinf(numbers).any():  # The places that overflowed identify a bug; NaNs do not.
        numbers, kind = np.where(np.isinf(numbers), np.sign(numbers) * _HUGE, numbers), "infinite"
    if not numbers.any() or not (np.abs(numbers) <= _HUGE).all():
        return None
    rtol, atol = tolerance.bounds(expected)
    found = {"size": numbers.size, "values": _sample(numbers), "rtol": rtol, "atol": atol}
    found |= {"kind": kind} if kind else {}
    right = numbers_in(expected)
    if right.size == numbers.size and (np.abs(right) < _HUGE).all():
        found["expected"] = _sample(right)
    return found


def signature_of_error(message: str) -> dict[str, Any] | None:
    """Only a RecursionError has a signature, since other errors have too many possible causes."""
    if "RecursionError: maximum recursion depth" not in message:
        return None
    return {"size": 0, "values": [0.0], "rtol": 0.0, "atol": 0.0, "kind": "recursion"}


def _sample(numbers: Array) -> list[float]:
    """Return evenly spaced numbers, followed by the mean absolute value of all the numbers."""
    picked = np.linspace(0, numbers.size - 1, min(numbers.size, _SAMPLED)).round().astype(int)
    return [float(f"{number:.11g}") for number in (*numbers[picked], np.abs(numbers).mean())]
