"""Run right solutions on other seeds, and gather how close each threshold came to failing."""

from __future__ import annotations

import math
from dataclasses import dataclass

from tensormark._model.jobs import Margin
from tensormark_tools._course.variants import Variant
from tensormark_tools._runs.runner import Outcomes, Runner

Runs = dict[str, Outcomes]  # By a description of the solution and the seed.


@dataclass(frozen=True)
class Spread:
    """One threshold or statistical check, over all seeds and right solutions."""

    test: str
    best: Margin
    worst: Margin
    worst_by: str
    runs: int


def try_seed(runner: Runner, reference: Variant, alternatives: list[Variant], seed: int) -> Runs:
    """The reference takes every test. Alternatives take those with a threshold or a statistic."""
    recorded = runner.run(reference, list(runner.recordings), None, input_seed=seed)
    recordings = {test: outcome.recording for test, outcome in recorded.items()}
    tests = [test for test, outcome in recorded.items() if outcome.margins]
    runs = {f"the reference, seed {seed}": recorded}
    for one in alternatives:
        runs[f"{one.name}, seed {seed}"] = runner.run(one, tests, recordings, input_seed=seed)
    return runs


def spreads(runs: Runs) -> list[Spread]:
    seen: dict[tuple[str, int], list[tuple[Margin, str]]] = {}
    for who, outcomes in runs.items():
        for test, outcome in outcomes.items():
            for position, margin in enumerate(outcome.margins):
                seen.setdefault((test, position), []).append((margin, who))
    found = []
    for (test, _), margins in seen.items():
        margins.sort(key=lambda pair: room_in(pair[0]))
        (worst, who), (best, _) = margins[0], margins[-1]
        found.append(Spread(test, best, worst, who, len(margins)))
    return found


def room_in(margin: Margin) -> float:
    """How far the value is on the right side of its bound."""
    room = margin.bound - margin.value if margin.at_most else margin.value - margin.bound
    return -math.inf if math.isnan(room) else room
