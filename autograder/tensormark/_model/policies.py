"""An assignment's policies. They name students, so only `autograder.zip` holds them."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from tensormark._model.assignment import GRADER_FOLDER
from tensormark._support.files import read_versioned, versioned_bytes

FORMAT = 1
POLICIES_PATH = f"{GRADER_FOLDER}/policies.json"


@dataclass(frozen=True)
class Late:
    percent_per_day: float | None = None
    grace_minutes: float = 0
    max_percent: float = 100
    extension_hours: dict[str, float] = field(default_factory=dict)  # By email or student id.
    percent_per_hour: float | None = None  # In place of `percent_per_day`.
    left_to_term: bool = False  # Gradescope counts the days, and takes nothing off.


@dataclass(frozen=True)
class Attempts:
    limit: int
    per_hours: float | None = None


@dataclass(frozen=True)
class Policies:
    late: Late | None = None
    attempts: Attempts | None = None


def policies_from(tables: dict[str, Any]) -> Policies:
    late, attempts = tables["late"], tables["attempts"]
    return Policies(late and Late(**late), attempts and Attempts(**attempts))


def dump_policies(policies: Policies) -> bytes:
    return versioned_bytes(FORMAT, asdict(policies))


def load_policies(source: Path) -> Policies:
    return policies_from(read_versioned(source / POLICIES_PATH, FORMAT))
