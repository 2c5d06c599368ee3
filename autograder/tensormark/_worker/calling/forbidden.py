"""Notice when a problem's code uses a library function or class that the problem forbids."""

from __future__ import annotations

import contextlib
import functools
import inspect
import os
import pkgutil
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FrameType, ModuleType
from typing import Any

from tensormark._protocol.messages import Raised
from tensormark._support.errors import CourseError

Stack = list[tuple[str, int, str]]


class ForbiddenCalls:
    """Made before any student code is imported, so that every alias leads to a watched name."""

    def __init__(self, names: list[str]) -> None:
        self.root = "\0"  # The submission's folder, once there is one.
        self._watched: dict[str, Any] = {}
        self._forbidden: list[str] = []
        self._covers: list[str] = []
        self._use: tuple[str, Stack] | None = None
        self._made: dict[int, object] = {}  # The forbidden classes' instances that students made.
        originals: dict[int, str] = {}
        self._same_as = {}  # Two names can be one object.
        for name, (owner, attribute, target) in {name: _find(name) for name in names}.items():
            self._same_as[name] = originals.setdefault(id(target), name)
            if self._same_as[name] != name:
                continue
            try:
                self._watched[name] = self._watch(name, owner, attribute, target)
            except (TypeError, AttributeError) as error:
                raise _error(name, "is built into Python or C, and cannot be watched") from error

    def begin(self, forbidden: list[str], covers: list[str]) -> None:
        self._forbidden, self._covers = [self._same_as[name] for name in forbidden], covers
        self._use = None

    def complaint(self, place_of: Callable[[str], Stack]) -> Raised | None:
        """Return the test's first forbidden use, even if its code went on without an error."""
        for cover in self._covers if self._forbidden and not self._use else ():
            for name in self._forbidden:
                if _stands_for(_resolve(cover), self._watched[name]):
                    self._use = name, place_of(cover)
        return self._use and Raised("forbidden", *self._use)

    def _watch(self, name: str, owner: Any, attribute: str, target: Any) -> Any:
        if isinstance(target, type):
            for method in {"__init__", *vars(target)}:
                found = inspect.getattr_static(target, method)
                if inspect.isfunction(found) and method not in ("__del__", "__getattr__"):
                    setattr(target, method, self._wrap(name, found, is_method=True))
            return target
        watched = self._wrap(name, target)
        if not inspect.isroutine(target):  # A numpy ufunc, say, has methods of its own.
            for part in (part for part in dir(target) if not part.startswith("_")):
                value = getattr(target, part)
                setattr(watched, part, self._wrap(name, value) if callable(value) else value)
        is_static = isinstance(inspect.getattr_static(owner, attribute, None), staticmethod)
        is_bound = isinstance(owner, type) and (is_static or inspect.ismethod(target))
        setattr(owner, attribute, staticmethod(watched) if is_bound else watched)
        for module in list(sys.modules.values()):  # Other public names for the same function.
            names = vars(module) if issubclass(type(module), ModuleType) else {}
            if not str(names.get("__name__")).startswith("tensormark"):
                names.update({key: watched for key, value in names.items() if value is target})
        return watched

    def _wrap(self, name: str, function: Any, is_method: bool = False) -> Any:
        @functools.wraps(function)
        def watched(*args: Any, **kwargs: Any) -> Any:
            caller = sys._getframe(1)
            by_student = self._is_students(caller.f_code)
            if is_method and args:
                if by_student and function.__name__ == "__init__":
                    self._made[id(args[0])] = args[0]
                if self._is_students_class(type(args[0])) or id(args[0]) in self._made:
                    by_student = True  # A library or a test may be what calls it.
            if by_student and name in self._forbidden and not self._use:
                self._note(name, caller)
            return function(*args, **kwargs)

        return watched

    def _note(self, name: str, caller: FrameType) -> None:
        """It counts only on behalf of the problem's own code. Another problem's may use it."""
        frames = [frame for frame in _outwards(caller) if self._is_students(frame.f_code)]
        forbidden, self._forbidden = self._forbidden, []  # Looking the code up is no use of it.
        own = {code for cover in self._covers for code in _codes(_resolve(cover))}
        self._forbidden = forbidden
        if any(frame.f_code in own or not self._covers for frame in frames):
            stack = [
                (_relative(one.f_code.co_filename, self.root), one.f_lineno, one.f_code.co_name)
                for one in reversed(frames)
            ]
            self._use = name, stack[-50:]

    def _is_students(self, code: CodeType) -> bool:
        adapters = getattr(sys.modules.get("adapters"), "__file__", None)
        return code.co_filename.startswith(self.root) and code.co_filename != adapters

    def _is_students_class(self, kind: type) -> bool:
        file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
        return file.startswith(self.root) and kind.__module__ != "adapters"


def _error(name: str, cause: str) -> CourseError:
    return CourseError(f'assignment.toml: forbidden: "{name}" {cause}.')


def _find(name: str) -> tuple[Any, str, Any]:
    """Return what holds a name, its last part, and its value."""
    path, _, attribute = name.rpartition(".")
    try:
        owner = pkgutil.resolve_name(path or "builtins")
        target = getattr(owner, attribute)
    except (ImportError, AttributeError, ValueError) as error:
        raise _error(name, f"is no library's function or class here ({error})") from error
    if not callable(target):
        raise _error(name, "is not a function or class. List each of those that you mean")
    return owner, attribute, target


def _resolve(cover: str) -> Any:
    """Return a module, class or function of the submission, without importing anything."""
    parts = cover.split(".")
    for count in range(len(parts), 0, -1):
        if module := sys.modules.get(".".join(parts[:count])):
            with contextlib.suppress(Exception):
                return functools.reduce(getattr, parts[count:], module)
    return None


def _stands_for(value: Any, watched: Any) -> bool:
    """Tell whether an answer is the forbidden thing itself, under another name."""
    while isinstance(value, functools.partial):
        value = value.func
    if not isinstance(watched, type):
        return value is watched
    return issubclass(value if isinstance(value, type) else type(value), watched)


def _codes(value: Any, depth: int = 0) -> Iterator[CodeType]:
    """Yield the code of a function, or of all the functions in a class or module."""
    if isinstance(code := getattr(value, "__code__", None), CodeType):
        yield code
    if depth < 4:
        parts = [getattr(value, name, None) for name in ("__wrapped__", "__func__", "fget", "func")]
        if isinstance(value, type):
            parts += [part for kind in value.__mro__[:-1] for part in vars(kind).values()]
        elif inspect.ismodule(value) and not depth:
            parts += vars(value).values()
        elif callable(value) and not inspect.isroutine(value):
            parts.append(type(value))
        for part in parts:
            if callable(part) or isinstance(part, (property, classmethod)):
                yield from _codes(part, depth + 1)


def _outwards(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def _relative(filename: str, root: str) -> str:
    return os.path.relpath(filename, root).replace(os.sep, "/")
