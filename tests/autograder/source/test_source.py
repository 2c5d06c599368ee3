"""Reading Python source, whole or damaged."""

import ast

from tensormark._source.covers import holds_cover, is_covered
from tensormark._source.definitions import (
    bound_names,
    functions,
    global_names,
    imports_in,
    variables,
)
from tensormark._source.parsing import salvage

MODULE = '''
import a.b, c as d
from ..e import (
    f,  # Not g.
    h as i,
)
"""
def in_a_string(): import nothing
"""
x, y = [n for n in d]
class K:
    z = 1
    def m(self, arg): local = arg + x
try:
    def inside(): pass
except ImportError: pass
if __name__ == "__main__":
    guarded = 1
else:
    imported = 1
'''


def test_definitions_and_imports_survive_a_syntax_error_elsewhere():
    for tree in (ast.parse(MODULE), salvage(MODULE), salvage(f"{MODULE}\n1 = (\n")):
        assert [name for name, _ in functions(tree)] == ["K.m", "inside"]
        assert variables(tree) == ["x", "y", "K.z", "imported"]
        assert bound_names(tree) == {"a", "d", "f", "i", "x", "y", "K", "inside", "imported"}
        assert imports_in(tree) == [(0, ("a", "b")), (0, ("c",)), (2, ("e", "f")), (2, ("e", "h"))]


def test_a_damaged_method_keeps_its_name_and_its_siblings_their_lines():
    tree = salvage("class K:\n    def bad(self)\n        return (\n    def good(self): pass\n")
    assert [(name, node.lineno) for name, node in functions(tree)] == [("K.bad", 2), ("K.good", 4)]


def test_a_very_long_expression_is_no_obstacle():
    assert "y" in bound_names(salvage(f"x = 1{'+1' * 900}\nz = 1{'+1' * 90_000}\ny = 2"))


def test_locals_are_not_global_names():
    assert global_names("def m(arg):\n    local = arg + x") == {"m", "x"}


def test_covers_match_whole_parts_of_a_name():
    assert is_covered("mlp.MLP.forward", ["mlp.MLP"])
    assert not is_covered("mlp.MLP2", ["mlp.MLP", "mlp.MLP2.forward"])
    assert holds_cover("mlp.MLP2", ["mlp.MLP2.forward"])
    assert not holds_cover("mlp.MLP", ["mlp.MLP2.forward", "mlp"])
