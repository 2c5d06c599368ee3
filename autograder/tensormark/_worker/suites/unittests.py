"""In the worker: have pytest find and run a unittest suite's tests as `JSONTestRunner` would.

pytest's own support differs in the order of classes, `load_tests`, subtests and `tearDownClass`.
"""

from __future__ import annotations

import contextlib
import io
import sys
import unittest
from collections import Counter
from collections.abc import Iterator
from typing import Any, TextIO

import pytest
from _pytest.mark.structures import get_unpacked_marks

from tensormark._worker.errors import UnavailableError

_KEPT_CHARACTERS = 2**20
_UNKNOWN_TO_UNITTEST = ("skip", "skipif", "xfail", "parametrize")


class UnittestFile(pytest.Module):
    def collect(self) -> Iterator[pytest.Item]:
        loader, result, copies = unittest.TestLoader(), _Result(), Counter[str]()
        found = loader.loadTestsFromModule(self.obj)
        if loader.errors:
            raise UnavailableError(str(loader.errors[0]).strip().rpartition("\n")[2])
        for test in _flatten(found):
            name = f"{type(test).__name__}::{test._testMethodName}"
            copies[name] += 1
            name += f"[{copies[name]}]" if copies[name] > 1 else ""
            item = UnittestItem.from_parent(self, name=name, callobj=lambda: None)
            item.test, item.result = test, result
            for owner in (item.function, type(test)):
                marks = get_unpacked_marks(owner)
                item.own_markers += [m for m in marks if m.name not in _UNKNOWN_TO_UNITTEST]
            yield item


class UnittestItem(pytest.Function):
    test: unittest.TestCase
    result: _Result

    @property
    def function(self) -> Any:
        return getattr(self.test, self.test._testMethodName)

    def runtest(self) -> None:
        result = self.result
        result.started, result.error, result.void = False, None, False
        with (
            contextlib.redirect_stdout(_Copying(sys.stdout)),
            contextlib.redirect_stderr(_Copying(sys.stderr)),
        ):
            unittest.TestSuite([self.test]).run(result)
        if error := result.error if result.started else result.setup_error:
            raise error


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
        self.addError(test, (None, UnavailableError(f"The test was skipped: {reason}")))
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


def _flatten(tests: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in tests:
        yield from _flatten(test) if isinstance(test, unittest.TestSuite) else [test]
