"""Test an assignment's tests: try every claim, on all cores."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from concurrent.futures import Future, as_completed
from typing import Any

from tensormark._model.key import Key
from tensormark_tools._audit.findings import Audit, Catch, Claim
from tensormark_tools._audit.mutants import generate_mutants, read_waivers, waivers_for
from tensormark_tools._audit.needs import missing_needs
from tensormark_tools._audit.reuse import reuse_differences, solutions_to_compare
from tensormark_tools._audit.seeds import spreads, try_seed
from tensormark_tools._audit.wrong import try_mistake, try_mutant
from tensormark_tools._build.contents import autograder_files, student_files
from tensormark_tools._build.leaks import find_leaks
from tensormark_tools._course.layout import Layout, read_text
from tensormark_tools._course.markers import parse
from tensormark_tools._course.source import AssignmentSource, qualified_stubs, read_source
from tensormark_tools._runs.recording import (
    ReferenceFailsError,
    does_as_well,
    record_key,
    shortfall_warnings,
)
from tensormark_tools._runs.runner import Implementation, Outcomes, Runner, device_in_use

OnProgress = Callable[[int, int], None]  # Solutions tried, and how many there are.
_SKIPPED_DRAWS = 7


def audit_assignment(layout: Layout, seeds: int, device: str, progress: OnProgress) -> Audit:
    source = read_source(layout)
    device = device_in_use(source, device)
    with Runner(source) as runner:
        try:
            key = record_key(runner)
        except ReferenceFailsError as error:
            return Audit(layout.name, [Claim("The reference gets full marks", [str(error)])])
        if device == "cpu":
            return _try_claims(runner, key, seeds, progress)
    with Runner(source, device) as runner:
        runner.run_reference(key.cases, key.recordings)
        return _try_claims(runner, key, seeds, progress)


def _try_claims(runner: Runner, key: Key, seeds: int, progress: OnProgress) -> Audit:
    source, submit = runner.source, runner.pool.submit
    tests = [case.id for case in key.cases]
    reference = Implementation("the reference", source.reference)
    alternatives = {
        one.name: Implementation(f"alternative {one.name}", one.sources, folder=one.folder)
        for one in source.alternatives()
    }
    waivers, generated = read_waivers(source), generate_mutants(source)
    mutants = [mutant for mutant in generated if waivers_for(mutant).isdisjoint(waivers)]

    def run_all(implementation: Implementation, shift: int = 0) -> Future[Outcomes]:
        return submit(runner.run, implementation, tests, runner.recordings, shift=shift)

    seeded = [submit(try_seed, runner, reference, alternatives, n + 1) for n in range(seeds)]
    right = {name: run_all(alternative) for name, alternative in alternatives.items()}
    shifted = run_all(reference, _SKIPPED_DRAWS)
    starter = submit(_starter_points, runner, key)
    compared = solutions_to_compare(runner, key)
    differences = [submit(reuse_differences, runner, key, one) for one in compared]
    mistakes = [submit(try_mistake, runner, key, mistake) for mistake in source.mistakes()]
    mutated = [submit(try_mutant, runner, key, mutant) for mutant in mutants]
    everything: list[Future[Any]] = [*seeded, *right.values(), shifted, starter]
    everything += [*differences, *mistakes, *mutated]
    for done, future in enumerate(as_completed(everything), 1):
        future.result()
        progress(done, len(everything))

    named, killed = [one.result() for one in mistakes], [one.result() for one in mutated]
    by_seed = [future.result() for future in seeded]
    of_right = {"the reference": runner.baseline} | {n: one.result() for n, one in right.items()}
    claims = [
        Claim(
            f"The reference and {len(right)} alternatives get full marks",
            [line for name, one in of_right.items() for line in _losses(name, one, tests, key)],
        ),
        Claim("The starter gets none", starter.result()),
        Claim("Every stub is covered by a problem", _uncovered(source)),
        Claim(f"{len(named)} mistakes lose points", _uncaught(named)),
        Claim("No mistake is named as another", list(_misnamed(named))),
        Claim(f"{len(killed)} mutants lose points", _uncaught(killed)),
        Claim(
            "No test crashes on wrong code, or takes its inputs from it",
            [f"{catch.name}: {fault}" for catch in (*named, *killed) for fault in catch.faults],
        ),
        Claim(
            "No check depends on the reference's random stream",
            list(_losses("the reference, with other random numbers", shifted.result(), tests, key)),
        ),
        Claim(
            "A reused process and a new one give the same credit",
            [line for one in differences for line in one.result()],
        ),
        Claim("Neither zip leaks", _leaks(source, key)),
    ]
    if source.assignment.carry_forward:
        missing = list(missing_needs(source, key, runner.baseline))
        claims.append(Claim("Every problem needs those whose code its tests run", missing))
    if seeds:
        runs = [run for one in by_seed for run in one.items()]
        losses = [
            line for who, outcomes in runs for line in _losses(who, outcomes, [*outcomes], key)
        ]
        claims.append(Claim(f"Thresholds and statistical tests hold on {seeds} seeds", losses))
    unused = sorted(set(waivers).difference(*map(waivers_for, generated)))
    remarks = [f"This waiver matches no mutant: {': '.join(filter(None, one))}" for one in unused]
    remarks += shortfall_warnings(source.layout.name, key)
    remarks += _hidden_only(named)
    remarks += _less_protected(source, key)
    source.cache.forget_unused()
    pairs = list(zip(mutants, killed, strict=True))
    waived = len(generated) - len(mutants)
    return Audit(source.layout.name, claims, named, pairs, waived, spreads(by_seed), remarks)


def _hidden_only(mistakes: list[Catch]) -> Iterator[str]:
    if names := [one.name for one in mistakes if one.caught_by and not one.caught_by.public]:
        yield (
            "No public test catches these mistakes, so check.py shows full marks and the grade "
            f"does not: {', '.join(names)}."
        )


def _less_protected(source: AssignmentSource, key: Key) -> Iterator[str]:
    """Report the verdicts that are made in the worker, where student code could change them."""
    if beside := sum(not case.protected for case in key.cases):
        yield f"{beside} tests run beside student code, so their verdicts are less protected."
    path = source.assignment.folder / "adapters.py"
    nodes = ast.walk(parse(read_text(path), str(path))) if path.exists() else ()
    if lines := sorted(node.lineno for node in nodes if isinstance(node, ast.Assert)):
        yield (
            "Each `assert` in adapters.py runs beside student code, so its verdict is less "
            f"protected: {'lines' if len(lines) > 1 else 'line'} {', '.join(map(str, lines))}."
        )


def _losses(who: str, outcomes: Outcomes, tests: list[str], key: Key) -> Iterator[str]:
    for test in tests:
        outcome = outcomes.get(test)
        if outcome is None:
            yield f"{who}: {test} was not run."
        elif not does_as_well(outcome, key):
            reason = outcome.fault or "\n".join(outcome.failures) or "only partial credit"
            yield f"{who} fails {test}: {reason}"


def _starter_points(runner: Runner, key: Key) -> list[str]:
    starter = Implementation("the starter", runner.source.starter, should_fail=True)
    first = runner.run(starter, [case.id for case in key.cases], runner.recordings)
    carried = runner.carry_forward(starter, key, first)
    earned = [
        f"It earns points in {case.id}{how}."
        for how, outcomes in (("", first), (" by carry_forward, without its own code", carried))
        for case in key.cases
        if case.points and case.id in outcomes and outcomes[case.id].credit
    ]
    return [*earned, *(outcome.fault for outcome in first.values() if outcome.fault)]


def _uncovered(source: AssignmentSource) -> list[str]:
    stubs = qualified_stubs(source.assignment)
    return [f"No problem covers {stub}." for stub in stubs if not source.problems_covering([stub])]


def _uncaught(catches: list[Catch]) -> list[str]:
    return [f"{c.name} gets full marks." for c in catches if not c.caught_by and not c.faults]


def _misnamed(catches: list[Catch]) -> Iterator[str]:
    for catch in catches:
        for other in sorted(set(catch.named_as) - {catch.name}):
            yield f"{catch.name} is named as {other}. Add a public check or a `needs` to part them."


def _leaks(source: AssignmentSource, key: Key) -> list[str]:
    return find_leaks(source, key, student_files(source, key), autograder_files(source, key))
