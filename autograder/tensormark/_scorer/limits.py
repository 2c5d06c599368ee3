"""Read a test's `limits` marks."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields

from tensormark._model.assignment import Limits
from tensormark._support.errors import CourseError


def read_limits(
    marks: Iterable[tuple[Sequence[object], Mapping[str, object]]], place: str
) -> dict[str, float]:
    """Return the limits that change, given each mark's arguments. The last mark wins."""
    known = [field.name for field in fields(Limits) if field.name != "total_seconds"]
    refusal = f"{place}: `limits` takes positive numbers named {', '.join(known)}."
    limits = {}
    for args, kwargs in marks:
        if args:
            raise CourseError(refusal)
        for name, n in kwargs.items():
            if not (name in known and isinstance(n, (int, float)) and 0 < n < math.inf):
                raise CourseError(refusal)
            limits[name] = n
    return limits
