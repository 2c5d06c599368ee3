"""Say how a wrong collection differs from the right one, without listing both."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tensormark._checks.values.describe import show
from tensormark._protocol.brief import brief, readable_entries
from tensormark._protocol.nesting import leaves
from tensormark._support.text import listing

_MOST_NAMED = 6
_WIDTH = 70


def how_they_differ(actual: Collection[Any], expected: Collection[Any]) -> str:
    """Name the items, or a dict's keys, that only one side has."""
    is_ordered = isinstance(expected, (list, tuple))
    if is_ordered and (sides := side_by_side(actual, expected)):
        return sides
    try:
        ours, right = Counter(list(actual)), Counter(list(expected))
    except TypeError:  # Such as arrays, which no few words would tell apart.
        return ""
    sentences = []
    for words, only in ("It lacks", right - ours), ("It should not have", ours - right):
        items = list(only) if isinstance(expected, (list, tuple, dict)) else sorted(only, key=repr)
        sentences += [f"{words} {listing([*map(show, items)], _MOST_NAMED)}."] if items else []
    if is_ordered:
        pairs = enumerate(zip(actual, expected, strict=False))
        first = next((at for at, (a, b) in pairs if a != b), min(len(actual), len(expected)))
        sentences.append(f"The first difference is at index {first}.")
    return " ".join(sentences)


def side_by_side(actual: Any, expected: Any) -> str:
    """Show both values whole, if they are short and the difference can be seen."""
    found, wanted = _whole(actual), _whole(expected)
    return (
        f"In all, expected {wanted}, got {found}." if found and wanted and found != wanted else ""
    )


def _whole(value: Any) -> str:
    if isinstance(value, np.ndarray):
        text = readable_entries(value)
    else:
        has_arrays = any(isinstance(one, np.ndarray) for one in leaves(value))
        text = "" if has_arrays else brief(value)
    return text if len(text) <= _WIDTH and "..." not in text else ""


def which_entries(keys: Sequence[Any], is_wrong: list[bool]) -> str:
    """Of a dict with a wrong entry, name the others that are wrong, or those that are right."""
    wrong = [show(key) for key, flag in zip(keys, is_wrong, strict=True) if flag]
    right = [show(key) for key, flag in zip(keys, is_wrong, strict=True) if not flag]
    if not right:
        return "Every other entry is wrong too." if len(wrong) > 1 else ""
    if len(wrong) == 1:
        return "The other entries are right."
    if len(right) < len(wrong):
        noun = "entry is" if len(right) == 1 else "entries are"
        return f"The only right {noun} {listing(right, _MOST_NAMED)}."
    return f"The wrong entries are {listing(wrong, _MOST_NAMED)}."


def which_places(is_wrong: NDArray[np.bool_]) -> str:
    """Name the axis along which the errors are most clearly confined to some indices."""
    if is_wrong.sum() < 2:
        return ""
    found = []
    for axis, length in enumerate(is_wrong.shape):
        share = np.moveaxis(is_wrong, axis, 0).reshape(length, -1).mean(axis=1)
        # A few scattered errors would leave some indices free by chance.
        if not share.all() and (clarity := share[share > 0].mean()) >= 0.5:
            found.append((clarity, axis, share > 0))
    if not found:
        return ""
    _, axis, flags = max(found, key=lambda one: one[0])
    word, indices = ("wrong", flags) if flags.mean() <= 0.5 else ("right", ~flags)
    along = f"Along axis {axis}, it" if is_wrong.ndim > 1 else "It"
    noun = "index" if indices.sum() == 1 else "indices"
    named = listing([*map(str, np.flatnonzero(indices))], _MOST_NAMED)
    return f"{along} is {word} only at {noun} {named}."
