"""Points are exact fractions. They are rounded here, once, to the hundredths that are shown."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction


def exact(number: float) -> Fraction:
    """Return the fraction that a float stands for: a tenth for 0.1, and a third for 1 / 3."""
    simple = Fraction(number).limit_denominator(10**6)
    return simple if math.isclose(simple, number, rel_tol=1e-13) else Fraction(str(number))


def total(amounts: Iterable[Fraction]) -> Fraction:
    """Add over one denominator, which is several times faster than `sum`."""
    ratios = [amount.as_integer_ratio() for amount in amounts]
    common = math.lcm(*(denominator for _, denominator in ratios))
    return Fraction(sum(top * (common // bottom) for top, bottom in ratios), common)


def to_cents(points: Fraction) -> int:
    """Round to hundredths of a point. A half goes up."""
    return (200 * points.numerator + points.denominator) // (2 * points.denominator)


def score_cents(earned: Fraction, possible: Fraction) -> int:
    """Round a score. One that is short of full marks never rounds to them."""
    if earned < possible:
        return max(min(to_cents(earned), to_cents(possible) - 1), 0)
    return to_cents(earned)
