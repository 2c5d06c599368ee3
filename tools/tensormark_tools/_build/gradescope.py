"""What `setup.sh` and `run_autograder` need to know about an assignment."""

from __future__ import annotations

import shlex

from packaging.requirements import Requirement

from tensormark._model.policies import Policies, policies_from
from tensormark._render.results import RESULTS_FORMAT
from tensormark._support.requirements import installed_version
from tensormark_tools._course.config import Config

_TORCH_PACKAGES = ("torch", "torchaudio", "torchvision")  # Their builds must match each other.


def policies_of(config: Config) -> Policies:
    """Written answers are left to Gradescope's own marking, as `[manual]`'s points are."""
    by_hand = round(sum(table.points for table in [config.manual, *config.written] if table), 2)
    return policies_from(config.model_dump() | {"manual": {"points": by_hand} if by_hand else None})


def script_values(config: Config) -> dict[str, object]:
    requirements = map(Requirement, config.requirements)
    torch = [one for one in requirements if one.name.lower() in _TORCH_PACKAGES]
    needed = torch or any(module.partition(".")[0] == "torch" for module in config.preload)
    if needed and all(one.name.lower() != "torch" for one in torch):
        torch.insert(0, Requirement("torch"))
    return {
        "results_format": RESULTS_FORMAT,
        "has_models": bool(config.models),
        "torch_allowed": shlex.join(map(str, torch)),
        "torch_recorded": shlex.join(map(_as_installed, torch)),
    }


def _as_installed(requirement: Requirement) -> str:
    version = installed_version(requirement.name)
    if not version or requirement.url or requirement.marker or version not in requirement.specifier:
        return str(requirement)
    return f"{requirement.name}=={version}"
