"""What tests may import in the scorer: helpers and supplied files, but never student code."""

from __future__ import annotations

import importlib.abc
import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

from tensormark._model import HIDDEN_FOLDER, Assignment


class _AssignmentFinder(importlib.abc.MetaPathFinder):
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname in (*self.assignment.modules, "adapters"):
            raise ImportError(f"tests cannot import {fullname}. Call student.{fullname}.NAME(...).")
        if f"{fullname}.py" in self.assignment.supplied:
            file = self.assignment.supplied_folder / f"{fullname}.py"
            return importlib.util.spec_from_file_location(fullname, file)
        return None


def open_to_tests(assignment: Assignment) -> None:
    sys.meta_path.insert(0, _AssignmentFinder(assignment))
    sys.path += [str(assignment.folder / "tests"), str(assignment.folder / HIDDEN_FOLDER)]
