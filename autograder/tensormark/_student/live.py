"""`check("problem")` in a notebook. It grades as `check.py` does, so a crash spares the kernel."""

from __future__ import annotations

import ast
import json
import re
import shutil
import sys
import tempfile
import weakref
from dataclasses import replace
from pathlib import Path
from typing import Any

from tensormark._grading.grader import DEVICES, Grader
from tensormark._intake.code_notes import REDEFINED
from tensormark._intake.names import is_named_for
from tensormark._intake.pipeline import read_submission
from tensormark._model.key import load_release
from tensormark._render.terminal import Detail, summary
from tensormark._source.parsing import quietly
from tensormark._source.places import with_latest_checks
from tensormark._student.checking import Checked, check_work
from tensormark._student.pack import own_files
from tensormark._support.errors import CourseError


class Checker:
    def __init__(self, folder: Path, notebook: str = "") -> None:
        """`notebook` is the one that this kernel runs. Any others are read as they are saved."""
        self.folder = folder
        self.assignment, self.key = load_release(folder)
        self.notebook = notebook or next(iter(self.assignment.notebooks), "")
        # Kept warm, so that only the first check waits for torch. They end with the kernel.
        self._graders: dict[str, Grader] = {}

    def check(self, *names: str, device: str = "auto", verbose: bool = False) -> None:
        """Run the public tests, for all problems or for each problem, function or file named."""
        try:
            if device not in DEVICES:
                raise CourseError(f"device should be one of: {', '.join(DEVICES)}.")
            checked = self._check(names, device, verbose)
        except (CourseError, OSError) as error:
            print(f"Error: {error}", file=sys.stderr)
            return
        command = 'check("{}")'
        detail: Detail = "verbose" if verbose else "named" if names else "overview"
        text = summary(checked.report, detail, 'See everything with: check("{}", verbose=True)')
        text += "\n" + checked.ending(command, "hand your work in.")
        if self.notebook:
            text = re.sub(rf"\b{re.escape(self.notebook)},\s+cell\s+(\d+)", r"In [\1]", text)
        print(text)

    def _check(self, names: tuple[str, ...], device: str, verbose: bool) -> Checked:
        if device not in self._graders:
            self._graders[device] = Grader(self.assignment, device)
            weakref.finalize(self, self._graders[device].close)
        grader = self._graders[device]
        if not self.notebook:
            with read_submission(self.assignment, self.folder, with_answers=True) as work:
                return check_work(grader, self.key, work, names, verbose)
        with tempfile.TemporaryDirectory() as scratch:
            self._write_live_work(Path(scratch))
            with read_submission(self.assignment, Path(scratch)) as work:
                checked = check_work(grader, self.key, work, names, verbose)
        # The kernel's history holds every draft, so show notes only when a test fails.
        failed = not all(result.passed for result in checked.report.results)
        notes = [note for note in checked.report.notes if failed and REDEFINED not in note]
        return replace(checked, report=replace(checked.report, notes=notes))

    def _write_live_work(self, folder: Path) -> None:
        for name, path in own_files(self.folder, self.assignment).paths.items():
            is_other = name != self.notebook and name in self.assignment.hand_in
            if is_other or not is_named_for(path.name, self.notebook):  # That copy may be stale.
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, folder / name)
        cells = [{"cell_type": "code", "metadata": {}, "source": text} for text in _executed()]
        notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        (folder / self.notebook).write_text(json.dumps(notebook))


def _executed() -> list[str]:
    """Return what this kernel has run, in order, so that cell n is `In [n]`."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        raise CourseError("check() needs Jupyter or Colab. In a terminal, run: python check.py")
    history = shell.history_manager.input_hist_raw[1:]
    return with_latest_checks([text if _ran(shell, text) else "" for text in history])


def _ran(shell: Any, text: str) -> bool:
    try:
        with quietly():
            compile(shell.transform_cell(text), "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except (SyntaxError, ValueError):
        return False
    return True
