"""The test modules, collected by pytest. No submission finds what an earlier one left in them."""

from __future__ import annotations

import copy
import os
import random
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pytest
from _pytest.config import ConftestImportFailure
from _pytest.runner import runtestprotocol

from tensormark._checks.fixtures import register_fixtures
from tensormark._model.assignment import Assignment
from tensormark._scorer.found import FoundTest
from tensormark._scorer.plain import as_plain
from tensormark._support.errors import CourseError
from tensormark._support.modules import packages_above
from tensormark._worker.snapshot import Snapshot
from tensormark._worker.state import is_loaded_from
from tensormark._worker.testing.decorators import describe_test
from tensormark._worker.testing.sessions import open_session

_UNUSED_PLUGINS = (
    *("cacheprovider", "stepwise", "threadexception", "unraisableexception", "warnings"),
)


def id_of(item: pytest.Item, folder: Path) -> str:
    """Return an id that does not depend on where pytest was started."""
    file = item.path.resolve().relative_to(folder.resolve())
    return f"{file.as_posix()}::{item.nodeid.partition('::')[2]}"


class ModuleState:
    """What the test modules held when they were imported."""

    def __init__(self, modules: Iterable[ModuleType]) -> None:
        self.snapshot = Snapshot(modules, is_exempt=_is_generator)
        self._states = [_state_of(generator) for generator in self.snapshot.exempt]

    def rewind_generators(self) -> None:
        """Give each test the same random numbers, whichever tests ran before it."""
        for generator, state in zip(self.snapshot.exempt, self._states, strict=True):
            if isinstance(generator, np.random.Generator):
                generator.bit_generator.state = state
            elif isinstance(generator, random.Random):
                generator.setstate(state)
            else:
                generator.set_state(state)


def _is_generator(value: object) -> bool:
    of_torch = getattr(sys.modules.get("torch"), "Generator", None)
    return type(value) in (random.Random, np.random.RandomState, np.random.Generator, of_torch)


def _state_of(generator: Any) -> Any:
    if isinstance(generator, np.random.Generator):
        return copy.deepcopy(generator.bit_generator.state)
    return generator.getstate() if isinstance(generator, random.Random) else generator.get_state()


class TestModules:
    """A pytest plugin, whose session stays open."""

    __test__ = False

    def __init__(self, assignment: Assignment, workspace: Path) -> None:
        self._assignment, self._workspace = assignment, workspace
        self._raised: BaseException | None = None
        self._complaints: list[str] = []
        self._module_count, self._has_changed = 0, False
        self._collect()

    def are_as_imported(self) -> bool:
        if len(sys.modules) != self._module_count:  # A test may import a helper as it runs.
            self._module_count = len(sys.modules)
            self._has_changed |= self._own_modules().keys() != self._names
        self._has_changed = self._has_changed or not self.state.snapshot.is_unchanged()
        return not self._has_changed

    def renew(self) -> None:
        """Import the modules anew if a test has changed them. Otherwise it would do nothing."""
        if self._has_changed:
            self._session.config._ensure_unconfigure()
            names = list(self._own_modules())
            for name in (*names, *packages_above(names)):
                sys.modules.pop(name, None)
            self._collect()

    def run(self, item: pytest.Item) -> BaseException | None:
        """Run a test, and return the first exception that it or a fixture raised."""
        self._raised = None
        self.state.rewind_generators()
        if plain := self._plain.get(item):
            return plain.run()
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        return self._raised

    def _collect(self) -> None:
        assignment, tests = self._assignment, self._assignment.folder / "tests"
        options = ["--import-mode=importlib", "-qq", *(f"-pno:{name}" for name in _UNUSED_PLUGINS)]
        if assignment.conftest_uses_work or not assignment.test_files:
            options.append("--noconftest")
        options += assignment.test_files or ["--ignore-glob=*"]
        try:
            self._session = open_session(Path(tempfile.mkdtemp(dir=self._workspace)), options, self)
            self._session.config.hook.pytest_collection(session=self._session)
        except (ConftestImportFailure, pytest.UsageError) as error:
            self._complaints.append(f"pytest could not load the tests in {tests}: {error}")
        if self._complaints:
            raise CourseError(self._complaints[0])
        self.items = {id_of(item, assignment.folder): item for item in self._session.items}
        self.found = {test: _as_found(test, item) for test, item in self.items.items()}
        modules = self._own_modules()
        # A hook or a plugin of the course's own may take part in every test.
        has_hooks = any(
            name.startswith("pytest_") for one in modules.values() for name in vars(one)
        )
        self._plain = {} if has_hooks else {item: as_plain(item) for item in self._session.items}
        self.state = ModuleState(modules.values())
        self._names, self._module_count, self._has_changed = set(modules), len(sys.modules), False

    def _own_modules(self) -> dict[str, ModuleType]:
        folder, supplied = self._assignment.folder, self._assignment.supplied_folder
        places = [str(supplied / name) for name in self._assignment.supplied]
        places += [f"{top / 'tests'}{os.sep}" for top in (folder, folder.resolve())]
        modules = list(sys.modules.items())
        return {name: module for name, module in modules if is_loaded_from(module, *places)}

    def pytest_configure(self, config: pytest.Config) -> None:
        register_fixtures(config)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            lines = report.longreprtext.splitlines()
            places = [line for line in lines if line.startswith("tests")][-1:]
            causes = [line[1:].strip() for line in lines if line.startswith("E ")] or lines[-1:]
            heading = f"{self._assignment.folder / report.nodeid} does not load:"
            self._complaints.append("\n  ".join([heading, *places, *causes]))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> bool:
        runtestprotocol(item, log=False)  # Nobody reads pytest's own reports.
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        """Keep the exception, and spare pytest the time that it takes to format a traceback."""
        of_unittest = vars(item).pop("_excinfo", None) or []
        for raised in filter(None, [call.excinfo, *of_unittest]):
            self._raised = self._raised or raised.value
        ending = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, item.location, {}, ending, None, call.when)  # type: ignore[arg-type]


def _as_found(test: str, item: pytest.Item) -> FoundTest:
    file, _, label = test.partition("::")
    place = f"{item.path}, line {(item.location[1] or 0) + 1}, {item.name}"
    runs_cells = "run_cell" in getattr(item, "fixturenames", ())
    return FoundTest(file, place, describe_test(item, label), runs_cells=runs_cells)
