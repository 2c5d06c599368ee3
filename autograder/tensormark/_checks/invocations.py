"""The calls of a test, as a student is shown them: small inputs in full, large ones in summary."""

from __future__ import annotations

import ast
import sys
import textwrap
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tensormark._protocol.calls import TORCH_HELPERS, WORKER_HELPERS
from tensormark._protocol.codec import Opaque, decode
from tensormark._protocol.nesting import map_leaves
from tensormark._protocol.tensors import TensorArray
from tensormark._source.definitions import functions
from tensormark._support.text import printable, shorten

_SMALL = 24  # The most entries of an array or a collection that are shown in full.
_SAMPLE = 4  # The entries that are shown of a larger one.
_LINE = 80
_MAX_ARGUMENT = 700
_MAX_ARGUMENTS = 12


class Invocation(NamedTuple):
    """A call as it was made, whatever has happened to its arguments since."""

    name: str
    request: bytes
    number: int  # How many calls the test had made before it.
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
    def is_of_adapter(self) -> bool:
        return bool(decode(self.request).get("module") == "adapters")

    def shown(self, adapters: Path) -> str:
        """An adapter's arguments get their names, since the student did not write it."""
        if decode(self.request).get("module") == WORKER_HELPERS:  # It only took an object's item.
            return ""
        (args, kwargs), name = self.arguments(), printable(self.name)
        heading = "Call" if self.is_certain else "Last call"
        if self.is_of_adapter:
            named = dict(zip(_parameters(adapters, self.name), args, strict=False))
            args, kwargs = ((), named | kwargs) if len(named) == len(args) else (args, kwargs)
            heading += ", to the function in adapters.py that runs your code"
        parts = [*map(_argument, args), *(f"{k}={_argument(v)}" for k, v in kwargs.items())]
        if len(parts) > _MAX_ARGUMENTS:
            parts[_MAX_ARGUMENTS:] = ["..."]
        if len(whole := f"{name}({', '.join(parts)})") > _LINE:
            whole = "".join([f"{name}(\n", *map(_on_its_own_lines, parts), "  )"])
        return f"{heading}:\n  {whole}"


def _on_its_own_lines(argument: str) -> str:
    lines = textwrap.wrap(argument, _LINE, break_long_words=False, break_on_hyphens=False)
    return "      " + "\n          ".join(lines) + ",\n"


@cache
def _parameters(file: Path, function: str) -> list[str]:
    found = dict(functions(ast.parse(file.read_bytes()))).get(function)
    return [one.arg for one in found.args.posonlyargs + found.args.args] if found else []


def _argument(value: Any) -> str:
    """Nested arrays are given by their shape alone where their numbers would be too many."""
    text = _literal(value, _SMALL)
    return printable(
        shorten(text if len(text) <= _MAX_ARGUMENT else _literal(value, 0), _MAX_ARGUMENT)
    )


def _literal(value: Any, small: int, depth: int = 0) -> str:
    if isinstance(value, np.ndarray):
        return _array(value, small)
    if isinstance(value, Opaque):
        return f"<{value.type_name}>"
    if isinstance(value, (str, bytes)) and len(value) > 200:
        return f"{value[:60]!r}... ({len(value):,} long)"
    if isinstance(value, int) and value.bit_length() > 600:
        return f"<an int of {value.bit_length():,} bits>"
    if not isinstance(value, (list, tuple, dict)):
        return repr(value.item() if isinstance(value, np.generic) else value)
    if depth > 3:
        return "..."
    kept = list(value)[: _SMALL if len(value) <= _SMALL else _SAMPLE]
    items = [_literal(item, small, depth + 1) for item in kept]
    if isinstance(value, dict):
        values = (_literal(value[key], small, depth + 1) for key in kept)
        items = [f"{key}: {item}" for key, item in zip(items, values, strict=True)]
    if len(kept) < len(value):
        items.append(f"... {len(value):,} in all")
    inner = ", ".join(items)
    if isinstance(value, tuple):
        return f"({inner},)" if len(value) == 1 else f"({inner})"
    return f"{{{inner}}}" if isinstance(value, dict) else f"[{inner}]"


def _array(value: np.ndarray[Any, Any], small: int) -> str:
    kind, array = "tensor" if isinstance(value, TensorArray) else "array", np.asarray(value)
    if 0 < array.size <= small:
        digits: Any = {"float_kind": lambda number: repr(float(f"{number:.6g}"))}
        text = np.array2string(array, sys.maxsize, separator=", ", formatter=digits)
        dtype = "" if array.dtype.name in ("float64", "int64", "bool") else f", dtype={array.dtype}"
        return f"{kind}({' '.join(text.split())}{dtype})"
    has_range = array.size and array.dtype.kind in "iuf"
    span = f", from {array.min():.4g} to {array.max():.4g}" if has_range else ""
    return f"<{array.dtype} {kind} of shape {array.shape}{span}>"
