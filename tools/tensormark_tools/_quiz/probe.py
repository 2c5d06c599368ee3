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
    results: list[Any] = []
    for program, arguments in trials:
        try:
            scope = libraries | {"_finite": (lambda value: value) if for_shapes else _finite}
            exec(compiled(program), scope)
            with np.errstate(all="ignore"):
                value = scope["run"](*eval(arguments, dict(_MAKERS)))
            results.append(tuple(value.shape) if for_shapes else _entries(value))
        except Exception:
            results.append(None)
    return results


def _compiled(program: str) -> Any:
    """Pass each operator's result through `_finite`, since a later step may hide an infinity."""

    class Checker(ast.NodeTransformer):
        def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
            return ast.Call(ast.Name("_finite", ast.Load()), [self.generic_visit(node)], [])  # type: ignore[list-item]

    return compile(ast.fix_missing_locations(Checker().visit(ast.parse(program))), "", "exec")


def _finite(value: Any) -> Any:
    if hasattr(value, "shape") and not np.isfinite(value.tolist()).all():
        raise ZeroDivisionError
    return value


def _entries(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist() if np.prod(value.shape) < 100 else None
    if isinstance(value, (list, tuple)):
        entries = [_entries(item) for item in value]
        return entries if isinstance(value, list) else tuple(entries)
    return value if isinstance(value, (int, float)) else None


def _array(entries: Any = None, shape: Any = None, dtype: Any = None, fill: int = 0) -> Any:
    """Without entries, `fill` makes them all 0, all 1, or (with 2) a mixture."""
    if shape is None:
        return np.array(entries)
    mixture = np.random.randint(2, size=shape)
    return np.full(shape, mixture if fill == 2 else fill).astype(dtype)


def _tensor(*args: Any, **kwargs: Any) -> Any:
    tensor = pkgutil.resolve_name("torch.tensor")(_array(*args, **kwargs))
    return tensor.float() if tensor.is_floating_point() else tensor


def _layer(kind: str, *sizes: int) -> Any:
    return pkgutil.resolve_name(f"torch.nn.{kind}")(*sizes)


_MAKERS = {
    "array": _array,
    "tensor": _tensor,
    "Linear": functools.partial(_layer, "Linear"),
    "Embedding": functools.partial(_layer, "Embedding"),
}
