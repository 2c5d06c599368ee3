"""Notice whether a call of the reference draws random numbers. Right code may draw others."""

from __future__ import annotations

import random
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from tensormark._protocol import encode


def watch_draws(call: Callable[[], bytes], module: object) -> tuple[bytes, bool]:
    """Return the call's result, and whether it made a generator or moved one.

    Watched are those of `random`, numpy and torch, and any that is a variable of `module`.
    """
    make, made = np.random.default_rng, []

    def make_and_note(*args: Any, **kwargs: Any) -> np.random.Generator:
        made.append(True)
        return make(*args, **kwargs)

    before = _states(module)
    np.random.default_rng = make_and_note
    try:
        result = call()
    finally:
        np.random.default_rng = make
    return result, bool(made) or _states(module) != before


def _states(module: object) -> list[object]:
    torch = sys.modules.get("torch")
    own = [one for one in vars(module).values() if isinstance(one, np.random.Generator)]
    return [
        random.getstate(),
        encode([np.random.get_state(), *(one.bit_generator.state for one in own)]),
        torch and torch.get_rng_state().numpy().tobytes(),
    ]
