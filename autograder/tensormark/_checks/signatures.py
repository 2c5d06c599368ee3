"""Small, tolerant summaries of values: of a test's inputs, and of a mistake's wrong results."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from tensormark._checks.compare import Array, Tolerance, as_array
from tensormark._protocol import decode

_SAMPLED = 64
_DEVICES = ("cpu", "cuda", "mps")  # The one input that may differ from the reference's run.


def _leaves(value: Any) -> Iterator[Array | None]:
    """Yield a value's numbers in a fixed order, and None for what has none."""
    if isinstance(value, dict):
        for key in sorted(value, key=repr):
            yield from _leaves(value[key])
    elif isinstance(value, str):
        yield np.array(
            [0 if value in _DEVICES else zlib.crc32(value.encode(errors="replace")) % 997]
        )
    elif (array := as_array(value)) is not None:
        yield array.ravel()
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from _leaves(item)
    else:
        yield None


def _joined(leaves: list[Array | None]) -> Array:
    return np.concatenate([np.zeros(0), *(leaf for leaf in leaves if leaf is not None)])


def fingerprint(requests: list[bytes]) -> list[float]:
    numbers = _joined([leaf for request in requests for leaf in _leaves(decode(request))])
    tamed = np.arcsinh(np.nan_to_num(numbers))  # So that large inputs do not drown small ones.
    weighted = tamed * np.cos(np.arange(tamed.size))
    return [tamed.size, _rounded(np.abs(tamed).sum()), _rounded(weighted.sum())]


def same_inputs(first: list[float], second: list[float]) -> bool:
    slack = 1e-7 * (1 + first[1])  # Other numpy versions and CPUs round differently.
    return first[0] == second[0] and all(
        abs(a - b) <= slack for a, b in zip(first, second, strict=True)
    )


def signature(actual: Any, expected: Any, tolerance: Tolerance) -> dict[str, Any] | None:
    """Summarise a wrong value, unless it is of a kind that many different bugs give."""
    leaves = list(_leaves(actual))
    numbers = _joined(leaves)
    if any(leaf is None for leaf in leaves) or isinstance(actual, bool):
        return None
    if not numbers.any() or not (np.abs(numbers) < 1e300).all():
        return None
    dtypes = [
        leaf.dtype for leaf in _leaves(expected) if leaf is not None and leaf.dtype.kind == "f"
    ]
    rtol, atol = tolerance.for_dtype(min(dtypes, default=np.dtype(float), key=lambda d: d.itemsize))
    picked = np.linspace(0, numbers.size - 1, min(numbers.size, _SAMPLED)).round().astype(int)
    values = [*numbers[picked], np.abs(numbers).mean()]
    return {"size": numbers.size, "values": [*map(_rounded, values)], "rtol": rtol, "atol": atol}


def _rounded(number: float) -> float:
    return float(f"{number:.11g}")
