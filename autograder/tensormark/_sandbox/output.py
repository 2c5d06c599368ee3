"""Keep the start and the end of what a worker prints."""

from __future__ import annotations

import threading

from tensormark._support.text import printable


class Output:
    def __init__(self) -> None:
        self.kept_bytes = 4096
        self._head = self._tail = b""
        self._total = 0
        self._lock = threading.Lock()

    def add(self, chunk: bytes) -> None:
        half = max(self.kept_bytes // 2, 1)
        with self._lock:
            room = max(half - len(self._head), 0)
            self._head += chunk[:room]
            self._tail = (self._tail + chunk[room:][-half:])[-half:]
            self._total += len(chunk)

    def take(self) -> str:
        """Return the text since the last call."""
        with self._lock:
            head, tail, left_out = self._head, self._tail, self._total
            self._head = self._tail = b""
            self._total = 0
        left_out -= len(head) + len(tail)
        gap = f"\n[... {left_out:,} bytes left out ...]\n".encode() if left_out else b""
        return printable((head + gap + tail).decode(errors="replace")).strip("\n")
