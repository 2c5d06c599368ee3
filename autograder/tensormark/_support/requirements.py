"""What a list of requirements installs."""

from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata

from tensormark._support.graphs import reachable


def _with_dependencies(requirements: Iterable[str], platform: dict[str, str]) -> set[str]:
    """Return these packages' canonical names, and those of all that they depend on.

    `platform` stands in for this machine's values in markers, such as `sys_platform`.
    """
    from packaging.requirements import Requirement  # pytest installs it.
    from packaging.utils import canonicalize_name

    def applying(lines: Iterable[str], extra: str) -> list[Requirement]:
        needs, values = map(Requirement, lines), {"extra": extra, **platform}
        return [need for need in needs if not need.marker or need.marker.evaluate(values)]

    def installs(needs: Iterable[Requirement]) -> list[tuple[str, str]]:
        return [(canonicalize_name(n.name), extra) for n in needs for extra in ("", *n.extras)]

    def dependencies(package: tuple[str, str]) -> list[tuple[str, str]]:
        name, extra = package
        try:
            return installs(applying(metadata.requires(name) or (), extra))
        except (metadata.PackageNotFoundError, ValueError):
            return []

    return {name for name, _ in reachable(installs(applying(requirements, "")), dependencies)}


def importable_names(requirements: Iterable[str], **platform: str) -> set[str]:
    """Return the top-level modules of these packages and of all that they depend on."""
    names = set()
    for name in _with_dependencies(requirements, platform):
        names.add(name.replace("-", "_"))  # For a package that is on the path, and not installed.
        with suppress(metadata.PackageNotFoundError):
            distribution = metadata.distribution(name)
            names.update((distribution.read_text("top_level.txt") or "").split())
            # `Distribution.files` would look at each of torch's ten thousand files on the disk.
            lines = (distribution.read_text("RECORD") or "").split("\n")
            names.update(line.partition("/")[0].partition(".")[0] for line in lines)
    return names - {""}


def installed_version(name: str) -> str:
    """Return a package's version without a build's mark, such as +cpu, or "" if it is absent."""
    with suppress(metadata.PackageNotFoundError):
        return (metadata.version(name) or "").partition("+")[0]
    return ""


def missing_requirements(requirements: Iterable[str], any_version: bool = False) -> list[str]:
    """Without one of these, right code that imports it would lose its points."""
    from packaging.requirements import Requirement

    missing = []
    for wanted in map(Requirement, requirements):
        if wanted.marker and not wanted.marker.evaluate():
            continue
        try:
            version = metadata.version(wanted.name)
        except metadata.PackageNotFoundError:
            version = ""
        if not (version and (any_version or wanted.specifier.contains(version, prereleases=True))):
            missing.append(str(wanted))
    return missing
