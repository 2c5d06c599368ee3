"""Run right solutions on other seeds, and gather how close each threshold came to failing."""

from __future__ import annotations

import math
from collections.abc import Iterable

from tensormark._model import Margin
from tensormark_tools._audit.findings import Spread
from tensormark_tools._audit.runner import Outcomes, Runner
from tensormark_tools._course import Variant

Runs = dict[str, Outcomes]  # By a description of the solution and the seed.


def try_seed(runner: Runner, alternatives: list[Variant], seed: int) -> Runs:
    """The reference takes every test. Alternatives take those with a threshold or a statistic."""
    reference = runner.run(runner.source.reference, [c.id for c in runner.key.cases], seed=seed)
    recordings = {test: outcome.recording for test, outcome in reference.items()}
    tests = [test for test, outcome in reference.items() if outcome.margins]
    runs = {f"the reference, seed {seed}": reference}
    for alternative in alternatives:
        outcomes = runner.run(alternative.sources, tests, seed=seed, recordings=recordings)
        runs[f"{alternative.name}, seed {seed}"] = outcomes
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
        margins.sort(key=lambda pair: _room(pair[0]))
        (worst, who), (best, _) = margins[0], margins[-1]
        values = (worst.bound, best.value, worst.value)
        found.append(Spread(test, worst.label, worst.at_most, *values, who, len(margins)))
    return found


def _room(margin: Margin) -> float:
    room = margin.bound - margin.value if margin.at_most else margin.value - margin.bound
    return -math.inf if math.isnan(room) else room
