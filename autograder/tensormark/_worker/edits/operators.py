"""Small edits that turn right tensor code into plausible wrong code."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator
from typing import Any, TypeVar

Mutation = tuple[str, ast.AST]  # The operator's name, and what replaces the node.
Node = TypeVar("Node", bound=ast.AST)

_ARITHMETIC: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
}
_COMPARISONS: dict[type, tuple[type, ...]] = {
    ast.Lt: (ast.LtE, ast.GtE),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.LtE),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
_OPPOSITES = (
    *(("sum", "mean"), ("max", "min"), ("maximum", "minimum"), ("argmax", "argmin")),
    *(("zeros", "ones"), ("zeros_like", "ones_like"), ("softmax", "log_softmax")),
    *(("rand", "randn"), ("any", "all"), ("std", "var")),
)
_CONFUSED = {
    **dict(_OPPOSITES),
    **{second: first for first, second in _OPPOSITES},
    **{"exp": "exp2", "log": "log2", "permutation": "arange", "randperm": "arange"},
}
_ACTIVATIONS = ("tanh", "relu", "gelu", "sigmoid", "softmax", "log_softmax", "dropout")
_FUNCTIONS = ("exp", "log", "log1p", "sqrt", "abs", "square", "sorted", "reversed")
# The calls that may be left out, and the name of the operator that does so.
_DROPPED = {
    **dict.fromkeys(_ACTIVATIONS, "dropped activation"),
    **dict.fromkeys(_FUNCTIONS, "dropped function"),
    **dict.fromkeys(("copy", "deepcopy", "clone", "detach"), "dropped copy"),
    **dict.fromkeys(("transpose", "t", "permute", "swapaxes"), "transpose"),
}
MODULES = {"np", "numpy", "torch", "F", "functional", "math", "copy", "self"}
AXIS_KEYWORDS = ("axis", "dim")


def mutations(node: ast.AST) -> Iterator[Mutation]:
    if isinstance(node, ast.BinOp):
        yield from _arithmetic(node)
    elif isinstance(node, ast.Call):
        yield from _call(node)
    elif isinstance(node, ast.Constant):
        yield from _constant(node)
    elif isinstance(node, ast.Subscript):
        yield from _slice(node)
    elif isinstance(node, ast.stmt):
        yield from _statement(node)
    elif isinstance(node, ast.Compare) and len(node.ops) == 1:
        for other in _COMPARISONS[type(node.ops[0])]:
            yield "comparison", with_fields(node, ops=[other()])
    elif isinstance(node, ast.BoolOp):
        yield "logic", with_fields(node, op=ast.Or() if isinstance(node.op, ast.And) else ast.And())
    elif isinstance(node, ast.UnaryOp) and isinstance(node.op, (ast.USub, ast.Not)):
        yield "sign" if isinstance(node.op, ast.USub) else "logic", node.operand
    elif isinstance(node, ast.IfExp):
        yield "logic", with_fields(node, body=node.orelse, orelse=node.body)
    elif isinstance(node, ast.Attribute) and node.attr in ("T", "mT"):
        yield "transpose", node.value


def name_of(function: ast.expr) -> str:
    return getattr(function, "attr", None) or getattr(function, "id", "")


def with_fields(node: Node, **fields: Any) -> Node:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def plus(node: ast.expr, step: int) -> ast.expr:
    return ast.BinOp(node, ast.Add() if step > 0 else ast.Sub(), ast.Constant(1))


def _arithmetic(node: ast.BinOp) -> Iterator[Mutation]:
    if swapped := _ARITHMETIC.get(type(node.op)):
        yield "arithmetic", with_fields(node, op=swapped())
    if isinstance(node.op, (ast.Add, ast.Sub, ast.Mult, ast.Div)):
        yield "dropped term", node.left
    if isinstance(node.op, (ast.Add, ast.Mult)):
        yield "dropped term", node.right
    if isinstance(node.op, ast.MatMult):
        yield "transpose", with_fields(node, right=ast.Attribute(node.right, "T"))


def _constant(node: ast.Constant) -> Iterator[Mutation]:
    if isinstance(node.value, bool):
        yield "flag", ast.Constant(not node.value)
    elif isinstance(node.value, int):
        yield "off by one", ast.Constant(node.value + 1)
        yield "off by one", ast.Constant(node.value - 1)
    elif isinstance(node.value, float):
        yield "constant", ast.Constant(2 * node.value or 1.0)


def _slice(node: ast.Subscript) -> Iterator[Mutation]:
    if isinstance(node.slice, ast.Slice):
        for name, step in (("lower", 1), ("upper", -1)):
            bound = getattr(node.slice, name)
            if bound is not None and not isinstance(bound, ast.Constant):
                moved = with_fields(node.slice, **{name: plus(bound, step)})
                yield "bounds", with_fields(node, slice=moved)


def _statement(node: ast.stmt) -> Iterator[Mutation]:
    if isinstance(node, ast.AugAssign):
        if swapped := _ARITHMETIC.get(type(node.op)):
            yield "sign", with_fields(node, op=swapped())
        yield "no accumulation", ast.copy_location(ast.Assign([node.target], node.value), node)
    is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    stores = isinstance(node, ast.Assign) and not isinstance(node.targets[0], (ast.Name, ast.Tuple))
    if is_call or stores or isinstance(node, (ast.AugAssign, ast.Break, ast.Continue)):
        yield "dropped statement", ast.Pass()


def _call(node: ast.Call) -> Iterator[Mutation]:
    function = node.func
    name = name_of(function)
    if name in _CONFUSED and isinstance(function, ast.Attribute):
        confused = with_fields(function, attr=_CONFUSED[name])
        yield f"{_CONFUSED[name]} for {name}", with_fields(node, func=confused)
    elif name in ("max", "min", "any", "all"):
        yield f"{_CONFUSED[name]} for {name}", with_fields(node, func=ast.Name(_CONFUSED[name]))

    owner = function.value if isinstance(function, ast.Attribute) else None
    is_method = owner is not None and ast.unparse(owner).rpartition(".")[2] not in MODULES
    subject = owner if is_method else next(iter(node.args), None)
    if name in _DROPPED and subject is not None:
        yield _DROPPED[name], subject

    if name == "range" and node.args:
        stop = min(len(node.args) - 1, 1)
        for step in (-1, 1):
            bounds = [plus(arg, step) if i == stop else arg for i, arg in enumerate(node.args)]
            yield "bounds", with_fields(node, args=bounds)
    for keyword in node.keywords:
        others = [other for other in node.keywords if other is not keyword]
        if keyword.arg in AXIS_KEYWORDS:
            axis = ast.Constant(-1 if ast.unparse(keyword.value) == "0" else 0)
            moved = [with_fields(k, value=axis) if k is keyword else k for k in node.keywords]
            yield "axis", with_fields(node, keywords=moved)
        elif keyword.arg in ("keepdims", "keepdim"):
            yield "keepdims", with_fields(node, keywords=others)
