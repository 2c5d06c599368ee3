"""Check that a test gets the same credit in a reused process as in a new one."""

from __future__ import annotations

from tensormark._model.key import Key
from tensormark_tools._runs.runner import Implementation, Runner

_MOST_MISTAKES = 3  # Each takes every test twice.


def solutions_to_compare(runner: Runner, key: Key) -> list[Implementation]:
    """Return the reference and a few mistakes. One with a signature fails quickly, and repeats."""
    named = {signature.mistake for signature in key.signatures}
    mistakes = [one for one in runner.source.mistakes() if one.name in named][:_MOST_MISTAKES]
    wrong = [Implementation(f"mistake {m.name}", m.sources, should_fail=True) for m in mistakes]
    return [Implementation("the reference", runner.source.reference), *wrong]


def reuse_differences(runner: Runner, key: Key, solution: Implementation) -> list[str]:
    # Grading reuses no process for a slow test or for a suite.
    tests = [case.id for case in key.cases if case.protected and not case.slow]
    reused = runner.run(solution, tests, runner.recordings, processes="reused")
    new = runner.run(solution, tests, runner.recordings, processes="new")
    return [
        f"With {solution.name}, {test} earns {reused[test].credit:.0%} after other tests, and "
        f"{new[test].credit:.0%} in a new process."
        for test in tests
        if test in reused and test in new and reused[test].credit != new[test].credit
    ]
