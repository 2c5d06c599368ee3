"""Grade on a Dask cluster. The assignment and the submissions travel with the tasks."""

from __future__ import annotations

import itertools
import logging
import os
import warnings
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from typing import Any

import distributed
from distributed.comm.core import CommClosedError

from tensormark._intake.result import Submission
from tensormark._model.jobs import Run
from tensormark._support.errors import CourseError
from tensormark_tools._build.contents import RUNTIME_PREFIX, autograder_files
from tensormark_tools._classroom.running import cluster_worker
from tensormark_tools._classroom.running.batch import Batch
from tensormark_tools._classroom.running.cluster_worker import StagedWork, Unfit, WorkerBundle
from tensormark_tools._course.layout import own_digest
from tensormark_tools._course.source import read_source

_CONNECT_SECONDS = 10
_POLL_SECONDS = 2  # How soon workers that join get something to do.
_TASKS_PER_THREAD = 2  # Enough to keep it busy. More would only hold submissions in memory.
_Finished = tuple[Submission, Run]
_SAME_EVERYWHERE = (
    "Install the same tensormark and the assignment's requirements on every machine, and restart "
    "the workers."
)


def run_on_cluster(
    batch: Batch, address: str, submissions: Iterator[Submission]
) -> Generator[_Finished, None, None]:
    """Yield runs as they finish. The scheduler reruns whatever a lost worker had."""
    source, options = read_source(batch.layout), batch.options
    files = autograder_files(source, batch.key)
    files = {name: files[name] for name in files if not name.startswith(RUNTIME_PREFIX)}
    requirements = list(source.config.requirements)
    bundle = WorkerBundle(
        os.urandom(8).hex(), own_digest(), requirements, options.device, batch.guards, files
    )
    with _connect(address) as client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            yield from _Dispatcher(client, bundle, options.on_message).run(
                submissions, options.jobs
            )
        except (CancelledError, ConnectionError, CommClosedError) as error:
            raise CourseError(
                f"The scheduler at {address} was lost. What has been graded is kept: "
                "run the same command to go on."
            ) from error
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


class _Dispatcher:
    def __init__(self, client: Any, bundle: WorkerBundle, tell: Callable[[str], None]) -> None:
        self.client, self.tell = client, tell
        # A task's result, unlike scattered data, is made again if its worker is lost.
        self.shipped = client.submit(cluster_worker.receive, bundle, key=f"ship-{bundle.run}")
        self.keys = (f"grade-{bundle.run}-{number}" for number in itertools.count())
        self.returned: list[Submission] = []  # By workers that were unfit.
        self.running: dict[Any, Submission] = {}
        self.unfit: dict[str, str] = {}  # Why, by the worker's address.
        self.had_workers = True

    def run(self, submissions: Iterator[Submission], jobs: int | None) -> Iterator[_Finished]:
        while True:
            threads = self._fit_workers()
            room = jobs or _TASKS_PER_THREAD * max(sum(threads.values()), 1)
            waiting, self.returned = self.returned, []
            waiting += itertools.islice(
                submissions, max(room - len(self.running) - len(waiting), 0)
            )
            for submission in waiting:
                self._submit(submission, list(threads) if self.unfit else [])
            if not self.running:
                return
            with suppress(distributed.TimeoutError), self.client.as_current():
                distributed.wait(list(self.running), _POLL_SECONDS, "FIRST_COMPLETED")
            done = [future for future in self.running if future.done()]
            yield from filter(None, map(self._collect, done))

    def _fit_workers(self) -> dict[str, int]:
        """Return their numbers of threads, by address."""
        if self.client.status != "running":
            raise ConnectionError(self.client.status)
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

    def _submit(self, submission: Submission, preferred: list[str]) -> None:
        folder = submission.folder
        paths = (path for path in folder.rglob("*") if path.is_file())
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        staged = StagedWork(replace(submission, answers={}), files)
        # A preference only, or the task would wait for ever if those workers were lost.
        places = {"workers": preferred, "allow_other_workers": True} if preferred else {}
        future = self.client.submit(
            cluster_worker.run_files, self.shipped, staged, key=next(self.keys), **places
        )
        self.running[future] = submission

    def _collect(self, future: Any) -> _Finished | None:
        try:
            reply = future.result(_POLL_SECONDS)
        except distributed.TimeoutError:  # Its worker was lost just now, so it runs again.
            return None
        except (CourseError, CancelledError):
            raise
        except (ImportError, AttributeError) as error:
            raise CourseError(f"On a Dask worker: {error}. {_SAME_EVERYWHERE}") from error
        except Exception as error:  # Such as KilledWorker, after several workers in a row.
            return self.running.pop(future), Run(fault=f"On a Dask worker: {error!r}")
        submission = self.running.pop(future)
        if not isinstance(reply, Unfit):
            return submission, reply
        if reply.address not in self.unfit:
            self.tell(f"The Dask worker at {reply.address} {reply.reason}, so it grades nothing.")
        self.unfit[reply.address] = reply.reason
        self.returned.append(submission)
        return None
