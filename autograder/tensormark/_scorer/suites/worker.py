"""In the scorer: one worker with one suite loaded, holding no more of it than its tests need."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any

from tensormark._checks.state import seed_for
from tensormark._model.assignment import HIDDEN_FOLDER, Assignment, Limits
from tensormark._model.key import Recording
from tensormark._protocol.codec import encode
from tensormark._protocol.messages import SUITE_RUNNER
from tensormark._sandbox.connection import Connection, Setting
from tensormark._sandbox.session import GradingSession
from tensormark._scorer.suites.hiding import without_hidden
from tensormark._support.text import decode_text

_HIDDEN_DATA = f"{HIDDEN_FOLDER}data/"
_MAX_LISTED = 5000


class SuiteWorker:
    def __init__(self, session: GradingSession, file: str, first: Recording) -> None:
        """`first` is the recording of its first test."""
        self.session = session
        self.file = file
        self.omitted = first.omitted
        self.needs = needs_of(session, file, first)
        limits = replace(session.limits, **first.limits)
        seconds = max(limits.cpu_seconds, session.limits.cpu_seconds)
        for_loading = replace(limits, cpu_seconds=seconds, wall_seconds=None)
        problems = session.assignment.problems
        problem = next((one for one in problems if one.id == first.forbidding), None)
        seed = seed_for(file, session.job.input_seed)
        self.connection = Connection(session, Setting(for_loading, seed, problem))
        self.loaded = False

    def call(self, limits: Limits, function: str, *args: Any) -> Any:
        """Call the runner with a fresh time limit. Raises TestEnded if nothing comes back."""
        try:
            worker = self.connection.open()
            if not self.loaded:
                self._load(worker.settings.root, worker.settings.home)
                self.loaded = True
            worker.start_meter(limits)
            return self._send(function, *args)
        finally:
            if self.connection.fault:
                raise self.connection.fault

    def close(self) -> str:
        """Return what was printed last. No process that has held the suite is used again."""
        output, worker = self.connection.output(), self.connection.worker
        if worker and not worker.settings.forks:
            worker.end()
        self.connection.close()
        return output

    def _load(self, root: str, home: str) -> None:
        assignment, job = self.session.assignment, self.session.job
        handed_in = list(itertools.islice(self.session.submission.files, _MAX_LISTED))
        assumed = job.recordings is None or job.assume_files
        self._send("prepare", root, home, None if assumed else handed_in)
        is_unittest = self.file not in assignment.pytest_suites
        place = _as_on_gradescope if is_unittest else str
        for name, content in _contents(assignment, self.file, self.omitted):
            self._send("add_file", place(name), content)
        self._send("load", place(self.file), is_unittest)

    def _send(self, function: str, *args: Any) -> Any:
        request = encode({"module": SUITE_RUNNER, "name": function, "args": args, "kwargs": {}})
        return self.connection.call("the test", request).value


def needs_of(session: GradingSession, file: str, recording: Recording) -> Hashable:
    """Return what is fixed when a worker starts. Tests that agree in it can share one."""
    sizes = replace(session.limits, **recording.limits).sizes
    return file, str(recording.omitted), recording.forbidding, sizes


def modules_of(assignment: Assignment, file: str) -> dict[str, str]:
    """Return the text of a suite and of its helpers, by their paths."""
    names = (name for name in (file, *assignment.suites[file]) if name.endswith(".py"))
    paths = {name: assignment.folder / name for name in names if not name.startswith(_HIDDEN_DATA)}
    return {name: decode_text(path.read_bytes())[0] for name, path in paths.items()}


def _contents(
    assignment: Assignment, file: str, omitted: list[str] | None
) -> Iterator[tuple[str, str | bytes]]:
    """Yield modules as text, and data as bytes. Hidden modules follow those that they replace."""
    modules = without_hidden(
        modules_of(assignment, file), omitted or [], file in assignment.pytest_suites
    )
    yield from sorted(modules.items(), key=lambda module: module[0].startswith(HIDDEN_FOLDER))
    for name in (name for name in assignment.suites[file] if name not in modules):
        path, secret = assignment.folder / name, name.startswith(HIDDEN_FOLDER)
        if omitted is None or not secret or any(path.name in text for text in modules.values()):
            yield name, path.read_bytes()


def _as_on_gradescope(name: str) -> str:
    """Return a file's place in the layout that unittest suites come from, which hides nothing."""
    if name.startswith(_HIDDEN_DATA):
        return name.removeprefix(HIDDEN_FOLDER)
    return name.replace(HIDDEN_FOLDER, "tests/", 1)
