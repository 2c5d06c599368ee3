"""Find what can be imported on a machine that has installed only an assignment's requirements."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata

from packaging.requirements import Requirement

from tensormark._support.requirements import with_dependencies


def importable_names(requirements: Iterable[str]) -> list[str]:
    """Return the top-level modules of these packages and of all that they depend on."""
    return sorted(set(_provided(requirements)) - {""})


@cache
def unlisted_packages(requirements: tuple[str, ...], preload: tuple[str, ...]) -> list[str]:
    """Return the packages of the preloaded modules that `requirements` would not install."""
    unlisted = {module.partition(".")[0] for module in preload} - {"tensormark"}
    unlisted -= {Requirement(line).name.lower() for line in requirements}
    if not unlisted or not (unlisted := unlisted - set(_provided(requirements))):
        return []
    owners = metadata.packages_distributions()  # Slow: it reads every package's list of files.
    return sorted({package for name in unlisted for package in owners.get(name, ())})


def _provided(requirements: Iterable[str]) -> Iterator[str]:
    for name in with_dependencies(requirements):
        yield name.replace("-", "_")  # For a package that is on the path, and not installed.
        try:
            distribution = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            continue
        yield from (distribution.read_text("top_level.txt") or "").split()
        # `Distribution.files` would look at each of torch's ten thousand files on the disk.
        lines = (distribution.read_text("RECORD") or "").split("\n")
        yield from {line.partition("/")[0].partition(".")[0] for line in lines}
