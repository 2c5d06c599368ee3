"""Let `pytest.raises`, and nothing else, accept an exception from student code.

Such an exception fails the test at once. It travels up through the test as `TestEnded`, which
`except Exception` does not catch. A `pytest.raises` on its way is shown a built-in exception of the
same class and text, and if that matches, the failure is taken back.
"""

from __future__ import annotations

import builtins
from collections.abc import Callable
from typing import Any

import pytest

from tensormark._model.jobs import Outcome
from tensormark._protocol.calls import Catchable, TestEnded
from tensormark._support.text import printable

_BUILT_IN = {
    name: kind
    for name, kind in vars(builtins).items()
    if isinstance(kind, type) and issubclass(kind, Exception) and name != "ExceptionGroup"
}


class TestFailed(TestEnded, pytest.fail.Exception):  # type: ignore[misc,name-defined]
    """It is a pytest failure too, or else a fixture that raised it could not be set up again."""


class StudentRaised(TestFailed):
    def __init__(self, ending: TestEnded, catchable: Catchable, outcome: Outcome) -> None:
        """Make this before the failure is added to `outcome`."""
        super().__init__(str(ending))
        self.likeness = _likeness(*catchable)
        self._outcome = outcome
        self._before = len(outcome.failures), len(outcome.observations), outcome.cause

    def take_back(self) -> None:
        failures, observations, self._outcome.cause = self._before
        del self._outcome.failures[failures:], self._outcome.observations[observations:]
        self._outcome.observations.append(True)

    def add_remark(self, remark: str) -> None:
        self._outcome.failures.append(printable(remark))


def _likeness(classes: list[str], text: str) -> Exception:
    """Return an exception with this text, of these built-in classes, most specific first."""
    bases = tuple(dict.fromkeys(_BUILT_IN[name] for name in classes if name in _BUILT_IN))
    try:
        kind: Any = type(bases[0].__name__, bases, {"__str__": lambda _: text})
        error: Exception = kind.__new__(kind)  # Some constructors need arguments.
    except (IndexError, TypeError):  # No class has these bases, so a worker made them up.
        return Exception(text)
    error.args = (text,)
    return error


def teach_pytest_raises(config: pytest.Config) -> None:
    """pytest has no hook for this, so its context manager is wrapped until the session ends."""
    context: Any = type(pytest.raises(Exception))
    original: Callable[..., bool] = context.__exit__

    def leave(self: Any, kind: Any, error: BaseException | None, traceback: Any) -> bool:
        __tracebackhide__ = True
        if not isinstance(error, StudentRaised):
            return not isinstance(error, TestEnded) and original(self, kind, error, traceback)
        likeness = error.likeness.with_traceback(traceback)
        try:
            accepted = original(self, type(likeness), likeness, traceback)
        except AssertionError:  # The class is right, and `match` or `check` is not met.
            accepted = False
        if accepted:
            error.take_back()
        else:
            error.add_remark(f"The test expected {_wanted(self)}.")
        return accepted

    context.__exit__ = leave
    config.add_cleanup(lambda: setattr(context, "__exit__", original))


def _wanted(context: Any) -> str:
    """pytest 8.4 renamed both attributes."""
    kinds: Any = getattr(context, "expected_exceptions", getattr(context, "expected_exception", ()))
    pattern = getattr(context, "match_expr", getattr(context, "match", None))
    names = " or ".join(kind.__name__ for kind in (kinds if type(kinds) is tuple else [kinds]))
    matching = f" with a message that matches {getattr(pattern, 'pattern', pattern)!r}"
    return (names or "another exception") + (matching if pattern else "")
