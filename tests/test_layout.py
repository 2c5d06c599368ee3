"""The rules of CONTRIBUTING.md that lint-imports cannot state."""

import ast
from collections import Counter

from helpers import REPOSITORY

MODULES = {
    ".".join(path.relative_to(top).with_suffix("").parts): ast.parse(path.read_bytes())
    for top in (REPOSITORY / "autograder", REPOSITORY / "tools")
    for path in top.rglob("*.py")
}


def test_a_subpackage_is_used_through_its_init_alone():
    reaching = [
        f"{name} imports {node.module}"
        for name, tree in MODULES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and str(node.module).startswith("tensormark")
        if node.module.count(".") > 1 and node.module.split(".")[:2] != name.split(".")[:2]
    ]
    assert reaching == []


def test_no_class_name_is_used_twice():
    classes = (node for tree in MODULES.values() for node in tree.body)
    names = Counter(node.name.lstrip("_") for node in classes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
