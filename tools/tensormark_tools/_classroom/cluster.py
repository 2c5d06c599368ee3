"""Grade on a Dask cluster. The assignment and the submissions travel with the tasks."""

from __future__ import annotations

import logging
import os
import warnings
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

import click
import distributed
from distributed.comm.core import CommClosedError

from tensormark._intake import Refusal
from tensormark._model import Report
from tensormark._support import CourseError
from tensormark_tools._build import RUNTIME_PREFIX, autograder_files
from tensormark_tools._classroom import cluster_worker
from tensormark_tools._classroom.marking import Marking, with_notes
from tensormark_tools._classroom.roster import Handin
from tensormark_tools._course import own_digest, read_source

_CONNECT_SECONDS = 10
_POLL_SECONDS = 2  # How soon workers that join get something to do.
_TASKS_PER_THREAD = 2  # Enough to keep it busy. More would only hold submissions in memory.


def grade_on_cluster(
    marking: Marking, handins: Sequence[Handin], address: str, jobs: int | None
) -> Generator[tuple[Handin, Report], None, None]:
    """Yield reports as they finish. The scheduler reruns whatever a lost worker had."""
    files = autograder_files(read_source(marking.layout), marking.key)
    files = {
        name: content for name, content in files.items() if not name.startswith(RUNTIME_PREFIX)
    }
    release = cluster_worker.Release(os.urandom(8).hex(), own_digest(), marking.device, files)
    with _connect(address) as client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            yield from _grade(client, release, marking, handins, jobs)
        except (CancelledError, ConnectionError, CommClosedError) as error:
            raise _lost(address) from error
        finally:
            with suppress(Exception):  # Idle graders also end by themselves.
                if client.status == "running":
                    client.run(
                        cluster_worker.dismiss, release.run, callback_timeout=_CONNECT_SECONDS
                    )


def _connect(address: str) -> Any:
    # It logs a lost scheduler with several tracebacks, where one message of ours will do.
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        return distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise CourseError(
            f"No Dask scheduler answers at {address}: {error}. "
            "Pass the address that `dask scheduler` printed, such as tcp://HOST:8786."
        ) from error


def _lost(address: str) -> CourseError:
    return CourseError(
        f"The scheduler at {address} was lost. What has been graded is kept: "
        "run the same command to go on."
    )


def _grade(
    client: Any,
    release: cluster_worker.Release,
    marking: Marking,
    handins: Sequence[Handin],
    jobs: int | None,
) -> Generator[tuple[Handin, Report], None, None]:
    address = client.scheduler.address
    # A task's result, unlike scattered data, is made again if its worker is lost.
    shipped = client.submit(cluster_worker.receive, release, key=f"release-{release.run}")
    waiting = list(reversed(handins))
    running: dict[Any, tuple[Handin, list[str]]] = {}
    had_workers = True
    while waiting or running:
        if client.status != "running":
            raise _lost(address)
        threads = sum(client.nthreads().values())
        if had_workers and not threads:
            click.echo("Waiting for Dask workers to join.", err=True)
        had_workers = threads > 0
        while waiting and len(running) < (jobs or _TASKS_PER_THREAD * max(threads, 1)):
            handin = waiting.pop()
            try:
                with marking.packed(handin) as (parcel, notes):
                    content = parcel.read_bytes()
            except (Refusal, OSError) as error:
                yield handin, marking.failed(error)
                continue
            key = f"grade-{release.run}-{len(waiting)}"
            running[client.submit(cluster_worker.grade_parcel, shipped, content, key=key)] = (
                handin,
                notes,
            )
        with suppress(distributed.TimeoutError):
            if running:
                with client.as_current():
                    distributed.wait(list(running), _POLL_SECONDS, "FIRST_COMPLETED")
        for future in [future for future in running if future.done()]:
            try:
                report = future.result(_POLL_SECONDS)
            except distributed.TimeoutError:  # Its worker was lost just now, so it runs again.
                continue
            except (CourseError, CancelledError):
                raise
            except ImportError as error:
                raise CourseError(f"Install tensormark on every Dask worker: {error}.") from error
            except Exception as error:  # Such as KilledWorker, after several workers in a row.
                report = marking.failed(RuntimeError(f"On a Dask worker: {error!r}"))
            handin, notes = running.pop(future)
            yield handin, with_notes(report, notes)
