"""What tests may import in the scorer: helpers and supplied files, but never student code."""

from __future__ import annotations

import ast
import importlib.abc
import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType

from tensormark._model.assignment import HIDDEN_FOLDER, Assignment
from tensormark._support.modules import packages_above


class _WorkImportError(ImportError):
    """Something in the scorer tried to import student code."""


class _AssignmentFinder(importlib.abc.MetaPathFinder):
    def __init__(self, assignment: Assignment) -> None:
        self.work = {*assignment.modules, "adapters"}
        self.supplied = {
            assignment.module_name(name): assignment.supplied_folder / name
            for name in assignment.supplied
            if name.endswith(".py")
        }
        self.packages = packages_above([*self.work, *self.supplied])

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if file := self.supplied.get(fullname):
            if file.name != "__init__.py":
                return importlib.util.spec_from_file_location(fullname, file)
            # With no folder to search, only what is listed can be imported from the package.
            loader = _PackageLoader(fullname, str(file))
            spec = ModuleSpec(fullname, loader, origin=str(file), is_package=True)
            spec.has_location = True
            return spec
        if fullname in self.packages:
            return ModuleSpec(fullname, None, is_package=True)
        if fullname in self.work:
            raise _WorkImportError(
                f"tests cannot import {fullname}. Call student.{fullname}.NAME(...)."
            )
        return None


class _PackageLoader(SourceFileLoader):
    """Runs a supplied `__init__.py`, less the statements that need student code."""

    def exec_module(self, module: ModuleType) -> None:
        skipped: tuple[type[Exception], ...] = (_WorkImportError,)
        for statement in ast.parse(self.get_data(self.path), self.path).body:
            code = compile(ast.Module([statement], []), self.path, "exec", dont_inherit=True)
            try:
                exec(code, vars(module))
            except skipped:
                skipped = (ImportError, NameError)  # What follows may build on that statement.


def open_to_tests(assignment: Assignment) -> None:
    sys.meta_path.insert(0, _AssignmentFinder(assignment))
    sys.path += [str(assignment.folder / "tests"), str(assignment.folder / HIDDEN_FOLDER)]
