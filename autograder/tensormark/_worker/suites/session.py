"""In the worker: a pytest session on one file, which stays open and runs tests as it is asked."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from _pytest.config import ConftestImportFailure

from tensormark._worker.suites.unittests import UnittestFile
from tensormark._worker.testing.sessions import open_session


@dataclass
class Ending:
    """How a test ended, or the collection of its file."""

    passed: bool = True
    skipped: bool = False  # Or it failed as expected.
    error: BaseException | None = None
    reason: str = ""  # pytest's words, for an ending without an error.


class PytestSession:
    def __init__(self, file: str, is_unittest: bool) -> None:
        """Collect a file, given relative to the working folder."""
        self._is_unittest = is_unittest
        self._ending = self.collection = Ending()
        self.items: list[pytest.Item] = []
        try:
            self._session = open_session(
                Path(tempfile.mkdtemp()), ["--import-mode=append", file], self
            )
        except ConftestImportFailure as failure:
            self._fail(failure)
            return
        try:
            self._session.config.hook.pytest_collection(session=self._session)
        except pytest.UsageError:  # The file is "not found" if its folder could not be collected.
            if self.collection.passed:
                raise
        self.items = self._session.items

    def run(self, item: pytest.Item) -> Ending:
        with contextlib.suppress(Exception):  # The last test expected another to follow it.
            self._session._setupstate.teardown_exact(item)
        self._ending = Ending()
        following = self.items[self.items.index(item) + 1 :]
        item.ihook.pytest_runtest_protocol(item=item, nextitem=next(iter(following), None))
        return self._ending

    def _fail(self, error: BaseException) -> None:
        while isinstance(error, (ConftestImportFailure, pytest.Collector.CollectError)):
            if error.__cause__ is None:
                break
            error = error.__cause__
        self._ending.passed, self._ending.error = False, self._ending.error or error

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "limits(**limits): change the limits for this test")

    def pytest_pycollect_makemodule(
        self, module_path: Path, parent: pytest.Collector
    ) -> pytest.Module | None:
        return UnittestFile.from_parent(parent, path=module_path) if self._is_unittest else None

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        if call.excinfo and call.when == "collect":
            self._fail(call.excinfo.value)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.failed and call.excinfo:
            self._fail(call.excinfo.value)
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        is_subtest = hasattr(report, "context")
        if self._ending.passed and (report.failed or (report.skipped and not is_subtest)):
            told = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext
            self._ending.passed, self._ending.skipped = False, report.skipped
            self._ending.reason = getattr(report, "wasxfail", told).removeprefix("Skipped: ")

    pytest_collectreport = pytest_runtest_logreport

    # gradescope-utils' decorators pass these two themselves, but pytest looks for them as fixtures.
    @pytest.fixture
    def set_score(self) -> None:
        return None

    @pytest.fixture
    def set_leaderboard_value(self) -> None:
        return None
