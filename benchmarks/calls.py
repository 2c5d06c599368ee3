"""Time a call on a handle, beside the same call through an adapter.

    python benchmarks/calls.py [--baseline PATH/TO/ANOTHER/tensormark]

A test times its own calls while it is graded. The two kinds take turns, so that both meet the same
load. With a baseline, its adapter is timed too. Each figure is the first decile of its calls.
"""

from __future__ import annotations

import json
import statistics
import tempfile
from pathlib import Path

import click
from workload import TENSORMARK, run, write

_FILES = {
    "assignments/calls/assignment.toml": """format = 1
title = "Calls"
files = ["work.py"]
[[problems]]
id = "calls"
title = "Calls"
points = 1
covers = ["work"]
""",
    "assignments/calls/README.md": "# Calls\n",
    "assignments/calls/adapters.py": """import work

layers = []

def new_layer(scale):
    layers.append(work.Layer(scale))
    return len(layers) - 1

def forward(layer, x):
    return layers[layer].forward(x)
""",
    "solutions/calls/work.py": """class Layer:
    def __init__(self, scale):
        self.scale = scale

    def forward(self, x):
        # BEGIN SOLUTION
        return self.scale * x
        # END SOLUTION
""",
}
_TEST = """import json, pathlib, time

def test_calls(student, rng, expect):
    x, number = rng.normal(size=(8, 16)), student.adapters.new_layer(2.0)
    layer = student.work.Layer(2.0)
    ways = dict(
        adapter=lambda: student.adapters.forward(number, x), handle=lambda: layer.forward(x)
    )
    times = dict((way, []) for way in {ways!r})
    for _ in range({calls}):
        for way in times:
            start = time.perf_counter()
            result = ways[way]()
            times[way].append(time.perf_counter() - start)
            expect.close(result, 2 * x)
    pathlib.Path({log!r}).write_text(json.dumps(times))
"""


@click.command(help=__doc__)
@click.option("--baseline", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--calls", default=1000, show_default=True, help="Of each kind.")
def main(baseline: Path | None, calls: int) -> None:
    costs = _measure(TENSORMARK, ["adapter", "handle"], calls)
    if baseline:
        before = _measure([str(baseline.absolute())], ["adapter"], calls)
        costs["the baseline's adapter"] = before["adapter"]
    for way, seconds in costs.items():
        click.echo(f"{way}: {seconds * 1e6:.0f} µs, {seconds / costs['handle']:.2f} of a handle's")


def _measure(tensormark: list[str], ways: list[str], calls: int) -> dict[str, float]:
    """Return the seconds for a call of each kind: the first decile, which load disturbs least."""
    with tempfile.TemporaryDirectory(prefix="tensormark-calls-") as folder:
        course, log = Path(folder, "course"), Path(folder, "times.json")
        test = _TEST.format(ways=ways, calls=calls, log=str(log))
        for name, text in {**_FILES, "assignments/calls/tests/test_calls.py": test}.items():
            write(course / name, text)
        # Only work that differs from the reference is sure to be run after the key is recorded.
        write(course / "work/work.py", _FILES["solutions/calls/work.py"] + "AUTHOR = 1\n")
        run([*tensormark, "grade", "calls", "work"], course)
        times = json.loads(log.read_text("utf-8"))
    return {way: statistics.quantiles(times[way], n=10)[0] for way in ways}


if __name__ == "__main__":
    main()
