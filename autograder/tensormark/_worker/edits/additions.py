"""Small edits that supply what was left out: a sign, a factor, a term or a function."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from tensormark._worker.edits.operators import name_of
from tensormark._worker.edits.repairs import Vocabulary, parse
from tensormark._worker.edits.scopes import NUMERIC, kind_of

_FUNCTIONS = ("sqrt", "abs", "exp", "log")
_SUMS = (ast.Add, ast.Sub)


def additions(
    node: ast.expr, parent: ast.AST, statement: ast.stmt, words: Vocabulary
) -> Iterator[ast.expr]:
    """Yield expressions that hold `node`, and something more."""
    text = f"({ast.unparse(node)})"
    forms = _forms(node, parent, words)
    if _only_renames(statement, node):
        # `self.lr = -lr` would mend a wrong sign in a later line, and is never what was meant.
        forms = iter(["$.copy()", "$.clone()"])
    is_index = any(isinstance(item, ast.Slice) for item in getattr(node, "elts", ()))
    if not is_index:  # `:, None` is no expression outside its brackets.
        yield from (parse(form.replace("$", text)) for form in forms)


def _only_renames(statement: ast.stmt, node: ast.expr) -> bool:
    """Tell whether the statement just gives this value a name, as `w = params["w"]` does."""
    if not isinstance(statement, ast.Assign) or isinstance(statement.targets[0], ast.Subscript):
        return False
    is_entry = isinstance(getattr(node, "slice", None), (ast.Constant, ast.JoinedStr))
    is_value = node in getattr(statement.value, "elts", [statement.value])
    return is_value and (is_entry or isinstance(node, (ast.Name, ast.Attribute)))


def _forms(node: ast.expr, parent: ast.AST, words: Vocabulary) -> Iterator[str]:
    """In each form, `$` stands for the expression."""
    kind = kind_of(node, words.kinds)
    is_name = isinstance(node, (ast.Name, ast.Attribute))
    if node is getattr(parent, "test", None) or kind == "bool":
        yield "not $"
    elif isinstance(parent, (ast.For, ast.comprehension)):
        yield from ("reversed($)", "reversed(list($))", "sorted($)", "$[1:]", "$[:-1]")
    elif kind == "sequence":
        yield from ("$[::-1]", "$[1:]", "$[:-1]", "list($)")
    elif kind == "dict":
        yield "$.copy()"
    elif kind == "int" and not isinstance(node, ast.Constant):
        yield from ("$ + 1", "$ - 1", "-$", "$ * 2", "max($, 0)")
        if not is_name or isinstance(parent, ast.Slice):
            yield from _joined("+-*", words.of_kind("int"))
    elif kind in (*NUMERIC, "") and not isinstance(node, ast.Constant):
        yield from _around(node, parent, kind, words)
        if _is_term(node, parent, words):
            yield from _beside(words)


def _around(node: ast.expr, parent: ast.AST, kind: str, words: Vocabulary) -> Iterator[str]:
    yield from ("-$", "$ ** 2", "1 - $")
    if kind != "float":
        yield from ("$.T", "$.copy()")
    if isinstance(parent, (ast.BinOp, ast.Subscript, ast.Call)) and kind in ("array", "indices"):
        yield "$[:, None]"
    if kind == "indices" or not (kind or isinstance(parent, (ast.BinOp, ast.Call))):
        yield from ("$ + 1", "$ - 1", "$[::-1]")
    if library := words.library:
        yield from (f"{library}.{function}($)" for function in _FUNCTIONS)
    if words.library == "torch":
        yield from ("$.detach()", "~$")
    if isinstance(parent, ast.Call) and name_of(parent.func) == "exp":
        yield f"$ - {words.library or 'np'}.amax($, axis=-1, keepdims=True)"
    if not isinstance(parent, ast.BinOp):  # A whole step was left out.
        yield from (f"{name}($)" for name, count in words.functions.items() if count == 1)
        yield from (f"{name}($)" for name in words.of_kind("function") if name != "self")


def _is_term(node: ast.expr, parent: ast.AST, words: Vocabulary) -> bool:
    """A factor anywhere in a product is the same, so only whole terms and arguments get one."""
    if isinstance(parent, ast.BinOp):
        is_divisor = isinstance(parent.op, ast.Div) and node is parent.right
        return isinstance(parent.op, _SUMS) or is_divisor
    if isinstance(parent, ast.Call):
        is_sum = isinstance(node, ast.BinOp) and isinstance(node.op, _SUMS)
        name = name_of(parent.func)
        return name not in ("float", "len") and not (is_sum and name in ("sum", "mean"))
    return not isinstance(parent, (ast.UnaryOp, ast.Attribute, ast.Subscript, ast.Compare))


def _beside(words: Vocabulary) -> Iterator[str]:
    arrays, floats = words.of_kind("array"), words.of_kind("float")
    yield from ("$ * 2", "$ / 2")
    yield from _joined("*/+-", [*arrays, *floats])
    yield from _joined("*/", words.of_kind("int"))
    yield from _joined("*/", [f"(1 - {name})" for name in floats])
    if words.library == "torch":  # The scales of attention, and of a temperature.
        roots = [f"{name} ** 0.5" for name in words.of_kind("int")]
        yield from _joined("/", [*roots, *(f"{name}.shape[-1] ** 0.5" for name in arrays[:3])])
        yield from _joined("*", [f"{name} ** 2" for name in floats])
    yield from _joined("*/", [f"len({name})" for name in words.of_kind("array", "indices")[:3]])


def _joined(operators: str, others: list[str]) -> Iterator[str]:
    return (f"$ {operator} {other}" for other in others for operator in operators)
