"""How Python names the modules in a tree of files."""

from __future__ import annotations

import importlib.machinery
import sys
from collections.abc import Iterable


def import_name(file: str, pythonpath: Iterable[str] = ()) -> str:
    """Return `pkg.ops` for `pkg/ops.py`, and `pkg` for `pkg/__init__.py`.

    The name starts below the deepest folder of `pythonpath` that holds the file.
    """
    file = min([file, *(file.removeprefix(f"{folder}/") for folder in pythonpath)], key=len)
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def packages_above(modules: Iterable[str]) -> set[str]:
    """Return `a` and `a.b` for `a.b.c`."""
    return {name[:dot] for name in modules for dot, letter in enumerate(name) if letter == "."}


def is_installed(name: str) -> bool:
    """Tell whether the standard library or an installed package has this top-level name."""
    libraries = [folder for folder in sys.path if "-packages" in folder]
    finder = importlib.machinery.PathFinder
    return name in sys.stdlib_module_names or finder.find_spec(name, libraries) is not None
