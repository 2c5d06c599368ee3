"""Put the reference's definitions in a student's module as it loads, for a second run."""

from __future__ import annotations

import builtins
import contextlib
import gc
import sys
from types import FunctionType
from typing import Any


class _Given(dict[str, Any]):
    """The builtins of the reference's code, through which it finds the names that it lacks.

    A name comes from the student's module or, if they deleted it, from the starter's statements.
    """

    def __init__(self, students: dict[str, Any], references: dict[str, Any]) -> None:
        super().__init__(vars(builtins))
        self.students = students
        self.references = references
        self.uses_spares = True

    def __missing__(self, name: str) -> Any:
        if name in self.students or not self.uses_spares:
            return self.students[name]
        exec(compile(self.references["__spares__"].pop(name), "<starter>", "exec"), self.references)
        return self.references[name]


class Swaps:
    def __init__(self, definitions: dict[str, list[str]], students: dict[str, Any]) -> None:
        """Each name comes with the statements that define it, after its imports and helpers."""
        self._definitions = definitions
        self._students = students
        self._own = {name: students.get(name) for name in ("__name__", "__package__", "__file__")}
        self._given = _Given(students, self._own)
        self._own |= {"__builtins__": self._given, "__spares__": {}}
        self._done: set[str] = set()

    def apply(self, at_end: bool = False) -> None:
        """Replace each name that the student's module has so far, or at its end every name."""
        self._given.uses_spares = at_end  # Until then, the student may yet define a given name.
        for name in self._definitions:
            if at_end:
                self._swap(name)
            elif name in self._students:
                with contextlib.suppress(Exception):  # It may need a name that is defined later.
                    self._swap(name)
        self._given.uses_spares = True

    def _swap(self, name: str) -> None:
        for statement in self._definitions[name]:
            if statement not in self._done:
                exec(compile(statement, "<reference>", "exec"), self._own)
                self._done.add(statement)
        new = self._own[name]
        old, self._students[name] = self._students.get(name, new), new
        if old is new:
            return
        # The student may have written it in a module of their own, where other code uses it too.
        for helper in self._other_modules():
            if getattr(old, "__module__", None) == helper["__name__"] and callable(old):
                _redirect(old, new)
            elif name in helper and helper[name] is old:
                helper[name] = new

    def _other_modules(self) -> list[dict[str, Any]]:
        namespaces = (getattr(module, "__dict__", {}) for module in list(sys.modules.values()))
        loader = self._students["__loader__"]
        return [n for n in namespaces if n.get("__loader__") is loader and n is not self._students]


def _redirect(old: Any, new: Any) -> None:
    """Make the variables, tables, default arguments and subclasses that hold `old` use `new`."""

    def replaced(items: Any) -> tuple[Any, ...]:
        return tuple(new if item is old else item for item in items)

    for holder in gc.get_referrers(old):
        if isinstance(holder, dict):
            holder.update({key: new for key, value in holder.items() if value is old})
        elif isinstance(holder, list):
            holder[:] = replaced(holder)
        elif isinstance(holder, tuple):
            for user in gc.get_referrers(holder):
                if isinstance(user, FunctionType) and user.__defaults__ is holder:
                    user.__defaults__ = replaced(holder)
                elif isinstance(user, type) and user.__bases__ is holder:
                    user.__bases__ = replaced(holder)
