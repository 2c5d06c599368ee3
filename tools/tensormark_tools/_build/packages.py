"""Find what can be imported on a machine that has installed only an assignment's requirements."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def importable_names(requirements: Iterable[str], preload: Iterable[str]) -> list[str]:
    """Return the top-level modules of these packages and of all that they depend on."""
    wanted = [one for one in map(Requirement, requirements) if _applies(one, "")]
    names = set(_provided(wanted))
    if unlisted := {module.partition(".")[0] for module in preload} - names - {"tensormark"}:
        owners = metadata.packages_distributions()  # Slow: it reads every package's list of files.
        wanted = [Requirement(owner) for name in unlisted for owner in owners.get(name, ())]
        names |= {*unlisted, *_provided(wanted)}
    return sorted(names)


def _provided(requirements: list[Requirement]) -> Iterator[str]:
    pending = [pair for requirement in requirements for pair in _with_extras(requirement)]
    for name, extra in pending:
        yield name.replace("-", "_")  # For a package that was put on the path, and not installed.
        try:
            distribution = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            continue
        yield from _modules_of(distribution)
        for needed in map(Requirement, distribution.requires or ()):
            if _applies(needed, extra):
                pending += [pair for pair in _with_extras(needed) if pair not in pending]


def _with_extras(requirement: Requirement) -> list[tuple[str, str]]:
    return [(canonicalize_name(requirement.name), extra) for extra in ("", *requirement.extras)]


def _applies(requirement: Requirement, extra: str) -> bool:
    return requirement.marker is None or requirement.marker.evaluate({"extra": extra})


def _modules_of(distribution: metadata.Distribution) -> set[str]:
    # `Distribution.files` would look at each of torch's ten thousand files on the disk.
    paths = (
        line.partition(",")[0] for line in (distribution.read_text("RECORD") or "").split("\n")
    )
    names = {path.partition("/")[0].partition(".")[0] for path in paths}
    return {*names, *(distribution.read_text("top_level.txt") or "").split()} - {""}
