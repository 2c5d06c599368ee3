"""Linux calls that Python's standard library does not wrap."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import signal
import struct


@functools.cache
def _libc() -> ctypes.CDLL:
    libc = ctypes.CDLL(None, use_errno=True)
    libc.syscall.restype = ctypes.c_long
    return libc


def call(function: str, *arguments: int | bytes | None) -> int:
    """Call the C library, and raise OSError if it fails."""
    words = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result: int = getattr(_libc(), function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def prctl(option: int, first: int, second: int | bytes = 0) -> None:
    call("prctl", option, first, second, 0, 0)


def give_up_privileges() -> None:
    """Also arrange to die with the parent. A step that the host refuses is left out."""
    with contextlib.suppress(OSError):
        call("capset", struct.pack("Ii", 0x20080522, 0), bytes(24))  # Version 3: two empty sets.
    with contextlib.suppress(OSError):
        prctl(38, 1)  # PR_SET_NO_NEW_PRIVS
    with contextlib.suppress(OSError):
        prctl(1, signal.SIGKILL)  # PR_SET_PDEATHSIG
