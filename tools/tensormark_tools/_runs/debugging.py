"""`tensormark test`: an assignment's tests in plain pytest, on a copy staged as for grading."""

from __future__ import annotations

import contextlib
import importlib.abc
import os
import sys
from collections.abc import Callable, Generator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

import pytest
from gradescope_utils.autograder_utils.files import check_submitted_files

from tensormark._model.assignment import HIDDEN_FOLDER
from tensormark._sandbox.folders import Folders
from tensormark._scorer.modules import id_of
from tensormark._student.plugin import InProcess, staged
from tensormark._support.errors import CourseError
from tensormark._worker.testing.sessions import common_options
from tensormark_tools._course.layout import Layout
from tensormark_tools._course.source import AssignmentSource, read_source
from tensormark_tools._course.variants import Variant
from tensormark_tools._runs.runner import Runner


def run_in_pytest(
    layout: Layout,
    submission: Path | None,
    arguments: Sequence[str],
    device: str,
    on_note: Callable[[str], None],
) -> int:
    """Return pytest's exit status. It changes this process for good, so call it once."""
    source = read_source(layout)
    work = (submission or layout.solution).resolve()
    with staged(source.assignment, work) as folders:
        for note in folders.notes:
            on_note(note)
        with contextlib.suppress(OSError):  # A suite may open its files as `tests/...`.
            (folders.home / "tests").symlink_to(layout.assignment / "tests", True)
        check_submitted_files.__defaults__ = (str(folders.home),)  # A suite may call it.
        sys.meta_path.append(_PublicHelpers(layout.assignment / "tests"))
        plugin = _OnStagedWork(source, folders, work, is_reference=submission is None)
        plugin.requested_device = device
        options = [*common_options(folders.top), "--import-mode=importlib"]
        options.append(f"--override-ini=cache_dir={layout.cache / 'pytest'}")
        options += _arguments(source, work, arguments)  # These come last, so they win.
        sys.path.append(str(layout.assignment / HIDDEN_FOLDER))
        sys.dont_write_bytecode = True  # Nothing is left among the course's files.
        os.environ.setdefault("COVERAGE_FILE", str(layout.cache / "coverage"))
        os.chdir(layout.assignment)
        return int(pytest.main(options, [plugin]))


def _arguments(source: AssignmentSource, work: Path, arguments: Sequence[str]) -> list[str]:
    """Let paths start where the command was typed, and a bare `--cov` measure the work."""
    folder, result = source.layout.assignment, []
    for argument, following in zip(arguments, [*arguments[1:], "-"], strict=False):
        path, colons, test = argument.removeprefix("--cov=").partition("::")
        if argument == "--cov" and (following.startswith("-") or "tests" in Path(following).parts):
            copied = source.notebooks if work.is_dir() else source.assignment.stubs
            measured = [
                *map(source.assignment.module_name, copied),
                *([str(work)] if work.is_dir() else []),
            ]
            result += [f"--cov={one}" for one in measured]
        elif "/" in Path(path).as_posix() and os.path.exists(path) and not (folder / path).exists():
            flag = "--cov=" if argument.startswith("--cov=") else ""
            result.append(f"{flag}{os.path.abspath(path)}{colons}{test}")
        else:
            result.append(argument)
    return result


class _OnStagedWork(InProcess):
    def __init__(
        self, source: AssignmentSource, folders: Folders, work: Path, is_reference: bool
    ) -> None:
        super().__init__(folders, work)
        self.source = source
        self.recordings = None if is_reference else {}

    def pytest_configure(self, config: pytest.Config) -> None:
        if config.args_source is not config.ArgsSource.ARGS:
            config.args = [*self.assignment.test_files, *self.assignment.suites]
        super().pytest_configure(config)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        """Record the reference on the chosen tests alone, whether or not it passes them."""
        own = (item for item in session.items if item.path.resolve().is_relative_to(self.folder))
        tests = [id_of(item, self.folder) for item in own if not self.is_in_suite(item)]
        will_run = tests and not (session.testsfailed or session.config.option.collectonly)
        if will_run and self.recordings is not None:
            reference = Variant("the reference", self.source.reference)
            try:
                with Runner(self.source) as runner:
                    outcomes = runner.run(reference, tests, None)
            except CourseError as error:
                raise pytest.UsageError(str(error)) from None
            self.recordings = {test: outcome.recording for test, outcome in outcomes.items()}
        os.chdir(self.loader.home)
        try:
            return (yield)
        finally:
            os.chdir(self.folder)


class _PublicHelpers(importlib.abc.MetaPathFinder):
    """As in grading, a suite that was moved to tests/hidden/ keeps its relative imports."""

    def __init__(self, tests: Path) -> None:
        self._tests = tests

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        is_hidden = fullname.rpartition(".")[0] in ("tests.hidden", "hidden")
        return PathFinder.find_spec(fullname, [str(self._tests)]) if is_hidden else None
