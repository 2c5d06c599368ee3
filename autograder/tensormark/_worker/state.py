"""Interpreter-wide state: seeding it for a test, and putting it back afterwards."""

from __future__ import annotations

import contextlib
import functools
import os
import random
import sys
import warnings
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

import numpy as np
import numpy.random

from tensormark._worker.calling.helpers import GeneratorStates, restore_generators
from tensormark._worker.calling.objects import forget_objects

_skipped_draws = 0  # After each seeding.


def seed_generators(value: int, device: str) -> None:
    random.seed(value)
    numpy.random.seed(value)
    if torch := sys.modules.get("torch"):
        # The general call also visits every accelerator, which takes milliseconds.
        quick = device == "cpu" and not _skipped_draws
        (torch.default_generator if quick else torch).manual_seed(value)


def shift_streams(draws: int, root: str) -> None:
    """Make every seeding skip some numbers, as a solution that draws in another order would.

    A suite may seed to draw its own inputs. Then numbers are skipped only if the code under
    `root` draws some too.
    """
    global _skipped_draws
    _skipped_draws = draws

    def shift(owner: Any, name: str, draw: Callable[[], object]) -> None:
        seed = getattr(owner, name)

        @functools.wraps(seed)
        def seed_and_skip(*args: Any, **kwargs: Any) -> Any:
            result = seed(*args, **kwargs)
            if sys._getframe(1).f_code.co_filename.startswith((root, __file__)):
                for _ in range(draws):
                    draw()
            else:
                sys.setprofile(_ShiftOnEntry(draws, root))
            return result

        setattr(owner, name, seed_and_skip)

    shift(random, "seed", random.random)
    shift(numpy.random, "seed", numpy.random.random)
    if torch := sys.modules.get("torch"):
        for owner in (torch, torch.random):
            shift(owner, "manual_seed", lambda: torch.rand(1))


class _ShiftOnEntry:
    """A profiler that skips numbers as the work is called, and undoes that if it drew none."""

    def __init__(self, draws: int, root: str) -> None:
        self.draws, self.root = draws, root
        self.frame: FrameType | None = None

    def __call__(self, frame: FrameType, event: str, _: object) -> None:
        if event == "call" and not self.frame and frame.f_code.co_filename.startswith(self.root):
            self.frame, self.before = frame, GeneratorStates()
            for _ in range(self.draws):
                _draw_from_each()
            self.shifted = GeneratorStates()
        elif event == "return" and frame is self.frame:
            self.frame = None
            found = _draw_from_each()
            restore_generators(self.shifted)
            if found == _draw_from_each():
                restore_generators(self.before)
            else:
                sys.setprofile(None)


def _draw_from_each() -> list[float]:
    torch = sys.modules.get("torch")
    return [random.random(), numpy.random.random(), torch.rand(1).item() if torch else 0.0]


@contextlib.contextmanager
def preserved(root: str) -> Iterator[None]:
    """Undo what a test commonly changes, in a process that outlives it. Forks need none of this."""
    torch = sys.modules.get("torch")
    with contextlib.ExitStack() as undo:
        undo.callback(_forget_modules, root, set(sys.modules))
        undo.callback(forget_objects)
        undo.enter_context(np.errstate(**np.geterr()))
        undo.enter_context(warnings.catch_warnings())
        undo.callback(os.chdir, os.getcwd())
        undo.callback(sys.setrecursionlimit, sys.getrecursionlimit())
        undo.callback(_restore_environment, dict(os.environ))
        for name in ("path", "meta_path", "argv"):
            undo.callback(setattr, sys, name, list(getattr(sys, name)))
        for name in ("stdout", "stderr"):
            undo.callback(setattr, sys, name, getattr(sys, name))
        undo.callback(setattr, random, "seed", random.seed)
        undo.callback(setattr, numpy.random, "seed", numpy.random.seed)
        if torch:
            for owner in (torch, torch.random):
                undo.callback(setattr, owner, "manual_seed", owner.manual_seed)
            undo.callback(torch.set_default_dtype, torch.get_default_dtype())
            undo.callback(torch.set_grad_enabled, torch.is_grad_enabled())
            undo.callback(torch.set_default_device, None)
        yield


def _restore_environment(saved: dict[str, str]) -> None:
    if os.environ != saved:
        os.environ.clear()
        os.environ.update(saved)


def is_loaded_from(module: object, *places: str) -> bool:
    """A virtual environment may live in such a folder, and its packages do not count."""
    file = str(getattr(module, "__dict__", {}).get("__file__"))
    return any(file.startswith(one) and "site-packages" not in file[len(one) :] for one in places)


def _forget_modules(root: str, known: set[str]) -> None:
    for name in set(sys.modules) - known:
        if is_loaded_from(sys.modules[name], root):
            del sys.modules[name]
