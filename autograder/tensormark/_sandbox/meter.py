"""Measure a worker against its limits, so that a busy host does not change a verdict."""

from __future__ import annotations

import time
from typing import Literal

from tensormark._model import Limits
from tensormark._support import Usage, usage_of

POLL_SECONDS = 0.05
Breach = Literal["time", "wall", "deadline", "memory", "processes", "died"]


class Meter:
    """Counts from its creation. Without a `pid` it keeps only clock time; see Watchdog."""

    def __init__(
        self,
        pid: int | None,
        limits: Limits,
        deadline: float,
        own_tasks: int = 1,
        driver_mb: float = 0,
    ) -> None:
        self.pid = pid
        self.limits = limits
        self.deadline = deadline
        self.own_tasks = own_tasks
        self.driver_mb = driver_mb
        self.started = self.polled = time.monotonic()
        # Most tests end before the first poll, so that is when the first reading is taken.
        self.first: Usage | None = None
        self.latest: Usage | None = None
        self.asleep = 0.0

    @property
    def seconds(self) -> float:
        """CPU time and time asleep. Time spent waiting for a CPU is neither."""
        if self.first is None or self.latest is None:
            return 0.0
        return self.latest.cpu_seconds - self.first.cpu_seconds + self.asleep

    @property
    def wall_left(self) -> float:
        return min(self.started + self.limits.wall_limit, self.deadline) - time.monotonic()

    def poll(self, waiting_since: float) -> Breach | None:
        """`waiting_since` is when the current call began: an idle worker is not a sleeping one."""
        now = time.monotonic()
        if now - self.polled < POLL_SECONDS:
            return None
        interval, self.polled = now - max(self.polled, waiting_since), now
        if self.pid:
            usage = usage_of(self.pid)
            if not usage.alive:
                return "died"
            before, self.latest = self.latest or usage, usage
            self.first = self.first or usage
            if not usage.runnable and not before.runnable:
                # If the scorer itself was held up, the worker may have been done long ago.
                busy = usage.cpu_seconds - before.cpu_seconds
                self.asleep += max(0.0, min(interval, 4 * POLL_SECONDS) - busy)
            grown = usage.private_mb - self.first.private_mb + usage.descendants_mb
            if grown > self.limits.memory_mb + self.driver_mb:
                return "memory"
            if usage.tasks > self.limits.processes + self.own_tasks:
                return "processes"
            if self.seconds > self.limits.cpu_seconds:
                return "time"
        # Without a `pid` the worker's own timer goes first, since it can say where it was.
        if self.wall_left < (0 if self.pid else -2):
            return "deadline" if now >= self.deadline else "wall"
        return None
