"""Which guards a class must be graded under, unless staff say that it may go without."""

from __future__ import annotations

import ipaddress
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from tensormark._model.assignment import Assignment
from tensormark._protocol.guards import Guard, UnguardedError
from tensormark._support.errors import CourseError

_Result = TypeVar("_Result")


def sufficient_guards(assignment: Assignment, secrets: Iterable[Path]) -> list[tuple[Guard, ...]]:
    """Return each set of guards that would do, the best first."""
    # The second run gives student code the reference's definitions, which it must not send out.
    network = (Guard.SYSTEM_CALLS,) if assignment.carry_forward else ()
    choices = [(Guard.FILES, *network)]
    if not network and all(map(_is_private, secrets)):
        choices.append((Guard.USER,))
    return choices


def under_best_guards(
    run: Callable[[tuple[Guard, ...]], _Result],
    assignment: Assignment,
    secrets: Iterable[Path],
    unguarded: bool,
) -> _Result:
    """Call `run` with each set of guards that would do, until the machine can give one."""
    for guards in [()] if unguarded else sufficient_guards(assignment, secrets):
        try:
            return run(guards)
        except UnguardedError as error:
            refusal = error
    raise CourseError(
        f"{refusal} So student code could read the course or change the grades. Grade on "
        "Linux 5.13 or later. If you trust all of the work, pass --unguarded."
    )


def _is_private(path: Path) -> bool:
    """Tell whether a folder on the way to `path` keeps other users out."""
    path = path.resolve()
    folders = (one for one in (path, *path.parents) if one.is_dir())
    return os.name == "posix" and any(not one.stat().st_mode & 0o001 for one in folders)


def require_private_scheduler(address: str) -> None:
    """Any client of a Dask scheduler can list the hidden tests that its tasks carry."""
    parts = urlsplit(address if "://" in address else f"tcp://{address}")
    try:
        is_local = ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        is_local = parts.hostname == "localhost"
    if not (is_local or parts.scheme in ("tls", "inproc")):
        raise CourseError(
            f"Anybody who can reach {address} could read the hidden tests there. Start the cluster "
            "with TLS and pass its tls:// address. If its network is yours alone, pass --unguarded."
        )
