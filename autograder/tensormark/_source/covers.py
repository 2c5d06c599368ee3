"""Match a dotted name, such as `mlp.MLP.forward`, against a problem's `covers`."""

from collections.abc import Iterable


def is_covered(name: str, covers: Iterable[str]) -> bool:
    """Tell whether `name` is one of `covers`, or lies inside one."""
    return any(f"{name}.".startswith(f"{cover}.") for cover in covers)


def holds_cover(name: str, covers: Iterable[str]) -> bool:
    """Tell whether `name` is one of `covers`, or is the class or module around one."""
    return any(is_covered(cover, [name]) for cover in covers)
