"""A process and its descendants, on Linux: what /proc says of them, and keeping them together."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Collection
from dataclasses import dataclass


@dataclass
class Usage:
    cpu_seconds: float = 0.0
    memory_mb: float = 0.0
    tasks: int = 0
    runnable: bool = False
    alive: bool = False


def _read(path: str) -> str:
    try:
        descriptor = os.open(path, os.O_RDONLY)  # Half the system calls that `open` makes.
        try:
            return os.read(descriptor, 2**16).decode("latin-1")
        finally:
            os.close(descriptor)
    except OSError:  # The process has just ended.
        return ""


def _stat(path: str) -> list[str]:
    """Return the fields that follow the command's name, which may hold anything."""
    return _read(f"{path}/stat").rpartition(") ")[2].split()


def _threads(pid: int) -> list[str]:
    with contextlib.suppress(OSError):
        return [f"/proc/{pid}/task/{thread}" for thread in os.listdir(f"/proc/{pid}/task")]
    return []


def kilobytes(pid: int | str, file: str, *fields: str) -> int:
    """Sum some fields of a file such as `status`."""
    pairs = (line.partition(":") for line in _read(f"/proc/{pid}/{file}").splitlines())
    return sum(int(value.split()[0]) for name, _, value in pairs if name in fields)


def children_of(pid: int) -> list[int]:
    if os.path.exists("/proc/thread-self/children"):
        return [int(child) for task in _threads(pid) for child in _read(f"{task}/children").split()]
    processes = filter(str.isdigit, os.listdir("/proc"))
    return [int(other) for other in processes if _stat(f"/proc/{other}")[1:2] == [str(pid)]]


def thread_count(pid: int) -> int:
    """Return 0 for a process that has ended."""
    fields = _stat(f"/proc/{pid}")
    return int(fields[17]) if fields and fields[0] not in "ZX" else 0


def usage_of(pid: int, main: Collection[int] = ()) -> Usage:
    """Count all memory of the `main` processes, and only the unshared memory of the others.

    Without any, memory is not read, which is most of the work.
    """
    usage = Usage()
    pending = [pid]
    while pending and usage.tasks < 4096:
        process = pending.pop()
        fields = _stat(f"/proc/{process}")
        if not fields:
            continue
        states = {state for task in _threads(process) for state in _stat(task)[:1]}
        usage.cpu_seconds += sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
        usage.tasks += int(fields[17])
        usage.runnable |= bool(states & {"R", "D"})
        if process == pid:
            usage.alive = bool(states - {"Z", "X"})
        if process in main:  # Some sandboxes report only the total.
            private = kilobytes(process, "status", "RssAnon", "RssShmem")
            usage.memory_mb += (private or kilobytes(process, "status", "VmRSS")) / 1024
        elif main:
            usage.memory_mb += kilobytes(process, "smaps_rollup", "Private_Dirty") / 1024
        pending += children_of(process)
    return usage


def tasks_of_user(user: int) -> int:
    total = 0
    for process in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, IndexError):
            if os.stat(f"/proc/{process}").st_uid == user:
                total += int(_stat(f"/proc/{process}")[17])
    return total


def adopt_orphans() -> None:
    """Become the parent of orphaned descendants. If an emulator refuses, that is ignored."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(36, *map(ctypes.c_long, (1, 0, 0, 0)))  # PR_SET_CHILD_SUBREAPER
