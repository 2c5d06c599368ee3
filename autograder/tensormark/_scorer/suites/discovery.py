"""In the scorer: list the tests of existing suites, by loading them beside the reference."""

from __future__ import annotations

import contextlib
import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from tensormark._model import (
    HIDDEN_FOLDER,
    VISIBILITIES,
    Case,
    Job,
    Problem,
    exact,
    suite_problem,
    to_cents,
    total,
)
from tensormark._protocol import TestEnded
from tensormark._sandbox import GradingSession, Launcher
from tensormark._scorer.suites.worker import SuiteWorker
from tensormark._support import CourseError, points, printable


@dataclass(frozen=True)
class _Found:
    file: str
    case: Case
    graded: bool
    module: str  # Where its method is defined, which may be a helper.
    definition: str


class Discovery:
    """Works in a course only, where the reference is at hand. Grading needs only the key."""

    def __init__(self, launcher: Launcher) -> None:
        self.launcher = launcher
        self.assignment = launcher.setup.assignment

    def cases(self) -> list[Case]:
        return [
            replace(one.case, withheld=self._holds_secrets(one.file))
            for one in self._found
            if one.graded
        ]

    def omitted(self, test: str) -> list[str] | None:
        """Return what Recording.omitted holds."""
        own = next(one for one in self._found if one.case.id == test)
        if own.case.visibility != "visible":
            return None
        modules = self._modules_of(own.file)
        shown = {
            one.definition
            for one in self._found
            if one.file == own.file and one.case.visibility == "visible"
        }
        return sorted({one.definition for one in self._secret if one.module in modules} - shown)

    def _modules_of(self, file: str) -> set[str]:
        return {PurePosixPath(name).stem for name in (file, *self.assignment.suites[file])}

    def _holds_secrets(self, file: str) -> bool:
        paths = {file, *self.assignment.suites[file]}
        return any(one.file in paths or self._defined_in(one) in paths for one in self._secret)

    def _defined_in(self, found: _Found) -> str:
        paths = (found.file, *self.assignment.suites[found.file])
        return next((path for path in paths if PurePosixPath(path).stem == found.module), "")

    @cached_property
    def _secret(self) -> list[_Found]:
        return [one for one in self._found if one.case.visibility != "visible"]

    @cached_property
    def _found(self) -> list[_Found]:
        if not self.assignment.suites:
            return []
        job = Job(self.assignment.supplied_folder, [], None)
        with contextlib.closing(GradingSession(self.launcher, job)) as reference:
            reference.arrive()
            return [one for file in self.assignment.suites for one in self._load(reference, file)]

    def _load(self, reference: GradingSession, file: str) -> list[_Found]:
        path = self.assignment.folder / file
        with contextlib.closing(SuiteWorker(reference, file, None)) as worker:
            try:
                listed = worker.call("list_tests")
            except TestEnded as ending:
                raise CourseError(f"{path} does not load:\n  {ending}") from None
        if not any(test["graded"] for test in listed):
            raise CourseError(f"{path} has no test that is not skipped. Remove or rename the file.")
        return [
            _Found(
                file,
                _case(file, test, f"{path}, {test['label']}"),
                test["graded"],
                test["module"],
                f"{test['module']}.{test['definition']}",
            )
            for test in listed
        ]


def _case(file: str, test: dict[str, Any], place: str) -> Case:
    weight = test["weight"]
    if not (isinstance(weight, (int, float)) and math.isfinite(weight) and weight >= 0):
        raise CourseError(f"{place}: its weight must be a number, 0 or more, not {weight!r}.")
    usual = "after_published" if file.startswith(HIDDEN_FOLDER) else "visible"
    visibility = test["visibility"] or usual
    if visibility not in VISIBILITIES:
        raise CourseError(f"{place}: its visibility must be one of {', '.join(VISIBILITIES)}.")
    return Case(
        id=f"{file}::{test['label']}",
        name=printable(test["name"]),
        problem=suite_problem(file),
        points=exact(weight),
        visibility=visibility,
        number=test["number"],
        tags=list(dict.fromkeys([suite_problem(file), *test["tags"]])),
        hide_errors=test["hide_errors"],
        protected=False,
    )


def left_after(problem: Problem, suite_cases: list[Case], other_tests: bool) -> Fraction:
    """Return the points of a problem that its suites, whose weights are points, leave over."""
    declared, taken = exact(problem.points), total(case.points for case in suite_cases)
    shown = points(to_cents(taken))
    lead = f'Problem "{problem.id}" has an existing suite whose weights add up to {shown}.'
    if other_tests and declared <= taken:
        raise CourseError(f"{lead} Give it more points than that, to leave its other tests some.")
    if not other_tests and declared and to_cents(declared) != to_cents(taken):
        raise CourseError(f"{lead} Write points = {shown} for it in assignment.toml.")
    return declared - taken if other_tests else Fraction(0)
