"""The warm process that forks workers. It never holds a test, a key or student code."""

from __future__ import annotations

import contextlib
import os
import signal
import socket
import traceback
from collections.abc import Callable
from typing import IO, NoReturn

from tensormark._protocol.messages import End, Ended, Fork, Forked, pack, unpack
from tensormark._support.procfs import adopt_orphans, children_of


def run_template(control: socket.socket, work: Callable[[IO[bytes], IO[bytes]], None]) -> None:
    """Fork and end workers, until the scorer hangs up.

    Each order brings a pipe for its answer, so that several scorers can give orders.
    """
    adopt_orphans()
    workers: set[int] = set()
    try:
        while True:
            packed, pipes, _, _ = socket.recv_fds(control, 256, 4)
            if not packed:
                return
            order, answer = unpack(packed, Fork, End), pipes[0]
            if isinstance(order, End):
                reply = pack(Ended(_end(order.pid, workers)))
            elif pid := os.fork():
                workers.add(pid)
                reply = pack(Forked(pid))
            else:
                _become_worker(control, pipes, work)
            with contextlib.suppress(BrokenPipeError):  # The scorer that asked has gone.
                os.write(answer, reply)
            for pipe in pipes:
                os.close(pipe)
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
        answer, requests, replies, output = pipes
        os.close(answer)
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.close(output)
        work(os.fdopen(requests, "rb"), os.fdopen(replies, "wb"))
        os._exit(0)
    except (EOFError, BrokenPipeError):  # The scorer has gone.
        pass
    except BaseException:
        traceback.print_exc()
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
