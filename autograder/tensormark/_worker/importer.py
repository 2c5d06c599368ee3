"""Entry point of the process that imports an assignment's packages once, for a pool of graders.

It forks a template for each grader, just as a template forks workers.
"""

from __future__ import annotations

import contextlib
import functools
import os
import socket
import sys
from pathlib import Path

from tensormark._support.files import remove_tree
from tensormark._support.interpreter import claim_standard_streams
from tensormark._worker.main import start_and_serve
from tensormark._worker.packages import prepare_packages
from tensormark._worker.template import run_template
from tensormark._worker.warmup import take_first_steps, use_huge_pages


def main() -> None:
    orders = socket.socket(fileno=os.dup(0))
    for stream in claim_standard_streams():
        stream.close()
    workspace, packages = Path.cwd(), orders.recv(2**16).decode().split()
    become_template = functools.partial(start_and_serve, first_path=list(sys.path))
    with contextlib.suppress(Exception):  # Each template tries again, and reports the error.
        prepare_packages(packages, "cpu")
        take_first_steps()
        use_huge_pages()
    run_template(orders, become_template)
    remove_tree(workspace)  # All have hung up, so the command may have been killed.
    os._exit(0)
