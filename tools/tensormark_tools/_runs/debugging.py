"""`tensormark test`: an assignment's tests in plain pytest, on a copy staged as for grading."""

from __future__ import annotations

import contextlib
import importlib.abc
import os
import sys
import tempfile
from collections.abc import Callable, Generator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

import pytest

from tensormark._intake.pipeline import read_submission
from tensormark._model.assignment import HIDDEN_FOLDER
from tensormark._sandbox.folders import Folders
from tensormark._scorer.collect import id_of
from tensormark._student.imports import NotebookFinder
from tensormark._student.plugin import InProcess
from tensormark._support.errors import CourseError
from tensormark._support.modules import import_name
from tensormark_tools._course.layout import Layout
from tensormark_tools._course.source import AssignmentSource, read_source
from tensormark_tools._runs.runner import Implementation, Runner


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
    with (
        tempfile.TemporaryDirectory(prefix="tensormark-") as scratch,
        read_submission(source.assignment, work) as taken,
    ):
        folders = Folders(source.assignment, taken, Path(scratch).resolve())
        if folders.submission.refusal:
            raise CourseError(folders.submission.refusal)
        for note in folders.notes:
            on_note(note)
        with contextlib.suppress(OSError):  # A suite may open its files as `tests/...`.
            (folders.home / "tests").symlink_to(layout.assignment / "tests", True)
        sys.meta_path.insert(0, _Originals(folders, work))
        sys.meta_path.append(_PublicHelpers(layout.assignment / "tests"))
        plugin = _OnStagedWork(source, folders, is_reference=submission is None)
        plugin.requested_device = device
        plugin.submission = work  # Intake would refuse the staged copy, for its link to the tests.
        options = [*_options(source, Path(scratch)), *_arguments(source, work, arguments)]
        sys.path.append(str(layout.assignment / HIDDEN_FOLDER))
        sys.dont_write_bytecode = True  # Nothing is left among the course's files.
        os.environ.setdefault("COVERAGE_FILE", str(layout.cache / "coverage"))
        before = Path.cwd()
        os.chdir(layout.assignment)
        try:
            return int(pytest.main(options, [plugin]))
        finally:
            os.chdir(before)


def _options(source: AssignmentSource, scratch: Path) -> list[str]:
    """As in grading, no settings file counts. The author's own arguments come later, and win."""
    (scratch / "pytest.ini").touch()
    return [
        *("-c", str(scratch / "pytest.ini"), "--rootdir=.", "--confcutdir=tests"),
        *("--import-mode=importlib", "--capture=no", "--tb=short"),
        f"--override-ini=cache_dir={source.layout.cache / 'pytest'}",
    ]


def _arguments(source: AssignmentSource, work: Path, arguments: Sequence[str]) -> list[str]:
    """Let paths start where the command was typed, and a bare `--cov` measure the work."""
    folder, result = source.layout.assignment, []
    for argument, following in zip(arguments, [*arguments[1:], "-"], strict=False):
        path, colons, test = argument.removeprefix("--cov=").partition("::")
        if argument == "--cov" and (following.startswith("-") or _names_tests(following)):
            staged = source.notebooks if work.is_dir() else source.assignment.stubs
            measured = [*map(import_name, staged), *([str(work)] if work.is_dir() else [])]
            result += [f"--cov={one}" for one in measured]
        elif "/" in Path(path).as_posix() and os.path.exists(path) and not (folder / path).exists():
            flag = "--cov=" * argument.startswith("--cov=")
            result.append(f"{flag}{os.path.abspath(path)}{colons}{test}")
        else:
            result.append(argument)
    return result


def _names_tests(argument: str) -> bool:
    return "tests" in Path(argument).parts


class _OnStagedWork(InProcess):
    def __init__(self, source: AssignmentSource, folders: Folders, is_reference: bool) -> None:
        notebooks = [NotebookFinder(folders.staged, folders.submission)]
        super().__init__(source.assignment, folders.home, notebooks)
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
            reference = Implementation("the reference", self.source.reference)
            try:
                with Runner(self.source) as runner:
                    outcomes = runner.run(reference, tests, None)
            except CourseError as error:
                raise pytest.UsageError(str(error)) from None
            self.recordings = {test: outcome.recording for test, outcome in outcomes.items()}
        os.chdir(self.home)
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


class _Originals(importlib.abc.MetaPathFinder):
    """Gives staged code the names of the files that it came from, for tracebacks and debuggers."""

    def __init__(self, folders: Folders, work: Path) -> None:
        assignment, home = folders.assignment, folders.home
        self._files = {
            home / name: assignment.supplied_folder / name for name in assignment.supplied
        }
        self._files[home / "adapters.py"] = assignment.folder / "adapters.py"
        for path, origin in folders.submission.origins.items():
            is_read_only = folders.staged / path in (home / name for name in assignment.read_only)
            if not is_read_only:
                self._files.pop(folders.staged / path, None)
                original = work / origin.name if work.is_dir() else work
                if original.suffix == ".py" and original.is_file() and not origin.lines:
                    self._files[folders.staged / path] = original

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        found = PathFinder.find_spec(fullname, path, target)
        if not (found and found.origin and (original := self._files.get(Path(found.origin)))):
            return None
        found.loader = _RenamingLoader(fullname, found.origin, original)
        return found


class _RenamingLoader(SourceFileLoader):
    """`__file__` stays the staged copy, since the assignment's data lies beside that."""

    def __init__(self, name: str, path: str, original: Path) -> None:
        super().__init__(name, path)
        self._original = str(original)

    def get_code(self, fullname: str) -> CodeType:
        # coverage.py goes by the `__file__` of the first frame that it sees from a file.
        first = compile("", self._original, "exec")
        exec(first, {"__name__": fullname, "__file__": self._original})
        return compile(self.get_data(self.path), self._original, "exec", dont_inherit=True)
