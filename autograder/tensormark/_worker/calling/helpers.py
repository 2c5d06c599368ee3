"""The worker's half of `student.worker`, and of what a test does to a handle."""

from __future__ import annotations

import builtins
import copy
import pkgutil
import random
import sys
from collections.abc import Iterator, Sized
from typing import Any

import numpy as np

from tensormark._protocol.nesting import index_from_data, map_leaves
from tensormark._protocol.tensors import is_torch_tensor

iterate, set_attribute = iter, setattr


def read(value: Any) -> Any:
    return value


def item(owner: Any, key: Any) -> Any:
    return owner[index_from_data(key)]


def set_item(owner: Any, key: Any, value: Any) -> None:
    owner[index_from_data(key)] = value


def length(value: Any) -> int | None:
    return len(value) if isinstance(value, Sized) else None


def classes(asked: tuple[Any, list[str]]) -> tuple[str, list[str]]:
    """Return the name of a value's class, and those of the named classes that it belongs to."""
    value, names = asked
    wanted = {name: getattr(builtins, name, None) or pkgutil.resolve_name(name) for name in names}
    kind, torch = type(value), sys.modules.get("torch")
    if torch and isinstance(value, torch.jit.ScriptModule):  # It counts as the class it came from.
        kind = getattr(value._concrete_type, "py_class", None) or kind
    return kind.__name__, [name for name in names if issubclass(kind, wanted[name])]


def advance(iterator: Iterator[Any]) -> list[Any]:
    """Return the next item in a list, which is empty at the end."""
    try:
        return [next(iterator)]
    except StopIteration:
        return []


class Scripted:
    def __init__(self, answers: list[Any]) -> None:
        self.answers = answers
        self.calls: list[Any] = []

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.calls.append(map_leaves((args, kwargs), _copied))
        return self.answers[(len(self.calls) - 1) % len(self.answers)]


def _copied(value: Any) -> Any:
    if is_torch_tensor(value):
        return value.detach().clone()
    return copy.copy(value) if isinstance(value, (np.ndarray, set, bytearray)) else value


class GeneratorStates:
    def __init__(self) -> None:
        self.python, self.numpy = random.getstate(), np.random.get_state()
        torch = sys.modules.get("torch")
        self.torch = [(torch, torch.get_rng_state())] if torch else []
        if torch and torch.cuda.is_initialized():
            self.torch.append((torch.cuda, torch.cuda.get_rng_state()))
        if torch and torch.backends.mps.is_available():
            self.torch.append((torch.mps, torch.mps.get_rng_state()))


def restore_generators(saved: GeneratorStates) -> None:
    random.setstate(saved.python)
    np.random.set_state(saved.numpy)
    for owner, state in saved.torch:
        owner.set_rng_state(state)
