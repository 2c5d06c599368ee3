"""Let a file that a student saved at home, such as a model or a checkpoint, load here."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from functools import cache
from typing import Any


def lend_names_to_main(modules: Iterable[str]) -> None:
    """A notebook or script pickles its classes as `__main__.Name`. Here they are in `modules`."""

    def find(name: str) -> Any:
        for module in modules if not name.startswith("__") else ():
            if hasattr(sys.modules.get(module), name):
                return getattr(sys.modules[module], name)
        raise AttributeError(f"None of the graded modules defines {name}.")

    vars(sys.modules["__main__"])["__getattr__"] = find


def load_checkpoints_onto(device: str) -> None:
    """Have torch put tensors that were saved on any GPU on the device that grading uses."""
    if hasattr(sys.modules.get("torch"), "serialization"):
        _register(sys.modules["torch"].serialization, device)


@cache
def _register(serialization: Any, device: str) -> None:
    def restore(storage: Any, location: str) -> Any:
        if location in ("cpu", "meta", device):
            return None  # torch's own rules apply.
        return serialization.default_restore_location(storage, device)

    serialization.register_package(1, lambda storage: None, restore)  # torch's own start at 10.
