"""Run one call on student code. Plain pytest does the same, in its own process."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tensormark._protocol.calls import CELL_HELPERS, TORCH_HELPERS, WORKER_HELPERS
from tensormark._protocol.codec import CodecError, Kept, Opaque, decode, encode
from tensormark._protocol.messages import Returned
from tensormark._protocol.nesting import leaves, map_leaves
from tensormark._protocol.tensors import TensorArray, to_torch
from tensormark._worker.calling import cells, helpers, networks, objects
from tensormark._worker.calling.recording import Seen, watching
from tensormark._worker.errors import UnavailableError

_HELPERS = {WORKER_HELPERS: helpers, TORCH_HELPERS: networks, CELL_HELPERS: cells}
_UNCHANGING = (int, float, str, type(None), Opaque)


def perform(encoded: bytes, limit: float) -> Returned:
    """Return the encoded result, and the names of the arguments that the call changed.

    While the reference is recorded, the value also tells what the encoding would lose: the
    dtypes that its plain numbers came from, and whether the call drew random numbers.
    """
    request = decode(encoded)
    keep, recording, places = request.get("how", ("", False, []))
    handles = request.get("handles", [])
    owner, function, name = _function_of(request)
    is_helper = request.get("module") in _HELPERS
    if keep == "objects" and handles and not is_helper:  # It may return a model's parameters.
        keep = "parameters"
    arguments = map_leaves({**dict(enumerate(request["args"])), **request["kwargs"]}, _as_argument)
    # A call may change the objects behind handles, so only plain arguments are watched.
    may_change = (item for item in arguments.items() if not isinstance(item[1], _UNCHANGING))
    watched = {} if is_helper else dict(may_change)
    before = {key: contents_of(value) for key, value in watched.items()}
    given = {key: _with_objects(value, handles) for key, value in arguments.items()}
    args = [given.pop(number) for number in range(len(request["args"]))]
    with watching(owner) if recording else contextlib.nullcontext(Seen()) as seen:
        result = function(*args, **given)
        if keep == "whole" or (keep and isinstance(function, type)):
            result = Kept(result)
        elif keep and places:
            result = _kept_at(result, set(places))
        try:  # This runs a generator, so it is part of the call.
            keeper = objects.keep if keep else None
            value = encode(result, limit, keep=keeper, keeps_parameters=keep == "parameters")
        except CodecError as error:
            raise UnavailableError(f"{name} cannot be graded: {error}.") from None
    if recording:
        seen.dtypes |= {one.dtype.name for one in leaves(result) if isinstance(one, np.generic)}
        value = encode((value, sorted(seen.dtypes), seen.drew))
    changed = [key for key, argument in watched.items() if contents_of(argument) != before[key]]
    return Returned(value, [_parameter_name(function, key) for key in changed])


def _function_of(request: dict[str, Any]) -> tuple[object, Any, str]:
    """Return what the function belongs to, the function, and a name for its result."""
    if "module" not in request:  # The first handle is what is called.
        function = _object_of(0, request["handles"])
        if not callable(function):
            _, noun, _, *steps = request["handles"][0]
            label = ".".join([noun, *(str(key) for _, key in steps)])
            kind = "None" if function is None else f"an object of type {type(function).__name__}"
            raise UnavailableError(f"{label} cannot be called: it is {kind}.")
        return getattr(function, "__self__", function), function, "The result"
    module, name = request["module"], request["name"]
    if module in _HELPERS:
        return _HELPERS[module], getattr(_HELPERS[module], name), "The value"
    owner = importlib.import_module(module)
    function = getattr(owner, name, None)
    if function is None:
        raise UnavailableError(f"{objects.file_of(owner)} does not define {name}.")
    objects.refuse_blank(owner, name, function)
    return owner, function, f"The result of {name}"


def _kept_at(value: Any, places: set[str], path: str = "") -> Any:
    """Where the reference returned an object, keep a named tuple or a dict subclass as one too."""
    if path in places:
        is_container = isinstance(value, (Mapping, Sequence, Iterator))
        return Kept(value) if is_container and type(value).__module__ != "builtins" else value
    if not any(place.startswith(f"{path}[") for place in places):
        return value
    if isinstance(value, Mapping):
        return {key: _kept_at(item, places, f"{path}[{key!r}]") for key, item in value.items()}
    if isinstance(value, (list, tuple, Iterator)):
        items = (_kept_at(item, places, f"{path}[{index}]") for index, item in enumerate(value))
        return tuple(items) if isinstance(value, tuple) else items
    return value


def _as_argument(value: Any) -> Any:
    return to_torch(value) if isinstance(value, TensorArray) else value


def _with_objects(value: Any, handles: list[Any]) -> Any:
    """Replace each handle by its object. A value that holds none is returned itself."""
    if handles and isinstance(value, Opaque):
        return _object_of(value.slot, handles)
    if not handles or not isinstance(value, (list, tuple, dict)):
        return value
    items = list(value.items()) if isinstance(value, dict) else value  # A key may be a handle too.
    found = [_with_objects(item, handles) for item in items]
    return value if all(map(operator.is_, found, items)) else type(value)(found)


def _object_of(number: Any, handles: list[Any]) -> Any:
    root, noun, _, *steps = handles[number]
    return objects.follow(root, noun, _with_objects(steps, handles))


def contents_of(argument: object, limit: float = float("inf")) -> bytes | None:
    """Return what differs once an argument has been changed, or None if it cannot be encoded."""
    try:
        return encode(argument, limit, with_flags=False)
    except CodecError:
        return None


def _parameter_name(function: Callable[..., Any], key: int | str) -> str:
    if isinstance(key, str):
        return key
    try:
        names = list(inspect.signature(function).parameters)
        if names == ["args", "kwargs"]:  # A torch module hands these on.
            names = list(inspect.signature(getattr(function, "forward", function)).parameters)
        return names[key]
    except (ValueError, TypeError, IndexError):
        return f"number {key + 1}"
