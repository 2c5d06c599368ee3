"""Run right solutions on other seeds, and gather how close each threshold came to failing."""

from __future__ import annotations

import math
from collections.abc import Iterable

from tensormark._model.jobs import Margin
from tensormark_tools._audit.findings import Spread
from tensormark_tools._runs.runner import Implementation, Outcomes, Runner

Runs = dict[str, Outcomes]  # By a description of the solution and the seed.


def try_seed(
    runner: Runner, reference: Implementation, alternatives: dict[str, Implementation], seed: int
) -> Runs:
    """The reference takes every test. Alternatives take those with a threshold or a statistic."""
    recorded = runner.run(reference, list(runner.recordings), None, seed=seed)
    recordings = {test: outcome.recording for test, outcome in recorded.items()}
    tests = [test for test, outcome in recorded.items() if outcome.margins]
    runs = {f"the reference, seed {seed}": recorded}
    for name, alternative in alternatives.items():
        runs[f"{name}, seed {seed}"] = runner.run(alternative, tests, recordings, seed=seed)
    return runs


def spreads(all_runs: Iterable[Runs]) -> list[Spread]:
    seen: dict[tuple[str, int], list[tuple[Margin, str]]] = {}
    for runs in all_runs:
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
