"""In the worker: notice when the work has replaced what a suite compares values with."""

from __future__ import annotations

import functools
import re
import sys
from collections.abc import Iterator
from typing import Any

import numpy.testing

_CLOSE = r"assert.*|approx|allclose|isclose|array_equal|array_equiv|equal|eq|__eq__|testing"
_REDUCE = r"abs|all|any|max|mean|sum|round|norm"
_UNITTEST = r"_?(base)?[aA]ssert.*|_getAssert.*|fail.*|run|__call__|_callTestMethod|add.*"
# Each module or class, with a pattern for the names to watch in it.
_WATCHED = {
    "builtins": rf"{_REDUCE}|isinstance|len|sorted|zip|AssertionError",
    "math": r"isclose|fabs",
    "unittest": "TestCase",
    "unittest:TestCase": _UNITTEST,
    "unittest:TestResult": _UNITTEST,
    "unittest.case:_Outcome": "testPartExecutor",
    "unittest.case:_AssertRaisesContext": "__exit__",
    "pytest": r"approx|raises|fail",
    "pytest:Function": "runtest",
    "numpy": rf"{_CLOSE}|{_REDUCE}",
    "numpy.linalg": _REDUCE,
    "numpy.testing": _CLOSE,
    "numpy.testing._private.utils": _CLOSE,
    "pandas.testing": _CLOSE,
    "torch": rf"{_CLOSE}|{_REDUCE}",
    "torch:Tensor": rf"{_CLOSE}|{_REDUCE}",
    "torch.autograd": r"grad(grad)?check",
    "torch.testing": _CLOSE,
    "gradescope_utils.autograder_utils.decorators": r"partial_credit|weight|leaderboard",
}


class Comparisons:
    """This stops the usual tricks. Code that runs beside a suite can always find others."""

    def __init__(self) -> None:
        self._owners: dict[str, object] = {}
        self._originals: dict[str, tuple[object, object]] = {}

    def remember_libraries(self) -> None:
        """Call this before any student code has run."""
        for sample in (0.0, [0.0], {0: 0.0}, numpy.zeros(1)):
            self._add_classes(type(sys.modules["pytest"].approx(sample)))
        self._originals = dict(self._current())

    def remember_suite(self, module: object, holder: type | None) -> None:
        """Also watch what a loaded suite has imported, and the class of one of its tests."""
        known = set(self._owners)
        self._owners[getattr(module, "__name__", "")] = module
        self._add_classes(holder or object)
        for name in self._owners.keys() - known:
            self._originals.update(_members(name, self._owners[name], _CLOSE))

    def replaced(self, root: str) -> set[str]:
        """In a library that was not preloaded, only a function from under `root` can be told."""
        names = set()
        for name, (value, code) in self._current():
            if name in self._originals:
                original, its_code = self._originals[name]
                if value is not original or code is not its_code:
                    names.add(name)
            elif getattr(code, "co_filename", "").startswith(root):
                names.add(name)
        return names

    def _add_classes(self, kind: type) -> None:
        own = (one for one in kind.__mro__ if one.__module__ not in ("builtins", "unittest.case"))
        self._owners |= {one.__name__: one for one in own}

    def _current(self) -> Iterator[tuple[str, tuple[object, object]]]:
        for place, pattern in _WATCHED.items():
            module, _, name = place.partition(":")
            owner: object = sys.modules.get(module)
            owner = getattr(owner, name, None) if name else owner
            yield from _members(place.replace(":", "."), owner, pattern)
        for name, owner in self._owners.items():
            yield from _members(name, owner, _CLOSE)


def _members(prefix: str, owner: Any, pattern: str) -> Iterator[tuple[str, tuple[object, object]]]:
    """Yield each matching name, with its value and that value's code."""
    namespace = getattr(owner, "__dict__", {})
    for name in _matching(tuple(namespace), pattern):
        yield f"{prefix}.{name}", (namespace[name], getattr(namespace[name], "__code__", None))


@functools.cache
def _matching(names: tuple[str, ...], pattern: str) -> list[str]:
    return [name for name in names if re.fullmatch(pattern, str(name))]


COMPARISONS = Comparisons()
