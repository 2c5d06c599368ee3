"""Work out an imported assignment's `requirements` and `preload` from what its code imports."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Collection, Iterable
from importlib import metadata
from importlib.util import find_spec

from tensormark._source.parsing import statements_of


def imported_modules(sources: Iterable[str], nested: bool = True) -> set[str]:
    """Return dotted names. Without `nested`, only those that are imported outside any block."""
    tops = [statement for source in sources for statement in statements_of(source)]
    modules: set[str] = set()
    for node in [inner for top in tops for inner in ast.walk(top)] if nested else tops:
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            modules.add(node.module)
    return modules


def libraries(sources: list[str], own: Collection[str]) -> tuple[list[str], list[str], list[str]]:
    """Return the requirements, the modules to preload, and the libraries that are not installed.

    `own` holds the top-level names of the assignment's own modules.
    """
    if find_spec("matplotlib") and any(
        re.search(r"%matplotlib|\.(plot|hist)\b", one) for one in sources
    ):
        sources = [*sources, "import matplotlib.pyplot"]  # pandas plots with it, unannounced.
    always = imported_modules(sources, nested=False)
    names = {module.partition(".")[0] for module in imported_modules(sources)}
    names -= {*sys.stdlib_module_names, *own, "numpy"}
    installed = set(filter(find_spec, names))
    owners = metadata.packages_distributions() if installed else {}
    requirements = {package for name in installed for package in owners.get(name, [name])}
    preload = [module for module in always if module.partition(".")[0] in installed]
    missing = (names - installed) & {module.partition(".")[0] for module in always}
    return sorted(requirements), sorted(preload), sorted(missing)
