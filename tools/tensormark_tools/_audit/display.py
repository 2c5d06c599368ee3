"""Show an audit as tables that an instructor can act on."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from tensormark_tools._audit.audit import Audit
from tensormark_tools._audit.seeds import room_in

_SHOWN_FAILURES = 12
_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}


def print_audit(audit: Audit) -> None:
    console = Console()
    if not console.is_terminal:
        console.width = 160
    for part in _parts(audit):
        console.print(part, soft_wrap=isinstance(part, Text))


def _parts(audit: Audit) -> Iterator[RenderableType]:
    if audit.mistakes:
        yield _mistakes(audit)
    if named := [
        (catch.name, ", ".join(catch.named_as)) for _, catch in audit.mutants if catch.named_as
    ]:
        yield _table("Mutants that get named: does the hint fit?", ["Mutant", "Named as"], named)
    if audit.spreads:
        yield _margins(audit)
    yield from _survivors(audit)
    yield Text(f"Audit of {audit.name}", "bold")
    for claim in audit.claims:
        word = ("FAIL  ", "bold red") if claim.failures else ("PASS  ", "bold green")
        yield Text.assemble(word, claim.text)
        shown = claim.failures[:_SHOWN_FAILURES]
        if more := len(claim.failures) - len(shown):
            shown.append(f"... and {more} more.")
        for failure in shown:
            yield Padding(Text(failure), (0, 0, 0, 6), expand=False)
    yield from (Text(f"Note: {remark}", "yellow") for remark in audit.remarks)
    if total := len(audit.mutants) + audit.waived:
        caught = sum(catch.caught_by is not None for _, catch in audit.mutants)
        known = sum(catch.named_as == [catch.name] for catch in audit.mistakes)
        yield Text(
            f"Mutants: {total} generated, {caught} caught, {audit.waived} waived "
            f"({audit.waived / total:.1%}). Mistakes: {known} of {len(audit.mistakes)} named.\n"
        )


def _table(title: str, headings: list[str], rows: Sequence[Sequence[str]]) -> Table:
    columns = (Column(heading, overflow="fold") for heading in headings)
    table = Table(*columns, title=title, title_justify="left", box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*map(Text, row))  # As Text, so that `x[i]` is not read as markup.
    return table


def _short(test: str) -> str:
    return test.removeprefix("tests/")


def _mistakes(audit: Audit) -> Table:
    rows: list[tuple[str, ...]] = []
    for catch in audit.mistakes:
        case = catch.caught_by
        named = "yes" if catch.named_as == [catch.name] else ", ".join(catch.named_as) or "no"
        public = "yes" if case and case.public else "no"
        rows.append((catch.name, _short(case.id) if case else "NOT CAUGHT", public, named))
    return _table(f"Mistakes in {audit.name}", ["Mistake", "Caught by", "Public", "Named"], rows)


def _margins(audit: Audit) -> Table:
    rows = []
    for spread in audit.spreads:
        worst = spread.worst
        check = f"{_short(spread.test)}: {worst.label}"
        bound = f"{'<=' if worst.at_most else '>='} {worst.bound:.4g}"
        values = (f"{value:.4g}" for value in (spread.best.value, worst.value, room_in(worst)))
        rows.append([check, bound, *values, str(spread.runs), spread.worst_by])
    headings = ["Check", "Bound", "Best", "Worst", "Margin", "Runs", "Worst in"]
    return _table("Margins over seeds", headings, rows)


def _survivors(audit: Audit) -> Iterator[Text]:
    survivors = [
        mutant for mutant, catch in audit.mutants if not catch.caught_by and not catch.faults
    ]
    for mutant in survivors:
        yield Text(f"Survivor in {mutant.file} ({mutant.operator})", "bold")
        for line in mutant.diff.splitlines():
            yield Text(line, _DIFF_STYLES.get(line[0], ""))
        names = f"function = {json.dumps(mutant.function)}\nchange = {json.dumps(mutant.change)}"
        yield Text(f"{names}\n", "dim")
    if survivors:
        yield Text(
            "Add a test that catches each survivor. If one is right after all, copy its two last "
            f"lines under [[waivers]] in solutions/{audit.name}/waivers.toml, with a reason.\n"
        )
