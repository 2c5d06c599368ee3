"""What an audit found, as plain data."""

from __future__ import annotations

from dataclasses import dataclass, field

from tensormark._model.jobs import Margin
from tensormark._model.key import Case
from tensormark_tools._audit.mutants import Mutant


@dataclass(frozen=True)
class Claim:
    """Something that the audit tried to refute. It holds if there are no failures."""

    text: str
    failures: list[str]


@dataclass(frozen=True)
class Catch:
    """What became of one wrong solution."""

    name: str
    caught_by: Case | None
    named_as: list[str]
    faults: list[str]  # Tests that crashed on it, or took their inputs from it.


@dataclass(frozen=True)
class Spread:
    """One threshold or statistical check, over all seeds and right solutions."""

    test: str
    best: Margin
    worst: Margin
    worst_by: str
    runs: int


@dataclass(frozen=True)
class Audit:
    """What an audit found. These attributes are public, and any others are internal.

    Attributes:
        name: The assignment's.
        passed: Whether every claim holds.
        claims: Each with its `text`, and its `failures` as a list of sentences.
        remarks: Warnings that fail no claim.
    """

    name: str
    claims: list[Claim]
    mistakes: list[Catch] = field(default_factory=list)
    mutants: list[tuple[Mutant, Catch]] = field(default_factory=list)
    waived: int = 0
    spreads: list[Spread] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not any(claim.failures for claim in self.claims)
