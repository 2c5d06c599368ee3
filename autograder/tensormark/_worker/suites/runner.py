"""In the worker: load one suite, and run its tests one by one as `JSONTestRunner` would."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import io
import math
import numbers
import sys
import traceback
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from tensormark._protocol import pack
from tensormark._support import clear_scores, read_decorators
from tensormark._worker.errors import UnavailableError, describe, summarise
from tensormark._worker.suites.surroundings import furnish, redirect_file_checks

_KEPT_CHARACTERS = 2**20


class _Result(unittest.TestResult):
    """It lasts as long as the worker, so that `setUpClass` runs once for its class."""

    def __init__(self) -> None:
        super().__init__()
        self._testRunEntered = True  # Otherwise each test would end with `tearDownClass`.
        self.started = False
        self.error: BaseException | None = None
        self.setup_error: BaseException | None = None
        self.void = False  # `JSONTestRunner` would list no result, so there are no points.

    def startTest(self, test: unittest.TestCase) -> None:
        self.started = True

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        if self.started:
            self.error = self.error or err[1]
        else:
            self.setup_error = err[1]

    addFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            self.addError(test, err)
            self.void = True

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        try:
            raise UnavailableError(f"The test was skipped: {reason}")
        except UnavailableError:
            self.addError(test, sys.exc_info())
        self.void = True


class _Copying(io.StringIO):
    """Suites may call `sys.stdout.getvalue()`, since `JSONTestRunner` buffers by default."""

    def __init__(self, stream: TextIO) -> None:
        super().__init__()
        self.stream = stream

    def write(self, text: str) -> int:
        if self.tell() < _KEPT_CHARACTERS:
            super().write(text)
        return self.stream.write(text)


class _Suite:
    def __init__(self) -> None:
        self.root = ""
        self.tests: dict[str, unittest.TestCase] = {}
        self.result = _Result()


_suite = _Suite()  # A worker serves one suite, and is then ended.


def load(
    root: str,
    home: str,
    name: str,
    modules: dict[str, str],
    hidden_data: dict[str, bytes],
    handed_in: list[str] | None,
) -> None:
    furnish(Path(home), modules, hidden_data)
    redirect_file_checks(Path(home), handed_in)
    loader = unittest.TestLoader()
    try:
        found = loader.loadTestsFromModule(importlib.import_module(f"tests.{name}"))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        if any(frame.filename.startswith(root) for frame in frames):
            raise
        own = [frame for frame in frames if Path(frame.filename).parent == Path.cwd() / "tests"]
        place = f"{Path(own[-1].filename).name}, line {own[-1].lineno}: " if own else ""
        raise UnavailableError(f"{place}{summarise(error)}") from None
    if loader.errors:
        raise UnavailableError(str(loader.errors[0]).strip().rpartition("\n")[2])
    _suite.root = root
    for test in _flatten(found):
        label = first = f"{type(test).__name__}::{test._testMethodName}"
        copies = 1
        while label in _suite.tests:
            copies += 1
            label = f"{first}[{copies}]"
        _suite.tests[label] = test


def list_tests() -> list[dict[str, Any]]:
    """Describe the tests that `JSONTestRunner` would report on, in its order."""
    listed = []
    for label, test in _suite.tests.items():
        method = getattr(test, test._testMethodName)
        marks = ("__unittest_skip__", "__unittest_expecting_failure__")
        function = inspect.unwrap(method)
        given = read_decorators([method], usual_weight=0)
        listed.append(
            {
                "label": label,
                "name": str(test.shortDescription() or test._testMethodName),
                "graded": not any(getattr(o, m, False) for o in (test, method) for m in marks),
                "module": str(getattr(function, "__module__", "")).removeprefix("tests."),
                "definition": getattr(function, "__qualname__", ""),
                "weight": 0 if given.leaderboard_column else given.weight or 0,
                "visibility": given.visibility,
                "number": given.number or "",
                "tags": given.tags,
                "hide_errors": str(given.hide_errors) if given.hide_errors else None,
            }
        )
    return listed


def run_test(label: str) -> tuple[list[bytes], list[float], list[tuple[str, Any, str]]]:
    """Return the error, the share given to `set_score` and the leaderboard entry, where any."""
    if label not in _suite.tests:
        raise UnavailableError("The suite did not create this test for your code.")
    test, result = _suite.tests[label], _suite.result
    method = getattr(test, test._testMethodName)
    clear_scores([method])
    result.started, result.error, result.void = False, None, False
    with (
        contextlib.redirect_stdout(_Copying(sys.stdout)),
        contextlib.redirect_stderr(_Copying(sys.stderr)),
    ):
        unittest.TestSuite([test]).run(result)
    error = result.error if result.started else result.setup_error
    errors = [pack(describe(error, _suite.root))] if error else []
    given = read_decorators([method], usual_weight=0)
    if given.leaderboard_column:
        value = given.leaderboard_value
        posted = value if isinstance(value, str) else _real(value)
        return errors, [], [(str(given.leaderboard_column), posted, given.leaderboard_order)]
    score, weight = given.score, given.weight
    scored = score is not None and weight and not result.void
    return errors, [_real(score) / _real(weight)] if scored else [], []


def _real(value: Any) -> float:
    with contextlib.suppress(Exception):
        if isinstance(value, numbers.Real) or hasattr(value, "item"):  # A tensor, say.
            return float(value)
    return math.nan


def _flatten(tests: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in tests:
        yield from _flatten(test) if isinstance(test, unittest.TestSuite) else [test]
