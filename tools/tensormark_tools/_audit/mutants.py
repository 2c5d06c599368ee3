"""Generate mutants of an assignment's solution regions, and read the waivers for them."""

from __future__ import annotations

import ast
import difflib
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from tensormark._source.definitions import functions, variables
from tensormark._source.parsing import parse
from tensormark._worker.edits.operators import AXIS_KEYWORDS, Mutation, mutations
from tensormark_tools._course.config import Format, Table, read_toml
from tensormark_tools._course.source import AssignmentSource

# Keywords whose values have operators of their own, or only check or move data.
_LEFT_ALONE = (*AXIS_KEYWORDS, "keepdims", "keepdim", "strict", "non_blocking")
_Node = ast.expr | ast.stmt


@dataclass(frozen=True)
class Mutant:
    function: str  # As `module.function` or `module.variable`, or the module alone.
    change: str  # "before -> after". With `function`, it names the mutant in a waiver.
    operator: str
    file: str
    text: str
    diff: str

    @property
    def waivers(self) -> set[tuple[str, str]]:
        """The functions and changes of the waivers that would cover it."""
        return {(self.function, self.change), (self.function, "")}


class Waiver(Table):
    function: str
    change: str = ""  # Without one, it covers all of the function.
    reason: Annotated[str, Field(pattern=r"\S")]


class Waivers(Table):
    format: Format
    waivers: list[Waiver] = Field(default_factory=list)


def read_waivers(source: AssignmentSource) -> set[tuple[str, str]]:
    """Return the function and the change of each."""
    path = source.layout.solution / "waivers.toml"
    waivers = read_toml(path, Waivers).waivers if path.exists() else []
    return {(waiver.function, waiver.change) for waiver in waivers}


def generate_mutants(source: AssignmentSource) -> list[Mutant]:
    def of(file: str, text: str) -> list[Mutant]:
        inputs = [sys.version, text, *source.config.pythonpath, *source.stripped[file].variables]
        return source.cache.remember(
            f"mutants of {file}", inputs, lambda: [*_mutants_of(file, source)]
        )

    return [mutant for file, text in source.reference.items() for mutant in of(file, text)]


def _mutants_of(file: str, source: AssignmentSource) -> Iterator[Mutant]:
    text, regions = source.reference[file], source.stripped[file].regions
    tree = parse(text)
    defined = list(functions(tree))
    seen, uses = {ast.dump(tree)}, Counter[tuple[str, str]]()
    for node in _walk(tree):
        region = next((one for one in regions if one.first < node.lineno < one.last), None)
        if region is None:
            continue
        inside = (name for name, f in defined if f.lineno <= node.lineno <= (f.end_lineno or 0))
        answers = [name for name in region.variables if name in source.stripped[file].variables]
        owner = [*inside] or _answer_at(node.lineno, tree, answers)
        function = ".".join([source.assignment.module_name(file), *owner])
        in_graph = "torch" in text and function.endswith(".forward")
        for target, (operator, replacement) in _edits_at(node, in_graph, bool(answers)):
            mutated, shape = _substitute(text, target, replacement)
            if shape in seen:
                continue
            seen.add(shape)
            change = f"{ast.unparse(target)} -> {ast.unparse(replacement)}"
            uses[function, change] += 1
            repeat = f" #{uses[function, change]}" if uses[function, change] > 1 else ""
            diff = difflib.unified_diff(text.split("\n"), mutated.split("\n"), n=0, lineterm="")
            yield Mutant(function, change + repeat, operator, file, mutated, "\n".join([*diff][2:]))


def _answer_at(line: int, tree: ast.Module, answers: list[str]) -> list[str]:
    """Return the variable that a line of a region works towards, if the region has one."""
    around = (node for node in tree.body if node.lineno <= line <= (node.end_lineno or 0))
    bound = [name for node in around for name in variables(node) if name in answers]
    return bound[:1] or answers[-1:]


def _walk(node: ast.AST) -> Iterator[_Node]:
    """Yield nodes in source order, but none that only annotate or report an error."""
    if isinstance(node, (ast.Raise, ast.Assert, ast.JoinedStr, ast.arg)):
        return
    if isinstance(node, ast.keyword) and node.arg in _LEFT_ALONE:
        return
    if isinstance(node, (ast.expr, ast.stmt)):
        yield node
    annotations = (getattr(node, "annotation", None), getattr(node, "returns", None))
    for child in ast.iter_child_nodes(node):
        if child not in annotations:
            yield from _walk(child)


def _edits_at(node: _Node, in_graph: bool, is_answer: bool) -> Iterator[tuple[_Node, Mutation]]:
    yield from ((node, edit) for edit in mutations(node))
    if in_graph and isinstance(node, (ast.Assign, ast.Return)) and node.value:
        yield node.value, ("detach", ast.Call(ast.Attribute(node.value, "detach"), [], []))
    # An answer may be a word, as in `choice = "b"`.
    word = node.value if is_answer and isinstance(node, (ast.Assign, ast.AnnAssign)) else None
    if isinstance(word, ast.Constant) and isinstance(word.value, str):
        yield word, ("constant", ast.Constant("something else"))


def _substitute(text: str, node: _Node, replacement: ast.AST) -> tuple[str, str]:
    """Return the text with only that node changed, and a dump of its tree."""
    lines = [line + b"\n" for line in text.encode().split(b"\n")]  # Columns count bytes.
    before = b"".join([*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]])
    last = node.end_lineno or node.lineno
    after = b"".join([lines[last - 1][node.end_col_offset :], *lines[last:]])[:-1]
    new = ast.unparse(replacement)
    plain, safe = (before.decode() + one + after.decode() for one in (new, f"({new})"))
    shape = ast.dump(parse(safe if isinstance(node, ast.expr) else plain))
    try:
        return plain if ast.dump(parse(plain)) == shape else safe, shape
    except SyntaxError:
        return safe, shape
