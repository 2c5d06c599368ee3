"""Small edits that may turn wrong code into right code, by changing what is there."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from tensormark._worker.edits.neighbours import KEYWORDS, NEIGHBOURS, REDUCTIONS, STRINGS
from tensormark._worker.edits.operators import AXIS_KEYWORDS, mutations, name_of, with_fields
from tensormark._worker.edits.scopes import NUMERIC, Kinds, kind_of

_BASIC = (ast.Add, ast.Sub, ast.Mult, ast.Div)
_OTHER_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Mult: (*_BASIC, ast.MatMult, ast.Pow),
    ast.Div: (*_BASIC, ast.FloorDiv),
    ast.FloorDiv: (ast.Div, ast.Mod),
    ast.MatMult: (ast.Mult,),
    ast.BitXor: (ast.Pow,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.Add: _BASIC,
    ast.Sub: _BASIC,
}
_UPDATED = (*NUMERIC, "sequence")  # The kinds of value that `+=` may have been meant for.
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)


@dataclass(frozen=True)
class Vocabulary:
    """What one statement could have used."""

    kinds: Kinds
    known: set[str]  # The module's own names and Python's, which are not variables here.
    functions: dict[str, int]  # The module's, with how many parameters each has.
    strings: list[str]  # The keys that the code around it uses.
    library: str  # "np" or "torch", as the module calls it, or "".

    def of_kind(self, *kinds: str) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind in kinds]


def parse(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def replacements(node: ast.AST, words: Vocabulary) -> Iterator[ast.AST]:
    """Yield what could stand in a node's place."""
    yield from (changed for _, changed in mutations(node))
    if isinstance(node, (ast.Name, ast.Attribute)):
        yield from _other_names(node, words)
    elif isinstance(node, ast.Constant):
        yield from _other_constants(node.value, words)
    elif isinstance(node, ast.BinOp):
        yield from _other_arithmetic(node)
    elif isinstance(node, ast.Call):
        yield from _other_functions(node, words)
        yield from _other_arguments(node, words)
    elif isinstance(node, ast.Compare) and isinstance(node.ops[0], _ORDERINGS):
        yield from (with_fields(node, ops=[one(), *node.ops[1:]]) for one in _ORDERINGS)
    elif isinstance(node, ast.Tuple):
        yield from (with_fields(node, elts=swapped) for swapped in _swaps(node.elts))
    elif isinstance(node, ast.BoolOp):
        yield from node.values
    elif isinstance(node, ast.IfExp):
        yield from (node.body, node.orelse)
    elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
        yield node.value
        if isinstance(node.slice, ast.Constant):
            yield from map(parse, words.of_kind(*NUMERIC))
    elif isinstance(node, ast.UnaryOp):
        yield node.operand
    elif isinstance(node, ast.Slice):
        yield ast.Slice(node.upper, node.lower, node.step)
        yield from (ast.Slice(None, node.upper, node.step), ast.Slice(node.lower, None, node.step))
    elif isinstance(node, (ast.Assign, ast.AugAssign)):
        yield from _other_assignments(node, words)
    elif isinstance(node, (ast.Break, ast.Continue)):
        yield from (ast.Break(), ast.Continue())


def _swaps(items: list[ast.expr]) -> Iterator[list[ast.expr]]:
    for first, second in itertools.combinations(range(len(items[:5])), 2):
        swapped = list(items)
        swapped[first], swapped[second] = items[second], items[first]
        yield swapped


def _applied(call: ast.Call, first: ast.expr) -> ast.Call:
    return with_fields(call, args=[first, *call.args[1:]])


def _other_names(node: ast.Name | ast.Attribute, words: Vocabulary) -> Iterator[ast.AST]:
    text = ast.unparse(node)
    if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
        return  # Renaming a result would only mend a wrong name in a later line.
    if kind := words.kinds.get(text):
        names = words.of_kind(kind) if text != "self" else []
    elif text in words.functions:
        names = [name for name, n in words.functions.items() if n == words.functions[text]]
    else:  # A name that is not bound is misspelt, unless this statement binds it.
        is_variable = text not in words.known if "." not in text else text.startswith("self.")
        names = list(words.kinds) if is_variable and isinstance(node.ctx, ast.Load) else []
    for name in names:
        yield with_fields(parse(name), ctx=node.ctx)
    if kind == "int" and isinstance(node.ctx, ast.Load):
        yield from (parse(f"len({name})") for name in words.of_kind("array", "indices", "sequence"))
    if kind in ("int", "float", "bool") and isinstance(node.ctx, ast.Load):
        yield from map(ast.Constant, {"int": (0, 1), "float": (0.0, 1.0)}.get(kind, (True, False)))
    if isinstance(node, ast.Attribute) and node.attr == "size":
        yield ast.Call(ast.Name("len", ast.Load()), [node.value], [])


def _other_constants(value: object, words: Vocabulary) -> Iterator[ast.AST]:
    if isinstance(value, bool):
        yield from map(parse, words.of_kind("bool"))
    elif isinstance(value, (int, float)):
        usual = (0, 1, 2, -1, 0.5) if isinstance(value, int) else (0.0, 1.0, 2.0, 0.5, value / 2)
        yield from map(ast.Constant, (*usual, -value))
        yield from map(parse, words.of_kind("int", "float"))
        if value <= 0:  # What a mask puts in before a softmax.
            yield parse("float('-inf')")
        if value > 2:  # A size that is right for one batch.
            yield from (parse(f"len({name})") for name in words.of_kind("array", "indices"))
    elif isinstance(value, str):
        others = words.strings if value in words.strings else STRINGS.get(value, [])
        yield from map(ast.Constant, others)


