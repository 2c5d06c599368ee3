"""Time and memory limits from inside the worker, where the scorer cannot measure them."""

from __future__ import annotations

import faulthandler
import os
import sys
import threading
import time
import traceback
from typing import Any

from tensormark._protocol import OUT_OF_MEMORY, OUT_OF_TIME


def _peak_megabytes() -> float:
    try:
        import resource
    except ImportError:
        return 0
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


class Watchdog:
    def __init__(self, trace: int, memory_mb: float) -> None:
        self.trace = trace
        self.memory_ceiling = _peak_megabytes() + memory_mb
        self.watched_thread = threading.get_ident()
        self.cpu_deadline = self.early_deadline = float("inf")
        self.stuck: set[str] = set()
        threading.Thread(target=self.watch, daemon=True).start()

    def arm(self, request: dict[str, Any]) -> None:
        cpu_seconds, wall_seconds = request["time"]
        self.stuck = {function for _, function in request["stuck"]}
        self.cpu_deadline = time.process_time() + cpu_seconds
        self.early_deadline = time.monotonic() + cpu_seconds * request["patience"]
        # This timer needs neither signals nor the GIL, so it also ends a loop in C.
        faulthandler.dump_traceback_later(max(wall_seconds, 0.01), file=self.trace, exit=True)

    def disarm(self) -> None:
        self.cpu_deadline = self.early_deadline = float("inf")
        faulthandler.cancel_dump_traceback_later()

    def stuck_again(self) -> bool:
        if not self.stuck or time.monotonic() < self.early_deadline:
            return False
        stack = traceback.walk_stack(sys._current_frames()[self.watched_thread])
        return any(frame.f_code.co_name in self.stuck for frame, _ in stack)

    def watch(self) -> None:
        while True:
            time.sleep(0.05)
            late = time.process_time() > self.cpu_deadline or self.stuck_again()
            if late or _peak_megabytes() > self.memory_ceiling:
                faulthandler.dump_traceback(self.trace)
                os._exit(OUT_OF_TIME if late else OUT_OF_MEMORY)
