"""Choose Gradescope's container and timeout from what a run used."""

from __future__ import annotations

import math
from dataclasses import dataclass

from tensormark_tools._rehearse.measure import PeakUse

CONTAINERS = ((0.5, 768), (1.0, 1536), (2.0, 3072), (4.0, 6144))  # CPUs and MB; default first.
DEFAULT_MINUTES, MAX_MINUTES = 10, 40
_MEMORY_HEADROOM = 1.2  # For Gradescope's own harness, and for peaks between two samples.
_TIME_HEADROOM = 2  # For slower processors, and slower code that is still right.


@dataclass(frozen=True)
class Sizing:
    cpus: float
    memory_mb: int
    minutes: int
    expected_seconds: float
    fits: bool


def timeout_minutes(total_seconds: float) -> int:
    """Return the timeout that leaves the tests all of their time, in steps of ten minutes."""
    return DEFAULT_MINUTES * math.ceil((total_seconds + 60) / (60 * DEFAULT_MINUTES))


def choose_sizing(usage: PeakUse, total_seconds: float) -> Sizing:
    for cpus, memory_mb in CONTAINERS:
        # Grading runs one thing at a time, so more than one CPU does not help.
        expected = max(usage.wall_seconds, usage.cpu_seconds / min(cpus, 1))
        needed = timeout_minutes(expected * _TIME_HEADROOM - 60)
        fits = usage.peak_mb * _MEMORY_HEADROOM <= memory_mb and needed <= MAX_MINUTES
        if fits:
            break
    minutes = min(max(needed, timeout_minutes(total_seconds)), MAX_MINUTES)
    return Sizing(cpus, memory_mb, minutes, expected, fits)
