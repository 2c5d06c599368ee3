"""Test an assignment's tests: try every claim, on all cores."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from concurrent.futures import Future, as_completed
from dataclasses import dataclass, field
from typing import Any

from tensormark._model.key import Key
from tensormark._source.covers import holds_cover
from tensormark._source.definitions import first_line, functions
from tensormark_tools._audit.mutants import Mutant, generate_mutants, read_waivers
from tensormark_tools._audit.seeds import Spread, spreads, try_seed
from tensormark_tools._audit.wrong import Catch, try_mistake, try_mutant
from tensormark_tools._build.contents import autograder_files, student_files
from tensormark_tools._build.leaks import find_leaks
from tensormark_tools._course.layout import Layout, read_text
from tensormark_tools._course.markers import parse
from tensormark_tools._course.source import AssignmentSource, qualified_stubs, read_source
from tensormark_tools._course.variants import Variant
from tensormark_tools._runs.recording import (
    ReferenceFailsError,
    does_as_well,
    record_key,
    shortfall_warnings,
)
from tensormark_tools._runs.runner import Outcomes, Runner, device_in_use

OnProgress = Callable[[int, int], None]  # Solutions tried, and how many there are.
_SKIPPED_DRAWS = 7
_MOST_COMPARED = 3  # Mistakes that take every test twice: in a reused process, and in a new one.


@dataclass(frozen=True)
class Claim:
    """Something that the audit tried to refute. It holds if there are no failures."""

    text: str
    failures: list[str]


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
    reference = Variant("the reference", source.reference)
    alternatives, listed = source.alternatives(), source.mistakes()
    waivers, generated = read_waivers(source), generate_mutants(source)
    mutants = [mutant for mutant in generated if mutant.waivers.isdisjoint(waivers)]

    def run_all(variant: Variant, shift: int = 0) -> Future[Outcomes]:
        return submit(runner.run, variant, tests, runner.recordings, stream_shift=shift)

    seeded = [submit(try_seed, runner, reference, alternatives, n + 1) for n in range(seeds)]
    right = {one.name: run_all(one) for one in alternatives}
    shifted = run_all(reference, _SKIPPED_DRAWS)
    starter = submit(_starter_points, runner, key)
    compared = [reference, *_quick_mistakes(listed, key)]
    differences = [submit(_reuse_differences, runner, key, one) for one in compared]
    mistakes = [submit(try_mistake, runner, key, mistake) for mistake in listed]
    mutated = [submit(try_mutant, runner, key, mutant) for mutant in mutants]
    everything: list[Future[Any]] = [*seeded, *right.values(), shifted, starter]
    everything += [*differences, *mistakes, *mutated]
    for done, future in enumerate(as_completed(everything), 1):
        future.result()
        progress(done, len(everything))

    named, killed = [one.result() for one in mistakes], [one.result() for one in mutated]
    by_seed = {who: one for future in seeded for who, one in future.result().items()}
    of_right = {"the reference": runner.baseline} | {n: one.result() for n, one in right.items()}
    zips = student_files(source, key), autograder_files(source, key)
    claims = [
        Claim(
            f"The reference and every alternative ({len(right)}) get full marks",
            [line for name, one in of_right.items() for line in _losses(name, one, tests, key)],
        ),
        Claim("The starter gets none", starter.result()),
        Claim("Every stub is covered by a problem", _uncovered(source)),
        Claim(f"Every mistake ({len(named)}) loses points", _uncaught(named)),
        Claim("No mistake is named as another", list(_misnamed(named))),
        Claim(f"Every mutant ({len(killed)}) loses points", _uncaught(killed)),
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
        Claim("Neither zip leaks", find_leaks(source, key, *zips)),
    ]
    if source.assignment.carry_forward:
        missing = list(_missing_needs(source, key, runner.baseline))
        claims.append(Claim("Every problem needs those whose code its tests run", missing))
    if seeds:
        losses = [line for who, one in by_seed.items() for line in _losses(who, one, [*one], key)]
        claims.append(Claim(f"Thresholds and statistical tests hold on {seeds} seeds", losses))
    unused = sorted(waivers.difference(*(mutant.waivers for mutant in generated)))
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
    starter = Variant("the starter", runner.source.starter, should_fail=True)
    first = runner.run(starter, [case.id for case in key.cases], runner.recordings)
    carried = runner.carry_forward(starter, key, first)
    earned = [
        f"It earns points in {case.id}{how}."
        for how, outcomes in (("", first), (" by carry_forward, without its own code", carried))
        for case in key.cases
        if case.points and case.id in outcomes and outcomes[case.id].credit
    ]
    return [*earned, *(outcome.fault for outcome in first.values() if outcome.fault)]


def _quick_mistakes(mistakes: list[Variant], key: Key) -> list[Variant]:
    """Return a few with a signature, since those fail quickly and repeat."""
    named = {signature.mistake for signature in key.signatures}
    return [one for one in mistakes if one.name in named][:_MOST_COMPARED]


def _reuse_differences(runner: Runner, key: Key, solution: Variant) -> list[str]:
    # Grading reuses no process for a slow test or for a suite.
    tests = [case.id for case in key.cases if case.protected and not case.slow]
    reused = runner.run(solution, tests, runner.recordings, processes="reused")
    new = runner.run(solution, tests, runner.recordings, processes="new")
    who = f"mistake {solution.name}" if solution.should_fail else solution.name
    return [
        f"With {who}, {test} earns {reused[test].credit:.0%} after other tests, and "
        f"{new[test].credit:.0%} in a new process."
        for test in tests
        if test in reused and test in new and reused[test].credit != new[test].credit
    ]


def _uncovered(source: AssignmentSource) -> list[str]:
    stubs = qualified_stubs(source.assignment)
    return [f"No problem covers {stub}." for stub in stubs if not source.problems_covering([stub])]


def _uncaught(catches: list[Catch]) -> list[str]:
    return [f"{c.name} gets full marks." for c in catches if not c.caught_by and not c.faults]


def _misnamed(catches: list[Catch]) -> Iterator[str]:
    for catch in catches:
        for other in sorted(set(catch.named_as) - {catch.name}):
            yield f"{catch.name} is named as {other}. Add a public check or a `needs` to part them."


def _missing_needs(source: AssignmentSource, key: Key, reference: Outcomes) -> Iterator[str]:
    """Without its `needs`, a problem pays again for a bug in the code that it builds on."""
    assignment = source.assignment
    names = {
        (file, first_line(node)): (assignment.module_name(file), name)
        for file, text in source.reference.items()
        for name, node in functions(parse(text, file))
    }
    order = [problem.id for problem in assignment.problems]
    for problem in assignment.problems:
        settled = {problem.id, *(other.id for other in assignment.prerequisites([problem.id]))}
        for case in (case for case in key.cases if case.problem == problem.id):
            for module, name in filter(None, map(names.get, reference[case.id].reached or ())):
                # A problem's own class is never swapped, so it needs nothing for its methods.
                if holds_cover(f"{module}.{name.partition('.')[0]}", problem.covers):
                    continue
                function = f"{module}.{name}"
                owners = source.problems_covering([function])
                if owners and settled.isdisjoint(owners):
                    settled.add(owner := owners[0])
                    later = order.index(owner) > order.index(problem.id)
                    yield (
                        f"{case.id} runs {function}. Add {owner} to the `needs` of {problem.id}"
                        + (", and move it earlier." if later else ".")
                    )
