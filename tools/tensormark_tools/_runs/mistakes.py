"""Record what each listed mistake does in the public tests, so that it can be recognised."""

from __future__ import annotations

import ast
import re
from dataclasses import replace
from functools import lru_cache

from tensormark._grading.diagnosis import failures_in, is_telling
from tensormark._model.key import Key, KnownMistake, Observations
from tensormark._source.parsing import parse
from tensormark_tools._course.variants import Variant
from tensormark_tools._runs.runner import Runner

Failures = dict[str, Observations]
# Every test seeds the global generators, so only code like this can differ between two runs.
_UNSEEDED = re.compile(
    r"default_rng|RandomState|Random\(|Generator\(|seed\((None)?\)|\b(id|empty|empty_like)\("
    r"|import .*\b(os|time|datetime|secrets|uuid)\b|from (os|time|datetime|secrets|uuid) "
)


def signatures_of(runner: Runner, key: Key, mistake: Variant) -> list[KnownMistake]:
    found = {
        problem: failures
        for problem, failures in _failures(runner, key, mistake).items()
        if is_telling(failures) and _repeats(runner, mistake, failures)
    }
    twin = _with_twice_its_constant(mistake, runner) if found else None
    varied = _failures(runner, key, twin) if twin else {}
    assignment, known = runner.source.assignment, []
    stubs = [
        stub
        for file, names in assignment.stubs.items()
        for stub in names
        if f"{assignment.module_name(file)}.{stub}" in mistake.replaced
    ]
    for problem, failures in found.items():
        other = varied.get(problem, {})
        other = other if _sizes(other) == _sizes(failures) else {}
        known.append(
            KnownMistake(mistake.name, mistake.hint, problem, _lean(failures), _lean(other), stubs)
        )
    return known


def _failures(runner: Runner, key: Key, mistake: Variant) -> dict[str, Failures]:
    problems = runner.source.problems_covering(mistake.replaced)
    public = [case.id for case in key.cases if case.public and case.problem in problems]
    outcomes = runner.run_affected(mistake, public)
    return {problem: failures_in(problem, key, outcomes) or {} for problem in problems}


def _repeats(runner: Runner, mistake: Variant, failures: Failures) -> bool:
    """Values that differ from run to run would name nobody, and would make the zips differ too."""
    if not any(_UNSEEDED.search(text) for text in mistake.sources.values()):
        return True
    again = replace(mistake, name=f"second run of {mistake.name}")
    outcomes = runner.run(again, list(failures), runner.recordings)
    return {test: outcome.observations for test, outcome in outcomes.items()} == failures


def _with_twice_its_constant(mistake: Variant, runner: Runner) -> Variant | None:
    """That is the one tiny or large number in it, such as 1e-12 or 32, that the reference lacks."""
    reference = runner.source.reference
    changed = [file for file, text in mistake.sources.items() if text != reference.get(file)]
    if len(changed) != 1:
        return None
    file, text = changed[0], mistake.sources[changed[0]]
    own = _constants(text) - _constants(reference.get(file, ""))
    if len(own) != 1:
        return None
    tree = parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and node.value in own:
            node.value = 2 * min(own)
    sources = {**mistake.sources, file: ast.unparse(tree)}
    return replace(mistake, name=f"{mistake.name} with another constant", sources=sources)


@lru_cache(maxsize=32)
def _constants(source: str) -> frozenset[float]:
    values = (node.value for node in ast.walk(parse(source)) if isinstance(node, ast.Constant))
    return frozenset(v for v in values if isinstance(v, (int, float)) and (0 < v < 1e-3 or v >= 8))


def _sizes(failures: Failures) -> dict[str, list[object]]:
    return {
        test: [[seen["size"]] if isinstance(seen, dict) else seen for seen in checks]
        for test, checks in failures.items()
    }


def _lean(failures: Failures) -> Failures:
    def lean(seen: object) -> object:
        if not isinstance(seen, dict):
            return seen
        return {name: value for name, value in seen.items() if name != "expected"}

    return {test: [*map(lean, checks)] for test, checks in failures.items()}
