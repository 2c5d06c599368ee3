"""Rewrite a function so that each of its statements reports to the tracer.

    def f(x):           def f(x):
        y = x + 1           with START("m.f", 1) as NOTES:
        return y                y = x + 1
                                NOTES.made(0, y)
                                return NOTES.gave(1, y)

`sys.settrace` would not do, since it cannot see a value that no variable holds.
"""

from __future__ import annotations

import ast
from typing import Any, NamedTuple

from tensormark._worker.edits.operators import name_of

START, NOTES = "_tensormark_start_", "_tensormark_notes_"
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_OWN_SCOPES = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.Lambda)
_LEAVE_THE_GRAPH = {"detach", "data", "item", "numpy", "tolist", "tensor", "no_grad"}


class ProbedStatement(NamedTuple):
    line: int
    last_line: int  # Of a statement with a body, that of its heading.
    function: str
    made: list[str]  # What it assigns to, as typed.
    reads: list[str]  # The variables and attributes in it.
    leaves_the_graph: bool  # Whether it names a way in which torch drops a gradient.
    may_be_for_effect: bool  # Whether it is a call that is not made for its result alone.


def add_probes(function: ast.FunctionDef, name: str, statements: list[ProbedStatement]) -> None:
    """Each probe passes on its statement's place in `statements`, to which it is added."""
    body: list[ast.stmt] = []
    for statement in function.body[ast.get_docstring(function) is not None :]:
        body += _with_probe(statement, name, statements)
    block = _parsed_at(function, f"with {START}({name!r}, {function.lineno}) as {NOTES}: pass")
    block.body = body or block.body
    function.body = [block]


def _with_probe(node: Any, function: str, statements: list[ProbedStatement]) -> list[ast.stmt]:
    if isinstance(node, ast.FunctionDef):
        add_probes(node, f"{function}.{node.name}", statements)
        return [node]
    if isinstance(node, (ast.ClassDef, ast.AsyncFunctionDef, ast.Global, ast.Nonlocal, ast.Pass)):
        return [node]
    targets, index = _targets(node), len(statements)
    statements.append(_describe(node, function, targets))
    copies = [_parsed_at(node, ast.unparse(one)).value for one in targets]
    for field in ("value", "test", "iter"):
        if (expression := getattr(node, field, None)) and not isinstance(expression, _OWN_SCOPES):
            _PartProbes().generic_visit(expression)
    _probe_blocks(node, function, statements)

    def probe(method: str, *values: ast.expr) -> ast.Call:
        call: ast.Call = _parsed_at(node, f"{NOTES}.{method}({index})").value
        call.args += values
        return call

    def as_statement(call: ast.Call) -> ast.stmt:
        return ast.copy_location(ast.Expr(call), call)

    made = as_statement(probe("made", *copies))
    if isinstance(node, (ast.If, ast.While)):
        node.test = probe("tested", node.test)
        return [node]
    if isinstance(node, ast.Return) and node.value:
        node.value = probe("gave", node.value)
        return [node]
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Yield) and node.value.value:
        node.value.value = probe("gave", node.value.value)
        return [node]
    if isinstance(node, ast.Expr):
        return [as_statement(probe("ran")), as_statement(probe("dropped", node.value, *copies))]
    if isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign)):
        return [node, made]
    if isinstance(node, ast.For):
        node.body.insert(0, made)
    return [as_statement(probe("ran")), node]


class _PartProbes(ast.NodeTransformer):
    """Has the parts of an expression report, for when the operation that takes them raises."""

    def visit(self, node: Any) -> Any:
        if isinstance(node, _OWN_SCOPES):
            return node  # Its parts take other values at each turn.
        is_part = isinstance(node, (ast.Call, ast.BinOp, ast.Subscript, ast.Compare))
        if not is_part or isinstance(getattr(node, "ctx", None), ast.Store):
            return self.generic_visit(node)
        call = _parsed_at(node, f"{NOTES}.part({ast.unparse(node)!r})").value
        call.args.append(self.generic_visit(node))
        return call


def _probe_blocks(node: Any, function: str, statements: list[ProbedStatement]) -> None:
    for field in _BLOCKS:
        block = getattr(node, field, [])
        if field in ("handlers", "cases"):
            for branch in block:
                _probe_blocks(branch, function, statements)
        else:
            block[:] = [new for old in block for new in _with_probe(old, function, statements)]


def _parsed_at(at: Any, statement: str) -> Any:
    new = ast.parse(statement).body[0]
    for part in ast.walk(new):
        if hasattr(part, "lineno"):  # The others, such as `Store`, are shared by all trees.
            vars(part).update(lineno=at.lineno, col_offset=at.col_offset)
            vars(part).update(end_lineno=at.lineno, end_col_offset=at.col_offset)
    return new


def _targets(node: Any) -> list[ast.expr]:
    """Return what a statement changes, in forms that can be read again without any effect."""
    if isinstance(node, ast.Expr):  # A method may change its owner, as a list's `append` does.
        owner = getattr(getattr(node.value, "func", None), "value", None)
        return [owner] if owner and _is_plain(owner) else []
    if isinstance(node, ast.AnnAssign) and not node.value:
        return []
    assigns = isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.For))
    pending, found = list(getattr(node, "targets", None) or [node.target]) if assigns else [], []
    while pending:
        target = pending.pop(0)
        if isinstance(target, (ast.Tuple, ast.List)):
            pending[:0] = target.elts
        elif _is_plain(target):
            found += [] if ast.unparse(target) == "_" else [target]
        elif isinstance(target, (ast.Starred, ast.Subscript)):
            pending.insert(0, target.value)
    return found


def _is_plain(node: ast.expr) -> bool:
    effects = (ast.Call, ast.NamedExpr, ast.Starred, ast.Yield, ast.Await)
    return not any(isinstance(part, effects) for part in ast.walk(node))


def _describe(node: Any, function: str, targets: list[ast.expr]) -> ProbedStatement:
    own = [value for field, value in ast.iter_fields(node) if field not in _BLOCKS]
    roots = [one for value in own for one in (value if isinstance(value, list) else [value])]
    parts = [part for root in roots if isinstance(root, ast.AST) for part in ast.walk(root)]
    named = [one for one in parts if isinstance(one, (ast.Name, ast.Attribute)) and _is_plain(one)]
    named.sort(key=lambda one: (one.lineno, one.col_offset))
    is_read = isinstance(node, ast.AugAssign)
    reads = [ast.unparse(one) for one in named if is_read or isinstance(one.ctx, ast.Load)]
    has_body = hasattr(node, "body") or hasattr(node, "cases")
    last = max([node.lineno, *(getattr(part, "end_lineno", 0) for part in parts)])
    return ProbedStatement(
        node.lineno,
        last if has_body else node.end_lineno,
        function,
        [ast.unparse(target) for target in targets],
        list(dict.fromkeys(reads)),
        any(getattr(part, "attr", "") in _LEAVE_THE_GRAPH for part in parts),
        _may_be_for_effect(getattr(node, "value", None)),
    )


def _may_be_for_effect(value: ast.expr | None) -> bool:
    """torch ends the name of an operation in place with `_`. numpy takes `out`."""
    if not isinstance(value, ast.Call):
        return False
    name = name_of(value.func)
    writes = any(keyword.arg in ("out", "inplace") for keyword in value.keywords)
    return writes or name.endswith("_") or name.startswith(("pop", "setdefault", "next", "heap"))
