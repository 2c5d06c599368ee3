"""Put the reference's definitions in a student's module as it loads, for a second run."""

from __future__ import annotations

import builtins
import contextlib
from typing import Any


class _Given(dict[str, Any]):
    """Stands in for the builtins, so that any name the reference lacks is the student's."""

    def __init__(self, students: dict[str, Any]) -> None:
        super().__init__({k: v for k, v in vars(builtins).items() if k not in students})
        self.students = students

    def __missing__(self, name: str) -> Any:
        return self.students[name]


class Swaps:
    def __init__(self, definitions: dict[str, list[str]], students: dict[str, Any]) -> None:
        """Each name comes with the statements that define it, after its imports and helpers."""
        self._definitions = definitions
        self._students = students
        self._own = {name: students.get(name) for name in ("__name__", "__package__", "__file__")}
        self._own["__builtins__"] = _Given(students)
        self._done: set[str] = set()

    def apply(self, at_end: bool = False) -> None:
        """Replace each name that the student's module has by now, or at its end all of them."""
        for name, statements in self._definitions.items():
            if name not in self._students and not at_end:
                continue
            # One that fails may need a given name that comes later, so it is tried again then.
            with contextlib.suppress(*([] if at_end else [Exception])):
                for statement in statements:
                    if statement not in self._done:
                        exec(compile(statement, "<reference>", "exec"), self._own)
                        self._done.add(statement)
                self._students[name] = self._own[name]
