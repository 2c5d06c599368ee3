"""What all checks share: reading a value, naming it, and recording the verdict."""

from __future__ import annotations

from typing import Any

from tensormark._checks.handles import Handle
from tensormark._checks.objects import holds_variable, values_of
from tensormark._checks.raises import TestFailed
from tensormark._checks.state import Concern, TestState
from tensormark._checks.values.describe import MISSING_RETURN
from tensormark._checks.values.precision import Tolerance


class Recorder:
    def __init__(self, state: TestState) -> None:
        self._state = state
        self._lacks_return = False  # Whether the value being checked is a call's None.

    def _tolerance(
        self, actual: Any, rtol: float | None = None, atol: float | None = None
    ) -> Tolerance:
        return Tolerance(rtol, atol, self._state.history.precision_behind(actual))

    def _label(self, label: str, actual: Any = None) -> str:
        link = actual.__link__ if isinstance(actual, Handle) else None
        return label or (link.label if link and (link.steps or link.is_lazy) else self._state.label)

    def _read(self, actual: Any, label: str) -> tuple[Any, str]:
        """Return a value with its handles read, and its name in messages."""
        __tracebackhide__ = True
        value = values_of(actual)
        self._trace(actual)
        return value, self._label(label, actual)

    def _trace(self, actual: Any) -> None:
        call = self._state.checked_call = self._state.call_behind(actual)
        self._lacks_return = actual is None and bool(call and self._state.returned_none(call))

    def _take(self, actual: Any, label: str) -> tuple[Any, str]:
        """Like `_read`, for a check that returns the value to the test."""
        __tracebackhide__ = True
        value, label = self._read(actual, label)
        if value is not actual:
            self._state.note_read(label, value, holds_variable(actual))
        return value, label

    def _record(
        self, failure: str | None, hint: str, telling: object = None, concern: Concern = ""
    ) -> bool:
        lacks_return, self._lacks_return = self._lacks_return, False
        if failure is None:
            self._state.checked_call = None
            self._state.outcome.observations.append(True)
            return True
        if failure.startswith(("the ", "your ", "a weight ")):
            failure = failure[0].upper() + failure[1:]
        if lacks_return:
            failure = f"{failure} {MISSING_RETURN}"
        self._state.fail(f"{failure}\nHint: {hint}" if hint else failure, telling, concern)
        return False

    def _require(self, failure: str | None, hint: str) -> None:
        if not self._record(failure, hint):
            raise TestFailed(str(failure))


def headed(label: str, message: str) -> str:
    return f"{label}: {message}" if label else message
