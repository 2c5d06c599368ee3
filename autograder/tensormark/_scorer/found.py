"""A collected test, of tensormark's own or of a suite, and what its decorators and marks say."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cached_property

from tensormark._model.assignment import HIDDEN_FOLDER, Limits
from tensormark._model.key import VISIBILITIES, Case
from tensormark._model.rounding import exact
from tensormark._support.errors import CourseError
from tensormark._support.text import printable
from tensormark._worker.testing.decorators import Description

_LIMITS = [limit.name for limit in fields(Limits) if limit.name != "total_seconds"]


@dataclass(frozen=True)
class FoundTest:
    file: str
    place: str  # Where an instructor finds it.
    given: Description
    # If so its verdict comes from the worker, as a suite's does.
    runs_cells: bool = field(default=False, kw_only=True)

    @property
    def id(self) -> str:
        return f"{self.file}::{self.given.label}"

    @property
    def is_hidden(self) -> bool:
        return self.file.startswith(HIDDEN_FOLDER)

    @property
    def visibility(self) -> str:
        visibility = self.given.visibility or ("after_published" if self.is_hidden else "visible")
        if visibility not in VISIBILITIES:
            raise self.error(f"its visibility must be one of {', '.join(VISIBILITIES)}.")
        return str(visibility)

    @cached_property
    def limits(self) -> dict[str, float]:
        """Return the limits that its marks change."""
        limits = {}
        for args, kwargs in self.given.limits:
            are_positive = all(_is_amount(value) and value for value in kwargs.values())
            if args or not are_positive or kwargs.keys() - _LIMITS:
                raise self.error(f"`limits` takes positive numbers named {', '.join(_LIMITS)}.")
            limits.update(kwargs)
        return limits

    def weight(self, usual: int) -> Fraction:
        weight = usual if self.given.weight is None else self.given.weight
        if not _is_amount(weight):
            raise self.error(f"its weight must be a number, 0 or more, not {weight!r}.")
        return exact(weight)

    def as_case(self, problem: str, points: Fraction) -> Case:
        return Case(
            id=self.id,
            name=printable(self.given.name),
            problem=problem,
            points=points,
            visibility=self.visibility,
            number=self.given.number or "",
            tags=list(dict.fromkeys([problem, *self.given.tags])),
            hide_errors=self.given.hide_errors,
            protected=not self.runs_cells,
        )

    def error(self, message: str) -> CourseError:
        return CourseError(f"{self.place}: {message}")


def _is_amount(value: object) -> bool:
    return isinstance(value, (int, float)) and math.isfinite(value) and value >= 0
