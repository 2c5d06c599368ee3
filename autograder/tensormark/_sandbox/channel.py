"""The pipes to one worker. Nothing here blocks for long, so the scorer can keep watch."""

from __future__ import annotations

import contextlib
import os
import queue
import select
import threading
import time

from tensormark._sandbox.launcher import Process
from tensormark._sandbox.output import Output
from tensormark._support.frames import PREFIX_BYTES, FrameTooLargeError, read_frame

_CHUNK = 2**16  # All that a pipe holds.


class PolledChannel:
    """For Linux. Without threads, a call takes two switches between processes, and not six."""

    def __init__(self, process: Process, limit: int) -> None:
        """A reply past `limit` bytes comes back empty."""
        self.output = Output()
        self._process, self._limit = process, limit
        self._requests, self._replies = process.requests.fileno(), process.replies.fileno()
        self._printed = process.output.fileno()
        self._unsent, self._received = memoryview(b""), bytearray()
        self._poller = select.poll()
        self._closed = False
        for pipe in (self._requests, self._printed):
            os.set_blocking(pipe, False)
        for pipe in (self._replies, self._printed):
            self._poller.register(pipe, select.POLLIN)

    def take_output(self) -> str:
        """Return all that was printed since the last call."""
        self._read_output()
        return self.output.take()

    def close(self) -> None:
        self._read_output()
        self._closed = True
        for pipe in (self._process.requests, self._process.replies, self._process.output):
            with contextlib.suppress(OSError):
                pipe.close()

    def send(self, frames: bytes) -> None:
        """Write these, and expect one reply."""
        self._unsent = memoryview(bytes(self._unsent) + frames if self._unsent else frames)
        self._poller.register(self._requests, select.POLLOUT)
        self._write_more()

    def _write_more(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._requests, self._unsent) :]
        except BlockingIOError:
            return
        except OSError:  # It has ended, which reading will show.
            self._unsent = memoryview(b"")
        if not self._unsent:
            self._poller.unregister(self._requests)

    def receive(self, seconds: float) -> bytes | None:
        """Return None if there is no reply yet. Raises EOFError if there never will be."""
        deadline = time.monotonic() + seconds
        while (reply := self._whole_reply()) is None:
            ready = self._poller.poll(max(deadline - time.monotonic(), 0) * 1000)
            for pipe, _ in ready:
                if pipe == self._requests:
                    self._write_more()
                elif pipe == self._printed:
                    self._read_output()
                elif chunk := os.read(pipe, _CHUNK):
                    self._received += chunk
                else:
                    raise EOFError
            if time.monotonic() >= deadline:
                return self._whole_reply()
        return reply

    def _whole_reply(self) -> bytes | None:
        size = int.from_bytes(self._received[:PREFIX_BYTES], "little")
        if len(self._received) >= PREFIX_BYTES and size > self._limit:
            return b""
        if len(self._received) < PREFIX_BYTES + size:
            return None
        reply = bytes(memoryview(self._received)[PREFIX_BYTES : PREFIX_BYTES + size])
        del self._received[: PREFIX_BYTES + size]
        return reply

    def _read_output(self) -> None:
        with contextlib.suppress(BlockingIOError, KeyError):
            if not self._closed and (chunk := os.read(self._printed, _CHUNK)):
                self.output.add(chunk)
            elif not self._closed:
                self._poller.unregister(self._printed)


class ThreadedChannel:
    """The same for any system. Windows cannot poll a pipe, so threads do the waiting."""

    def __init__(self, process: Process, limit: int) -> None:
        self.output = Output()
        self._process, self._limit = process, limit
        self._outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._incoming: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        for task in (self._relay, self._drain):
            threading.Thread(target=task, daemon=True).start()

    def take_output(self) -> str:
        time.sleep(0.01)  # For the last of it to come through.
        return self.output.take()

    def close(self) -> None:
        self._outgoing.put(None)

    def send(self, frames: bytes) -> None:
        self._outgoing.put(frames)

    def receive(self, seconds: float) -> bytes | None:
        try:
            reply = self._incoming.get(timeout=seconds)
        except queue.Empty:
            return None
        if reply is None:
            raise EOFError
        return reply

    def _relay(self) -> None:
        process = self._process
        with contextlib.suppress(OSError, EOFError), process.requests, process.replies:
            while (frames := self._outgoing.get()) is not None:
                process.requests.write(frames)
                process.requests.flush()
                try:
                    self._incoming.put(read_frame(process.replies, self._limit))
                except FrameTooLargeError:
                    self._incoming.put(b"")
                    break
        self._incoming.put(None)

    def _drain(self) -> None:
        with self._process.output as pipe, contextlib.suppress(OSError):
            while chunk := os.read(pipe.fileno(), _CHUNK):
                self.output.add(chunk)
