"""In the scorer: list the tests of existing suites, by loading them beside the reference."""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from pathlib import PurePosixPath

from tensormark._model.assignment import selects
from tensormark._model.jobs import Job
from tensormark._model.key import Recording
from tensormark._protocol.calls import TestEnded
from tensormark._sandbox.launcher import Launcher
from tensormark._sandbox.session import GradingSession
from tensormark._scorer.found import FoundTest
from tensormark._scorer.suites.grading import SuiteRun
from tensormark._scorer.suites.points import SuiteTest, problem_of
from tensormark._scorer.suites.worker import SuiteWorker, modules_of
from tensormark._support.errors import CourseError
from tensormark._worker.testing.decorators import Description

_SKIPS_AS_IT_RUNS = re.compile(r"(?<!mark\.)\b(skip|xfail)\(|importorskip|[sS]kipTest|add_marker")


@dataclass(frozen=True)
class _Found(FoundTest):
    is_graded: bool  # Neither skipped nor expected to fail.
    is_unittest: bool
    module: str  # The one that defines its function, which may be a helper.
    function: str

    @property
    def definition(self) -> str:
        return f"{self.module}.{self.function}"


class Discovery:
    """Works in a course only, where the reference is at hand. Grading needs only the key."""

    def __init__(self, launcher: Launcher, heartbeat: Callable[[], None]) -> None:
        self.launcher = launcher
        self.heartbeat = heartbeat
        self._omitted: dict[str, list[str]] = {}
        self.assignment = launcher.setup.assignment

    def tests(self) -> list[SuiteTest]:
        """Return the graded tests: those that are not left out, skipped or expected to fail."""
        self._refuse_idle_selectors()
        left_out = self.assignment.left_out
        graded = [
            one
            for one in self._found.values()
            if one.is_graded
            and not any(selects(selector, one.id, one.given.marks) for selector in left_out)
        ]
        skipped = self._skipped(graded)
        graded = [one for one in graded if one.id not in skipped]
        siblings = Counter(map(self._function_of, graded))
        return [self._test(one, Fraction(1, siblings[self._function_of(one)])) for one in graded]

    def record(self, test: str) -> Recording:
        """Return what grading must know of a test before it starts a worker for it."""
        own = self._found[test]
        name = problem_of(test, own.given.marks, own.given.tags, self.assignment)
        forbids = any(one.id == name and one.forbidden for one in self.assignment.problems)
        recording = Recording(
            limits=own.limits,
            forbidding=name if forbids else "",
        )
        if own.visibility != "visible":
            return recording
        if own.file not in self._omitted:
            paths = {own.file, *self.assignment.suites[own.file]}
            secret = {one.definition for one in self._secret if self._defined_in(one) in paths}
            beside = (one for one in self._found.values() if one.file == own.file)
            shown = {one.definition for one in beside if one.visibility == "visible"}
            self._omitted[own.file] = sorted(secret - shown)
        return replace(recording, omitted=self._omitted[own.file])

    def _test(self, found: _Found, part: Fraction) -> SuiteTest:
        given, files = found.given, [found.file, *self.assignment.suites[found.file]]
        problem = problem_of(found.id, given.marks, given.tags, self.assignment)
        points = Fraction(0) if given.posts else found.weight(usual=0) * part
        case = replace(
            found.as_case(problem, points),
            hide_errors=given.hide_errors or None,
            protected=False,
            withheld=not self._secret_files.isdisjoint(files),
        )
        has_weight = given.posts or given.weight is not None
        return SuiteTest(case, Fraction(0) if has_weight else part, found.is_unittest)

    def _function_of(self, found: _Found) -> str:
        parametrised = found.file in self.assignment.pytest_suites
        return found.id.partition("[")[0] if parametrised else found.id

    def _refuse_idle_selectors(self) -> None:
        keys = {f'the `tests` of "{name}"': one for name, one in self.assignment.claims.items()}
        for key, selectors in {**keys, "`leave_out`": self.assignment.left_out}.items():
            for selector in selectors:
                if not any(selects(selector, t.id, t.given.marks) for t in self._found.values()):
                    raise CourseError(
                        f'{self.assignment.folder / "assignment.toml"}: in {key}, "{selector}" is '
                        "no file, test or mark of an existing suite."
                    )

    def _skipped(self, tests: list[_Found]) -> set[str]:
        """Return the tests that skip themselves for the reference. Only running them shows it."""
        files = {
            file
            for file in self.assignment.pytest_suites
            if any(map(_SKIPS_AS_IT_RUNS.search, modules_of(self.assignment, file).values()))
        }
        if not files:
            return set()
        with self._reference() as reference:
            run = SuiteRun(reference, self.record)
            for test in (test for test in tests if test.file in files):
                run.outcome_of(test.id)
        return run.skipped

    def _defined_in(self, found: _Found) -> str:
        paths = (found.file, *self.assignment.suites[found.file])
        return next((p for p in paths if PurePosixPath(p).stem == found.module), "")

    @cached_property
    def _secret(self) -> list[_Found]:
        return [one for one in self._found.values() if one.visibility != "visible"]

    @cached_property
    def _secret_files(self) -> set[str]:
        return {file for one in self._secret for file in (one.file, self._defined_in(one))}

    @cached_property
    def _found(self) -> dict[str, _Found]:
        if not self.assignment.suites:
            return {}
        with self._reference() as reference:
            loaded = (self._load(reference, file) for file in self.assignment.suites)
            return {one.id: one for found in loaded for one in found}

    @contextlib.contextmanager
    def _reference(self) -> Iterator[GradingSession]:
        from tensormark._intake.pipeline import read_submission  # Grading does not need it here.

        with (
            read_submission(self.assignment, self.assignment.supplied_folder) as submission,
            contextlib.closing(
                GradingSession(self.launcher, submission, self.heartbeat)
            ) as session,
        ):
            session.start(Job([], None))
            yield session

    def _load(self, reference: GradingSession, file: str) -> list[_Found]:
        path = self.assignment.folder / file
        with contextlib.closing(SuiteWorker(reference, file, Recording())) as worker:
            try:
                listed = worker.call(reference.limits, "list_tests")
            except TestEnded as ending:
                raise CourseError(f"{path} does not load:\n  {ending}") from None
        described = [(Description(*given), facts) for given, *facts in listed]
        found = [_Found(file, f"{path}, {one.label}", one, *facts) for one, facts in described]
        if file not in self.assignment.pytest_suites and not any(one.is_graded for one in found):
            raise CourseError(f"{path} has no test that is not skipped. Remove or rename the file.")
        return found
