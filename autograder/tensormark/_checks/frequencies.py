"""Test whether independent draws fit a distribution, with a known chance of a false alarm."""

from __future__ import annotations

import math

import numpy as np

from tensormark._checks.values.compare import Array


def surprise(counts: Array, probabilities: Array) -> tuple[int, float]:
    """Return the outcome whose count is least likely, and n·KL(observed ‖ expected) for it."""
    draws = counts.sum()
    observed = counts / draws
    with np.errstate(all="ignore"):
        hits = np.where(observed > 0, observed * np.log(observed / probabilities), 0.0)
        rest = np.maximum(1 - probabilities, 0.0)
        misses = np.where(observed < 1, (1 - observed) * np.log((1 - observed) / rest), 0.0)
    worst = int(np.argmax(hits + misses))
    return worst, float(draws * (hits + misses)[worst])


def allowed_surprise(outcomes: int, false_alarm: float) -> float:
    """By Chernoff's bound, each tail of each outcome passes x with a chance below exp(-x)."""
    return math.log(2 * outcomes / false_alarm)
