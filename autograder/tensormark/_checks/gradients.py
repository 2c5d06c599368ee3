"""Check claimed gradients against central differences."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tensormark._checks.values.compare import (
    Array,
    as_array,
    excess_error,
    worst_index,
    wrong_kind,
    wrong_shape,
)
from tensormark._checks.values.describe import form_of, show
from tensormark._checks.values.telltales import telltale
from tensormark._support.text import listing

_STEP = 1e-5  # In float64, both truncation and rounding then err by about 1e-10.


def numerical_gradients(
    loss: Callable[[dict[str, Array]], float], params: Mapping[str, Any]
) -> dict[str, Array]:
    point = {name: np.array(value, dtype=np.float64) for name, value in params.items()}
    gradients = {name: np.zeros_like(value) for name, value in point.items()}
    for name, value in point.items():
        for index in np.ndindex(value.shape):
            centre = value[index]
            value[index] = centre + _STEP
            above = loss(point)
            value[index] = centre - _STEP
            below = loss(point)
            value[index] = centre
            gradients[name][index] = (above - below) / (2 * _STEP)
    return gradients


def gradient_errors(
    claimed: Any, measured: dict[str, Array], batch_size: int | None, rtol: float, atol: float
) -> str | None:
    if not isinstance(claimed, dict):
        return wrong_kind("The gradient", claimed, f"a dict with the keys {list(measured)}")
    right, errors = [], []
    for name, numerical in measured.items():
        label = f"The gradient of {name}"
        if name not in claimed:
            errors.append(f"{label} is missing.")
        elif (array := as_array(claimed[name])) is None:
            errors.append(wrong_kind(label, claimed[name], form_of(numerical)))
        elif mismatch := wrong_shape(label, array.shape, numerical.shape):
            errors.append(mismatch)
        elif (excess := excess_error(array, numerical, rtol, atol)).any():
            index = worst_index(excess)
            message = (
                f"{label} is wrong, worst at {list(index)}: yours is {show(array[index])}, "
                f"but nudging that entry measures {show(numerical[index])}."
            )
            errors.append(" ".join(filter(None, [message, telltale(array, numerical, batch_size)])))
        else:
            right.append(name)
    lines = [f"The gradient is right for {listing(right)}."] if right else []
    return "\n".join([*lines, *errors]) if errors else None
