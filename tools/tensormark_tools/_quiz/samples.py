"""See what kinds of value a student's expressions have in a test, and invent others like them."""

from __future__ import annotations

import ast
import random
from collections.abc import Iterator
from typing import Any, Literal

from pydantic import BaseModel, Field, PositiveInt

from tensormark._source.definitions import Function

PROBE = "tensormark_probe"  # The name under which a worker imports probe.py.
_NOTED = (ast.Name, ast.Attribute, ast.Subscript, ast.Call)


class Sample(BaseModel):
    """A worker's description of a value. It holds no text, so none can reach a sheet."""

    kind: Literal["number", "array", "tensor", "list", "tuple", "Linear", "Embedding"]
    dtype: Literal["bool", "int", "float"] = "float"
    sizes: list[PositiveInt] = []
    low: float = Field(0, ge=-1e9, le=1e9)
    high: float = 0
    items: list[Sample] = Field([], max_length=4)

    def parts(self) -> Iterator[Sample]:
        yield self
        for item in self.items:
            yield from item.parts()

    @property
    def is_layer(self) -> bool:
        return self.kind in ("Linear", "Embedding")

    @property
    def has_distinct_axes(self) -> bool:
        return len(set(self.sizes)) == len(self.sizes)


def position(file: str, node: ast.expr) -> str:
    return f"{file}:{node.lineno}:{node.col_offset}:{node.end_lineno}:{node.end_col_offset}"


def add_notes(file: str, function: Function) -> None:
    """Make a function pass each of its values through the probe's `note`."""
    start = int(ast.get_docstring(function) is not None)
    body = _Noter(file).visit(ast.Module(function.body[start:], [])).body
    function.body[start:] = [ast.ImportFrom(PROBE, [ast.alias("note", "__note__")], 0), *body]


class _Noter(ast.NodeTransformer):
    def __init__(self, file: str) -> None:
        self._file = file

    def visit(self, node: Any) -> Any:
        if isinstance(node, (ast.JoinedStr, ast.pattern)):
            return node
        if isinstance(node, ast.AugAssign):  # Its target is read too, but cannot be wrapped.
            has_call = any(isinstance(one, ast.Call) for one in ast.walk(node.target))
            reading = [] if has_call else [ast.Expr(self._noted(node.target))]
            return [*reading, self.generic_visit(node)]
        self.generic_visit(node)
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        return self._noted(node) if isinstance(node, _NOTED) and is_read else node

    def _noted(self, node: ast.expr) -> ast.expr:
        return ast.Call(ast.Name("__note__"), [ast.Constant(position(self._file, node)), node], [])


def invent_values(samples: list[Sample], rng: random.Random) -> list[str]:
    """Return Python for values that are small enough to work by hand."""
    lengths = sorted({size for one in samples for part in one.parts() for size in part.sizes})
    new = {size: rng.choice([2, 2, 3]) if size > 1 else size for size in lengths}
    return [_source(sample, new, rng, with_entries=True) for sample in samples]


def invent_shapes(samples: list[Sample], rng: random.Random, kept: float) -> list[str]:
    """Return Python for arrays with no entries. Lengths that differed in the test still differ.

    Each length stays as it was with the probability `kept`.
    """
    parts = [part for sample in samples for part in sample.parts()]
    numbers = {int(one.low) for one in parts if (one.kind, one.dtype) == ("number", "int")}
    lengths = sorted(n for n in numbers.union(*(one.sizes for one in parts)) if n > 1)
    new = {length: length for length in lengths if rng.random() < kept}
    free = [length for length in range(2, len(lengths) + 8) if length not in new]
    others = [length for length in lengths if length not in new]
    new |= zip(others, sorted(rng.sample(free, len(others))), strict=True)
    return [_source(sample, new, rng, with_entries=False) for sample in samples]


def _source(sample: Sample, new: dict[int, int], rng: random.Random, with_entries: bool) -> str:
    # Products of quarters are seldom round, so many draws have halves alone.
    fractions = rng.choice([[0.5], [0.25, 0.5, 0.5, 0.75]])

    def entries(shape: tuple[int, ...]) -> Any:
        if not shape:
            return _number(sample, fractions, rng)
        return [entries(shape[1:]) for _ in range(shape[0])]

    shape = tuple(new.get(size, size) for size in sample.sizes)
    if sample.is_layer:
        return f"{sample.kind}{shape}"
    if sample.kind in ("list", "tuple"):
        items = ", ".join(_source(item, new, rng, with_entries) for item in sample.items)
        comma = "," if len(sample.items) == 1 else ""
        return f"[{items}]" if sample.kind == "list" else f"({items}{comma})"
    if sample.kind != "number":
        inside = entries(shape) if with_entries else f"shape={shape}, dtype={sample.dtype}"
        return f"{sample.kind}({inside})"
    if sample.dtype == "int" and (sample.low <= 1 or sample.low in new):  # An axis or a length.
        return str(new.get(int(sample.low), int(sample.low)))
    return str(rng.randint(2, 5) if sample.dtype == "int" else entries(()))


def _number(sample: Sample, fractions: list[float], rng: random.Random) -> float:
    """Stay in the sample's range, roughly, since it may be an index or a probability."""
    if sample.dtype == "bool":
        return rng.random() < 0.6
    if sample.dtype == "float" and -1 <= sample.low < 0 and sample.high <= 1:
        return rng.choice([-1.0, -0.5, 0.5, 1.0])
    if sample.low < 0:
        number = rng.choice([-3, -2, -1, 1, 2, 3, 4])
    elif sample.dtype == "int":
        number = rng.randint(0, rng.choice([1, 2, 4]))
    elif sample.high <= 1:
        return rng.choice(fractions)
    else:
        number = rng.randint(1, 4)
    return number if sample.dtype == "int" else float(number)
