"""The files in which a worker leaves word, for when it cannot reply."""

from __future__ import annotations

import contextlib
import io
import itertools
import os
import signal
import time
from collections.abc import Iterator
from pathlib import Path

from tensormark._protocol.codec import CodecError
from tensormark._protocol.messages import Frame, Running, Signal, unpack
from tensormark._sandbox.replies import read_stack
from tensormark._support.frames import FrameTooLargeError, read_frame

_READ_BYTES = 2**17
_SAMPLES = 8  # Of a stack, to tell a loop from what it calls.


class Dumps:
    def __init__(self, stack: str, progress: str, signals: str, root: str) -> None:
        self._stack, self._progress, self._signals = Path(stack), Path(progress), Path(signals)
        self._root = root
        for path in (self._stack, self._progress, self._signals):
            path.touch()

    def statement(self) -> Running | None:
        """Return the top-level statement that is running."""
        with contextlib.suppress(EOFError, FrameTooLargeError, CodecError):
            running = unpack(read_frame(_read(self._progress), _READ_BYTES), Running)
            return running if running.line else None
        return None

    def take_signals(self) -> Iterator[Signal]:
        if self._signals.stat().st_size:
            requests = _read(self._signals)
            os.truncate(self._signals, 0)
            with contextlib.suppress(EOFError, FrameTooLargeError, CodecError):
                while True:
                    yield unpack(read_frame(requests, _READ_BYTES), Signal)

    def take_dump(self) -> str:
        """Return what faulthandler has written since the last call."""
        dump = _read(self._stack).read().decode(errors="replace").replace("\r", "")
        with contextlib.suppress(OSError):
            os.truncate(self._stack, 0)
        return dump

    def sample(self, pid: int) -> tuple[Frame, ...]:
        """Ask a process where it is."""
        self.take_dump()
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGUSR1)
        size = 0
        for _ in range(100):
            time.sleep(0.01)
            before, size = size, self._stack.stat().st_size
            if 0 < size == before:
                break
        return read_stack(self.take_dump(), self._root)

    def where_it_stays(self, pid: int) -> tuple[Frame, ...]:
        """Return the frames that several samples share: the loop, and not what it calls."""
        stack = self.sample(pid)
        for _ in range(_SAMPLES if stack else 0):
            pairs = zip(stack, self.sample(pid) or stack, strict=False)
            shared = itertools.takewhile(lambda pair: pair[0].function == pair[1].function, pairs)
            stack = tuple(frame for frame, _ in shared) or stack
        return stack


def _read(path: Path) -> io.BytesIO:
    with path.open("rb") as file:
        return io.BytesIO(file.read(_READ_BYTES))
