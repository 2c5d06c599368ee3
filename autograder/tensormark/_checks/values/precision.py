"""How closely floats must agree, which depends on the precision that they were computed in."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from tensormark._protocol.nesting import leaves

# Each precision's rtol and atol, from finest to coarsest. They allow for another order of
# operations, but not for real bugs.
DEFAULT_TOLERANCES = {
    "float64": (1e-6, 1e-9),
    "float32": (1e-4, 1e-5),
    "float16": (1e-2, 1e-3),
    "bfloat16": (5e-2, 1e-2),
}
_BY_DTYPE = {name: name for name in DEFAULT_TOLERANCES} | {"complex64": "float32"}


@dataclass(frozen=True)
class Tolerance:
    rtol: float | None = None
    atol: float | None = None
    inputs: str = "float64"  # The precision of the call, which a plain float inherits.

    @property
    def is_default(self) -> bool:
        return self.rtol is None and self.atol is None

    def bounds(self, expected: Any) -> tuple[float, float]:
        """Return rtol and atol for comparisons with `expected`."""
        rtol, atol = DEFAULT_TOLERANCES[precision_of(expected, self.inputs)]
        return rtol if self.rtol is None else self.rtol, atol if self.atol is None else self.atol


def coarsest(dtypes: Iterable[str]) -> str:
    """Return the coarsest precision among some dtypes' names. Integers count as float64."""
    precisions = {_BY_DTYPE.get(dtype, "float64") for dtype in dtypes}
    return max(precisions, key=list(DEFAULT_TOLERANCES).index, default="float64")


def precision_of(value: Any, inputs: str = "float64") -> str:
    """Return the coarsest precision in a value. A plain number has the precision `inputs`."""
    dtypes = set()
    for leaf in leaves(value):
        if isinstance(leaf, (float, complex)):
            dtypes.add(inputs)
        elif isinstance(leaf, (np.ndarray, np.generic)):
            dtypes.add(dtype_name(leaf))
    return coarsest(dtypes)


def dtype_name(array: Any) -> str:
    """numpy has no bfloat16, so such a tensor arrives as float32 with a flag."""
    is_bfloat16 = "bfloat16" in getattr(array, "tensor_flags", ())
    return "bfloat16" if is_bfloat16 else _name_of(array.dtype)


@cache  # numpy works a dtype's name out anew each time.
def _name_of(dtype: np.dtype[Any]) -> str:
    return dtype.name
