"""Run tests on variants of the solution, and keep each outcome until what it depends on changes."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from tensormark._grading.carry import run_again
from tensormark._grading.grader import Grader
from tensormark._grading.starter import complaints_about_starter
from tensormark._intake.pipeline import read_submission
from tensormark._intake.result import Submission
from tensormark._model.assignment import dump_assignment
from tensormark._model.jobs import Job, Outcome, Run
from tensormark._model.key import Case, Key, Recording
from tensormark._support.digests import digest
from tensormark._support.errors import CourseError
from tensormark_tools._course.layout import digest_of_files, packages_digest, read_text, write_tree
from tensormark_tools._course.source import AssignmentSource
from tensormark_tools._course.variants import Sources, Variant
from tensormark_tools._runs.changes import Change, compare, function_starts
from tensormark_tools._runs.pool import GraderPool
from tensormark_tools._runs.stamps import Stamps

Outcomes = dict[str, Outcome]
Recordings = dict[str, Recording]


class Runner:
    """Use it in a `with` block. Graders start only when something is not in the cache."""

    def __init__(self, source: AssignmentSource, device: str = "cpu") -> None:
        self.source = source
        self.device = device
        self.stamps = Stamps(source)
        self.pool = GraderPool(source.assignment, device, source.layout.secrets)
        self.recordings: Recordings = {}
        self.baseline: Outcomes = {}  # The reference's.
        self._cache = source.cache
        self._surroundings = digest([packages_digest(), self.stamps.shared])
        self._recorded: dict[str, str] = {}  # A hash of each of `recordings`.

    def __enter__(self) -> Runner:
        return self

    def __exit__(self, *_: object) -> None:
        self.pool.close()

    def collect(self) -> list[Case]:
        assignment = self.source.assignment
        inputs = [self._surroundings, self.stamps.everything, digest([dump_assignment(assignment)])]
        inputs += self.source.reference.values() if assignment.suites else ()
        return self._cache.remember("cases", inputs, lambda: self.pool.grader().collect())

    def require_clean_import(self, what: str, sources: Sources) -> None:
        def check() -> None:
            notes = self._execute(sources, Job([], {})).arrival.notes
            if what == "starter":
                notes = complaints_about_starter(self.source.assignment, notes)
            if notes:
                details = "\n  ".join(notes)
                name = self.source.layout.name
                raise CourseError(f"The {what} of {name} does not import cleanly:\n  {details}")

        self._cache.remember(f"import of the {what}", [self._surroundings, _text(sources)], check)

    def written_reference(self) -> Sources:
        """Return the reference's own files, so that a message about a notebook gives its cell."""
        folder = self.source.layout.solution
        return {file: read_text(folder / file) for file in self.source.config.code_files}

    def run_reference(self, cases: list[Case], recordings: Recordings | None = None) -> Outcomes:
        """Run the reference on all cores, for the baseline. Without `recordings`, record them."""
        sources, name = self.written_reference(), f"baseline on {self.device}"
        name += ", tests together" if self.stamps.tests_share_state else ""
        tests = [case.id for case in cases]
        # By its text, since `reached` holds line numbers.
        stamps = self._stamps(_text(sources), tests, recordings)
        known, pending = self._look_up(name, stamps)
        batches = self._batches([case for case in cases if case.id in pending])
        runs = [self.pool.submit(self._reach, sources, Job(one, recordings)) for one in batches]
        fresh = {test: one for run in runs for test, one in run.result().items()}
        self._keep(name, stamps, [outcome for outcome in fresh.values() if outcome.passed])
        known |= fresh
        if self._finds_shared_state(known):
            return self.run_reference(cases, recordings)
        self.baseline = {test: known[test] for test in tests if test in known}
        self.recordings = recordings or {t: one.recording for t, one in self.baseline.items()}
        self._recorded = {test: recording_digest(one) for test, one in self.recordings.items()}
        return self.baseline

    def run(
        self, variant: Variant, tests: list[str], recordings: Recordings | None, **options: Any
    ) -> Outcomes:
        """`options` are those of a `Job`. Without `recordings`, record."""
        if variant.should_fail and not options.get("swaps"):
            options.setdefault("processes", "one")
        job = Job(tests, recordings, **options)
        manner = self.device, job.input_seed, job.stream_shift, job.processes, job.swaps
        name = repr([variant.name, variant.should_fail, *manner])
        code = self._change(variant).syntax
        if variant.folder:
            code += digest_of_files(variant.folder, self.source.assignment.artifacts)
        stamps = self._stamps(code, tests, recordings)
        known, pending = self._look_up(name, stamps)
        if not pending or (job.stop_at_failure and not all(one.passed for one in known.values())):
            return known
        fresh = self._execute(variant.sources, replace(job, tests=pending), variant.folder).outcomes
        kept = [one for one in fresh.values() if one.passed or variant.should_fail]
        self._keep(name, stamps, kept)
        if self._finds_shared_state(known | fresh):
            return self.run(variant, tests, recordings, **options)
        return known | fresh

    def run_affected(self, variant: Variant, tests: list[str], **options: Any) -> Outcomes:
        """Run the tests that reach what differs from the reference. The others get its outcome."""
        change = self._change(variant)
        reaching = {test for test in tests if change.affects(self.baseline[test].reached)}
        # A suite's tests go together. State that the scorer's tests share is not seen.
        groups = {"scorer", *map(self.stamps.group_of, reaching)} - {None}
        affected = [t for t in tests if t in reaching or self.stamps.group_of(t) in groups]
        unaffected = {test: self.baseline[test] for test in set(tests).difference(affected)}
        return unaffected | self.run(variant, affected, self.recordings, **options)

    def carry_forward(self, variant: Variant, key: Key, first: Outcomes) -> Outcomes:
        """Return the outcomes of the second run that grading would make after `first`."""

        def run(job: Job) -> Run:
            return Run(outcomes=self.run(variant, job.tests, self.recordings, swaps=job.swaps))

        job = Job(list(first), self.recordings)
        return run_again(self.source.assignment, key, job, Run(outcomes=first), run)

    def _finds_shared_state(self, outcomes: Outcomes) -> bool:
        """If a test is the first to change a test module, all tests run together from now on."""
        if self.stamps.tests_share_state or not any(one.left_state for one in outcomes.values()):
            return False
        self.stamps.tests_share_state = True
        return True

    def _change(self, variant: Variant) -> Change:
        reference, sources = self.source.reference, variant.sources
        return self._cache.remember(
            f"change in {variant.name}, {variant.should_fail}",
            [packages_digest(), _text(reference), _text(sources)],
            lambda: compare(reference, sources),
        )

    def _stamps(self, code: str, tests: list[str], recordings: Recordings | None) -> dict[str, str]:
        def recorded(test: str) -> str:
            if recordings is self.recordings:
                return self._recorded[test]
            return "" if recordings is None else recording_digest(recordings[test])

        return {
            test: digest([self._surroundings, code, self.stamps.of(test), recorded(test)])
            for test in tests
        }

    def _look_up(self, name: str, stamps: dict[str, str]) -> tuple[Outcomes, list[str]]:
        """Return the outcomes that still hold, and the tests to run."""
        stored: dict[str, tuple[str, Outcome]] = self._cache.read(name) or {}
        stale = {test for test in stamps if test not in stored or stored[test][0] != stamps[test]}
        groups = {self.stamps.group_of(test) for test in stale} - {None}
        pending = [test for test in stamps if test in stale or self.stamps.group_of(test) in groups]
        rerun = set(pending)
        return {test: stored[test][1] for test in stamps if test not in rerun}, pending

    def _keep(self, name: str, stamps: dict[str, str], outcomes: Iterable[Outcome]) -> None:
        fresh = {
            outcome.test: (stamps[outcome.test], outcome)
            for outcome in outcomes
            if not outcome.fault and outcome.cause != "not run"
        }
        if fresh:
            self._cache.write(name, (self._cache.read(name) or {}) | fresh)

    def _batches(self, cases: list[Case]) -> list[list[str]]:
        """Divide tests among the graders: slow ones singly and first, and groups whole."""
        batches: dict[str | int, list[str]] = {}
        for position, case in enumerate(cases):
            alone = case.id if case.slow else position % self.pool.jobs
            batches.setdefault(self.stamps.group_of(case.id) or alone, []).append(case.id)
        return [batches[name] for name in sorted(batches, key=lambda name: isinstance(name, int))]

    def _reach(self, sources: Sources, job: Job) -> Outcomes:
        outcomes = self._execute(sources, replace(job, with_reach=True)).outcomes
        # Noting what a test reaches takes time, which may be why it met its limit.
        if any(outcome.cause == "limit" for outcome in outcomes.values()):
            return self._execute(sources, job).outcomes
        return {
            test: replace(outcome, reached=self._in_reference(outcome.reached))
            for test, outcome in outcomes.items()
        }

    def _in_reference(self, reached: list[tuple[str, int]] | None) -> list[tuple[str, int]] | None:
        """Keep the reference's functions. Give None if they do not fit its modules' text."""
        given, reference = {*self.source.assignment.supplied, "adapters.py"}, self.source.reference
        own = [(file, line) for file, line in reached or () if file not in given]
        fits = all(file in reference and n in function_starts(reference[file]) for file, n in own)
        return own if fits and reached is not None else None

    def _execute(self, sources: Sources, job: Job, own: Path | None = None) -> Run:
        """Artifacts in the folder `own` replace the reference's."""
        if job.recordings is not None:  # The scorer is sent only those that it needs.
            job = replace(job, recordings={test: job.recordings[test] for test in job.tests})
        grader = self.pool.grader()
        with tempfile.TemporaryDirectory(prefix="tensormark-") as folder:
            if sources != self.source.starter:
                job = replace(job, assume_files=True)
                self.source.copy_artifacts(Path(folder), own)
            write_tree(Path(folder), sources)
            with read_submission(self.source.assignment, Path(folder)) as submission:
                return _without_fault(grader.run(submission, job), self.source)


def device_in_use(source: AssignmentSource, requested: str) -> str:
    """Return the device that a request comes to. With nothing preloaded, it is the CPU."""
    if requested == "cpu" or not source.assignment.preload:
        return "cpu"
    with Grader(source.assignment, requested, secrets=source.layout.secrets) as grader:
        run = grader.run(Submission(Path(), refusal="Nothing is graded."), Job([], {}))
    return _without_fault(run, source).arrival.device


def _without_fault(run: Run, source: AssignmentSource) -> Run:
    if run.fault:
        raise CourseError(f"The tests of {source.layout.name} could not be run: {run.fault}")
    return run


def recording_digest(recording: Recording) -> str:
    return digest([json.dumps(vars(recording), sort_keys=True)])


def _text(sources: Sources) -> str:
    return digest(part for item in sorted(sources.items()) for part in item)
