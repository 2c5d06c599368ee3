"""In the worker: make a working folder that passes for /autograder/source, as suites expect."""

from __future__ import annotations

import importlib.abc
import importlib.util
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

from gradescope_utils.autograder_utils import files as gradescope_files

_PLATFORM_PATH = re.compile(r"/autograder/(submission|source)(?![\w.-])")


def furnish(root: Path, modules: dict[str, str], hidden_data: dict[str, bytes]) -> None:
    """`root` holds the submission. The suite's modules go in tests/, and can be imported."""
    here = Path(tempfile.mkdtemp())
    os.chdir(here)
    for path in filter(Path.is_file, root.rglob("*")):
        _link(path, here / path.relative_to(root))
    (here / "tests").mkdir(exist_ok=True)
    _lay_out_data(root / "data", hidden_data, here)
    places = {"submission": root.as_posix(), "source": here.as_posix()}
    for name, text in modules.items():
        moved = _PLATFORM_PATH.sub(lambda path: places[path[1]], text)
        (here / "tests" / f"{name}.py").unlink(missing_ok=True)
        (here / "tests" / f"{name}.py").write_text(moved, "utf-8")
        sys.modules.pop(name, None)  # A student's helper may have the same name.
    sys.meta_path.insert(0, _SuiteFinder(here / "tests", modules))
    package = sys.modules["tests"] = ModuleType("tests")
    package.__path__ = [str(here / "tests")]
    # For a suite that runs `python3 student_file.py`.
    os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])


def redirect_file_checks(root: Path, handed_in: list[str] | None) -> None:
    """Make `check_submitted_files` see all that was handed in, and not only what was staged.

    Without a list, every file counts: a reference is not expected to come with a report.
    """

    def present(path: str, base: str) -> bool:
        wanted = Path(base, path)
        if wanted.is_file() or not wanted.is_relative_to(root):
            return wanted.is_file()
        name = wanted.relative_to(root).as_posix()
        return handed_in is None or any(f"/{one}".endswith(f"/{name}") for one in handed_in)

    def check_submitted_files(paths: Iterable[str], base: str = str(root)) -> list[str]:
        return [path for path in paths if not present(path, base)]

    gradescope_files.SUBMISSION_BASE = str(root)
    gradescope_files.check_submitted_files = check_submitted_files


def _lay_out_data(public: Path, hidden: dict[str, bytes], here: Path) -> None:
    """Offer each data file wherever suites keep theirs: in data/, tests/data/, tests/ and here."""
    data = here / "data"
    for path in filter(Path.is_file, public.rglob("*")):
        _link(path, data / path.relative_to(public))
    for name, content in hidden.items():
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        (data / name).unlink(missing_ok=True)
        (data / name).write_bytes(content)
    for path in list(filter(Path.is_file, data.rglob("*"))):
        for folder in (here, here / "tests", here / "tests/data"):
            _link(path, folder / path.relative_to(data))


def _link(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    try:
        target.symlink_to(source)
    except OSError:  # Windows allows links only in developer mode.
        shutil.copyfile(source, target)


class _SuiteFinder(importlib.abc.MetaPathFinder):
    def __init__(self, folder: Path, names: Iterable[str]) -> None:
        self.folder = folder
        self.names = set(names)

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname not in self.names:
            return None
        return importlib.util.spec_from_file_location(fullname, self.folder / f"{fullname}.py")
