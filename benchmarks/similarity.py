"""Measure what comparing a class costs, and whether disguised copies are found.

    python benchmarks/similarity.py scale
    python benchmarks/similarity.py disguises SOLUTIONS STARTER [--copydetect]

docs/reference/similarity.md has the figures. No solution is ever run.
"""

from __future__ import annotations

import ast
import csv
import importlib
import io
import itertools
import random
import re
import resource
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import click
from disguises import DISGUISES, disguised

from tensormark_tools._course.layout import Layout, read_text
from tensormark_tools._course.source import read_source
from tensormark_tools._similarity.comparison import Comparison, read_starter
from tensormark_tools._similarity.findings import Code, ComparedWork
from tensormark_tools._similarity.fragments import Starter
from tensormark_tools._similarity.ranking import Ranking

_COURSE = Path(__file__).resolve().parent.parent
_COPIES = 5
_EDIT_RATE = 0.15
_EDITABLE = re.compile(r"(?<= )[-+*/@](?= )|(?<=[ (\[=])\d+\b(?!\.)")
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

Scores = dict[tuple[int, int], float]


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--size", type=click.IntRange(min=2 * _COPIES), default=1000, show_default=True)
@click.option("--assignment", default="classifiers", show_default=True)
@click.option("--out", type=click.Path(path_type=Path), help="Keep the table and the pages here.")
def scale(size: int, assignment: str, out: Path | None) -> None:
    """Time a generated class, from its code to similar.csv and the pages. Needs Linux."""
    layout = Layout(_COURSE, assignment)
    codes = _generated_class(layout, size)
    works = [ComparedWork({f"s{n}": f"s{n}"}, str(n), codes[n].copy) for n in range(size)]
    lines = sum(text.count("\n") for code in codes for text in code.values()) // size
    with tempfile.TemporaryDirectory(prefix="tensormark-similarity-") as folder:
        out = out or Path(folder)
        for label in ("first run", "with all parsed before"):
            cpu, wall = time.process_time(), time.perf_counter()
            Comparison(read_starter(layout), works, [], Path(folder)).write(out, assignment, [])
            cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
            click.echo(f"{size} students, {label}: {cpu:.1f} CPU s, {wall:.1f} s on the clock")
        with (out / "similar.csv").open(encoding="utf-8-sig", newline="") as stream:
            pairs = [(row["first"], row["second"]) for row in csv.DictReader(stream)]
        written = sum(path.stat().st_size for path in out.glob("similar/*.html")) / 2**20
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    click.echo(
        f"{lines} lines each, peak {peak:.0f} MB, {len(pairs)} rows, {written:.1f} MB of pages"
    )
    if set(pairs[:_COPIES]) != {(f"s{n}", f"s{size - _COPIES + n}") for n in range(_COPIES)}:
        raise click.ClickException("The planted copies are not the closest pairs.")


def _generated_class(layout: Layout, size: int) -> list[Code]:
    """Mix the right solutions' definitions, and edit each a little. The last few are copies."""
    source, rng = read_source(layout), random.Random(0)
    ways: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for solution in (source.reference, *(one.sources for one in source.alternatives())):
        for file, text in solution.items():
            for node in ast.parse(text).body:
                written = ast.unparse(node)
                ways[file][getattr(node, "name", written)].append(written)

    def edited(match: re.Match[str]) -> str:
        choices = range(100) if match[0].isdigit() else "-+*/@"
        return str(rng.choice(list(choices))) if rng.random() < _EDIT_RATE else match[0]

    codes = [
        {
            file: _EDITABLE.sub(edited, "\n\n".join(map(rng.choice, parts.values())))
            for file, parts in ways.items()
        }
        for _ in range(size - _COPIES)
    ]
    return codes + [disguised(code, "all four", rng) for code in codes[:_COPIES]]


@main.command()
@click.argument("solutions", type=_FOLDER)
@click.argument("starter", type=_FOLDER)
@click.option("--copydetect", is_flag=True, help="Score with copydetect, which must be installed.")
def disguises(solutions: Path, starter: Path, copydetect: bool) -> None:
    """Add a disguised copy of each folder of SOLUTIONS in turn, and see where the pair ranks."""
    names = sorted(path.name for path in solutions.iterdir() if path.is_dir())
    codes = [_read(solutions / name) for name in names]
    score = (_copydetect if copydetect else _tensormark)(_read(starter))
    plain = score(codes)
    click.echo(f"{len(names)} solutions. The closest pairs, with no copy added:")
    for one, other in sorted(plain, key=plain.__getitem__, reverse=True)[:6]:
        click.echo(f"  {plain[one, other]:.3f}  {names[one]}, {names[other]}")
    for kind in DISGUISES:
        trials = []
        for at, code in enumerate(codes):
            scores = score([*codes, disguised(code, kind, random.Random(at))])
            trials.append((scores.pop((at, len(codes)), 0), max(scores.values(), default=0)))
        copies, others = zip(*trials, strict=True)
        click.echo(
            f"{kind}: {sum(copy > other for copy, other in trials)} of {len(trials)} rank first. "
            f"Copies score {min(copies):.3f} to {max(copies):.3f}, "
            f"other pairs up to {max(others):.3f}."
        )


def _read(folder: Path) -> Code:
    paths = sorted(folder.rglob("*.py"))
    return {path.relative_to(folder).as_posix(): read_text(path) for path in paths}


def _tensormark(given: Code) -> Callable[[list[Code]], Scores]:
    starter = Starter(given)
    hashes = cache(lambda files: starter.fragments(dict(files)).hashes)

    def score(codes: list[Code]) -> Scores:
        ranking = Ranking([hashes(tuple(code.items())) for code in codes], len(codes))
        return {(first, second): score for first, second, score in ranking.matches()}

    return score


def _copydetect(given: Code) -> Callable[[list[Code]], Scores]:
    """Its default settings, and the larger of its two shares, which is what it flags pairs by."""
    library = importlib.import_module("copydetect")
    fingerprint = partial(library.CodeFingerprint, "work.py", library.defaults.NOISE_THRESHOLD, 1)
    # Disguising also reformats the starter's lines, which must not count against copydetect.
    texts = [*given.values(), *(ast.unparse(ast.parse(text)) for text in given.values())]
    boilerplate = [*{one for text in texts for one in fingerprint(fp=io.StringIO(text)).hashes}]
    printed = cache(lambda text: fingerprint(boilerplate=boilerplate, fp=io.StringIO(text)))
    share = cache(lambda *pair: float(max(library.compare_files(*map(printed, pair))[1])))

    def score(codes: list[Code]) -> Scores:
        texts = ["\n".join(code.values()) for code in codes]
        pairs = itertools.combinations(range(len(codes)), 2)
        return {(one, other): share(texts[one], texts[other]) for one, other in pairs}

    return score


if __name__ == "__main__":
    main()
