"""Keep the start and the end of what a worker prints."""

from __future__ import annotations

import contextlib
import os
import select
import threading
import time
from typing import IO

from tensormark._support import printable

_CAN_POLL = os.name == "posix"  # Windows cannot tell whether a pipe holds anything.
_CHUNK = 2**16  # All that a pipe holds.


class Output:
    def __init__(self, pipe: IO[bytes]) -> None:
        self.kept_bytes = 4096
        self._pipe = pipe
        self._head = self._tail = b""
        self._total = 0
        self._lock = threading.RLock()
        threading.Thread(target=self._drain, daemon=True).start()

    def take(self) -> str:
        """Return all that was printed since the last call."""
        if not _CAN_POLL:
            time.sleep(0.02)
        with self._lock:
            if _CAN_POLL and not self._pipe.closed:
                self._read_if_ready()
            head, tail, left_out = self._head, self._tail, self._total
            self._head = self._tail = b""
            self._total = 0
        left_out -= len(head) + len(tail)
        gap = f"\n[... {left_out:,} bytes left out ...]\n".encode() if left_out else b""
        return printable((head + gap + tail).decode(errors="replace")).strip("\n")

    def _drain(self) -> None:
        with contextlib.suppress(OSError):
            while self._is_ready(None) and self._read_if_ready() if _CAN_POLL else self._read():
                pass
        with self._lock:
            self._pipe.close()

    def _is_ready(self, milliseconds: int | None) -> bool:
        poller = select.poll()
        poller.register(self._pipe, select.POLLIN)
        return bool(poller.poll(milliseconds))

    def _read_if_ready(self) -> bool:
        """Read under the lock, so that `take` misses nothing that is on its way."""
        with self._lock:
            return not self._is_ready(0) or self._read()

    def _read(self) -> bool:
        """Return False at the pipe's end."""
        chunk, half = os.read(self._pipe.fileno(), _CHUNK), max(self.kept_bytes // 2, 1)
        with self._lock:
            room = max(half - len(self._head), 0)
            self._head += chunk[:room]
            self._tail = (self._tail + chunk[room:][-half:])[-half:]
            self._total += len(chunk)
        return bool(chunk)
