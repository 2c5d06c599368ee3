"""Notice what a call of the reference does that its result cannot show."""

from __future__ import annotations

import contextlib
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tensormark._protocol.codec import encode


@dataclass
class Seen:
    drew: bool = False  # True if the call drew random numbers. Right code may draw others.
    dtypes: set[str] = field(default_factory=set)  # Of the tensors that it turned into numbers.


@contextlib.contextmanager
def watching(owner: object) -> Iterator[Seen]:
    """Watch the generators of `random`, numpy, torch and `owner`, and calls like `loss.item()`."""
    seen, before = Seen(), _states(owner)

    def note_generator(*_: Any) -> None:
        seen.drew = True

    def note_dtype(tensor: Any, *_: Any) -> None:
        seen.dtypes.add(str(tensor.dtype).removeprefix("torch."))

    with contextlib.ExitStack() as undo:
        _report_calls(np.random, "default_rng", note_generator, undo)
        if torch := sys.modules.get("torch"):
            for method in ("item", "tolist", "__float__", "__complex__"):
                _report_calls(torch.Tensor, method, note_dtype, undo)
        yield seen
    seen.drew |= _states(owner) != before


def _report_calls(
    owner: Any, name: str, note: Callable[..., None], undo: contextlib.ExitStack
) -> None:
    original = getattr(owner, name)

    def noted(*args: Any, **kwargs: Any) -> Any:
        note(*args)
        return original(*args, **kwargs)

    undo.callback(setattr, owner, name, original)
    setattr(owner, name, noted)


def _states(owner: object) -> list[object]:
    torch = sys.modules.get("torch")
    attributes = getattr(owner, "__dict__", {}).values()
    own = [one for one in attributes if isinstance(one, np.random.Generator)]
    return [
        random.getstate(),
        encode([np.random.get_state(), *(one.bit_generator.state for one in own)]),
        torch and torch.get_rng_state().numpy().tobytes(),
    ]
