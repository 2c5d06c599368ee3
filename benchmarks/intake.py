"""Measure how intake's CPU time grows, on notebooks that would trip a backtracking pattern.

    python benchmarks/intake.py

The larger notebook is four times the smaller: x4 is linear, and x16 quadratic.
"""

from __future__ import annotations

import json
import tempfile
import time
from pathlib import Path

from tensormark._intake.pipeline import take_in
from tensormark._model.assignment import Assignment

_UNITS = (" ", "a", "a ", "a,", "(", "'", "\\", " \n", "def ", "#")
_PREFIXES = ("", "x", "%%writefile ", "from work import ", "import ", "check(", "# NOT GRADED\n")
_CHARACTERS = 25_000


def _seconds(run: str) -> float:
    sources = ["def f(): return 1", *(f"{prefix}{run}!" for prefix in _PREFIXES)]
    cells = [{"cell_type": "code", "metadata": {}, "source": source} for source in sources]
    with tempfile.TemporaryDirectory() as folder:
        notebook, into = Path(folder, "work.ipynb"), Path(folder, "staged")
        notebook.write_text(json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}))
        into.mkdir()
        start = time.process_time()
        asked = Assignment("", "", Path(), Path(), {"work.py": ["f"]}, [], [], [], [])
        take_in(asked, notebook, into)
        return time.process_time() - start


def main() -> None:
    _seconds("")  # Imports the decoder.
    for unit in _UNITS:
        small, large = (_seconds(unit * (times * _CHARACTERS // len(unit))) for times in (1, 4))
        print(f"{unit!r:8}{small:7.3f} s{large:7.3f} s  x{large / small:.1f}")


if __name__ == "__main__":
    main()
