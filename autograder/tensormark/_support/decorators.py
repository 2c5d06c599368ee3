"""Read what gradescope-utils' decorators leave on a test, in the scorer and in a worker alike."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any, NamedTuple


class Decorations(NamedTuple):
    """A field is None where its decorator is absent. The values are not validated."""

    weight: Any
    number: str | None
    visibility: Any
    tags: list[str]
    hide_errors: Any
    leaderboard_column: Any
    leaderboard_order: str
    score: Any  # This and the next are set while the test runs.
    leaderboard_value: Any


def layers_of(function: object) -> list[object]:
    """Return a function and all that it wraps, since each decorator marks its own layer."""
    found = []
    while function is not None:
        found.append(function)
        function = getattr(function, "__wrapped__", None)
    return found


def read_decorators(owners: Sequence[object], usual_weight: int) -> Decorations:
    """Take each value from the first of `owners`, a test's functions and class, that has it."""

    def find(name: str, default: Any = None) -> Any:
        return next((getattr(owner, name) for owner in owners if hasattr(owner, name)), default)

    column, number = find("__leaderboard_column__"), find("__number__")
    return Decorations(
        weight=find("__weight__", 0 if column else usual_weight),
        number=None if number is None else str(number),
        visibility=find("__visibility__"),
        tags=[str(tag) for tag in find("__tags__", ())],
        hide_errors=find("__hide_errors__"),
        leaderboard_column=column,
        leaderboard_order="asc" if find("__leaderboard_sort_order__") == "asc" else "desc",
        score=find("__score__"),
        leaderboard_value=find("__leaderboard_value__"),
    )


def clear_scores(owners: Sequence[object]) -> None:
    """Remove what an earlier run set: cases, subclasses and submissions share a function."""
    for owner in owners:
        for name in ("__score__", "__leaderboard_value__"):
            with contextlib.suppress(AttributeError):
                delattr(getattr(owner, "__func__", owner), name)
