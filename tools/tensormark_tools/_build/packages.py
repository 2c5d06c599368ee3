"""The packages that grading and students install."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from importlib import metadata

from packaging.requirements import Requirement

from tensormark._support.requirements import importable_names, installed_version
from tensormark_tools._course.config import Config

# Most are lower bounds, since a pin that suits one Python version may not exist for another.
RUNTIME_REQUIREMENTS = (
    "charset-normalizer>=3",
    "click>=8.1",
    "gradescope-utils>=0.5",
    "numpy>=1.24",
    f"pytest=={metadata.version('pytest')}",  # We use private parts of pytest, so it is pinned.
    "tqdm>=4.60",  # Students add progress bars, whatever the assignment says.
)
# The last torch for Intel Macs is 2.2.2, which cannot exchange arrays with numpy 2.
_INTEL_MAC = 'numpy<2; sys_platform == "darwin" and platform_machine == "x86_64"'
_TORCH_PACKAGES = ("torch", "torchaudio", "torchvision")  # Their builds must match each other.


def grading_requirements(config: Config) -> list[str]:
    listed = (*RUNTIME_REQUIREMENTS, *config.requirements)
    if config.models:
        listed += ("huggingface_hub>=0.20",)
    return [*listed, *_unlisted_packages(listed, tuple(config.preload))]


def platform_fixes(requirements: Iterable[str]) -> list[str]:
    return [_INTEL_MAC] if "torch" in _names(requirements) else []


def torch_requirements(config: Config) -> list[Requirement]:
    """Return those that `setup.sh` installs together, in their builds for the CPU."""
    requirements = map(Requirement, config.requirements)
    torch = [one for one in requirements if one.name.lower() in _TORCH_PACKAGES]
    if (torch or config.preloads_torch) and all(one.name.lower() != "torch" for one in torch):
        torch.insert(0, Requirement("torch"))
    return torch


def as_installed(requirement: Requirement) -> str:
    version = installed_version(requirement.name)
    if not version or requirement.url or requirement.marker or version not in requirement.specifier:
        return str(requirement)
    return f"{requirement.name}=={version}"


def library_versions(config: Config) -> dict[str, str]:
    """Return the versions that the key is recorded with."""
    names = sorted({"numpy", *_names(config.requirements)})
    return {name: version for name in names if (version := installed_version(name))}


@cache
def _unlisted_packages(requirements: tuple[str, ...], preload: tuple[str, ...]) -> list[str]:
    """Return the packages of the preloaded modules that `requirements` would not install."""
    unlisted = {module.partition(".")[0] for module in preload} - {"tensormark"}
    unlisted -= _names(requirements)
    if not unlisted or not (unlisted := unlisted - importable_names(requirements)):
        return []
    owners = metadata.packages_distributions()  # Slow: it reads every package's list of files.
    return sorted({package for name in unlisted for package in owners.get(name, ())})


def _names(requirements: Iterable[str]) -> set[str]:
    return {Requirement(line).name.lower() for line in requirements}
