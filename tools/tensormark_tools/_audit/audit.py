"""Run every proof on one assignment, on all cores."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from typing import Any

from tensormark._model import Key
from tensormark_tools._audit.findings import Audit, Catch, Proof
from tensormark_tools._audit.mutants import generate_mutants, read_waivers
from tensormark_tools._audit.runner import Outcomes, Runner
from tensormark_tools._audit.seeds import spreads, try_seed
from tensormark_tools._audit.wrong import try_mistake, try_mutant
from tensormark_tools._build import autograder_files, find_leaks, student_files
from tensormark_tools._course import Layout, Source, qualified_stubs, read_source
from tensormark_tools._runs import ReferenceFailsError, load_current, usable_cores

Progress = Callable[[int, int], None]  # Solutions tried, and how many there are.
_SKIPPED_DRAWS = 7


def audit_assignment(layout: Layout, seeds: int, device: str, progress: Progress) -> Audit:
    source = read_source(layout)
    try:
        _, key = load_current(layout)
    except ReferenceFailsError as error:
        return Audit(layout.name, [Proof("The reference gets full marks", [str(error)])])
    runner, pool = Runner(source, key, device), ThreadPoolExecutor(usable_cores())
    try:
        audit = _prove(runner, pool, seeds, progress)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        runner.close()
    runner.forget_unused()
    return audit


def _prove(runner: Runner, pool: ThreadPoolExecutor, seeds: int, progress: Progress) -> Audit:
    source, key = runner.source, runner.key
    tests = [case.id for case in key.cases]
    alternatives, waivers = source.alternatives(), read_waivers(source)
    generated = generate_mutants(source)
    mutants = [mutant for mutant in generated if (mutant.function, mutant.change) not in waivers]

    seeded = [pool.submit(try_seed, runner, alternatives, seed) for seed in range(1, seeds + 1)]
    right = {one.name: pool.submit(runner.run, one.sources, tests) for one in alternatives}
    shifted = pool.submit(runner.run, source.reference, tests, shift=_SKIPPED_DRAWS)
    starter = pool.submit(runner.run, source.starter, tests)
    mistakes = [pool.submit(try_mistake, runner, mistake) for mistake in source.mistakes()]
    mutated = [pool.submit(try_mutant, runner, mutant) for mutant in mutants]
    everything: list[Future[Any]] = [
        *seeded,
        *right.values(),
        shifted,
        starter,
        *mistakes,
        *mutated,
    ]
    for done, future in enumerate(as_completed(everything), 1):
        future.result()
        progress(done, len(everything))

    named, killed = [one.result() for one in mistakes], [one.result() for one in mutated]
    by_seed = [future.result() for future in seeded]
    proofs = [
        Proof(
            f"The reference and {len(right)} alternatives get full marks",
            [line for name, one in right.items() for line in _losses(name, one.result(), tests)],
        ),
        Proof("The starter gets none", _starter_points(key, starter.result())),
        Proof("Every stub is covered by a problem", _uncovered(source)),
        Proof(f"{len(named)} mistakes lose points", _uncaught(named)),
        Proof("No mistake is named as another", list(_misnamed(named))),
        Proof(f"{len(killed)} mutants lose points", _uncaught(killed)),
        Proof(
            "No test crashes on wrong code, or takes its inputs from it",
            [f"{catch.name}: {fault}" for catch in (*named, *killed) for fault in catch.faults],
        ),
        Proof(
            "No check depends on the reference's random stream",
            list(_losses("the reference, with other random numbers", shifted.result(), tests)),
        ),
        Proof("Neither zip leaks", _leaks(source, key)),
    ]
    if seeds:
        runs = [run for one in by_seed for run in one.items()]
        losses = [line for who, outcomes in runs for line in _losses(who, outcomes, [*outcomes])]
        proofs.append(Proof(f"Thresholds and statistical tests hold on {seeds} seeds", losses))
    unused = waivers.keys() - {(mutant.function, mutant.change) for mutant in generated}
    remarks = [
        f"This waiver matches no mutant: {name}: {change}" for name, change in sorted(unused)
    ]
    if beside := sum(not getattr(case, "protected", True) for case in key.cases):
        remarks.append(
            f"{beside} tests run beside student code, so their verdicts are less protected."
        )
    pairs = list(zip(mutants, killed, strict=True))
    waived = len(generated) - len(mutants)
    return Audit(source.layout.name, proofs, named, pairs, waived, spreads(by_seed), remarks)


def _losses(who: str, outcomes: Outcomes, tests: list[str]) -> Iterator[str]:
    for test in tests:
        outcome = outcomes.get(test)
        if outcome is None:
            yield f"{who}: {test} was not run."
        elif not outcome.passed:
            reason = outcome.fault or "\n".join(outcome.failures) or "only partial credit"
            yield f"{who} fails {test}: {reason}"


def _starter_points(key: Key, outcomes: Outcomes) -> list[str]:
    ran = [(case, outcomes[case.id]) for case in key.cases if case.id in outcomes]
    earned = [f"It earns points in {case.id}." for case, one in ran if case.points and one.credit]
    return [*earned, *(outcome.fault for _, outcome in ran if outcome.fault)]


def _uncovered(source: Source) -> list[str]:
    stubs = qualified_stubs(source.assignment)
    return [f"No problem covers {stub}." for stub in stubs if not source.problems_covering([stub])]


def _uncaught(catches: list[Catch]) -> list[str]:
    return [f"{c.name} gets full marks." for c in catches if not c.caught_by and not c.faults]


def _misnamed(catches: list[Catch]) -> Iterator[str]:
    for catch in catches:
        for other in sorted(set(catch.named_as) - {catch.name}):
            yield f"{catch.name} is named as {other}. Add a public check or a `needs` to part them."


def _leaks(source: Source, key: Key) -> list[str]:
    return find_leaks(source, key, student_files(source, key), autograder_files(source, key))
