"""Measure what looking for one bug's line adds to `check.py` on mlp.

    python benchmarks/one_bug.py

The bugs match no listed mistake, and lie in the assignment's longest functions.
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import click
from workload import TENSORMARK, run, write

_COURSE = Path(__file__).parents[1]
BUGS = {
    "backward": ("mlp.py", "grad_sums.sum(axis=0)", "grad_logits.sum(axis=0)"),
    "cross_entropy": ("mlp.py", "logits - np.logaddexp.reduce", "logits + np.logaddexp.reduce"),
    "adagrad": ("optim.py", "+ grad**2", "+ grad * 2"),
    "train": ("train.py", "total / len(x))", "total / batch_size)"),
}


@click.command(help=__doc__)
def main() -> None:
    with tempfile.TemporaryDirectory(prefix="tensormark-one-bug-") as folder:
        run([*TENSORMARK, "build", "mlp", "--out", folder], _COURSE)
        with zipfile.ZipFile(Path(folder, "mlp/student.zip")) as archive:
            archive.extractall(Path(folder, "release"))
        work = next(Path(folder, "release").rglob("check.py")).parent
        files = ("mlp.py", "optim.py", "train.py", "util.py")
        reference = {file: (_COURSE / "solutions/mlp" / file).read_text("utf-8") for file in files}
        right = min(_check(work, reference)[0] for _ in range(3))
        click.echo(f"right work: {right:.1f} s")
        for name, (file, old, new) in BUGS.items():
            if reference[file].count(old) != 1:
                raise click.ClickException(f"{file} no longer has `{old}` once.")
            seconds, output = _check(work, reference | {file: reference[file].replace(old, new)})
            line = reference[file].partition(old)[0].count("\n") + 1
            found = "found" if f"Look at {file}:{line}:" in output else "not found"
            click.echo(f"a bug in {name}: {seconds - right:+.1f} s, line {found}")


def _check(work: Path, sources: dict[str, str]) -> tuple[float, str]:
    for file, text in sources.items():
        write(work / file, text)
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "check.py"], cwd=work, capture_output=True, text=True)
    return time.perf_counter() - start, done.stdout


if __name__ == "__main__":
    main()
