"""Walk through lists, tuples and dicts, and write an index such as `[1:, ...]` as plain data."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, (list, tuple, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    """Return a copy with each leaf changed, in the order of `leaves`."""
    if isinstance(value, dict):
        return {key: map_leaves(item, change) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        items = [map_leaves(item, change) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return change(value)


def index_as_data(index: Any) -> Any:
    """No dict can be an index, so one can stand for a slice or, if empty, for `...`."""
    if isinstance(index, tuple):
        return tuple(map(index_as_data, index))
    if isinstance(index, slice):
        return {"start": index.start, "stop": index.stop, "step": index.step}
    return {} if index is ... else index


def index_from_data(index: Any) -> Any:
    if isinstance(index, tuple):
        return tuple(map(index_from_data, index))
    if isinstance(index, dict):
        return slice(*index.values()) if index else ...
    return index
