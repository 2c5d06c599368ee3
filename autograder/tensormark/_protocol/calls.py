"""What a test gets from a call on student code, wherever that code runs."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

WORKER_HELPERS = "student.worker"  # In a request, these stand in place of a module's name.
CELL_HELPERS = "run_cell"
TORCH_HELPERS = "student.torch"

# What of a result stays in the worker for handles: nothing, whatever is not plain data, that and
# torch parameters, or the result as a whole.
Keep = Literal["", "objects", "parameters", "whole"]
Catchable = tuple[list[str], str]  # An exception's built-in classes, and its text.


class Reply(NamedTuple):
    value: Any
    changed: list[str]  # The names of the arguments that the call changed.


class TestEnded(BaseException):
    """Ends a test early. `except Exception` in a test does not catch it."""

    __test__ = False

    def __init__(
        self, message: str = "", cause: Any = "", catchable: Catchable | None = None
    ) -> None:
        super().__init__(message)
        self.cause = cause
        self.catchable = catchable  # Set if `pytest.raises` may accept what ended it.
