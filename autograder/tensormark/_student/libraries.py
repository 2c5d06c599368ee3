"""Compare the packages on a student's machine with those that grading has."""

from __future__ import annotations

import sys
from collections.abc import Collection, Mapping

from packaging.requirements import Requirement  # pytest installs it.

from tensormark._support.requirements import importable_names, installed_version

_NEWER_STANDARD_MODULES = {"annotationlib", "compression", "tomllib"}  # Python 3.10 has none.


def lacking(imported: Collection[str], requirements: Collection[str]) -> set[str]:
    """Return the top-level modules that neither Python nor these requirements bring."""
    names = set(imported) - (sys.stdlib_module_names - _NEWER_STANDARD_MODULES)
    names -= {Requirement(line).name for line in requirements}
    if not names:  # The usual case, which is spared reading every package's list of files.
        return names
    return names - importable_names(requirements, sys_platform="linux", platform_system="Linux")


def version_warnings(recorded: Mapping[str, str]) -> list[str]:
    here = {name: version for name in recorded if (version := installed_version(name))}
    warnings = []
    if different := [
        f"{name} {version} here and {recorded[name]} there"
        for name, version in here.items()
        if version != recorded[name]
    ]:
        warnings.append(
            f"The expected values were recorded with other versions: {'; '.join(different)}. "
            "This rarely matters, but a function that only yours has will fail in grading."
        )
    torch, numpy = here.get("torch", ""), here.get("numpy", "1.")
    if torch.startswith(("1.", "2.0.", "2.1.", "2.2.")) and not numpy.startswith("1."):
        warnings.append(
            f"torch {torch} cannot exchange arrays with numpy {numpy}, so right code will fail "
            'here. Run: python -m pip install "numpy<2"'
        )
    return warnings
