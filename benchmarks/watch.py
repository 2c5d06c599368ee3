"""Measure how soon `check.py --watch PROBLEM` answers a save, on transformer.

    python benchmarks/watch.py

Each figure is the median of five saves, from the write to the line that says what is done.
"""

from __future__ import annotations

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from typing import IO

import click
from workload import TENSORMARK, run

_COURSE = Path(__file__).parents[1]
_SAVES = 5
# Each problem's file, and an edit that breaks it in a way that no listed mistake does.
BUGS = {
    "attend": ("gpt/attention.py", "key_places > query_places", "key_places > query_places + 1"),
    "norm": ("gpt/model.py", "self.weight + self.bias", "self.weight - self.bias"),
    "model": ("gpt/model.py", "(ids) + self.position", "(ids) - self.position"),
    "adamw": ("gpt/optim.py", "weight.grad**2", "weight.grad**4"),
}


@click.command(help=__doc__)
@click.option("--zip", "built", type=Path, help="A student.zip of transformer, to skip the build.")
def main(built: Path | None) -> None:
    with tempfile.TemporaryDirectory(prefix="tensormark-watch-") as scratch:
        if built is None:
            run([*TENSORMARK, "build", "transformer", "--out", scratch], _COURSE)
        folder = Path(scratch, "release")
        with zipfile.ZipFile(built or Path(scratch, "transformer/student.zip")) as archive:
            archive.extractall(folder)
        shutil.copytree(_COURSE / "solutions/transformer/gpt", folder / "gpt", dirs_exist_ok=True)
        for problem, (file, old, new) in BUGS.items():
            if (folder / file).read_text("utf-8").count(old) != 1:
                raise click.ClickException(f"{file} no longer has `{old}` once.")
            first, right, wrong = _watch(folder, problem, folder / file, old, new)
            click.echo(f"{problem}: first {first:.1f} s, right {right:.2f} s, wrong {wrong:.2f} s")


def _watch(folder: Path, problem: str, file: Path, old: str, new: str) -> list[float]:
    right = file.read_text("utf-8")
    command = [sys.executable, "check.py", "--watch", problem, "--device", "cpu"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        try:
            figures = [_wait_for("PASS", process.stdout)]
            for verdict, text in ("PASS", right), ("FAIL", right.replace(old, new)):
                seconds = []
                for save in range(_SAVES):
                    file.write_text(f"{text}# Save {save}\n", "utf-8")
                    seconds.append(_wait_for(verdict, process.stdout))
                figures.append(statistics.median(seconds))
        finally:
            process.terminate()  # A background job would ignore Ctrl-C.
    file.write_text(right, "utf-8")
    return figures


def _wait_for(verdict: str, output: IO[str]) -> float:
    start, shown = time.perf_counter(), ""
    for line in output:
        shown += line
        if line.startswith("Done:"):
            break
    if verdict not in shown:
        raise click.ClickException(f"Expected {verdict}, and got:\n{shown}")
    return time.perf_counter() - start


if __name__ == "__main__":
    main()
