"""The public interface. Each method imports its work when it runs, so that all start quickly."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from tensormark._grading.grader import DEVICES
from tensormark._model.report import Report
from tensormark._model.rounding import exact, to_cents, total
from tensormark._support.errors import CourseError
from tensormark_tools._course.layout import (
    Layout,
    assignment_names,
    find_assignments,
    require_course,
)
from tensormark_tools._runs.keys import grade_in_course, import_early

if TYPE_CHECKING:
    from tensormark_tools._audit.audit import Audit
    from tensormark_tools._classroom.outputs.publishing import ClassResult

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Build:
    """One assignment's release. Its `tests` tests are worth `max_score`.

    The reference got `reference_score`, which only an existing suite can make less.
    Staff mark `points_by_hand` more: those of `[[written]]` and `[manual]`.
    `release` is the version that `check.py` shows.
    """

    name: str
    max_score: float
    tests: int
    student_zip: Path
    autograder_zip: Path
    reference_score: float
    warnings: list[str]
    points_by_hand: float = 0
    release: str = ""


class Course:
    """A folder with `assignments/` and `solutions/`.

    Each method reads the folder as it is then, and prints nothing. A broken course or a wrong
    argument raises `tensormark.CourseError`.
    """

    def __init__(self, path: StrPath = ".") -> None:
        self.path = require_course(Path(path))

    def __repr__(self) -> str:
        return f"Course({str(self.path)!r})"

    @property
    def assignments(self) -> list[str]:
        """The assignments' names, in alphabetical order."""
        return assignment_names(self.path)

    def build(self, *names: str, out: StrPath | None = None) -> list[Build]:
        """Write the zips of these assignments, or of all, and refresh `starter/`.

        The zips go in `out`, by default the course's `dist/`. If one assignment fails, none is
        written.
        """
        from tensormark_tools._build.release import make_release, write_release

        releases = [make_release(layout) for layout in find_assignments(self.path, names)]
        builds = []
        for release in releases:
            zips = write_release(release, self.path / "dist" if out is None else Path(out))
            name, key = release.layout.name, release.key
            earned = (case.points * exact(key.shortfalls.get(case.id, 1)) for case in key.cases)
            student, autograder = zips
            build = Build(
                name,
                max_score=to_cents(release.assignment.maximum(key.cases)) / 100,
                tests=len(key.cases),
                student_zip=student,
                autograder_zip=autograder,
                reference_score=to_cents(total(earned)) / 100,
                warnings=release.warnings,
                points_by_hand=release.assignment.points_by_hand,
                release=key.release,
            )
            builds.append(build)
        return builds

    def audit(
        self,
        name: str,
        *,
        seeds: int = 0,
        device: str = "auto",
        on_progress: Callable[[int, int], None] | None = None,
    ) -> Audit:
        """Test an assignment's tests on right and wrong solutions, and on `seeds` other seeds.

        `on_progress` is called with how many solutions have been tried, and how many there are.
        """
        from tensormark_tools._audit.audit import audit_assignment

        if seeds < 0:
            raise CourseError(f"seeds should be 0 or more, not {seeds}.")
        return audit_assignment(self._layout(name), seeds, _known(device), on_progress or _ignore)

    def grade(self, name: str, submission: StrPath, *, device: str = "auto") -> Report:
        """Grade a folder, archive, `.py` or `.ipynb` with all of an assignment's tests."""
        return grade_in_course(self._layout(name), _existing(submission), _known(device))

    def grade_class(
        self,
        name: str,
        download: StrPath,
        out: StrPath,
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
        gradebook: StrPath | None = None,
        column: str | None = None,
        points: Literal["scaled", "raw"] | None = None,
        regrade: bool = False,
        unguarded: bool = False,
        keep_better: bool | None = None,
        final: bool | None = None,
        earlier: StrPath | Iterable[StrPath] = (),
        device: str = "auto",
        on_progress: Callable[[int, int], None] | None = None,
        on_message: Callable[[str], None] | None = None,
    ) -> ClassResult:
        """Grade what is new or changed in a platform's download, and write the results in `out`.

        The options are those of `tensormark grade-class`. `on_progress` is called with how many
        submissions are done, and how many there are. `on_message` is told why grading waits.
        """
        if jobs is not None and jobs < 1:
            raise CourseError(f"jobs should be 1 or more, not {jobs}.")
        if points not in (None, "scaled", "raw"):
            raise CourseError(f'points should be "scaled" or "raw", not {points!r}.')
        paths = [earlier] if isinstance(earlier, (str, os.PathLike)) else earlier
        layout, older = self._layout(name), [_existing(path) for path in paths]
        # A later run may have nothing to grade, and so waits until it knows.
        will_grade_here = scheduler is None and (regrade or not os.path.exists(out))
        secrets = [_existing(download), Path(out), *older]
        importing = import_early(layout, secrets) if will_grade_here else contextlib.nullcontext()
        with importing as importer:
            from tensormark_tools._classroom.run import grade_class
            from tensormark_tools._classroom.running.batch import Options

            options = Options(
                jobs=jobs,
                scheduler=scheduler,
                device=_known(device),
                gradebook=None if gradebook is None else _existing(gradebook),
                column=column,
                points=points,
                regrade=regrade,
                unguarded=unguarded,
                keep_better=keep_better,
                final=final,
                earlier=older,
                importer=importer,
                on_progress=on_progress or _ignore,
                on_message=on_message or _ignore,
            )
            return grade_class(layout, Path(download), Path(out), options)

    def _layout(self, name: str) -> Layout:
        return find_assignments(self.path, [name])[0]


def _existing(path: StrPath) -> Path:
    if not os.path.exists(path):
        raise CourseError(f"{os.fspath(path)} does not exist.")
    return Path(path)


def _known(device: str) -> str:
    if device not in DEVICES:
        raise CourseError(f'There is no device "{device}". Use one of {", ".join(DEVICES)}.')
    return device


def _ignore(*_: object) -> None:
    pass
