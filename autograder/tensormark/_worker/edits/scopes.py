"""Watch a test run: which of the student's lines ran, and what kinds of value were in scope."""

from __future__ import annotations

import ast
import numbers
import sys
from collections import Counter
from collections.abc import Mapping
from types import FrameType
from typing import Any

import numpy as np

# The kind of each value, by the expression that names it, such as `x` or `self.eps`.
Kinds = dict[str, str]
NUMERIC = ("int", "float", "array", "indices")

_VISITS = 3  # A line's scope is read this many times, since loops bind more names as they go.
_MAX_NAMES = 60
_SEQUENCES = (ast.List, ast.Tuple, ast.ListComp)


class TooManySteps(BaseException):
    """An edit made a loop endless. It is no Exception, so that student code lets it through."""


class LineTracer:
    """Counts the lines that run in `files`. With `most` it stops there; without, it takes notes."""

    def __init__(self, files: Mapping[str, str], most: int = 0) -> None:
        """`files` has the name that each is known by, by its absolute path."""
        self.steps = 0
        self.scopes: dict[tuple[str, int], Kinds] = {}
        self._files = files
        self._most = most
        self._visits: Counter[tuple[str, int]] = Counter()

    def start(self) -> None:
        sys.settrace(self._on_call)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        if frame.f_code.co_filename not in self._files:
            return None
        return self._count if self._most else self._note

    def _count(self, frame: FrameType, event: str, argument: Any) -> Any:
        self.steps += 1
        if self.steps > self._most:
            raise TooManySteps
        return self._count

    def _note(self, frame: FrameType, event: str, argument: Any) -> Any:
        self.steps += 1
        place = self._files[frame.f_code.co_filename], frame.f_lineno
        if event == "line" and self._visits[place] < _VISITS:
            self._visits[place] += 1
            scope = self.scopes.setdefault(place, {})
            scope |= {name: kind for name, kind in _kinds(frame).items() if kind != "NoneType"}
        return self._note


def _kinds(frame: FrameType) -> Kinds:
    kinds = {}
    for name, value in list(frame.f_locals.items())[:_MAX_NAMES]:
        if not name.isidentifier():
            continue
        kinds[name] = _kind(value)
        if name == "self" or type(value).__module__ == frame.f_globals.get("__name__"):
            fields = dict(getattr(value, "__dict__", {}))
            for held in ("_parameters", "_buffers", "_modules"):  # Where torch keeps attributes.
                fields |= fields[held] if isinstance(fields.get(held), dict) else {}
            for field, item in list(fields.items())[:_MAX_NAMES]:
                if field.isidentifier() and not (field.startswith("_") and "_modules" in fields):
                    kinds[f"{name}.{field}"] = _kind(item)
    return kinds


def _kind(value: object) -> str:
    torch = sys.modules.get("torch")
    if isinstance(value, np.ndarray):
        return "indices" if value.dtype.kind in "iu" else "array"
    if torch and isinstance(value, torch.Tensor):
        return "indices" if value.dtype == torch.int64 else "array"
    if isinstance(value, (bool, np.bool_)):
        return "bool"
    if isinstance(value, numbers.Real):
        return "int" if isinstance(value, numbers.Integral) else "float"
    if isinstance(value, (list, tuple)):
        return "sequence"
    return "function" if callable(value) else type(value).__name__


def kind_of(node: ast.AST, kinds: Kinds) -> str:
    """Infer an expression's kind, or return "" if it could be any."""
    if isinstance(node, (ast.Name, ast.Attribute)):
        return kinds.get(ast.unparse(node), "")
    if isinstance(node, ast.Constant):
        return _kind(node.value)
    if isinstance(node, ast.UnaryOp):
        return "bool" if isinstance(node.op, ast.Not) else kind_of(node.operand, kinds)
    if isinstance(node, ast.BinOp):
        sides = {kind_of(node.left, kinds), kind_of(node.right, kinds)}
        if sides == {"int"}:
            return "float" if isinstance(node.op, ast.Div) else "int"
        if "" in sides:
            return "array" if "array" in sides else ""
        return next((k for k in ("sequence", "array", "indices", "float") if k in sides), "")
    if isinstance(node, ast.Subscript):
        whole = kind_of(node.value, kinds)
        if ast.unparse(node.value).endswith(".shape") and not isinstance(node.slice, ast.Slice):
            return "int"
        is_slice = whole == "sequence" and isinstance(node.slice, ast.Slice)
        return whole if is_slice or whole in ("array", "indices") else ""
    if isinstance(node, ast.Call):
        name = ast.unparse(node.func)
        if name in ("list", "tuple", "sorted", "reversed"):
            return "sequence"
        return {"len": "int", "round": "int", "int": "int", "float": "float"}.get(name, "")
    if isinstance(node, _SEQUENCES):
        return "sequence"
    is_plain = isinstance(node, (ast.Compare, ast.BoolOp, ast.IfExp, ast.NamedExpr))
    return "" if is_plain else "other"
