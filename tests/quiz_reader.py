"""Read a quiz's sheets as a student would, and work the questions out in plain Python."""

import ast
import builtins
import html
import re
import textwrap
from collections import defaultdict
from dataclasses import dataclass

import numpy as np


@dataclass
class Printed:
    kind: str
    facts: dict[str, str]
    lines: list[tuple[int, str]]
    options: list[tuple[int, str]]
    asked: list[tuple[str, str, int]]  # An expression, "in" or "after" its line, and that line.
    outcome: str


def read_sheets(page):
    """Return each sheet's questions, by its heading."""
    sheets = {}
    for sheet in page.split('<section class="sheet">')[1:]:
        head, *questions = sheet.split('<div class="question">')
        sheets[_all("<h1>(.*)</h1>", head)[0]] = list(map(_read_question, questions))
    return sheets


def _all(pattern, text):
    return [html.unescape(one) for one in re.findall(pattern, text)]


def _read_question(text):
    def block(name):
        found = re.search(f'<pre class="{name}">(.*?)</pre>', text, re.S)
        return _all("<span>(.*)</span>", found[1]) if found else []

    options = [re.match(r"\w\. Line (\d+) becomes: (.*)", one) for one in block("code options")]
    return Printed(
        "change" if options else _all(r"What is the (\w+)", text)[0],
        dict(line.split(" = ", 1) for line in block("values")),
        [(int(line[:4]), line[6:]) for line in block("code")],
        [(int(one[1]), one[2]) for one in options],
        [_read_asked(one) for one in re.findall('<p class="ask">(.*)</p>', text)],
        "".join(_all("come out as <code>(.*)</code>", text)),
    )


def _read_asked(text):
    if returned := re.search(r"what line (\d+) returns", text):
        return "", "in", int(returned[1])
    found = re.search(r'"asked">(.*?)</code> (in|after) .*?line (\d+)', text)
    return html.unescape(found[1]), found[2], int(found[3])


def agrees(question, answer, module):
    """Tell whether the key's answer is right. `module` is the student's file, for its imports."""
    results = [_run(question, asked, module) for asked in question.asked]
    parts = [part.split(") ", 1)[1] for part in answer.split("; ")] if ";" in answer else [answer]
    if question.kind == "shape":
        return [str(tuple(one.shape)) for one in results] == parts
    if question.kind == "value":
        return all(_is_same(*pair) for pair in zip(results, parts, strict=True))
    changed = [_run(question, question.asked[0], module, option) for option in question.options]
    fitting = ["ABCD"[n] for n, one in enumerate(changed) if _is_same(one, question.outcome)]
    return fitting == [answer] and not _is_same(results[0], question.outcome)


def _is_same(value, text):
    def entries(one):
        if hasattr(one, "tolist"):
            return entries(one.tolist())
        return list(map(entries, one)) if isinstance(one, list) else round(float(one), 4)

    return entries(value) == entries(ast.literal_eval(text))


class _Holder(defaultdict):
    """Stands for `self`, or whatever else the lines only store things in."""

    def __init__(self):
        super().__init__(_Holder)

    def __getattr__(self, name):
        return self[name]

    __hash__ = object.__hash__


def _run(question, asked, module, option=None):
    numbers = [number for number, _ in question.lines]
    tree = ast.parse(textwrap.dedent("\n".join(text for _, text in question.lines)))
    names = {text: f"fact_{number}" for number, text in enumerate(question.facts)}

    class Change(ast.NodeTransformer):
        def visit(self, node):
            is_simple = isinstance(node, ast.stmt) and not hasattr(node, "body")
            if is_simple and option and numbers[node.lineno - 1] == option[0]:
                return ast.parse(option[1]).body[0]
            return self.generic_visit(node)

    class State(ast.NodeTransformer):
        def visit(self, node):
            if isinstance(node, ast.expr) and ast.unparse(node) in names:
                return ast.Name(names[ast.unparse(node)])
            if isinstance(node, ast.keyword) and node.arg == "device":
                return None
            return self.generic_visit(node)

    target, when, line = asked
    count = sum(numbers[one.lineno - 1] <= line for one in tree.body)
    body = Change().visit(tree).body[:count]
    if when == "in":
        last = body.pop()
    body.append(ast.parse(f"_answer = {target or ast.unparse(last.value)}").body[0])
    program = ast.unparse(State().visit(ast.Module(body, [])))
    used = {node.id for node in ast.walk(ast.parse(program)) if isinstance(node, ast.Name)}
    scope = {name: _Holder() for name in used if not hasattr(builtins, name)}
    for line in re.findall(r"(?m)^\s*((?:from|import) (?:numpy|torch|math|itertools)\b.*)", module):
        exec(line, scope)
    scope |= {names[text]: eval(value, dict(_MAKERS)) for text, value in question.facts.items()}
    exec(program, scope)
    return scope["_answer"]


def _array(entries=None, shape=None, dtype=None):
    if shape is None:
        return np.array(entries)
    return np.random.default_rng(0).uniform(0.1, 1.9, shape).astype(dtype)


def _torch():
    import torch

    return torch


def _tensor(*args, **kwargs):
    array = _array(*args, **kwargs)
    return _torch().tensor(array.astype("float32") if array.dtype == float else array)


_MAKERS = {
    "array": _array,
    "tensor": _tensor,
    "Linear": lambda *sizes: _torch().nn.Linear(*sizes),
    "Embedding": lambda *sizes: _torch().nn.Embedding(*sizes),
}
