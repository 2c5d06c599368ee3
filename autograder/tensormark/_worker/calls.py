"""Run one call on student code. Plain pytest does the same, in its own process."""

from __future__ import annotations

import contextlib
import importlib
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from tensormark._protocol import CodecError, TensorArray, encode, to_torch
from tensormark._worker.draws import watching_draws
from tensormark._worker.errors import UnavailableError


def perform(request: dict[str, Any], limit: float) -> dict[str, Any]:
    """Return the encoded result, and the names of the arguments that the call changed.

    While the reference is recorded, the value also tells what the encoding would lose: the
    precision of its numpy scalars, and whether it drew random numbers.
    """
    module, name, args, kwargs = (request[part] for part in ("module", "name", "args", "kwargs"))
    owner = importlib.import_module(module)
    function = getattr(owner, name, None)
    if function is None:
        raise UnavailableError(f"{module}.py does not define {name}.")
    args, kwargs = _with_tensors((args, kwargs), marked_only=module == "adapters")
    arguments = {**dict(enumerate(args)), **kwargs}
    before = {key: encode(value, with_flags=False) for key, value in arguments.items()}
    recording = request.get("recording")
    with contextlib.ExitStack() as stack:
        draws = stack.enter_context(watching_draws(owner)) if recording else []
        result = function(*args, **kwargs)
        try:
            value = encode(result, limit)  # This runs a generator, so it is part of the call.
        except CodecError as error:
            raise UnavailableError(f"The result of {name} cannot be graded: {error}.") from None
    if recording:
        value = encode((value, list(_scalar_types(result)), bool(draws)))
    changed = [key for key, argument in arguments.items() if _changed(argument, before[key])]
    return {"value": value, "changed": [_parameter_name(function, key) for key in changed]}


def _with_tensors(value: Any, marked_only: bool) -> Any:
    """Turn what stands for a tensor into one. An adapter gets only marked ones as tensors."""
    if isinstance(value, TensorArray):
        stays_array = marked_only and "marked" not in value.tensor_flags
        return np.asarray(value) if stays_array else to_torch(value)
    if isinstance(value, dict):
        return {key: _with_tensors(item, marked_only) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return type(value)([_with_tensors(item, marked_only) for item in value])
    return value


def _scalar_types(value: Any) -> set[str]:
    if isinstance(value, (list, tuple, dict)):
        return set().union(
            *map(_scalar_types, value.values() if isinstance(value, dict) else value)
        )
    return {value.dtype.name} if isinstance(value, (np.float16, np.float32)) else set()


def _changed(argument: object, before: bytes) -> bool:
    try:
        return encode(argument, with_flags=False) != before
    except CodecError:
        return True


def _parameter_name(function: Callable[..., Any], key: int | str) -> str:
    if isinstance(key, str):
        return key
    try:
        return list(inspect.signature(function).parameters)[key]
    except (ValueError, TypeError, IndexError):
        return f"number {key + 1}"
