"""Find which test catches a wrong solution, and what a student would be told it is."""

from __future__ import annotations

from tensormark._grading import diagnose, same_observations
from tensormark._model import Case
from tensormark_tools._audit.findings import Catch
from tensormark_tools._audit.mutants import Mutant
from tensormark_tools._audit.runner import Outcomes, Runner
from tensormark_tools._course import Variant


def try_mistake(runner: Runner, mistake: Variant) -> Catch:
    """All public tests run, since the mistake could be misnamed in any problem."""
    cases = _likeliest_first(runner, mistake.replaced)
    outcomes = runner.run(mistake.sources, [c.id for c in cases if c.public and not c.slow])
    if _first_loss(cases, outcomes) is None:
        rest = [case.id for case in cases if case.points and case.id not in outcomes]
        outcomes |= runner.run(mistake.sources, rest, stop=True)
    return _catch(runner, mistake.name, cases, outcomes)


def try_mutant(runner: Runner, mutant: Mutant) -> Catch:
    """Stop at the first failure, unless it looks like the start of a mistake's signature."""
    sources = {**runner.source.reference, mutant.file: mutant.text}
    cases = _likeliest_first(runner, [mutant.function])
    outcomes = runner.run(sources, [case.id for case in cases if case.points], stop=True)
    loss = _first_loss(cases, outcomes)
    if loss and any(
        same_observations(outcomes[loss.id].observations, signature.failures.get(loss.id, []))
        for signature in runner.key.signatures
    ):
        earlier = runner.source.assignment.prerequisites([loss.problem])
        problems = {loss.problem, *(problem.id for problem in earlier)}
        outcomes |= runner.run(sources, [c.id for c in cases if c.public and c.problem in problems])
    return _catch(runner, f"{mutant.function}: {mutant.change}", cases, outcomes)


def _likeliest_first(runner: Runner, changed: list[str]) -> list[Case]:
    covering = runner.source.problems_covering(changed)
    modules = {name.partition(".")[0] for name in changed}
    problems = runner.source.assignment.problems
    nearby = {p.id for p in problems if any(c.partition(".")[0] in modules for c in p.covers)}

    def cost(case: Case) -> tuple[bool, ...]:
        return case.slow, case.problem not in covering, case.problem not in nearby, not case.public

    return sorted(runner.key.cases, key=cost)


def _first_loss(cases: list[Case], outcomes: Outcomes) -> Case | None:
    scored = (case for case in cases if case.points and case.id in outcomes)
    lost = [c for c in scored if outcomes[c.id].credit < 1 and not outcomes[c.id].fault]
    return min(lost, key=lambda case: not case.public, default=None)


def _catch(runner: Runner, name: str, cases: list[Case], outcomes: Outcomes) -> Catch:
    assignment = runner.source.assignment
    named = (
        diagnose(problem.id, assignment, runner.key, outcomes) for problem in assignment.problems
    )
    names = sorted({signature.mistake for signature in named if signature})
    faults = [outcome.fault for outcome in outcomes.values() if outcome.fault]
    return Catch(name, _first_loss(cases, outcomes), names, faults)
