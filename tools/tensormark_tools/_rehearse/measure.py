"""Run a command, and measure it together with all that it starts."""

from __future__ import annotations

import contextlib
import os
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

_SAMPLE_SECONDS = 0.02


@dataclass(frozen=True)
class PeakUse:
    peak_mb: float
    cpu_seconds: float
    wall_seconds: float
    timed_out: bool


def run_measured(
    command: Sequence[str | Path],
    folder: Path,
    environment: dict[str, str],
    log: Path,
    timeout: float,
) -> PeakUse:
    start, cpu_before, peak = time.monotonic(), _children_cpu_seconds(), 0
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        top = psutil.Process(process.pid)
        while process.poll() is None and time.monotonic() - start < timeout:
            peak = max(peak, _bytes_held(top))
            time.sleep(_SAMPLE_SECONDS)
        timed_out = process.poll() is None
    finally:
        process.kill()  # Its scorer then ends the workers, and itself.
        process.wait()
    cpu_seconds = _children_cpu_seconds() - cpu_before
    return PeakUse(peak / 2**20, cpu_seconds, time.monotonic() - start, timed_out)


def _children_cpu_seconds() -> float:
    """Each of the grader's processes waits for its own children, so all of them count here."""
    times = os.times()
    return times.children_user + times.children_system


def _bytes_held(top: psutil.Process) -> int:
    """Sum proportional set sizes, in which a page shared by forks counts once. Linux has them."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for process in (top, *top.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                total += _size_of(process)
    return total


def _size_of(process: psutil.Process) -> int:
    with contextlib.suppress(psutil.AccessDenied, AttributeError):
        return int(process.memory_full_info().pss)
    return int(process.memory_info().rss)