def _other_arithmetic(node: ast.BinOp) -> Iterator[ast.AST]:
    left, right, operator = node.left, node.right, node.op
    yield from (with_fields(node, op=one()) for one in _OTHER_OPERATORS.get(type(operator), ()))
    yield from (left, right)
    if not isinstance(operator, ast.Mult):
        yield with_fields(node, left=right, right=left)
    # Brackets in another place.
    if isinstance(left, ast.BinOp):
        yield ast.BinOp(left.left, left.op, ast.BinOp(left.right, operator, right))
        yield ast.BinOp(ast.BinOp(left.left, operator, right), left.op, left.right)
        yield ast.BinOp(ast.BinOp(left.left, left.op, right), operator, left.right)
    if isinstance(right, ast.BinOp):
        yield ast.BinOp(ast.BinOp(left, operator, right.left), right.op, right.right)
    if isinstance(left, ast.Call) and left.args:
        yield _applied(left, ast.BinOp(left.args[0], operator, right))
    # The two weights of an average, or any two factors, the other way round.
    if isinstance(left, ast.BinOp) and isinstance(right, ast.BinOp):
        first, second = with_fields(left, left=right.left), with_fields(right, left=left.left)
        yield with_fields(node, left=first, right=second)


def _other_functions(node: ast.Call, words: Vocabulary) -> Iterator[ast.AST]:
    function, name = node.func, name_of(node.func)
    field = "attr" if isinstance(function, ast.Attribute) else "id"
    for other in NEIGHBOURS.get(name, ()):
        yield with_fields(node, func=with_fields(function, **{field: other}))
    if name in ("int", "floor", "ceil"):
        yield with_fields(node, func=parse("round"))
    if name == "len" and node.args:
        for part in ("size", "shape[-1]"):
            yield parse(f"({ast.unparse(node.args[0])}).{part}")
        yield from map(parse, words.of_kind("int"))
    if node.args and not isinstance(inner := node.args[0], ast.Starred):
        yield inner
        if isinstance(inner, ast.BinOp):  # As in sqrt(v + eps) for sqrt(v) + eps.
            yield with_fields(inner, left=_applied(node, inner.left))
        if isinstance(inner, ast.UnaryOp):
            yield with_fields(inner, operand=_applied(node, inner.operand))
        if isinstance(inner, ast.Call) and inner.args:  # Two functions in the other order.
            yield _applied(inner, _applied(node, inner.args[0]))
    if isinstance(function, ast.Attribute) and ast.unparse(function.value) not in words.known:
        yield function.value


def _other_arguments(node: ast.Call, words: Vocabulary) -> Iterator[ast.AST]:
    name, given = name_of(node.func), {keyword.arg for keyword in node.keywords}
    yield from (with_fields(node, args=swapped) for swapped in _swaps(node.args))
    if len(node.args) > 1:
        yield with_fields(node, args=node.args[:-1])
    for keyword in node.keywords:
        yield with_fields(node, keywords=[one for one in node.keywords if one is not keyword])
    options = dict(KEYWORDS.get(name, {}))
    if name == "choice":
        options["p"] = words.of_kind("array")
    if name in REDUCTIONS:
        is_torch = words.library == "torch"
        axis = next((one for one in AXIS_KEYWORDS if one in given), "dim" if is_torch else "axis")
        options[axis] = ["0", "1", "-1", *words.of_kind("int", "sequence")]
        options["keepdim" if is_torch else "keepdims"] = ["True"]
        if not node.keywords:
            both = [ast.keyword(axis, parse("-1")), ast.keyword("keepdims", parse("True"))]
            yield with_fields(node, keywords=both)
    for option, values in options.items():
        others = [keyword for keyword in node.keywords if keyword.arg != option]
        for value in values:
            yield with_fields(node, keywords=[*others, ast.keyword(option, parse(value))])
    if name in words.functions and len(node.args) + len(given) < words.functions[name]:
        yield from (with_fields(node, args=[*node.args, parse(one)]) for one in words.kinds)


def _other_assignments(node: ast.Assign | ast.AugAssign, words: Vocabulary) -> Iterator[ast.AST]:
    target = node.targets[0] if isinstance(node, ast.Assign) else node.target
    if not isinstance(target, (ast.Name, ast.Attribute, ast.Subscript)):
        return
    place, value = ast.unparse(target), f"({ast.unparse(node.value)})"
    options = []
    if isinstance(node, ast.AugAssign):
        yield from (with_fields(node, op=one()) for one in _BASIC)
        yield ast.Assign([target], ast.BinOp(parse(place), node.op, node.value))
    elif isinstance(target, ast.Subscript) or kind_of(target, words.kinds) in _UPDATED:
        options += [f"{place} {sign}= {value}" for sign in "+-*"]
        options += [f"{place}[...] = {value}", "pass"]
    if isinstance(target, ast.Subscript) and not isinstance(target.slice, (ast.Slice, ast.Tuple)):
        whole, index = ast.unparse(target.value), ast.unparse(target.slice)
        if kind_of(target.value, words.kinds) != "array":
            options.append(f"{place} = {whole}.get({index}, 0) + {value}")
        elif words.library:
            options.append(f"{words.library}.add.at({whole}, {index}, {value})")
    yield from (ast.parse(option).body[0] for option in options)
