"""Keep the start and the end of what a worker prints."""

from __future__ import annotations

import contextlib
import os
import threading
from typing import IO

from tensormark._support import printable


class Output:
    def __init__(self, pipe: IO[bytes], kept_bytes: int) -> None:
        self._half = max(kept_bytes // 2, 1)
        self._head = self._tail = b""
        self._total = 0
        self._lock = threading.Lock()
        self._reader = threading.Thread(target=self._drain, args=(pipe,), daemon=True)
        self._reader.start()

    def _drain(self, pipe: IO[bytes]) -> None:
        with pipe, contextlib.suppress(OSError):
            while chunk := os.read(pipe.fileno(), 2**16):
                with self._lock:
                    room = self._half - len(self._head)
                    self._head += chunk[:room]
                    self._tail = (self._tail + chunk[room:][-self._half :])[-self._half :]
                    self._total += len(chunk)

    def take(self, patience: float) -> str:
        """Return the text since the last call, after waiting a little for the pipe to close."""
        self._reader.join(patience)
        with self._lock:
            head, tail, left_out = self._head, self._tail, self._total
            self._head = self._tail = b""
            self._total = 0
        left_out -= len(head) + len(tail)
        gap = f"\n[... {left_out:,} bytes left out ...]\n".encode() if left_out else b""
        return printable((head + gap + tail).decode(errors="replace")).strip("\n")
