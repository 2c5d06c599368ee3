"""The rules of CONTRIBUTING.md that lint-imports cannot state."""

import ast
from collections import Counter

from helpers import REPOSITORY

MODULES = {
    ".".join(path.relative_to(top).with_suffix("").parts): ast.parse(path.read_bytes())
    for top in (REPOSITORY / "autograder", REPOSITORY / "tools")
    for path in top.rglob("*.py")
}


def test_no_class_name_is_used_twice():
    classes = (node for tree in MODULES.values() for node in tree.body)
    names = Counter(node.name.lstrip("_") for node in classes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
