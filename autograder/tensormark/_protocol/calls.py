"""What a test gets from a call on student code, wherever that code runs."""

from __future__ import annotations

from typing import Any, NamedTuple


class Reply(NamedTuple):
    value: Any
    changed: list[str]  # The names of the arguments that the call changed.


class TestEnded(BaseException):
    """Ends a test early. `except Exception` in a test does not catch it."""

    __test__ = False

    def __init__(self, message: str = "", cause: Any = "") -> None:
        super().__init__(message)
        self.cause = cause
