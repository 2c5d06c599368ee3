"""Tell whether a test left anything behind in its process. If not, the next test may use it.

Touching an object in a fork copies its page of memory. So this looks only at what the code has a
name for, and never goes through all of `sys.modules`, or all of a library.
"""

from __future__ import annotations

import itertools
import operator
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from types import ModuleType
from typing import Any

import numpy as np

from tensormark._support.graphs import reachable
from tensormark._worker.snapshot import Snapshot
from tensormark._worker.state import is_loaded_from

_MOST = 50_000  # Past so many objects or bytes, a new fork is quicker than a comparison.


class Leftovers:
    """Made once the submission is imported. State that a library keeps in C goes unseen."""

    def __init__(self, root: str, modules: list[ModuleType], sources: Iterable[str]) -> None:
        """`sources` are the texts of the submission's `modules` and of the adapters."""
        self._root = root
        self._words = set(re.findall(r"\w+", "\n".join(sources)))
        self._module_count = len(sys.modules)
        self._libraries = list(self._named_namespaces())
        self._places = [(library, self._in(library)) for library in self._libraries]
        self._bound, self._settings = self._currently_bound(), self._current_settings()
        named = (sys.modules[name] for name in self._in(sys.modules))
        modules = [*modules, *(module for module in named if is_loaded_from(module, root))]
        containers = [one for one in self._bound if type(one) in (list, dict, set)]
        self._snapshot = Snapshot(modules, [c for c in containers if c is not sys.modules], _MOST)

    def are_none(self) -> bool:
        sys.modules.pop("adapters", None)  # Each test imports them anew.
        added = itertools.islice(reversed(sys.modules), abs(len(sys.modules) - self._module_count))
        return (
            not any(map(self._is_unwatched, added))
            and self._snapshot.is_unchanged()
            and all(map(operator.is_, self._currently_bound(), self._bound))
            and self._current_settings() == self._settings
        )

    def _is_unwatched(self, name: str) -> bool:
        """Libraries import parts of themselves as they go, which is harmless."""
        is_named = self._words.issuperset(name.split("."))
        return is_named or is_loaded_from(sys.modules[name], self._root)

    def _in(self, namespace: Mapping[str, Any]) -> list[str]:
        return [word for word in self._words if word in namespace]

    def _named_namespaces(self) -> Iterator[Mapping[str, Any]]:
        """Yield those of the modules, and of the classes in them, that the code has a name for."""

        def submodules(package: str) -> list[str]:
            return [name for word in self._words if (name := f"{package}.{word}") in sys.modules]

        for name in reachable(["builtins", *self._in(sys.modules)], submodules):
            yield (namespace := getattr(sys.modules[name], "__dict__", {}))
            values = (namespace[word] for word in self._in(namespace))
            yield from (vars(value) for value in values if issubclass(type(value), type))

    def _currently_bound(self) -> list[Any]:
        values = (map(namespace.get, words) for namespace, words in self._places)
        return list(itertools.chain.from_iterable(values))

    def _current_settings(self) -> list[object]:
        settings: list[object] = [*map(len, self._libraries), os.getcwd(), dict(os.environ)]
        settings += [sys.getrecursionlimit(), sys.gettrace(), sys.getprofile()]
        settings += [list(warnings.filters), np.geterr()]
        if torch := sys.modules.get("torch"):
            settings += [torch.get_default_dtype(), torch.is_grad_enabled()]
        return settings
