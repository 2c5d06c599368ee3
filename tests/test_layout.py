"""The rules of CONTRIBUTING.md that lint-imports cannot state."""

import ast
import graphlib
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


def test_no_modules_of_the_classroom_import_each_other():
    imports = {
        name: {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
        for name, tree in MODULES.items()
        if "._classroom." in name
    }
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) > len(imports)
