"""Read what pytest's marks and gradescope-utils' decorators leave on a test, as plain data."""

from __future__ import annotations

import contextlib
import inspect
import math
import numbers
from typing import Any, NamedTuple

import pytest

LeaderboardEntry = tuple[str, float | str, str]  # Column, value and order.


class Description(NamedTuple):
    """A field is None where its decorator is absent. The values are not yet validated."""

    label: str  # Its id, after the file.
    name: str
    weight: Any
    number: str | None
    visibility: Any
    tags: list[str]
    hide_errors: str | None
    posts: bool  # Whether it has a column on the leaderboard.
    marks: list[str]
    limits: list[tuple[list[Any], dict[str, Any]]]  # Each mark's arguments. The last mark wins.


def owners_of(item: pytest.Item) -> list[Any]:
    """Return the test's function, all that it wraps, and its class. Each may have been marked."""
    owners, function = [], getattr(item, "function", None)
    while function is not None:
        owners.append(function)
        function = getattr(function, "__wrapped__", None)
    return [*owners, getattr(item, "cls", None)]


def describe_test(item: pytest.Item, label: str) -> Description:
    owners = owners_of(item)
    plain, bracket, parameters = label.partition("[")
    title = (inspect.getdoc(owners[0]) or "").partition("\n")[0] or plain.rpartition("::")[2]
    number, hide_errors = _find(owners, "__number__"), _find(owners, "__hide_errors__")
    return Description(
        label,
        name=f"{title} [{parameters}" if bracket else title,
        weight=_find(owners, "__weight__"),
        number=None if number is None else str(number),
        visibility=_find(owners, "__visibility__"),
        tags=[str(tag) for tag in _find(owners, "__tags__") or ()],
        hide_errors=None if hide_errors is None else str(hide_errors),
        posts=bool(_find(owners, "__leaderboard_column__")),
        marks=[mark.name for mark in item.iter_markers()],
        limits=[(list(one.args), dict(one.kwargs)) for one in item.iter_markers("limits")][::-1],
    )


def take_scores(item: pytest.Item) -> tuple[float | None, LeaderboardEntry | None]:
    """Return the share of its weight that a test gave itself, and what it posted.

    Both are removed, since a test's cases, subclasses and later runs share its function.
    """
    owners = owners_of(item)
    score, weight = _find(owners, "__score__"), _find(owners, "__weight__")
    share = _real(score) / _real(weight) if score is not None and weight else None
    column, value = _find(owners, "__leaderboard_column__"), _find(owners, "__leaderboard_value__")
    order = "asc" if _find(owners, "__leaderboard_sort_order__") == "asc" else "desc"
    entry = (str(column), value if isinstance(value, str) else _real(value), order)
    for owner in owners:
        for name in ("__score__", "__leaderboard_value__"):
            with contextlib.suppress(AttributeError):
                delattr(getattr(owner, "__func__", owner), name)
    return share, entry if column else None


def _find(owners: list[Any], name: str) -> Any:
    return next((getattr(owner, name) for owner in owners if hasattr(owner, name)), None)


def _real(value: Any) -> float:
    with contextlib.suppress(Exception):
        if isinstance(value, numbers.Real) or hasattr(value, "item"):  # A tensor, say.
            return float(value)
    return math.nan
