"""One submission in the sandbox: find out how to import it, and keep a worker ready for tests."""

from __future__ import annotations

import math
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from tensormark._intake.result import Submission
from tensormark._model.assignment import Limits
from tensormark._model.jobs import Arrival, Job
from tensormark._protocol.guards import UnguardedError
from tensormark._protocol.messages import Begin, Load, Loaded, Place
from tensormark._sandbox.explanations import headline
from tensormark._sandbox.folders import Folders
from tensormark._sandbox.launcher import Launcher, Process
from tensormark._sandbox.meter import HostError, TimeAccount
from tensormark._sandbox.replies import StudentError, clean
from tensormark._sandbox.worker import Worker
from tensormark._support.files import remove_tree
from tensormark._support.text import listing

_STATEMENT_SECONDS = 10  # What a top-level statement gets, unless a test gets more.
_IMPORT_SHARE = 1 / 3  # Once importing has taken this much of `total_seconds`, statements get:
_HURRIED_SECONDS = 0.5
_MAX_RESTARTS = 100
_MAX_NOTES = 20
# CUDA loads kernels into host memory as they are first used: 370 MB for a dozen common operations.
_GPU_DRIVER_MB = 1024


class GradingSession:
    """It runs one job after another: the tests, the search for a faulty line, the second run."""

    def __init__(
        self,
        launcher: Launcher,
        submission: Submission,
        heartbeat: Callable[[], None] = lambda: None,
    ) -> None:
        """`heartbeat` is called many times a second while student code runs."""
        self.assignment = launcher.setup.assignment
        self.launcher = launcher
        launcher.count_session()
        self.submission = submission
        self.job = Job([], {})
        self.limits = self.assignment.limits
        self.account = TimeAccount(self.limits.total_seconds, heartbeat)
        self.folders = Folders(self.assignment, submission, launcher.setup.workspace)
        self.workers: list[Worker] = []
        self.reuses_processes = False  # Whether a test's process may serve the next test too.
        self._arrival: Arrival | None = None
        self._guards: list[str] = []
        self._skipped: list[Place] = []
        self._statement_seconds = max(self.limits.cpu_seconds, _STATEMENT_SECONDS)
        self._imports_once = False  # Whether tests are forked from a worker that has imported.
        self._kept: tuple[Worker, Limits] | None = None
        self._place: Place | None = None  # Where the kept worker has paused a notebook.

    def start(self, job: Job) -> Arrival:
        """Begin a job, and import the submission unless an earlier job's import serves."""
        earlier, self.job = self.job, job
        self.account.restart(job.seconds)
        # What the reference does is recorded, test by test, in new processes.
        is_recorded = job.recordings is None or job.with_reach
        self.reuses_processes = job.processes != "new" and not is_recorded
        # Above all, a worker that has had the reference's definitions serves no other job.
        loads_anew = _loading_of(job) != _loading_of(earlier)
        if loads_anew or job.needs_new_worker:
            for worker in list(self.workers):
                self.dismiss(worker)
        if loads_anew or self._arrival is None:
            self._skipped, self._imports_once = [], False
            self._arrival = self._arrive()
        return self._arrival

    def _arrive(self) -> Arrival:
        self.launcher.wait_until_ready()
        self.folders.open_to(self.launcher.user)
        submission = self.submission
        notes = [*filter(None, [submission.refusal]), *self.folders.notes]
        empty = bool(submission.refusal) or len(submission.missing) == len(self.assignment.stubs)
        if not empty:
            found = sorted(set(self._first_import()))[:_MAX_NOTES]
            notes += [f"{self.folders.locate(file, line)}: {text}" for file, line, text in found]
            self.rule_out_a_full_disk("\n".join(notes))
        unique = list(dict.fromkeys(map(clean, notes)))
        device, doubts = self.launcher.device, self.folders.doubts
        return Arrival(unique, empty, device, self._guards, doubts, submission.release)

    def worker_for(
        self, limits: Limits, may_reuse: bool = False, place: Place | None = None
    ) -> Worker:
        """Return a worker in which no test is running, for a test at `place` or at the end."""
        sizes, last, self._place = limits.sizes, self._place, place
        moves = self._imports_once and place != last
        is_ahead = bool(last and place and last[0] == place[0] and last[1] < place[1])
        fits = self._kept and self._kept[1] == sizes and (is_ahead or not moves)
        if self._kept and fits and self._kept[0].is_ready(may_reuse and not moves):
            if moves:
                self._import_again(self._kept[0], place, resumes=True)
            return self._kept[0]
        if self._kept:
            self.dismiss(self._kept[0])
        forks = self.launcher.route == "fork" and self.job.processes != "one"
        worker = self._settle(self.launcher.launch(), limits, forks)
        self._kept = worker, sizes
        if self._imports_once:
            self._import_again(worker, place)
        return worker

    def unrelated_worker(self, limits: Limits) -> Worker:
        return self._settle(self.launcher.launch_unrelated(), limits, forks=False)

    def begin_test(self, worker: Worker, test: Begin, place: Place | None = None) -> None:
        worker.begin(test)
        if not (self._imports_once and worker.settings.forks):
            self._import_again(worker, place)

    def dismiss(self, worker: Worker) -> None:
        worker.end()
        if worker in self.workers:
            self.workers.remove(worker)
            remove_tree(Path(worker.settings.scratch))

    def rule_out_a_full_disk(self, complaint: str) -> None:
        """Raise HostError if code may have failed for want of space that it did not use up."""
        if not complaint:
            return
        free_mb = shutil.disk_usage(self.folders.top).free / 2**20
        said_so = "No space left on device" in complaint
        if free_mb < (self.limits.file_mb if said_so else 1):
            used_mb = sum(self.folders.written_mb(worker.settings) for worker in self.workers)
            if used_mb < 2 * self.limits.file_mb:
                raise HostError(f"The disk that holds {self.launcher.setup.workspace} is full.")

    def close(self) -> None:
        try:
            for worker in self.workers:
                worker.end()
        finally:
            remove_tree(self.folders.top)

    def _first_import(self) -> list[tuple[str, int, str]]:
        """Import until that works, leaving out each statement that crashes or runs out of time."""
        notes, killed = [], set()
        for _ in range(_MAX_RESTARTS):
            hurried = self.account.spent > self.account.total_seconds * _IMPORT_SHARE
            limits = self._import_limits(_HURRIED_SECONDS if hurried else self._statement_seconds)
            worker = self.worker_for(self.limits)
            try:
                if not worker.settings.forks:
                    worker.begin(Begin(0, [], []))
                worker.start_meter(limits)
                loaded = worker.ask(Load(self._skipped), Loaded)
            except StudentError as error:
                self.dismiss(worker)
                if worker.statement is None or error.kind == "deadline":
                    break
                place = (worker.statement.file, worker.statement.line)
                if worker.was_killed and place not in killed:  # It may have been the host.
                    killed.add(place)
                    continue
                self._skipped.append(place)
                note = f"Skipped. {headline(error, 'This', limits)}"
                if error.kind == "time":
                    note += " If no test needs it, put it under a main guard."
                notes.append((*place, note))
                continue
            # A fork would lose the threads and processes that importing started.
            self._imports_once = worker.settings.forks and loaded.alone
            if worker.settings.forks and not loaded.alone:
                self.dismiss(worker)
            return notes + loaded.incidents
        return notes

    def _import_again(self, worker: Worker, place: Place | None, resumes: bool = False) -> None:
        before = self.account.spent
        # Twice the limit, so that a statement that only just made it does not fail now.
        worker.start_meter(self._import_limits(2 * self._statement_seconds))
        try:
            worker.ask(Load(self._skipped, place, resumes), Loaded)
        except StudentError:
            worker.end()
            raise
        self.account.excused += self.account.spent - before

    def _import_limits(self, seconds: float) -> Limits:
        return replace(self.limits, cpu_seconds=seconds, wall_seconds=None)

    def _settle(self, process: Process, limits: Limits, forks: bool) -> Worker:
        try:
            settings = self.folders.new_settings(
                swaps=self.job.swaps,
                forks=forks,
                memory_mb=limits.memory_mb,
                driver_mb=0 if self.launcher.device == "cpu" else _GPU_DRIVER_MB,
                # The worker copies the student's files, so it must be able to write the largest.
                file_mb=max(limits.file_mb, math.ceil(self.folders.largest_mb)),
                processes=limits.processes,
                reply_bytes=int(limits.reply_mb * 2**20),
                input_seed=self.job.input_seed,
                stream_shift=self.job.stream_shift,
                with_reach=self.job.with_reach,
            )
            metered = self.launcher.route != "portable"
            worker = Worker(process, settings, self.account, metered)
        except BaseException:
            process.end()
            raise
        self.workers.append(worker)
        self._guards = worker.guards
        if missing := [one for one in self.launcher.setup.required if one not in worker.guards]:
            names = listing([f'"{guard.value}"' for guard in missing])
            raise UnguardedError(f"This machine cannot give student code the guard {names}.")
        return worker


def _loading_of(job: Job) -> tuple[object, ...]:
    """Return the parts of a job that a worker is started with."""
    return job.swaps, job.input_seed, job.stream_shift, job.with_reach, job.processes == "one"
