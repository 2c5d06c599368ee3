"""Grade on a Dask cluster. The assignment and the submissions travel with the tasks."""

from __future__ import annotations

import itertools
import logging
import os
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

import distributed
from distributed.comm.core import CommClosedError

from tensormark._intake.limits import Refusal
from tensormark._support.errors import CourseError
from tensormark_tools._build.contents import RUNTIME_PREFIX, autograder_files
from tensormark_tools._classroom.downloads.handins import Attempt
from tensormark_tools._classroom.running import cluster_worker
from tensormark_tools._classroom.running.batch import Batch, Finished, failed
from tensormark_tools._classroom.running.cluster_worker import Unfit, WorkerBundle
from tensormark_tools._course.layout import own_digest
from tensormark_tools._course.source import read_source

_CONNECT_SECONDS = 10
_POLL_SECONDS = 2  # How soon workers that join get something to do.
_TASKS_PER_THREAD = 2  # Enough to keep it busy. More would only hold submissions in memory.
_SAME_EVERYWHERE = (
    "Install the same tensormark and the assignment's requirements on every machine, and restart "
    "the workers."
)


def run_on_cluster(
    batch: Batch,
    attempts: Sequence[Attempt],
    address: str,
    jobs: int | None,
    tell: Callable[[str], None],
) -> Generator[Finished, None, None]:
    """Yield runs as they finish. The scheduler reruns whatever a lost worker had."""
    source = read_source(batch.layout)
    files = autograder_files(source, batch.key)
    files = {name: files[name] for name in files if not name.startswith(RUNTIME_PREFIX)}
    requirements = list(source.config.requirements)
    bundle = WorkerBundle(os.urandom(8).hex(), own_digest(), requirements, batch.device, files)
    with _connect(address) as client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            yield from _Dispatcher(client, bundle, batch, tell).run(attempts, jobs)
        except (CancelledError, ConnectionError, CommClosedError) as error:
            raise _lost(address) from error
        finally:
            with suppress(Exception):  # Idle graders also end by themselves.
                if client.status == "running":
                    client.run(
                        cluster_worker.dismiss, bundle.run, callback_timeout=_CONNECT_SECONDS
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


class _Dispatcher:
    def __init__(
        self, client: Any, bundle: WorkerBundle, batch: Batch, tell: Callable[[str], None]
    ) -> None:
        self.client, self.batch, self.tell = client, batch, tell
        self.address = client.scheduler.address
        # A task's result, unlike scattered data, is made again if its worker is lost.
        self.shipped = client.submit(cluster_worker.receive, bundle, key=f"ship-{bundle.run}")
        self.keys = (f"grade-{bundle.run}-{number}" for number in itertools.count())
        self.waiting: list[Attempt] = []
        self.running: dict[Any, tuple[Attempt, list[str]]] = {}
        self.unfit: dict[str, str] = {}  # Why, by the worker's address.
        self.had_workers = True

    def run(self, attempts: Sequence[Attempt], jobs: int | None) -> Generator[Finished, None, None]:
        self.waiting = list(reversed(attempts))
        while self.waiting or self.running:
            threads = self._fit_workers()
            room = jobs or _TASKS_PER_THREAD * max(sum(threads.values()), 1)
            while self.waiting and len(self.running) < room:
                attempt = self.waiting.pop()
                try:
                    self._submit(attempt, list(threads) if self.unfit else [])
                except (Refusal, OSError) as error:
                    yield failed(attempt, error)
            with suppress(distributed.TimeoutError), self.client.as_current():
                if self.running:
                    distributed.wait(list(self.running), _POLL_SECONDS, "FIRST_COMPLETED")
            done = [future for future in self.running if future.done()]
            yield from filter(None, map(self._collect, done))

    def _fit_workers(self) -> dict[str, int]:
        """Return their numbers of threads, by address."""
        if self.client.status != "running":
            raise _lost(self.address)
        threads: dict[str, int] = self.client.nthreads()
        if self.had_workers and not threads:
            self.tell("Waiting for Dask workers to join.")
        self.had_workers = bool(threads)
        if threads and threads.keys() <= self.unfit.keys():
            address = min(threads)
            raise CourseError(
                f"The Dask worker at {address} {self.unfit[address]}. {_SAME_EVERYWHERE}"
            )
        return {address: threads[address] for address in threads.keys() - self.unfit.keys()}

    def _submit(self, attempt: Attempt, preferred: list[str]) -> None:
        with self.batch.unpacked(attempt) as (folder, left_out):
            paths = (path for path in folder.rglob("*") if path.is_file())
            files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        # A preference only, or the task would wait for ever if those workers were lost.
        places = {"workers": preferred, "allow_other_workers": True} if preferred else {}
        future = self.client.submit(
            cluster_worker.run_files, self.shipped, files, key=next(self.keys), **places
        )
        self.running[future] = attempt, left_out

    def _collect(self, future: Any) -> Finished | None:
        try:
            reply = future.result(_POLL_SECONDS)
        except distributed.TimeoutError:  # Its worker was lost just now, so it runs again.
            return None
        except (CourseError, CancelledError):
            raise
        except (ImportError, AttributeError) as error:
            raise CourseError(f"On a Dask worker: {error}. {_SAME_EVERYWHERE}") from error
        except Exception as error:  # Such as KilledWorker, after several workers in a row.
            attempt, _ = self.running.pop(future)
            return failed(attempt, RuntimeError(f"On a Dask worker: {error!r}"))
        attempt, left_out = self.running.pop(future)
        if not isinstance(reply, Unfit):
            return Finished(attempt, reply, left_out)
        if reply.address not in self.unfit:
            self.tell(f"The Dask worker at {reply.address} {reply.reason}, so it grades nothing.")
        self.unfit[reply.address] = reply.reason
        self.waiting.append(attempt)
        return None
