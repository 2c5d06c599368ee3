"""What a list of requirements installs."""

from collections.abc import Iterable


def with_dependencies(requirements: Iterable[str], **platform: str) -> set[str]:
    """Return these packages' canonical names, and those of all that they depend on.

    `platform` stands in for this machine's values in markers, such as `sys_platform`.
    """
    from importlib import metadata

    from packaging.requirements import Requirement  # pytest installs it.
    from packaging.utils import canonicalize_name

    def applying(lines: Iterable[str], extra: str) -> list[Requirement]:
        needs, values = map(Requirement, lines), {"extra": extra, **platform}
        return [need for need in needs if not need.marker or need.marker.evaluate(values)]

    pending = applying(requirements, "")
    seen: set[tuple[str, str]] = set()
    for requirement in pending:  # Grows as it goes.
        name = canonicalize_name(requirement.name)
        for extra in {"", *requirement.extras}:
            if (name, extra) not in seen:
                seen.add((name, extra))
                try:
                    pending += applying(metadata.requires(name) or (), extra)
                except (metadata.PackageNotFoundError, ValueError):
                    continue
    return {name for name, _ in seen}
