"""Notice whether a call of the reference draws random numbers. Right code may draw others."""

from __future__ import annotations

import contextlib
import random
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from tensormark._protocol.codec import encode


@contextlib.contextmanager
def watching_draws(owner: object) -> Iterator[list[str]]:
    """Yield a list that is empty after the block unless that made a generator or moved one.

    Watched are those of `random`, numpy and torch, and any that is an attribute of `owner`.
    """
    draws: list[str] = []
    make, before = np.random.default_rng, _states(owner)

    def make_and_note(*args: Any, **kwargs: Any) -> np.random.Generator:
        draws.append("made")
        return make(*args, **kwargs)

    np.random.default_rng = make_and_note
    try:
        yield draws
    finally:
        np.random.default_rng = make
    if _states(owner) != before:
        draws.append("moved")


def _states(owner: object) -> list[object]:
    torch = sys.modules.get("torch")
    attributes = getattr(owner, "__dict__", {}).values()
    own = [one for one in attributes if isinstance(one, np.random.Generator)]
    return [
        random.getstate(),
        encode([np.random.get_state(), *(one.bit_generator.state for one in own)]),
        torch and torch.get_rng_state().numpy().tobytes(),
    ]
