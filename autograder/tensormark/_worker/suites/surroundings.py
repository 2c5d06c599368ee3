"""In the worker: make the working folder, with the student's files and the suite in tests/."""

from __future__ import annotations

import importlib.abc
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from gradescope_utils.autograder_utils import files as gradescope_files

_PLATFORM_PATH = re.compile(r"/autograder/(submission|source)(?![\w.-])")


class SuiteFolder:
    """It passes for /autograder/source, and for the top of the project that a suite came from."""

    def __init__(self, home: Path) -> None:
        """`home` holds the submission."""
        self.home = home
        self.path = Path(tempfile.mkdtemp()).resolve()
        self._tests = self.path / "tests"
        self._tests.mkdir()
        self._modules: list[Path] = []
        os.chdir(self.path)
        for path in _files_in(home):
            name = path.relative_to(home)
            if name.parts[0] not in ("tests", "__init__.py"):  # These would change the tests.
                _link(path, self.path / name)
        # For a suite that runs `python3 student_file.py`.
        os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])

    def add(self, name: str, content: str | bytes) -> None:
        """Write a module, given as text, or a data file."""
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        if isinstance(content, str):
            places = {"submission": self.home.as_posix(), "source": self.path.as_posix()}
            content = _PLATFORM_PATH.sub(lambda found: places[found[1]], content).encode()
            self._modules.append(path)
        path.write_bytes(content)

    def spread_data(self) -> None:
        """Offer each file of data/ wherever Gradescope's suites keep theirs."""
        data = self.path / "data"
        for path in _files_in(data):
            for folder in (self.path, self._tests, self._tests / "data"):
                target = folder / path.relative_to(data)
                if target not in self._modules:
                    _link(path, target)

    def open_to_imports(self, file: str) -> None:
        """Let a test file import its helpers by their bare names, relatively, or from `tests`."""
        above = (self.path / file).parents
        folders = [folder for folder in above if folder.is_relative_to(self._tests)]
        for folder in folders:
            if not (folder / "__init__.py").exists():
                (folder / "__init__.py").write_bytes(b"")
        if (hidden := self._tests / "hidden") in folders:
            self._mirror(hidden)
        places = {
            module.relative_to(folder).parts[0].removesuffix(".py"): folder
            for folder in reversed(folders)  # The nearest wins.
            for module in self._modules
            if module.is_relative_to(folder)
        } | {"tests": self.path}
        for name in places:
            sys.modules.pop(name, None)  # A student's helper may have the same name.
        sys.meta_path.insert(0, _SuiteFinder(places))

    def _mirror(self, hidden: Path) -> None:
        """A file that was moved to tests/hidden/ still finds its helpers and data beside it."""
        for path in _files_in(self._tests):
            if path.name == "conftest.py":
                continue
            inside, other = (
                (hidden, self._tests) if hidden in path.parents else (self._tests, hidden)
            )
            if not (target := other / path.relative_to(inside)).exists():
                _link(path, target)


def redirect_file_checks(root: Path, handed_in: list[str] | None) -> None:
    """Make `check_submitted_files` see all that was handed in, and not only what was staged.

    Without a list, every file counts: a reference is not expected to come with a report.
    """

    def present(path: str, base: str) -> bool:
        wanted = Path(base, path)
        if wanted.is_file() or not wanted.is_relative_to(root):
            return wanted.is_file()
        name = wanted.relative_to(root).as_posix()
        return handed_in is None or any(f"/{name}/" in f"/{one}/" for one in handed_in)

    def check_submitted_files(paths: Iterable[str], base: str = str(root)) -> list[str]:
        return [path for path in paths if not present(path, base)]

    gradescope_files.SUBMISSION_BASE = str(root)
    gradescope_files.check_submitted_files = check_submitted_files


def _files_in(folder: Path) -> list[Path]:
    return list(filter(Path.is_file, folder.rglob("*")))


def _link(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    try:
        target.symlink_to(source)
    except OSError:  # Windows allows links only in developer mode.
        shutil.copyfile(source, target)


class _SuiteFinder(importlib.abc.MetaPathFinder):
    def __init__(self, places: dict[str, Path]) -> None:
        self.places = places  # The folder that holds each top-level module.

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        folder = self.places.get(fullname)
        return PathFinder.find_spec(fullname, [str(folder)]) if folder else None
