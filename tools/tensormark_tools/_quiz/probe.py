"""The quiz's part in a worker. This file is copied beside the work, and imports none of ours."""

from __future__ import annotations

import ast
import contextlib
import functools
import pkgutil
import sys
from typing import Any

import numpy as np

_MAX_ITEMS = 4
_MIXED = 2  # As a `fill`, this gives an array both zeros and ones.
_samples: dict[str, Any] = {}


def note(place: str, value: Any) -> Any:
    """Describe the first value that an expression has in a test, and pass the value on."""
    if place not in _samples:
        _samples[place] = None
        with contextlib.suppress(Exception):
            _samples[place] = _describe(value)
    return value


def take_samples() -> dict[str, Any]:
    samples = {place: sample for place, sample in _samples.items() if sample}
    _samples.clear()
    return samples


def _describe(value: Any) -> dict[str, Any]:
    """Return the fields of a `Sample`, or raise if a sheet cannot state such a value."""
    torch = sys.modules.get("torch")
    if torch and type(value) in (torch.nn.Linear, torch.nn.Embedding):
        kind, sizes = type(value).__name__, [*value.weight.shape]
        return {"kind": kind, "sizes": sizes[::-1] if kind == "Linear" else sizes}
    if type(value) in (list, tuple) or (torch and isinstance(value, torch.Size)):
        items = [_describe(item) for item in value[:_MAX_ITEMS]]
        return {"kind": "list" if type(value) is list else "tuple", "items": items}
    if torch and isinstance(value, torch.Tensor):
        kind, array = "tensor", value.detach().cpu().numpy()
    elif isinstance(value, (np.ndarray, np.generic, int, float)):
        kind, array = "array" if np.ndim(value) else "number", np.asarray(value)
    else:
        raise TypeError(type(value))
    dtype = {"b": "bool", "i": "int", "u": "int", "f": "float"}[array.dtype.kind]
    low, high = np.nan_to_num([array.min(), array.max()]).astype(float).clip(-1e9, 1e9).tolist()
    return {"kind": kind, "dtype": dtype, "sizes": [*array.shape], "low": low, "high": high}


def evaluate(trials: list[tuple[str, str]], imports: dict[str, str], for_shapes: bool) -> list[Any]:
    """Call each program's function `run` on its arguments. One that raises gives None."""
    libraries = {name: pkgutil.resolve_name(path) for name, path in imports.items()}
    compiled = functools.cache(_compiled)

    def run(program: str, arguments: str, fill: int | None) -> Any:
        scope = libraries | {"_checked": functools.partial(_checked, fill)}
        exec(compiled(program), scope)
        makers = {name: functools.partial(maker, fill) for name, maker in _MAKERS.items()}
        return scope["run"](*eval(arguments, makers))

    def result(program: str, arguments: str) -> Any:
        with contextlib.suppress(Exception), np.errstate(all="ignore"):
            if not for_shapes:
                return _entries(run(program, arguments, None))
            # A sheet states no entries, so a shape must be the same for zeros, ones and a mixture.
            (shape,) = {tuple(run(program, arguments, fill).shape) for fill in (0, 1, _MIXED)}
            return shape
        return None

    return [result(*trial) for trial in trials]


def _compiled(program: str) -> Any:
    """Pass each operator's result through `_checked`."""

    class Checker(ast.NodeTransformer):
        def visit(self, node: Any) -> Any:
            self.generic_visit(node)
            is_operator = isinstance(node, (ast.BinOp, ast.Compare))
            return ast.Call(ast.Name("_checked", ast.Load()), [node], []) if is_operator else node

    return compile(ast.fix_missing_locations(Checker().visit(ast.parse(program))), "", "exec")


def _checked(fill: int | None, value: Any) -> Any:
    if not hasattr(value, "shape"):
        return value
    if fill is None and not np.isfinite(value.tolist()).all():
        raise ZeroDivisionError  # A later step could hide it from us, but not from a reader.
    # A comparison such as `x != 7` could go either way, although it holds for all our entries.
    if fill in (0, 1) and str(value.dtype).endswith("bool"):
        return value | True if fill else value & False
    return value


def _entries(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist() if np.prod(value.shape) < 100 else None
    if isinstance(value, (list, tuple)):
        entries = [_entries(item) for item in value]
        return entries if isinstance(value, list) else tuple(entries)
    return value if isinstance(value, (int, float)) else None


def _array(fill: int | None, entries: Any = None, shape: Any = None, dtype: Any = None) -> Any:
    if shape is None:
        return np.array(entries)
    return np.full(shape, np.random.randint(2, size=shape) if fill == _MIXED else fill, dtype)


def _tensor(*args: Any, **kwargs: Any) -> Any:
    tensor = pkgutil.resolve_name("torch.tensor")(_array(*args, **kwargs))
    return tensor.float() if tensor.is_floating_point() else tensor


_MAKERS: dict[str, Any] = {
    "array": _array,
    "tensor": _tensor,
    "Linear": lambda _, *sizes: pkgutil.resolve_name("torch.nn.Linear")(*sizes),
    "Embedding": lambda _, *sizes: pkgutil.resolve_name("torch.nn.Embedding")(*sizes),
}
