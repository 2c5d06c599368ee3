"""Time tensormark against otter-grader, nbgrader and gradescope-utils, on the same submissions.

    python benchmarks/peers.py --json peers.json

Each time runs from the start of a command to its exit. graders.py has each tool's route.
Otter and nbgrader take minutes, so they get only the mixed workload, unless --tool names them.
"""

from __future__ import annotations

import json
import statistics
import sys
import sysconfig
import tempfile
from importlib.metadata import version
from pathlib import Path

import click
from graders import TOOLS, Tensormark, Tool
from workload import WORKLOADS, Submission, make_class, run

from tensormark_tools._runs.pool import usable_cores

PEERS = ("otter-grader==7.0.0", "nbgrader==0.9.6", "gradescope-utils==0.5.0", "ipykernel")
_SLOW = ("otter", "nbgrader")


@click.command(help=__doc__)
@click.option("--json", "output", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--size", type=click.IntRange(min=2), default=60, show_default=True)
@click.option("--tool", "names", type=click.Choice(list(TOOLS)), multiple=True, help="Only these.")
@click.option(
    "--workload", "workloads", type=click.Choice(list(WORKLOADS)), multiple=True, help="Only these."
)
@click.option(
    "--repeats",
    type=click.IntRange(min=1),
    default=5,
    show_default=True,
    help="Runs of one submission, of which the median counts.",
)
@click.option(
    "--env",
    type=click.Path(file_okay=False, path_type=Path),
    default=Path(__file__).parent / ".venv",
    help="The other tools' environment, kept between runs.  [default: benchmarks/.venv]",
)
def main(
    output: Path | None,
    size: int,
    names: tuple[str, ...],
    workloads: tuple[str, ...],
    repeats: int,
    env: Path,
) -> None:
    if set(names) != {"tensormark"}:
        _install(env.absolute())
    measured = {}
    for workload in dict.fromkeys(workloads or WORKLOADS):
        usual = [name for name in TOOLS if workload == "mixed" or name not in _SLOW]
        chosen = list(dict.fromkeys(names or usual))
        measured[workload] = _compare(workload, chosen, size, repeats, env.absolute())
    if output:
        first = next(iter(measured.values()))
        output.write_text(json.dumps({**first, "workloads": measured}, indent=1) + "\n")


def _compare(
    name_of_workload: str, names: list[str], size: int, repeats: int, env: Path
) -> dict[str, dict[str, float]]:
    jobs, workload = usable_cores(), WORKLOADS[name_of_workload]
    submissions = make_class(workload, size)
    with tempfile.TemporaryDirectory(prefix="tensormark-peers-") as folder:
        tools = {name: TOOLS[name](workload, Path(folder, name), env, jobs) for name in names}
        # The tools take turns, so that a busy moment does not fall on one.
        _medians(tools, names, submissions[:1])  # This only warms the disk cache.
        single = _medians(tools, names * repeats, submissions[:1])
        # tensormark's class is over so soon that one run would show only that moment's speed.
        between = [name for name in names if name == "tensormark"]
        turns = [turn for name in names if name not in between for turn in (name, *between)]
        whole = _medians(tools, [*between, *turns], submissions)
    click.echo(f"\n{name_of_workload:18}{'one submission':>16}{f'class of {size}':>16}")
    for name in names:
        ratio = f"  x{whole[name] / whole['tensormark']:.1f}" if "tensormark" in whole else ""
        click.echo(f"{name:18}{single[name]:14.2f} s{whole[name]:14.2f} s{ratio}")
    click.echo(f"All scores agree. CPUs: {jobs}. torch {version('torch')}.")
    if isinstance(own := tools.get("tensormark"), Tensormark):
        click.echo(f"tensormark's guards: {' or '.join(sorted(own.guards)) or 'none here'}.")
    return {"single": single, "class": whole}


def _medians(
    tools: dict[str, Tool], turns: list[str], submissions: list[Submission]
) -> dict[str, float]:
    expected = {submission.id: submission.score for submission in submissions}
    times: dict[str, list[float]] = {name: [] for name in tools}
    for name in turns:
        seconds, scores = tools[name].measure(submissions)
        if scores != expected:
            raise click.ClickException(f"{name} gave {scores}, but the bugs imply {expected}.")
        click.echo(f"{name}: {len(submissions)} in {seconds:.2f} s", err=True)
        times[name].append(seconds)
    return {name: statistics.median(own) for name, own in times.items()}


def _install(env: Path) -> None:
    """The other tools borrow our torch, since importing it is most of the time."""
    ours = sysconfig.get_path("purelib")
    wanted = [*PEERS, f"numpy=={version('numpy')}"]
    borrowed = Path(sysconfig.get_path("purelib", vars={"base": str(env)}), "borrowed.pth")
    stamp = env / "installed.txt"
    if stamp.exists() and stamp.read_text().split() == wanted:
        borrowed.write_text(ours)
        return
    click.echo(f"Installing {', '.join(wanted)} in {env}.", err=True)
    run([sys.executable, "-m", "venv", env], Path())
    python = env / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    borrowed.unlink(missing_ok=True)  # Otherwise pip would take our packages as installed.
    run([python, "-m", "pip", "install", *wanted], Path())
    borrowed.write_text(ours)
    stamp.write_text("\n".join(wanted))


if __name__ == "__main__":
    main()
