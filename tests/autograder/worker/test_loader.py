"""Healthy modules import as in Python; damaged ones keep what can be kept."""

import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tensormark._worker import state
from tensormark._worker.loading.loader import Loader, compile_statements
from tensormark._worker.loading.repair import repair

HEALTHY = '''"""The docstring."""
from __future__ import annotations
import os.path, math as maths
from dataclasses import dataclass
"A stray string."
TEXT = """
def not_code(:
"""
TABLE = [
1, 2,
]
try:
    import not_installed
except ImportError:
    not_installed = None
count: Undefined = 1; count += 1


def first(
    x,
):
    """Mentions def and class."""
    return x + 1


@dataclass
class Point:
    x: int = 3

    def left(self):
        total = self.x
        return total - 1

    @property
    def right(self):
        total = self.x
        return total + 1


def second(x):
    total = x
    if x:
        total += 2
    return total


def last():
    return 9
'''
USES = {"first": "first(1)", "left": "Point().left()", "right": "Point().right"}
USES |= {"second": "second(1)", "last": "last()"}
LINES = HEALTHY.split("\n")
BODY_LINES = {
    "first": ["    return x + 1"],
    "left": ["        return total - 1"],
    "right": ["        return total + 1"],
    "second": ["    total = x", "    if x:", "        total += 2", "    return total"],
}
TYPOS = [" (", " )", " [", " '", ' """', " +", " $", " = = 1", " \\ x", " “a”", " lambda"]


def run_source(source):
    namespace = {"__name__": __name__}
    exec(compile(source, "m.py", "exec"), namespace)
    return namespace


def working(source):
    namespace = run_source(repair(source, "m.py")[0])
    results = {}
    for name, use in USES.items():
        try:
            results[name] = eval(use, namespace)
        except SyntaxError as error:
            results[name] = f"line {error.lineno}"
    return results, namespace


def test_a_healthy_module_is_what_python_would_make(tmp_path):
    (tmp_path / "work.py").write_text(HEALTHY)
    with state.preserved(str(tmp_path)):
        loader = Loader(
            str(tmp_path), str(tmp_path), {"work.py": "work.py"}, {"work.py": ["first"]}
        )
        incidents = loader.import_all([])
        loaded = vars(sys.modules["work"])
    plain = run_source(HEALTHY)
    assert incidents == []
    assert {name for name in loaded if name[0] != "_"} == {name for name in plain if name[0] != "_"}
    for name in ("__doc__", "__annotations__", "TEXT", "TABLE", "count", "not_installed"):
        assert loaded[name] == plain[name]
    assert loaded["second"].__code__.co_firstlineno == plain["second"].__code__.co_firstlineno


@pytest.mark.parametrize("typo", TYPOS)
def test_a_typo_costs_only_its_function(typo):
    right, _ = working(HEALTHY)
    for name, lines in BODY_LINES.items():
        for line in lines:
            number = LINES.index(line) + 1
            damaged = "\n".join([*LINES[: number - 1], line + typo, *LINES[number:]])
            results, namespace = working(damaged)
            assert results == {**right, name: f"line {number}"}
            assert namespace["last"].__code__.co_firstlineno == LINES.index("def last():") + 1


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("    return total\n", "return total\n", "second"),
        ("    total = x\n", "total = x\n", "second"),
        ("    if x:", "  if x:", "second"),
        ("    if x:", "\tif x:", "second"),
        ("def second(x):", "def second(x)", "second"),
        ("def last():", " def last():", "last"),
        ("    return 9\n", "", "last"),
        ("        return total - 1", "    return total - 1", "left"),
        ("        return total - 1", "return total - 1", "left"),
        ("    def left(self):", "    def left(self:", "left"),
        ("        total += 2", "        break", "second"),
    ],
)
def test_bad_indentation_or_headers_cost_only_their_function(old, new, lost):
    right, _ = working(HEALTHY)
    results, _ = working(HEALTHY.replace(old, new))
    assert results.pop(lost).startswith("line ")
    assert results == {name: value for name, value in right.items() if name != lost}


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*LINES, *TYPOS]) | st.text(max_size=8), max_size=25))
def test_any_text_becomes_a_module_with_its_lines_in_place(lines):
    source = "\n".join(lines).replace("\r", "").replace("\0", "")
    repaired, damage = repair(source, "m.py")
    compile_statements(repaired, "m.py")
    assert damage or repaired == source
    for before, after in zip(source.split("\n"), repaired.split("\n"), strict=bool(repaired)):
        assert (
            after in (before, "")
            or after.strip() in ("pass", "@property")
            or "raise SyntaxError" in after
        )
