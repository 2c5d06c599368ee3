"""The pipes to one worker. A thread does the blocking, so that the scorer can keep watch."""

from __future__ import annotations

import contextlib
import queue
import threading

from tensormark._sandbox.launcher import Process
from tensormark._support import FrameTooLargeError, read_frame, write_frame


class Channel:
    def __init__(self, process: Process, limit: int) -> None:
        """A reply past `limit` bytes comes back empty."""
        self.awaits_reply = False
        self._process = process
        self._limit = limit
        self._outgoing: queue.SimpleQueue[list[bytes] | None] = queue.SimpleQueue()
        self._incoming: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=self._relay, daemon=True).start()

    def send(self, *requests: bytes) -> None:
        """Write these, and read one reply."""
        self.awaits_reply = True
        self._outgoing.put(list(requests))

    def has_reply(self) -> bool:
        return not self._incoming.empty()

    def receive(self, seconds: float) -> bytes | None:
        """Return None if there is no reply yet. Raises EOFError if there never will be."""
        try:
            reply = self._incoming.get(timeout=seconds)
        except queue.Empty:
            return None
        self.awaits_reply = False
        if reply is None:
            raise EOFError
        return reply

    def close(self) -> None:
        self._outgoing.put(None)

    def _relay(self) -> None:
        process = self._process
        with contextlib.suppress(OSError, EOFError), process.requests, process.replies:
            while (requests := self._outgoing.get()) is not None:
                for request in requests:
                    write_frame(process.requests, request)
                try:
                    self._incoming.put(read_frame(process.replies, self._limit))
                except FrameTooLargeError:
                    self._incoming.put(b"")
                    break
        self._incoming.put(None)
