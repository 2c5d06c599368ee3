"""In the scorer: list the tests of existing suites, by loading them beside the reference."""

from __future__ import annotations

import contextlib
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from tensormark._model.assignment import HIDDEN_FOLDER, selects
from tensormark._model.jobs import Job
from tensormark._model.key import VISIBILITIES, Case, Recording
from tensormark._model.rounding import exact
from tensormark._protocol.calls import TestEnded
from tensormark._sandbox.launcher import Launcher
from tensormark._sandbox.session import GradingSession
from tensormark._scorer.limits import read_limits
from tensormark._scorer.suites.grading import SuiteRun
from tensormark._scorer.suites.points import SuiteTest, problem_of
from tensormark._scorer.suites.worker import SuiteWorker, modules_of
from tensormark._support.errors import CourseError
from tensormark._support.text import printable

_SKIPS_AS_IT_RUNS = re.compile(r"(?<!mark\.)\b(skip|xfail)\(|importorskip|[sS]kipTest|add_marker")


@dataclass(frozen=True)
class _Found:
    file: str
    label: str
    listed: dict[str, Any]  # As the worker's runner describes it.

    @property
    def id(self) -> str:
        return f"{self.file}::{self.label}"

    @property
    def definition(self) -> str:
        """Its function's name, after that of the module that defines it, which may be a helper."""
        return f"{self.listed['module']}.{self.listed['definition']}"

    @property
    def visibility(self) -> Any:
        usual = "after_published" if self.file.startswith(HIDDEN_FOLDER) else "visible"
        return self.listed["visibility"] or usual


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
            if one.listed["graded"]
            and not any(selects(selector, one.id, one.listed["marks"]) for selector in left_out)
        ]
        skipped = self._skipped(graded)
        graded = [one for one in graded if one.id not in skipped]
        siblings = Counter(map(self._function_of, graded))
        return [self._test(one, Fraction(1, siblings[self._function_of(one)])) for one in graded]

    def record(self, test: str) -> Recording:
        """Return what grading must know of a test before it starts a worker for it."""
        own = self._found[test]
        name = problem_of(test, own.listed["marks"], own.listed["tags"], self.assignment)
        forbids = any(one.id == name and one.forbidden for one in self.assignment.problems)
        recording = Recording(
            limits=read_limits(own.listed["limits"], self._place(own)),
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
        listed, place = found.listed, self._place(found)
        weight = listed["weight"]
        if not (isinstance(weight, (int, float)) and math.isfinite(weight) and weight >= 0):
            raise CourseError(f"{place}: its weight must be a number, 0 or more, not {weight!r}.")
        if found.visibility not in VISIBILITIES:
            raise CourseError(f"{place}: its visibility must be one of {', '.join(VISIBILITIES)}.")
        read_limits(listed["limits"], place)
        problem = problem_of(found.id, listed["marks"], listed["tags"], self.assignment)
        case = Case(
            id=found.id,
            name=printable(listed["name"]),
            problem=problem,
            points=exact(weight) * part,
            visibility=found.visibility,
            number=listed["number"],
            tags=list(dict.fromkeys([problem, *listed["tags"]])),
            hide_errors=listed["hide_errors"],
            protected=False,
            withheld=not self._secret_files.isdisjoint(
                [found.file, *self.assignment.suites[found.file]]
            ),
        )
        return SuiteTest(case, Fraction(0) if listed["has_weight"] else part, listed["is_unittest"])

    def _place(self, found: _Found) -> str:
        return f"{self.assignment.folder / found.file}, {found.label}"

    def _function_of(self, found: _Found) -> str:
        parametrised = found.file in self.assignment.pytest_suites
        return found.id.partition("[")[0] if parametrised else found.id

    def _refuse_idle_selectors(self) -> None:
        keys = {f'the `tests` of "{name}"': one for name, one in self.assignment.claims.items()}
        for key, selectors in {**keys, "`leave_out`": self.assignment.left_out}.items():
            for selector in selectors:
                if not any(
                    selects(selector, t.id, t.listed["marks"]) for t in self._found.values()
                ):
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
        return next((p for p in paths if PurePosixPath(p).stem == found.listed["module"]), "")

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
        if file not in self.assignment.pytest_suites and not any(t["graded"] for t in listed):
            raise CourseError(f"{path} has no test that is not skipped. Remove or rename the file.")
        return [_Found(file, test["label"], test) for test in listed]
