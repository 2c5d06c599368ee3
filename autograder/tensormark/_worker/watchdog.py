"""Time and memory limits from inside the worker, where the scorer cannot measure them."""

from __future__ import annotations

import ctypes
import faulthandler
import os
import sys
import threading
import time

from tensormark._protocol.messages import OUT_OF_MEMORY, OUT_OF_TIME, Allowance

_NEVER = float("inf")


def _peak_megabytes() -> float:
    if sys.platform == "win32":
        # PROCESS_MEMORY_COUNTERS, whose second word is the peak working set. -1 is this process.
        counters = (ctypes.c_size_t * 10)()
        read = ctypes.windll.kernel32.K32GetProcessMemoryInfo
        read(ctypes.c_void_p(-1), counters, ctypes.sizeof(counters))
        return int(counters[8 // ctypes.sizeof(ctypes.c_size_t)]) / 2**20
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


class Watchdog:
    def __init__(self, stacks: int, memory_mb: float) -> None:
        self.allowance = Allowance(_NEVER, 1e6)
        self._stacks = stacks
        self._memory_ceiling = _peak_megabytes() + memory_mb
        self._cpu_deadline = _NEVER
        threading.Thread(target=self._watch, daemon=True).start()

    def arm(self) -> None:
        self._cpu_deadline = time.process_time() + self.allowance.cpu_seconds
        # This timer needs neither signals nor the GIL, so it also ends a loop in C.
        seconds = max(self.allowance.wall_seconds, 0.01)
        faulthandler.dump_traceback_later(seconds, file=self._stacks, exit=True)

    def disarm(self) -> None:
        self._cpu_deadline = _NEVER
        faulthandler.cancel_dump_traceback_later()

    def _watch(self) -> None:
        while True:
            time.sleep(0.05)
            late = time.process_time() > self._cpu_deadline
            if late or _peak_megabytes() > self._memory_ceiling:
                faulthandler.dump_traceback(self._stacks)
                os._exit(OUT_OF_TIME if late else OUT_OF_MEMORY)
