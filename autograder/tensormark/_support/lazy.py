"""Let a package export names without importing numpy, pytest or pydantic before they are used."""

import ast
import importlib
import sys
from collections.abc import Callable
from pathlib import Path


def import_on_use(package: str) -> Callable[[str], object]:
    """Return a package's `__getattr__`, for the names that it imports under `TYPE_CHECKING`."""
    source = Path(str(sys.modules[package].__file__)).read_bytes()
    imports = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom))
    modules = {alias.name: str(node.module) for node in imports for alias in node.names}

    def get(name: str) -> object:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(importlib.import_module(modules[name]), name)

    return get
