"""Measure what one bug costs outside its own problem, with `carry_forward` and without.

    python benchmarks/carry.py [NAME...] [--every N]

It scores each listed mistake, and the reference with each one stub left unwritten. `--every N`
takes every Nth of each. Problems that cover nothing test the whole and get no second run, so they
are not run. Exits 1 if other problems lose 5% of what the mistakes' own do, or anything to a stub.
"""

import argparse
import ast
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tensormark._grading.scoring import make_report
from tensormark._model.jobs import Run
from tensormark._model.key import Key
from tensormark._support.modules import import_name
from tensormark_tools._course.layout import Layout, find_assignments
from tensormark_tools._course.source import AssignmentSource, read_source
from tensormark_tools._course.variants import Variant, splice
from tensormark_tools._runs.recording import record_reference
from tensormark_tools._runs.runner import Runner

REPOSITORY = Path(__file__).resolve().parent.parent
COLUMNS = ("own", "own class", "others before", "others")
MOST = 0.05


def unwritten(source: AssignmentSource) -> Iterator[Variant]:
    """Yield the reference with one of the starter's stubs in it, for each stub."""
    for file, stubs in source.assignment.stubs.items():
        for stub in stubs:
            name, _, method = stub.partition(".")
            node = definition(ast.parse(source.starter[file]).body, name)
            if isinstance(node, ast.ClassDef) and method:
                node.body = [definition(node.body, method)]
            label = f"{import_name(file)}.{stub}"
            spliced = splice(ast.unparse(node), {file: source.reference[file]}, label, label)
            yield replace(spliced, sources={**source.reference, **spliced.sources})


def definition(body: list[ast.stmt], name: str) -> ast.stmt:
    return next(node for node in body if getattr(node, "name", None) == name)


def losses(runner: Runner, key: Key, variant: Variant, kind: str) -> Counter[str]:
    """Return the cents lost under each of COLUMNS."""
    source = runner.source
    wrong = replace(variant, name=f"{kind} {variant.name}", should_fail=True)
    first = runner.run_affected(wrong, [case.id for case in key.cases])
    carried = runner.carry_forward(wrong, key, first)
    before = make_report(source.assignment, key, Run(outcomes=first))
    after = make_report(source.assignment, key, Run(outcomes=first, carried=carried))
    own = source.problems_covering(variant.replaced)
    classes = tuple(
        name.rpartition(".")[0] + "." for name in variant.replaced if name.count(".") > 1
    )
    lost: Counter[str] = Counter()
    for old, new in zip(before.problems, after.problems, strict=True):
        if new.problem.id in own:
            lost["own"] += new.max_cents - new.cents
        elif any(cover.startswith(classes) for cover in new.problem.covers):
            lost["own class"] += new.max_cents - new.cents
        else:
            lost["others before"] += old.max_cents - old.cents
            lost["others"] += new.max_cents - new.cents
            if new.cents < new.max_cents:
                print(f"{variant.name} costs points in {new.problem.id}", file=sys.stderr)
    return lost


def measure(layout: Layout, every: int) -> Iterator[tuple[str, str, Counter[str]]]:
    source = read_source(layout)
    with Runner(source) as runner:
        key = record_reference(runner)
        covering = {problem.id for problem in source.assignment.problems if problem.covers}
        key = replace(key, cases=[case for case in key.cases if case.problem in covering])
        for kind, variants in ("mistake", source.mistakes()), ("stub", list(unwritten(source))):
            runs = [runner.pool.submit(losses, runner, key, one, kind) for one in variants[::every]]
            yield (
                kind,
                f"{len(runs)} of {len(variants)}",
                sum((r.result() for r in runs), Counter()),
            )


def main() -> int:
    parser = argparse.ArgumentParser(description="What one bug costs outside its own problem.")
    parser.add_argument("names", nargs="*", help="assignments; all by default")
    parser.add_argument("--every", type=int, default=1, help="take every Nth mistake and stub")
    options = parser.parse_args()
    layouts = [Layout(REPOSITORY, name) for name in options.names] or find_assignments(REPOSITORY)
    totals: dict[str, Counter[str]] = {"mistake": Counter(), "stub": Counter()}
    print(
        "| Assignment | Kind | Tried | Own problem | Own class | Others, without | Others, with |"
    )
    print("|---" * 7 + "|")
    for layout in layouts:
        for kind, tried, lost in measure(layout, options.every):
            totals[kind] += lost
            cells = " | ".join(f"{lost[column] / 100:.1f}" for column in COLUMNS)
            print(f"| `{layout.name}` | {kind} | {tried} | {cells} |", flush=True)
    mistakes = totals["mistake"]
    without, share = (mistakes[column] / mistakes["own"] for column in COLUMNS[2:])
    print(f"Others lose {share:.1%} of what the mistakes' own problems do; {without:.1%} without.")
    return int(share >= MOST or totals["stub"]["others"] > 0)


if __name__ == "__main__":
    sys.exit(main())
