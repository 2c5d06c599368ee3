"""The requests and replies."""

from __future__ import annotations

from typing import Any, NamedTuple

OUT_OF_TIME = 97
OUT_OF_MEMORY = 98
SUITE_RUNNER = "tensormark._worker.suites.runner"


class TestEnded(BaseException):
    """Ends a test early. `except Exception` in a test does not catch it."""

    __test__ = False

    def __init__(self, message: str = "", cause: Any = "") -> None:
        super().__init__(message)
        self.cause = cause


class Reply(NamedTuple):
    value: Any
    changed: list[str]  # The names of the arguments that the call changed.
