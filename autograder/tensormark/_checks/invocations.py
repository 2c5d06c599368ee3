"""The calls of a test, as a student is shown them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from tensormark._protocol.brief import brief
from tensormark._protocol.calls import TORCH_HELPERS, WORKER_HELPERS
from tensormark._protocol.codec import Opaque, decode
from tensormark._protocol.nesting import map_leaves
from tensormark._support.text import printable, shorten

_MAX_CALL = 400


class Invocation(NamedTuple):
    """A call as it was made, whatever has happened to its arguments since."""

    name: str
    request: bytes
    number: int  # How many calls the test had made before it.
    sent: int  # How many requests the test had sent before it. Reading a value is one too.
    is_certain: bool = True  # False if it is only the last call before a failure.

    def arguments(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """Return args and kwargs, with a placeholder that names each handle."""
        asked = decode(self.request)

        def named(value: Any) -> Any:
            if type(value) is not Opaque:
                return value
            _, noun, _, *steps = asked["handles"][value.slot]
            return Opaque(noun + "".join(f".{key}" if dot else "[...]" for dot, key in steps))

        is_wrapped = asked.get("module") == TORCH_HELPERS  # Its function, args and kwargs.
        given = asked["args"][1:3] if is_wrapped else (asked["args"], asked["kwargs"])
        args, kwargs = map_leaves(given, named)
        return args, kwargs

    @property
    def module(self) -> str:
        return str(decode(self.request).get("module", ""))

    def shown(self, parameters_of: Callable[[str], list[str]]) -> str:
        if self.module == WORKER_HELPERS:  # It only took an object's item.
            return ""
        args, kwargs = self.arguments()
        named = dict(zip(parameters_of(self.name), args, strict=False))
        if len(named) == len(args):
            args, kwargs = (), named | kwargs
        parts = [*map(brief, args), *(f"{name}={brief(value)}" for name, value in kwargs.items())]
        heading = "Call" if self.is_certain else "Last call"
        if self.module == "adapters":
            heading += ", to the function in adapters.py that runs your code"
        return printable(f"{heading}: {self.name}({shorten(', '.join(parts), _MAX_CALL)})")
