"""Find what can be imported on a machine that has installed only an assignment's requirements."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from importlib import metadata

from tensormark._support.requirements import with_dependencies


def importable_names(requirements: Iterable[str], preload: Iterable[str]) -> list[str]:
    """Return the top-level modules of these packages and of all that they depend on."""
    names = set(_provided(requirements))
    if unlisted := {module.partition(".")[0] for module in preload} - names - {"tensormark"}:
        owners = metadata.packages_distributions()  # Slow: it reads every package's list of files.
        names |= {*unlisted, *_provided(one for name in unlisted for one in owners.get(name, ()))}
    return sorted(names - {""})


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
