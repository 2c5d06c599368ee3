"""Import a notebook in this process, as grading does: a statement that raises costs no other."""

from __future__ import annotations

import importlib.abc
import importlib.util
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

from tensormark._intake.result import Submission
from tensormark._worker.loading.loader import Loader


class NotebookFinder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, staged: Path, intake: Submission) -> None:
        self._origins = intake.origins
        modules = {file: path for file, path in intake.modules.items() if self._origins[path].cells}
        self._loader = Loader(str(staged), str(staged / intake.home), modules, {})
        self._staged = staged

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        file = self._loader.paths.get(fullname)
        if file is None:
            return None
        return importlib.util.spec_from_file_location(fullname, file, loader=self)

    def exec_module(self, module: ModuleType) -> None:
        self._loader.incidents = []
        self._loader.exec_module(module)
        for file, line, text in self._loader.incidents:
            print(f"{self._origins[file].locate(line)}: {text}")

    def locate(self, filename: str, line: int) -> str | None:
        """Return the cell that a line of a traceback comes from, if it is a notebook's."""
        if Path(filename) not in self._loader.paths.values():
            return None
        return self._origins[Path(filename).relative_to(self._staged).as_posix()].locate(line)
