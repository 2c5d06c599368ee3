"""The `student` fixture: `student.MODULE.FUNCTION(...)` is a call in the worker."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any

from tensormark._checks.state import Caller, TestState


class Student:
    """The type of the `student` fixture, which calls student code in a worker process.

    `student.MODULE.FUNCTION(...)` calls a function of the submission, and
    `student.adapters.FUNCTION(...)` an adapter. Arguments and results are plain data. If a call
    raises, hangs or crashes, the test ends and fails.
    """

    def __init__(self, state: TestState, caller: Caller, modules: Collection[str]) -> None:
        for module in (*modules, "adapters"):
            setattr(self, module, _Module(state, caller, module))

    def __getattr__(self, module: str) -> Any:
        """Modules are found without this. It lets a type checker accept any module's name."""
        raise AttributeError(f"student has no module {module}, only {', '.join(vars(self))}")


class _Module:
    def __init__(self, state: TestState, caller: Caller, module: str) -> None:
        self.__target = state, caller, module  # Mangled, so it cannot hide a student's function.

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("__"):
            raise AttributeError(name)
        state, caller, module = self.__target
        return lambda *args, **kwargs: state.call(caller, module, name, args, kwargs)
