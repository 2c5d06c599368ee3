"""Notice when a problem's code uses a library function or class that the problem forbids."""

from __future__ import annotations

import contextlib
import functools
import inspect
import os
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterator
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from tensormark._protocol.messages import Frame, Raised
from tensormark._support.errors import CourseError
from tensormark._worker.errors import frames_under


class ForbiddenCalls:
    """Made before any student code is imported, so that every alias leads to a watched name."""

    def __init__(self, names: list[str]) -> None:
        self.root = "\0"  # The submission's folder, once there is one.
        self._watched: dict[str, Any] = {}
        self._forbidden: list[str] = []
        self._covers: list[str] = []
        self._use: tuple[str, list[Frame]] | None = None
        # The instances of forbidden classes that student code made, by id.
        self._made: WeakValueDictionary[int, object] = WeakValueDictionary()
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
        if names:  # Compilers reject a watched function, and compiled code could not be watched.
            os.environ.update(TORCHDYNAMO_DISABLE="1", NUMBA_DISABLE_JIT="1")
            if torch := sys.modules.get("torch"):
                torch.jit._state.disable()

    def begin(self, forbidden: list[str], covers: list[str]) -> None:
        self._forbidden, self._covers = [self._same_as[name] for name in forbidden], covers
        self._use = None

    def complaint(self, place_of: Callable[[str], list[Frame]]) -> Raised | None:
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
        if not hasattr(type(target), "__get__"):
            watched = _Unbound(name, target, functools.partial(self._wrap, name))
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
                    with contextlib.suppress(TypeError):  # It may allow no weak reference.
                        self._made[id(args[0])] = args[0]
                if self._is_students_class(type(args[0])) or id(args[0]) in self._made:
                    by_student = True  # Even if a library or a test calls the method.
            if by_student and name in self._forbidden and not self._use:
                self._note(name, caller)
            return function(*args, **kwargs)

        return watched

    def _note(self, name: str, caller: FrameType) -> None:
        """Note a use if the problem's own code is on the stack. Other problems' code may use it."""
        frames = [
            frame for frame, _ in traceback.walk_stack(caller) if self._is_students(frame.f_code)
        ]
        # Pause the watch, so that our own look-ups are not blamed on the student.
        forbidden, self._forbidden = self._forbidden, []
        own = [one for cover in self._covers for one in _functions(_resolve(cover))]
        self._forbidden = forbidden
        if any(not self._covers or any(one.runs_in(frame) for one in own) for frame in frames):
            stack = [(one.f_code.co_filename, one.f_lineno, one.f_code.co_name) for one in frames]
            self._use = name, frames_under(self.root, stack[::-1])

    def _is_students(self, code: CodeType) -> bool:
        adapters = getattr(sys.modules.get("adapters"), "__file__", None)
        return code.co_filename.startswith(self.root) and code.co_filename != adapters

    def _is_students_class(self, kind: type) -> bool:
        file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
        return file.startswith(self.root) and kind.__module__ != "adapters"


class _Unbound:
    """Watches a ufunc or a C function. Like those, it takes no `self` as a class's attribute."""

    def __init__(self, name: str, target: Any, wrap: Callable[[Any], Any]) -> None:
        self.__wrapped__, self._name, self._wrap, self._watched = target, name, wrap, wrap(target)

    @property
    def __call__(self) -> Any:  # A method would put its own frame in the caller's place.
        return self._watched

    def __getattr__(self, name: str) -> Any:
        value = getattr(self.__wrapped__, name)  # A ufunc has methods, such as `reduce`.
        return self._wrap(value) if callable(value) and not name.startswith("_") else value

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (self._name,)


class _Covered(NamedTuple):
    """A function of the problem's. Other problems may share its code, by a base or a decorator."""

    function: FunctionType
    owner: Any = None  # The covered class or callable object for which it counts.
    shared_by: type | tuple[()] = ()  # The class whose other instances run it too.

    def runs_in(self, frame: FrameType) -> bool:
        code = self.function.__code__
        if frame.f_code is not code:
            return False
        names, rest, _, values = inspect.getargvalues(frame)
        arguments = [values.get(name) for name in names[: code.co_argcount]]
        first = next(iter(arguments or values.get(rest or "") or ()), None)
        is_owners = self.owner is first or self.owner is type(first)
        if isinstance(first, self.shared_by) and not is_owners:
            return False
        # All of a decorator's wrappers have the same code, but each has its own closure.
        for name, cell in zip(code.co_freevars, self.function.__closure__ or (), strict=True):
            if name in values and values[name] is not cell.cell_contents:
                return False
        return True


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


def _functions(value: Any, depth: int = 0, *sharing: Any) -> Iterator[_Covered]:
    """Yield a function and those that it wraps, or all the functions of a class or module."""
    if isinstance(value, FunctionType):
        yield _Covered(value, *sharing)
    wrapped = (getattr(value, name, None) for name in ("__wrapped__", "__func__", "fget", "func"))
    parts = [(part, sharing) for part in wrapped]
    if isinstance(value, type):
        for kind in value.__mro__[:-1]:
            is_shared = bool(sharing) or kind is not value
            shared = (sharing[0] if sharing else value, kind) if is_shared else ()
            parts += [(part, shared) for part in vars(kind).values() if not isinstance(part, type)]
    elif inspect.ismodule(value) and not depth:
        # What it imports from the assignment's other modules belongs to other problems.
        others = set(getattr(value.__loader__, "paths", ())) - {value.__name__}
        members = vars(value).values()
        parts += [(one, ()) for one in members if getattr(one, "__module__", "") not in others]
    elif callable(value) and not inspect.isroutine(value):
        parts.append((type(value), (value, type(value))))
    for part, shared in parts if depth < 4 else ():
        if callable(part) or isinstance(part, (property, classmethod)):
            yield from _functions(part, depth + 1, *shared)
