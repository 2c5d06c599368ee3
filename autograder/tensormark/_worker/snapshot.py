"""Note all that some modules hold, so as to tell later whether any of it has changed."""

from __future__ import annotations

import collections
import gc
import itertools
import operator
import pickle
import sys
import types
from collections.abc import Callable, Iterable
from pathlib import PurePath
from typing import Any

_UNCHANGING = (
    *(str, bytes, int, float, complex, range, type(None), type(...), PurePath, types.CodeType),
    *(types.GetSetDescriptorType, types.MemberDescriptorType, types.GenericAlias, types.UnionType),
)
# The garbage collector sees all that these hold, although they are written in C.
_CONTAINERS = (
    *(dict, list, tuple, set, frozenset, collections.defaultdict, collections.deque),
    *(type, property, types.CellType, types.MethodType, types.MappingProxyType),
)
_IMPORT_MACHINERY = ("__builtins__", "__loader__", "__spec__")


class Snapshot:
    """Objects are compared by what they refer to. One that keeps its state in C is pickled."""

    def __init__(
        self,
        modules: Iterable[types.ModuleType],
        shallow: Iterable[object] = (),
        most: float = float("inf"),
        is_exempt: Callable[[object], bool] = lambda value: False,
    ) -> None:
        """Of the `shallow` containers, only the items themselves are watched.

        Past `most` objects, or as many bytes of pickles, everything counts as changed.
        """
        self.exempt: list[Any] = []  # The objects found that `is_exempt` holds for.
        self._namespaces = [vars(module) for module in modules]
        self._names = {namespace["__name__"] for namespace in self._namespaces}
        self._containers: list[Any] = list(self._namespaces)
        self._opaque: list[Any] = []
        self._forget_warnings()
        is_whole = self._walk(most, is_exempt)
        self._keyed = [one for one in self._containers if type(one) is dict]
        self._containers += shallow
        self._sized = [one for one in self._containers if type(one) in (dict, list, set)]
        self._pickled = _pickle(self._opaque) if is_whole else None
        if self._pickled and len(self._pickled) > most:
            self._pickled = None
        self._sizes, self._contents = [*map(len, self._sized)], self._current_contents()

    def is_unchanged(self) -> bool:
        """False too if the modules hold what cannot be compared, such as an open file."""
        self._forget_warnings()
        if self._pickled is None or [*map(len, self._sized)] != self._sizes:
            return False
        contents = self._current_contents()
        return (
            len(contents) == len(self._contents)
            and all(map(operator.is_, contents, self._contents))
            and _pickle(self._opaque) == self._pickled
        )

    def _forget_warnings(self) -> None:
        for namespace in self._namespaces:
            namespace.pop("__warningregistry__", None)

    def _current_contents(self) -> list[object]:
        # The collector leaves out a dict's keys if they are strings.
        return [*gc.get_referents(*self._containers), *itertools.chain(*self._keyed)]

    def _walk(self, most: float, is_exempt: Callable[[object], bool]) -> bool:
        seen = set(map(id, self._namespaces))
        pending = [value for namespace in self._namespaces for value in _own_values(namespace)]
        while pending and len(seen) + len(pending) <= most:
            value = pending.pop()
            if id(value) in seen:
                continue
            seen.add(id(value))
            if issubclass(type(value), _UNCHANGING) or self._is_not_ours(value):
                continue
            if is_exempt(value):
                self.exempt.append(value)
            elif issubclass(type(value), types.ModuleType):
                self._containers.append(vars(value))
                pending += _own_values(vars(value))
            elif type(value) is types.FunctionType:
                self._containers.append(value)
                pending += _held_by_function(value)
            elif _has_state_in_c(type(value)):
                self._opaque.append(value)
            else:
                self._containers.append(value)
                getattr(value, "__dict__", None)  # Python makes this dict when it is asked for.
                pending += gc.get_referents(value)
        return not pending

    def _is_not_ours(self, value: Any) -> bool:
        """Tell a library's definitions, and bookkeeping such as type hints, from state."""
        kind = type(value)
        if kind.__module__ in ("typing", "_abc", "__future__"):
            return True
        if kind is types.GeneratorType:
            return value.gi_frame is None  # It is used up.
        if issubclass(kind, types.ModuleType):  # It is ours if it was loaded by its path.
            return vars(value).get("__name__") in sys.modules
        if not issubclass(kind, (type, types.FunctionType)) or "<locals>" in value.__qualname__:
            return False
        return value.__module__ not in self._names and value.__module__ in sys.modules


def _own_values(namespace: dict[str, Any]) -> list[object]:
    return [value for name, value in namespace.items() if name not in _IMPORT_MACHINERY]


def _held_by_function(function: types.FunctionType) -> list[object]:
    held: list[object] = [function.__defaults__, function.__kwdefaults__]
    held += [function.__closure__, vars(function)]
    module = sys.modules.get(function.__globals__.get("__name__", ""))
    if function.__globals__ is not getattr(module, "__dict__", None):  # As in a second run.
        held += _own_values(function.__globals__)
    return held


def _has_state_in_c(kind: type) -> bool:
    """A class has some if its instances outgrow its base's by more than their attributes."""
    return kind not in _CONTAINERS and any(
        part.__base__ is not None
        and part.__basicsize__ > part.__base__.__basicsize__
        and part not in _CONTAINERS
        and vars(part).keys().isdisjoint(["__dict__", "__weakref__", "__slots__"])
        for part in kind.__mro__
    )


def _pickle(values: list[Any]) -> bytes | None:
    try:
        # A tensor's pickle leaves out the gradient that has built up in it.
        gradients = [one.grad for one in values if getattr(one, "requires_grad", False)]
        return pickle.dumps([values, gradients])
    except Exception:
        return None
