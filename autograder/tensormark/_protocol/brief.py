"""A value in a few words: an array by its shape, and by its numbers only if those can be read."""

from __future__ import annotations

import collections
import itertools
import numbers
from typing import Any

import numpy as np

from tensormark._protocol.codec import Opaque
from tensormark._protocol.tensors import TensorArray, from_torch, is_torch_tensor

_WIDTH = 48
_FEW, _FEW_ROUND = 4, 12  # The most entries that are shown: of any floats, and of round numbers.
_COLLECTIONS = (list, tuple, set, frozenset, collections.deque, dict)


def brief(value: Any, with_dtype: bool = False, depth: int = 0) -> str:
    """It calls no `__repr__` of a student's, which could be slow or wrong."""
    if is_torch_tensor(value) and value.is_meta:
        return f"{tuple(value.shape)} tensor"
    if is_torch_tensor(value):
        value = from_torch(value)
    if isinstance(value, np.ndarray):
        return _array(value, with_dtype, depth)
    if isinstance(value, (numbers.Number, np.generic)):
        return _number(value.item() if isinstance(value, np.generic) else value)
    if value is None or isinstance(value, (str, bytes, range, slice)):
        text = repr(value[: _WIDTH + 1] if isinstance(value, (str, bytes)) else value)
        return text if len(text) <= _WIDTH else f"{text[:_WIDTH]}..."
    if isinstance(value, _COLLECTIONS) or _is_of_torch(value, "ModuleList", "Sequential"):
        return _collection(value, depth)
    if _is_of_torch(value) and hasattr(value, "extra_repr"):
        sizes = [part.rpartition("=")[2] for part in value.extra_repr().split(", ")[:2]]
        return f"{type(value).__name__}({', '.join(sizes)})"
    return f"<{value.type_name if isinstance(value, Opaque) else type(value).__name__}>"


def _is_of_torch(value: Any, *classes: str) -> bool:
    kind = type(value)
    return kind.__module__.startswith("torch.nn.") and (not classes or kind.__name__ in classes)


def _number(value: Any) -> str:
    if isinstance(value, int) and value.bit_length() > 128:
        return f"<an int of {value.bit_length()} bits>"
    return repr(float(f"{value:.5g}")) if isinstance(value, float) else repr(value)[:_WIDTH]


def _array(value: np.ndarray[Any, Any], with_dtype: bool, depth: int) -> str:
    kind, array = "tensor" if isinstance(value, TensorArray) else "array", np.asarray(value)
    if with_dtype or array.dtype.kind != "f":
        kind = f"{array.dtype} {kind}"
    if not array.ndim:
        return f"{kind}({_number(array.item())})"
    text = str(array.shape) if depth else f"{array.shape} {kind}"
    if array.dtype.kind not in "biuf" or not array.size:
        return text
    if not depth and (entries := readable_entries(array)) and len(entries) <= _WIDTH:
        return f"{text} {entries}"
    low, high = array.min(), array.max()
    if np.isnan(high):
        return f"{text} with NaN"
    if low == high:
        return f"{text}, all {_number(low.item())}"
    if np.isinf(low) or np.isinf(high):
        return f"{text} with {'inf' if np.isinf(high) else '-inf'}"
    return f"{text}, {low} to {high}" if array.dtype.kind in "iu" and not depth else text


def readable_entries(array: np.ndarray[Any, Any]) -> str:
    """Return an array's entries on one line, or "" if they would be a wall of digits."""
    if array.size > _FEW_ROUND:
        return ""
    is_round = array.dtype.kind != "f" or np.allclose(array, array.round(3), 1e-7, 0, True)
    if not is_round and array.size > _FEW:
        return ""
    formats: Any = {"float_kind": "{:.5g}".format, "int_kind": str, "bool": str}
    text = np.array2string(array.reshape(array.squeeze().shape or 1), 999, formatter=formats)
    return ", ".join(text.split())


def _collection(value: Any, depth: int) -> str:
    size = f"{type(value).__name__} of {len(value)}"
    if depth > 2 or (not len(value) and not isinstance(value, (list, tuple, dict))):
        return size
    first = list(itertools.islice(value, _FEW_ROUND))
    is_one_object = len(first) > 1 and all(item is first[0] for item in first)
    if is_one_object and not isinstance(first[0], (numbers.Number, str, bytes, tuple, type(None))):
        return f"{size}, each the same object {brief(first[0], depth=depth + 1)}"
    items = [brief(item, depth=depth + 1) for item in first]
    if isinstance(value, dict):
        values = (brief(item, depth=depth + 1) for item in value.values())
        items = [f"{key}: {item}" for key, item in zip(items, values, strict=False)]
    while len(items) > 1 and len(", ".join(items)) > _WIDTH:
        items.pop()
    inner = ", ".join(items)
    if len(items) < len(value):
        inner += f", ... {len(value)} in all"
    if isinstance(value, tuple):
        return f"({inner},)" if len(value) == 1 else f"({inner})"
    return f"{{{inner}}}" if isinstance(value, (dict, set, frozenset)) else f"[{inner}]"
