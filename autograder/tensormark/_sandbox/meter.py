"""Measure student code against its limits, so that a busy host changes no verdict."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Literal

from tensormark._model.assignment import Limits
from tensormark._support.procfs import Usage, usage_of

POLL_SECONDS = 0.05
Breach = Literal["time", "wall", "deadline", "memory", "processes", "died"]
# Gradescope promises half a CPU. Code that got less than this share of the clock was held up.
_FAIR_SHARE = 1 / 3


class HostError(RuntimeError):
    """The machine or the grader failed, so what happened says nothing about the student."""


class TimeAccount:
    """The time that one submission has used, over all the tests of a job."""

    def __init__(self, total_seconds: float, heartbeat: Callable[[], None]) -> None:
        """`heartbeat` is called while student code runs."""
        self.total_seconds = total_seconds
        self.heartbeat = heartbeat
        self.restart(None)

    def restart(self, clock_seconds: float | None) -> None:
        """Count from zero, for a new job. `clock_seconds` is a platform's deadline."""
        self.spent = 0.0
        self.excused = 0.0  # Spent on importing again, which only some routes have to.
        self._clock_seconds = clock_seconds or float("inf")
        self._deadline = time.monotonic() + self._clock_seconds

    @property
    def clock_left(self) -> float:
        return self._deadline - time.monotonic()

    def is_used_up(self) -> bool:
        if self.clock_left < 0 and self.spent < self._clock_seconds * _FAIR_SHARE:
            raise HostError(
                f"The deadline of {self._clock_seconds:.0f} s passed, though the student's code "
                f"had run for only {self.spent:.0f} s. The machine is too busy or too slow."
            )
        return self.clock_left < 0 or self.spent - self.excused > self.total_seconds


class Meter:
    """Counts from its creation. Without `pids` it has only the clock: see Watchdog."""

    def __init__(
        self,
        pids: list[int],
        limits: Limits,
        account: TimeAccount,
        own_tasks: int = 1,
        driver_mb: float = 0,
    ) -> None:
        """`pids` are the worker's, and the test's if that has a process of its own."""
        self.pids = pids
        self.limits = limits
        self.account = account
        self.own_tasks = own_tasks
        self.driver_mb = driver_mb
        self.seconds = 0.0  # CPU time and time asleep. Waiting for a CPU is neither.
        self._started = self._polled = self._advanced = time.monotonic()
        # Most tests end before the first poll, so that is when the first reading is taken.
        self._first: Usage | None = None
        self._latest: Usage | None = None

    @property
    def wall_left(self) -> float:
        left = self._started + self.limits.wall_limit - time.monotonic()
        return min(left, self.account.clock_left)

    def restart_time(self) -> None:
        self.seconds, self._started = 0.0, time.monotonic()

    def poll(self, waiting_since: float) -> Breach | None:
        """`waiting_since` is when the current call began: an idle worker is not a sleeping one."""
        now = time.monotonic()
        if now - self._polled < POLL_SECONDS:
            return None
        interval, self._polled = now - max(self._polled, waiting_since), now
        self.account.heartbeat()
        breach = self._measure(interval, now) if self.pids else self._read_clock(interval)
        return breach or ("deadline" if self.account.is_used_up() else None)

    def _read_clock(self, interval: float) -> Breach | None:
        self.account.spent += interval
        # The worker's own timer goes first, since it can say where the code was.
        return "wall" if self.wall_left < -2 else None

    def _measure(self, interval: float, now: float) -> Breach | None:
        usage = usage_of(self.pids[0], self.pids)
        if not usage.alive:
            return "died"
        before, self._latest = self._latest or usage, usage
        self._first = self._first or usage
        used = max(usage.cpu_seconds - before.cpu_seconds, 0.0)
        if not usage.runnable and not before.runnable:
            # If the scorer itself was held up, the worker may have been done long ago.
            used = max(used, min(interval, 4 * POLL_SECONDS))
        self.seconds += used
        self.account.spent += used
        if used:
            self._advanced = now
        elif now - self._advanced > 10 * self.limits.wall_limit:
            raise HostError("The student's code got no CPU time. The machine is too busy.")
        if usage.memory_mb - self._first.memory_mb > self.limits.memory_mb + self.driver_mb:
            return "memory"
        if usage.tasks > self.limits.processes + self.own_tasks:
            return "processes"
        if self.seconds > self.limits.cpu_seconds:
            return "time"
        return "wall" if min(self.seconds, now - self._started) > self.limits.wall_limit else None
