"""Stand-ins for what the guards deny, so that ordinary code runs as it does at home.

None of these guards anything: code that goes around them meets the kernel's refusal.
"""

from __future__ import annotations

import builtins
import ctypes
import functools
import io
import mmap
import os
import re
import signal
import socket
import time
from collections.abc import Callable
from typing import Any, NoReturn

from tensormark._protocol.messages import Signal, pack
from tensormark._support.frames import write_frame
from tensormark._worker.guards.kernel import call

_CORES = 2  # On every host, so that `Pool()` stays within the limit on processes.
_SEMAPHORE_BYTES = 64  # More than any C library's sem_t.


def allow_process_pools() -> None:
    """Keep multiprocessing out of /dev/shm, where a file would outlast the grading."""
    import _multiprocessing  # type: ignore[import-not-found]
    import multiprocessing.heap
    import multiprocessing.synchronize

    named: Any = _multiprocessing.SemLock
    pages = []

    def unnamed(kind: int, value: int, most: int, name: str, unlink: bool) -> Any:
        page = mmap.mmap(-1, _SEMAPHORE_BYTES)  # Shared with forks.
        pages.append(page)
        address = ctypes.addressof(ctypes.c_char.from_buffer(page))
        call("sem_init", address, 1, value)
        return named._rebuild(address, kind, most, None)

    vars(_multiprocessing)["SemLock"] = unnamed
    multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    # The other ways to start a process need sockets, or semaphores with names.
    contexts: Any = multiprocessing.context
    fork = contexts._default_context._default_context = multiprocessing.get_context("fork")
    contexts._concrete_contexts.update(spawn=fork, forkserver=fork)
    for name in ("cpu_count", "process_cpu_count"):
        if hasattr(os, name):
            setattr(os, name, lambda: _CORES)


def redirect_own_process_files() -> None:
    """A test's process cannot read its own folder in /proc, so psutil gets the worker's."""
    plain_open = builtins.open

    @functools.wraps(plain_open)
    def open_file(file: Any, *args: Any, **options: Any) -> Any:
        try:
            return plain_open(file, *args, **options)
        except PermissionError:
            if not (own := re.fullmatch(rf"/proc/(?:self|{os.getpid()})/(.+)", str(file))):
                raise
        return plain_open(f"/proc/{os.getpgid(0)}/{own[1]}", *args, **options)

    vars(builtins)["open"] = vars(io)["open"] = open_file


def explain_refused_sockets() -> None:
    """Code that downloads often catches the refusal, and waits until its time is up."""
    create = socket.socket.__init__

    @functools.wraps(create)
    def create_or_explain(self: socket.socket, *args: Any, **options: Any) -> None:
        try:
            create(self, *args, **options)
        except PermissionError:
            os.write(1, b"(Grading has no network, so a connection was refused.)\n")
            raise

    socket.socket.__init__ = create_or_explain  # type: ignore[method-assign]


def ignore_file_attributes(scratch: str) -> None:
    """Let `shutil.copy` and the like succeed in scratch, where modes and dates cannot be set."""

    def harmless(change: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(change)
        def attempt(path: Any, *args: Any, **options: Any) -> None:
            place = f"/proc/self/fd/{path}" if isinstance(path, int) else os.fsdecode(path)
            if os.path.realpath(place).startswith(scratch + os.sep):
                os.stat(path)  # A missing file is still an error.
            else:
                change(path, *args, **options)

        return attempt

    for name in ("chmod", "fchmod", "utime"):
        setattr(os, name, harmless(getattr(os, name)))


def send_signals_through(file: str) -> None:
    """Have the scorer signal this worker's other processes, since seccomp cannot tell which."""
    requests, kill, group = open(file, "ab"), os.kill, os.getpgid(0)  # noqa: SIM115

    def ask(pid: int, number: int) -> None:
        try:
            kill(pid, number)
        except PermissionError:
            if pid < 0 or os.getpgid(pid) != group:
                raise
            write_frame(requests, pack(Signal(pid, int(number))))

    def abort() -> NoReturn:
        while True:  # faulthandler takes the first signal, and may not pass it on.
            ask(os.getpid(), signal.SIGABRT)
            time.sleep(0.1)

    vars(os).update(kill=ask, abort=abort)
