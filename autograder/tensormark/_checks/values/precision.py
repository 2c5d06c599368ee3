"""How closely floats must agree, which depends on the precision that they were computed in."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

# Each precision's rtol and atol, from finest to coarsest. They lie far above what another order of
# operations changes, and below real bugs.
DEFAULT_TOLERANCES = {
    "float64": (1e-6, 1e-9),
    "float32": (1e-4, 1e-5),
    "float16": (1e-2, 1e-3),
    "bfloat16": (5e-2, 1e-2),
}
_BY_SIZE = {2: "float16", 4: "float32"}


@dataclass(frozen=True)
class Tolerance:
    rtol: float | None = None
    atol: float | None = None
    inputs: str = "float64"  # The precision of the call's arrays, which a plain float inherits.

    @property
    def is_default(self) -> bool:
        return self.rtol is None and self.atol is None

    def bounds(self, expected: Any) -> tuple[float, float]:
        """Return rtol and atol for comparisons with `expected`."""
        rtol, atol = DEFAULT_TOLERANCES[precision_of(expected, self.inputs)]
        return rtol if self.rtol is None else self.rtol, atol if self.atol is None else self.atol


def coarsest(precisions: Iterable[str]) -> str:
    return max(precisions, key=list(DEFAULT_TOLERANCES).index, default="float64")


def precision_of(value: Any, inputs: str | None = None) -> str:
    """Return the coarsest precision in a value. Plain floats count only if `inputs` is given."""
    if isinstance(value, float):
        return coarsest([inputs, _precision_of_digits(value)]) if inputs else "float64"
    if isinstance(value, (np.ndarray, np.generic)) and value.dtype.kind == "f":
        is_bfloat16 = "bfloat16" in getattr(value, "tensor_flags", ())
        return "bfloat16" if is_bfloat16 else _BY_SIZE.get(value.itemsize, "float64")
    if isinstance(value, (list, tuple, dict)):
        items = value.values() if isinstance(value, dict) else value
        return coarsest({precision_of(item, inputs) for item in items})
    return "float64"


def _precision_of_digits(number: float) -> str:
    """Recognise a float32 that became a plain float, as `loss.item()` does.

    It has at most 24 significant bits, which one float64 in 2**29 has by chance. Round numbers,
    in binary or in decimal, have few bits in any precision, so they tell nothing.
    """
    significand = math.frexp(number)[0]
    fits = (significand * 2**24).is_integer() and not (significand * 2**11).is_integer()
    is_round = number.is_integer() or float(f"{number:.8g}") == number
    return "float32" if fits and not is_round else "float64"
