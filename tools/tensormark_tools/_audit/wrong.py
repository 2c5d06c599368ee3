"""Find which test catches a wrong solution, and what a student would be told it is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tensormark._grading.diagnosis import diagnose, same_observations
from tensormark._model.assignment import Assignment
from tensormark._model.key import Case, Key
from tensormark._source.covers import is_covered
from tensormark_tools._audit.mutants import Mutant
from tensormark_tools._course.variants import Variant
from tensormark_tools._runs.recording import does_as_well
from tensormark_tools._runs.runner import Outcomes, Runner


@dataclass(frozen=True)
class Catch:
    """What became of one wrong solution."""

    name: str
    caught_by: Case | None
    named_as: list[str]
    faults: list[str]  # Tests that crashed on it, or took their inputs from it.


def try_mistake(runner: Runner, key: Key, mistake: Variant) -> Catch:
    """All public tests that reach it run, since it could be misnamed in any problem."""
    cases = _likeliest_first(runner, key, mistake.replaced)
    outcomes = runner.run_affected(mistake, [c.id for c in cases if c.public and not c.slow])
    if _first_loss(key, cases, outcomes) is None:
        public_first = sorted(cases, key=lambda case: not case.public)
        outcomes |= _until_caught(runner, key, mistake, public_first)
    return _catch(runner, key, mistake.name, cases, outcomes)


def try_mutant(runner: Runner, key: Key, mutant: Mutant) -> Catch:
    """Stop at the first failure, unless it looks like the start of a mistake's signature."""
    name = f"{mutant.function}: {mutant.change}"
    sources = {**runner.source.reference, mutant.file: mutant.text}
    wrong = Variant(name, sources, should_fail=True)
    cases = _likeliest_first(runner, key, [mutant.function])
    outcomes = _until_caught(runner, key, wrong, cases)
    loss = _first_loss(key, cases, outcomes)
    if loss and any(
        same_observations(outcomes[loss.id].observations, signature.failures.get(loss.id, []))
        for signature in key.signatures
    ):
        earlier = runner.source.assignment.prerequisites([loss.problem])
        problems = {loss.problem, *(problem.id for problem in earlier)}
        public = [case.id for case in cases if case.public and case.problem in problems]
        outcomes = runner.run_affected(wrong, public) | outcomes
    return _catch(runner, key, name, cases, outcomes)


def _until_caught(runner: Runner, key: Key, wrong: Variant, cases: list[Case]) -> Outcomes:
    scored = [case.id for case in cases if case.points]
    stop = not key.shortfalls  # Even right code would stop at one of those.
    outcomes = runner.run_affected(wrong, scored, stop_at_failure=stop)
    if all(does_as_well(outcome, key) for outcome in outcomes.values()):
        # A test may read a function's source without running it, so a survivor takes them all.
        return runner.run(wrong, scored, runner.recordings, stop_at_failure=stop)
    return outcomes


def _likeliest_first(runner: Runner, key: Key, changed: Sequence[str]) -> list[Case]:
    covering = runner.source.problems_covering(changed)
    assignment = runner.source.assignment
    modules = {_module_of(name, assignment) for name in changed}
    nearby = {
        problem.id
        for problem in assignment.problems
        if any(_module_of(cover, assignment) in modules for cover in problem.covers)
    }

    def cost(case: Case) -> tuple[bool, ...]:
        return case.slow, case.problem not in covering, case.problem not in nearby, not case.public

    return sorted(key.cases, key=cost)


def _module_of(name: str, assignment: Assignment) -> str:
    above = (module for module in assignment.modules if is_covered(name, [module]))
    return max(above, key=len, default=name)


def _first_loss(key: Key, cases: list[Case], outcomes: Outcomes) -> Case | None:
    scored = (case for case in cases if case.points and case.id in outcomes)
    judged = (case for case in scored if not outcomes[case.id].fault)
    lost = (case for case in judged if outcomes[case.id].credit < key.shortfalls.get(case.id, 1))
    return min(lost, key=lambda case: not case.public, default=None)


def _catch(runner: Runner, key: Key, name: str, cases: list[Case], outcomes: Outcomes) -> Catch:
    assignment = runner.source.assignment
    named = (diagnose(problem.id, assignment, key, outcomes) for problem in assignment.problems)
    names = sorted({signature.mistake for signature in named if signature})
    faults = [outcome.fault for outcome in outcomes.values() if outcome.fault]
    faults += [
        f"{test}: a result that it has not checked is an input on the way to like_reference."
        for test, outcome in outcomes.items()
        if outcome.fed_back
    ]
    return Catch(name, _first_loss(key, cases, outcomes), names, faults)
