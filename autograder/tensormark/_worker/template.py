"""The warm process that forks workers. It never holds a test, a key or student code."""

from __future__ import annotations

import contextlib
import os
import signal
import socket
from collections.abc import Callable
from typing import IO, NoReturn

from tensormark._support import children_of
from tensormark._worker.guards.kernel import adopt_orphans, use_huge_pages

_FORKS_BEFORE_HUGE_PAGES = 24  # Gathering them costs about as much as it saves over this many.


def run_template(control: socket.socket, work: Callable[[IO[bytes], IO[bytes]], None]) -> None:
    """Answer "fork" (with three pipes) with a process id, and "end ID" with its exit status."""
    adopt_orphans()
    workers: set[int] = set()
    forks = 0
    try:
        while True:
            order, pipes, _, _ = socket.recv_fds(control, 32, 3)
            if order == b"fork":
                forks += 1
                if forks == _FORKS_BEFORE_HUGE_PAGES:
                    use_huge_pages()
                answer = os.fork()
                if answer == 0:
                    _become_worker(control, pipes, work)
                workers.add(answer)
                for pipe in pipes:
                    os.close(pipe)
            elif order.startswith(b"end "):
                answer = _end(int(order[4:]), workers)
            else:
                return
            control.send(str(answer).encode())
    finally:
        for worker in list(workers):
            _end(worker, workers)
        control.close()


def _become_worker(
    control: socket.socket, pipes: list[int], work: Callable[[IO[bytes], IO[bytes]], None]
) -> NoReturn:
    try:
        control.close()
        os.setsid()
        requests, replies, output = pipes
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.close(output)
        work(os.fdopen(requests, "rb"), os.fdopen(replies, "wb"))
    finally:
        os._exit(1)


def _end(worker: int, workers: set[int]) -> int:
    """Kill a worker and all that it started. Only this process's own descendants are touched."""
    workers.remove(worker)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(worker, signal.SIGKILL)
    os.kill(worker, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
    while orphans := set(children_of(os.getpid())) - workers:
        for orphan in orphans:
            os.kill(orphan, signal.SIGKILL)
        for orphan in orphans:
            os.waitpid(orphan, 0)
    return status
