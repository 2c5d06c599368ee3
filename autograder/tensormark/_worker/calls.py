"""Run one call on student code. Plain pytest does the same, in its own process."""

from __future__ import annotations

import importlib
import inspect
from collections.abc import Callable
from typing import Any

from tensormark._protocol import CodecError, encode
from tensormark._worker.errors import UnavailableError


def perform(request: dict[str, Any], limit: float) -> dict[str, Any]:
    """Return the encoded result, and the names of the arguments that the call changed."""
    module, name, args, kwargs = (request[part] for part in ("module", "name", "args", "kwargs"))
    function = getattr(importlib.import_module(module), name, None)
    if function is None:
        raise UnavailableError(f"{module}.py does not define {name}.")
    arguments = {**dict(enumerate(args)), **kwargs}
    before = {key: encode(value) for key, value in arguments.items()}
    result = function(*args, **kwargs)
    try:
        value = encode(result, limit)  # This runs a generator, so it comes before the comparison.
    except CodecError as error:
        raise UnavailableError(f"The result of {name} cannot be graded: {error}.") from None
    changed = [key for key, argument in arguments.items() if _changed(argument, before[key])]
    return {"value": value, "changed": [_parameter_name(function, key) for key in changed]}


def _changed(argument: object, before: bytes) -> bool:
    try:
        return encode(argument) != before
    except CodecError:
        return True


def _parameter_name(function: Callable[..., Any], key: int | str) -> str:
    if isinstance(key, str):
        return key
    try:
        return list(inspect.signature(function).parameters)[key]
    except (ValueError, TypeError, IndexError):
        return f"number {key + 1}"
