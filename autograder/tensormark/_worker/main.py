"""Entry point of a new interpreter, which becomes a template or a single worker."""

from __future__ import annotations

import contextlib
import functools
import gc
import os
import socket
import sys
from typing import IO

from tensormark._protocol.messages import SUITE_RUNNER, Raised, Start, Started, pack, unpack
from tensormark._support.errors import CourseError
from tensormark._support.frames import read_frame, write_frame
from tensormark._support.interpreter import claim_standard_streams
from tensormark._worker.calling.forbidden import ForbiddenCalls
from tensormark._worker.guards import Guards, standins
from tensormark._worker.packages import prepare_packages
from tensormark._worker.serve import serve
from tensormark._worker.template import run_template
from tensormark._worker.warmup import take_first_steps


def main() -> None:
    requests, replies = claim_standard_streams()
    with contextlib.suppress(EOFError, BrokenPipeError):  # The scorer has gone.
        start_and_serve(requests, replies, list(sys.path))
    os._exit(0)


def start_and_serve(requests: IO[bytes], replies: IO[bytes], first_path: list[str]) -> None:
    """`first_path` is what `sys.path` was before any of the assignment's packages was imported."""
    start = unpack(read_frame(requests), Start)
    sys.path[:] = [*start.path, *(added for added in sys.path if added not in first_path)]
    try:
        device = prepare_packages(start.preload, start.device)
        if start.guarded:  # Before `forbidden` may wrap `open`, since that must see the caller.
            standins.redirect_own_process_files()
        forbidden = ForbiddenCalls(start.forbidden)
    except CourseError as error:
        write_frame(replies, pack(Raised("course", str(error), [])))
        return
    guards = Guards(start.secrets, device, start.user) if start.guarded else None
    if SUITE_RUNNER in start.preload:
        sys.modules[SUITE_RUNNER].COMPARISONS.remember_libraries()
    if start.is_template:
        take_first_steps()
    gc.freeze()  # A collection in a fork would otherwise copy every page that holds an object.
    gc.enable()
    write_frame(replies, pack(Started(device, guards.user if guards else None)))
    work = functools.partial(serve, guards=guards, forbidden=forbidden, device=device)
    if start.is_template:
        control = socket.socket(fileno=os.dup(requests.fileno()))
        requests.close()
        replies.close()
        run_template(control, work)
    else:
        work(requests, replies)
