"""Tell whether a test left anything behind in its process. If not, the next test may use it."""

from __future__ import annotations

import gc
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from tensormark._support.graphs import reachable
from tensormark._worker.snapshot import Snapshot
from tensormark._worker.state import is_loaded_from

_MOST = 50_000  # Past so many objects or bytes, a new fork is quicker than a comparison.


class Leftovers:
    """Made once the submission is imported. State that a library keeps in C goes unseen."""

    def __init__(self, root: str, sources: Iterable[str]) -> None:
        """`sources` are the texts of the submission's modules and of the adapters."""
        self._root = root
        self._words = set(re.findall(r"\w+", "\n".join(sources)))
        self._known = set(sys.modules)
        own = [module for module in list(sys.modules.values()) if is_loaded_from(module, root)]
        self._snapshot = Snapshot(own, self._named_in_libraries(), _MOST)
        self._settings = _settings()

    def are_none(self) -> bool:
        sys.modules.pop("adapters", None)  # Each test imports them anew.
        return (
            self._snapshot.can_tell
            and not any(map(self._is_unwatched, self._new_modules()))
            and self._snapshot.is_unchanged()
            and _settings() == self._settings
        )

    def _new_modules(self) -> set[str]:
        return sys.modules.keys() - self._known if len(sys.modules) != len(self._known) else set()

    def _is_unwatched(self, name: str) -> bool:
        """Libraries import parts of themselves as they go, which is harmless."""
        is_named = self._words.issuperset(name.split("."))
        return is_named or is_loaded_from(sys.modules[name], self._root)

    def _named_in_libraries(self) -> Iterator[object]:
        """Yield the libraries' namespaces, classes and containers that the code has a name for."""

        def submodules(package: str) -> set[str]:
            return self._known.intersection(f"{package}.{word}" for word in self._words)

        for name in reachable(["builtins", *(self._words & self._known)], submodules):
            namespace = getattr(sys.modules[name], "__dict__", {})
            yield namespace
            for value in (namespace[word] for word in self._words if word in namespace):
                if issubclass(type(value), (type, list, dict, set)) and value is not sys.modules:
                    yield from _contents_of(value)


def _contents_of(value: Any) -> list[object]:
    """A class keeps its attributes in a dict that only the garbage collector hands out."""
    return gc.get_referents(vars(value)) if isinstance(value, type) else [value]


def _settings() -> list[object]:
    settings: list[object] = [os.getcwd(), dict(os.environ), sys.getrecursionlimit()]
    settings += [sys.gettrace(), sys.getprofile(), list(warnings.filters), np.geterr()]
    if torch := sys.modules.get("torch"):
        settings += [torch.get_default_dtype(), torch.is_grad_enabled()]
    return settings
