"""The numbers behind a picture of a failure. Only `check.py --html` asks for them."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Matrices:
    """A wrong array beside the right one, or the same part of each if they are large."""

    title: str
    expected: list[list[float]]
    got: list[list[float]]
    is_wrong: list[list[bool]]
    corner: tuple[int, int] = (0, 0)  # The row and column that the part starts at.


@dataclass(frozen=True)
class Curve:
    """Numbers step by step, such as the losses of a training run."""

    title: str
    got: list[float]
    expected: list[float] | None = None
    bound: float | None = None


Picture = Matrices | Curve
