"""Run tests on variants, one grader to a thread, and keep each outcome until it could change."""

from __future__ import annotations

import contextlib
import json
import threading
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tensormark._grading import Grader
from tensormark._model import Key, Margin, Outcome, Recording
from tensormark._support import CourseError, digest, write_atomically
from tensormark_tools._course import Source, Sources, digest_of_files, files_under, own_digest
from tensormark_tools._runs import run_sources

Outcomes = dict[str, Outcome]


class Runner:
    def __init__(self, source: Source, key: Key, device: str) -> None:
        self.source = source
        self.key = key
        self.device = device
        self.folder = source.layout.cache / "audit"
        self._test_digests = _test_digests(source, device)
        self._graders: dict[int, Grader] = {}
        self._used: set[Path] = set()
        self._lock = threading.Lock()
        self._closed = False

    def run(
        self,
        sources: Sources,
        tests: list[str],
        *,
        stop: bool = False,
        seed: int = 0,
        shift: int = 0,
        recordings: dict[str, Recording] | None = None,
    ) -> Outcomes:
        """With `stop`, end at the first failure. With a `seed` and no `recordings`, record."""
        expected = recordings if seed else self.key.recordings
        path = self.folder / digest(part for item in sorted(sources.items()) for part in item)
        slots = {test: f"{test} {seed} {shift}" for test in tests}
        stamps = {
            test: digest(
                [self._test_digests[test.partition("::")[0]], repr(expected and expected[test])]
            )
            for test in tests
        }
        stored = self._stored(path)
        known = {
            test: _outcome(stored[slot]["outcome"])
            for test, slot in slots.items()
            if stored.get(slot, {}).get("stamp") == stamps[test]
        }
        pending = [test for test in tests if test not in known]
        if not pending or (stop and not all(outcome.passed for outcome in known.values())):
            return known
        options = {"stop_at_failure": stop, "input_seed": seed, "stream_shift": shift}
        run = run_sources(self._grader(), sources, pending, expected, **options)
        if run.fault:
            raise CourseError(
                f"The audit of {self.source.layout.name} could not go on: {run.fault}"
            )
        fresh = {
            slots[test]: {"stamp": stamps[test], "outcome": asdict(outcome)}
            for test, outcome in run.outcomes.items()
            if not outcome.fault
        }
        with self._lock:
            write_atomically(path, json.dumps(self._stored(path) | fresh).encode())
        return known | run.outcomes

    def forget_unused(self) -> None:
        for path in set(files_under(self.folder)) - self._used:
            path.unlink(missing_ok=True)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for grader in self._graders.values():
            grader.close()

    def _grader(self) -> Grader:
        thread, source = threading.get_ident(), self.source
        with self._lock:
            if self._closed:
                raise CourseError("The audit was stopped.")
            if thread not in self._graders:
                secrets = source.layout.secrets
                self._graders[thread] = Grader(source.assignment, self.device, secrets=secrets)
            return self._graders[thread]

    def _stored(self, path: Path) -> dict[str, Any]:
        self._used.add(path)
        with contextlib.suppress(OSError, ValueError):
            return dict(json.loads(path.read_bytes()))
        return {}


def _outcome(stored: dict[str, Any]) -> Outcome:
    margins = [Margin(**margin) for margin in stored["margins"]]
    return Outcome(**{**stored, "margins": margins, "recording": Recording(**stored["recording"])})


def _test_digests(source: Source, device: str) -> dict[str, str]:
    """Hash, for each test file, all that its outcomes depend on besides the code under test."""
    assignment, layout = source.assignment, source.layout
    tests = {
        name: assignment.folder / name for name in (*assignment.test_files, *assignment.suites)
    }
    unread = {*tests.values(), assignment.folder / "README.md", layout.config}
    common = [path for path in files_under(assignment.folder) if path not in unread]
    common += [layout.solution / name for name in assignment.supplied]
    settings = repr((assignment.limits, assignment.preload, assignment.stubs, device))
    shared = digest([own_digest(), settings, digest_of_files(layout.course, common)])
    digests = {}
    for name, path in tests.items():
        text = path.read_bytes()
        imported = [
            other for other in tests.values() if other == path or other.stem.encode() in text
        ]
        digests[name] = digest([shared, digest_of_files(layout.course, imported)])
    return digests
